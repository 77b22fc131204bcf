package translate

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// An instance is a function or method, with arguments for its type parameters.
type instance struct {
	name    string
	effects *effects
}

type instanceKey struct {
	function  *types.Func
	arguments string
}

// A function translates one function's body, or one package variable's initialiser.
type function struct {
	*module
	// locals is shared with the function literals inside it.
	*locals
	node      ast.Node
	signature *types.Signature
	effects   *effects
	// targets are the statements around the present one that a break can leave.
	targets []*target
	// exposed holds its writes to its own variables and allocations, where a pointer or a slice may see them.
	exposed []location
	// unused is the last call whose result was thrown away.
	unused *ast.CallExpr
}

// locals holds what a declaration at the top level knows of its variables.
type locals struct {
	substitution substitution
	variables    map[*types.Var]*usage
	declared     []*types.Var
	temporaries  int
	// calls holds the effects of each call that has been translated.
	calls map[*ast.CallExpr]*effects
	// narrowed holds the expressions that TypeScript may have narrowed to one value.
	narrowed map[string]bool
}

func (m *module) newFunction(node ast.Node, arguments map[*types.TypeParam]types.Type) *function {
	f := &function{module: m, node: node, effects: &effects{}, locals: &locals{
		substitution: substitution{arguments, m.context},
		variables:    map[*types.Var]*usage{},
		calls:        map[*ast.CallExpr]*effects{},
		narrowed:     map[string]bool{},
	}}
	f.survey(node, node)
	return f
}

// instance translates a function, the first time that it is reached.
func (m *module) instance(generic *types.Func, arguments []types.Type) *instance {
	origin := generic.Origin()
	if substitute, ok := intrinsics[origin.FullName()]; ok {
		if substitute.checked != "" && !m.isLibraryOf("math") {
			return &instance{name: substitute.checked, effects: &effects{}}
		}
		return &instance{name: substitute.plain, effects: &effects{}}
	}
	m.admit(origin)
	if pure := m.pureForm(origin); pure != nil {
		origin = pure
	}
	key := instanceKey{function: origin}
	for _, t := range arguments {
		key.arguments += fmt.Sprint(m.id(t), " ")
	}
	if m.instances[key] == nil {
		m.follow(displayName(generic), func() { m.translateInstance(key, arguments) })
	}
	return m.instances[key]
}

// pureForm returns the function that one of package math calls where it has no assembly, as Sin does sin, or nil.
func (m *module) pureForm(f *types.Func) *types.Func {
	if f.Pkg().Path() != "math" || f.Pkg().Scope().Lookup("haveArch"+f.Name()) == nil {
		return nil
	}
	pure, ok := f.Pkg().Scope().Lookup(lowerFirst(f.Name())).(*types.Func)
	body := m.program.Function(f).Body.List
	last, returns := body[len(body)-1].(*ast.ReturnStmt)
	if !ok || !returns || len(body) != 2 || len(last.Results) != 1 {
		return nil
	}
	var names []string
	for v := range f.Signature().Params().Variables() {
		names = append(names, v.Name())
	}
	if types.ExprString(last.Results[0]) != pure.Name()+"("+strings.Join(names, ", ")+")" {
		return nil
	}
	return pure
}

func (m *module) translateInstance(key instanceKey, arguments []types.Type) {
	origin := key.function
	declaration := m.program.Function(origin)
	m.at = declaration.Pos()
	if declaration.Body == nil {
		m.refuse("a function with no body in Go cannot be translated", "write it in Go")
	}
	signature := origin.Signature()
	given := map[*types.TypeParam]types.Type{}
	for i, parameter := range slices.AppendSeq(slices.Collect(signature.RecvTypeParams().TypeParams()), signature.TypeParams().TypeParams()) {
		given[parameter] = arguments[i]
	}
	f := m.newFunction(declaration, given)
	f.signature = signature
	it := m.add(functionSection, m.functionName(origin, arguments))
	m.instances[key] = &instance{name: it.name, effects: f.effects}
	comment := documentation(declaration.Doc.Text())
	if m.program.Package(origin.Pkg()).Standard {
		it.section = librarySection
		it.standard = true
		comment = ""
	}
	head, body := f.definition(declaration.Body)
	if guard, ok := guards[origin.FullName()]; ok {
		body = strings.Replace(body, "{\n", "{\n"+indent(guard+"("+f.usage(signature.Params().At(0)).name+");")+"\n", 1)
	}
	it.text = comment + mark(declaration.Pos()) + "function " + it.name + head + " " + body
}

func (m *module) functionName(f *types.Func, arguments []types.Type) string {
	name := f.Name()
	if receiver := f.Signature().Recv(); receiver != nil {
		name = lowerFirst(types.Unalias(pointee(receiver.Type())).(*types.Named).Obj().Name()) + upperFirst(name)
	}
	for _, t := range arguments {
		name += label(t)
	}
	qualified := f.Pkg().Name() + upperFirst(name)
	if m.program.Package(f.Pkg()).Library && f.Signature().Recv() == nil && f.Exported() {
		return m.names.take(qualified)
	}
	return m.names.take(name, qualified)
}

// definition returns a function's parameters with its result type, and its body.
func (f *function) definition(body *ast.BlockStmt) (head, block string) {
	f.bodies[f.node] = true
	parameters := slices.Collect(f.signature.Params().Variables())
	if f.signature.Recv() != nil {
		parameters = slices.Insert(parameters, 0, f.signature.Recv())
	}
	var declarations, opening []string
	for i, v := range parameters {
		name, lines := f.parameter(v, i)
		declarations = append(declarations, name+": "+f.tsType(f.variableType(v)))
		opening = append(opening, lines...)
	}
	result := f.resultType(f.substitution.tuple(f.signature.Results()))
	opening = append(opening, f.namedResults(body)...)

	// Until the body has been read, a recursive call may do anything.
	f.effects.unknown = true
	lines := f.statements(body.List)
	f.effects.unknown = false

	// A caller lends its structs and arrays. They are copied here, and only if someone could tell.
	for _, v := range parameters {
		u := f.usage(v)
		t := f.variableType(v)
		if isAggregate(t) && u.mentioned && (u.assigned || u.escapes() || f.mayChange(f.effects, t)) {
			opening = append(opening, fmt.Sprintf("%s = %s;", u.name, f.copied(named(u.name), t)))
		}
	}
	return "(" + strings.Join(declarations, ", ") + "): " + result, braces(append(opening, lines...)...)
}

// parameter returns a parameter's name, and the lines that make it ready for use.
func (f *function) parameter(v *types.Var, index int) (name string, lines []string) {
	u := f.usage(v)
	switch {
	case !u.mentioned:
		return fmt.Sprintf("_%s$%d", strings.TrimPrefix(v.Name(), "_"), index+1), nil
	case f.isBoxed(v):
		name = f.temporary()
		return name, f.define(v, named(name), true)
	case !u.read:
		return f.nameVariable(v), []string{"void " + u.name + ";"}
	}
	return f.nameVariable(v), nil
}

func (f *function) namedResults(body *ast.BlockStmt) []string {
	bare := false
	ast.Inspect(body, func(node ast.Node) bool {
		if n, ok := node.(*ast.ReturnStmt); ok && len(n.Results) == 0 {
			bare = true
		}
		_, isLiteral := node.(*ast.FuncLit)
		return !isLiteral
	})
	var lines []string
	for v := range f.signature.Results().Variables() {
		if u := f.usage(v); bare || u.mentioned || f.resultsEscape() {
			u.assigned = true
			u.read = u.read || bare
			lines = append(lines, f.define(v, f.zero(f.variableType(v)), true)...)
		}
	}
	return lines
}

// resultsEscape reports whether a closure or a pointer could see what a return statement assigns to the results.
func (f *function) resultsEscape() bool {
	return slices.ContainsFunc(slices.Collect(f.signature.Results().Variables()), func(v *types.Var) bool { return f.usage(v).escapes() })
}

// closure translates a function literal.
func (f *function) closure(n *ast.FuncLit) (code, *effects) {
	inner := &function{module: f.module, locals: f.locals, node: n, effects: &effects{}}
	inner.signature = f.info.TypeOf(n).(*types.Signature)
	head, body := inner.definition(n.Body)
	f.at = n.Pos()
	f.effects.closures = append(f.effects.closures, func() []token.Pos { return f.stateChanges(n) })
	return loose("%s => %s", head, body), inner.effects
}

func (f *function) typeOf(e ast.Expr) types.Type {
	t := f.info.TypeOf(e)
	if t == nil {
		return types.Typ[types.Invalid]
	}
	return types.Default(f.substitution.apply(t))
}

func (f *function) variableType(v *types.Var) types.Type { return f.substitution.apply(v.Type()) }
