package translate

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/tactus-netcode/tactus/internal/generate/source"
)

// staticFunction returns the function that an expression names, with its type arguments, or nil. A method is none.
func (f *function) staticFunction(e ast.Expr) (*types.Func, []types.Type) {
	switch n := ast.Unparen(e).(type) {
	case *ast.IndexExpr:
		e = n.X
	case *ast.IndexListExpr:
		e = n.X
	}
	function, ok := f.info.Uses[source.NameIn(e)].(*types.Func)
	if !ok || function.Signature().Recv() != nil {
		return nil, nil
	}
	return function, f.substitution.list(f.info.Instances[source.NameIn(e)].TypeArgs)
}

func (f *function) call(e *ast.CallExpr) code {
	callee := ast.Unparen(e.Fun)
	switch {
	case f.info.Types[callee].IsType():
		return f.conversion(e.Args[0], f.typeOf(e))
	case f.info.Types[callee].IsBuiltin():
		return f.builtin(e)
	}
	if function, arguments := f.staticFunction(callee); function != nil {
		if value, ok := f.libraryCall(e, function, arguments); ok {
			return value
		}
		target := f.instance(function, arguments)
		f.noteStaticCall(e, target.effects, nil)
		return call(target.name, f.arguments(e)...)
	}
	if selector, ok := callee.(*ast.SelectorExpr); ok && f.info.Selections[selector] != nil && f.info.Selections[selector].Kind() == types.MethodVal {
		return f.methodCall(e, selector)
	}
	if literal, ok := callee.(*ast.FuncLit); ok {
		closure, effects := f.closure(literal)
		f.noteCall(e, effects)
		return call(closure.within(primary), f.arguments(e)...)
	}
	f.noteCall(e, f.dynamicEffects(f.typeOf(callee)))
	return call(f.expression(callee).within(primary), f.arguments(e)...)
}

// noteStaticCall records a call of a function that captures nothing. It can change only what its arguments lead to.
func (f *function) noteStaticCall(e *ast.CallExpr, called *effects, receiver types.Type) {
	signature := f.typeOf(e.Fun).(*types.Signature)
	given := variableTypes(signature.Params())
	if receiver != nil {
		given = append(given, receiver)
	}
	// A function that it returns may have to be looked at.
	returnsCode := slices.ContainsFunc(variableTypes(signature.Results()), func(t types.Type) bool { return holdsCode(t, map[types.Type]bool{}) })
	if returnsCode || slices.ContainsFunc(given, f.sharesMemory) {
		f.noteCall(e, called)
	}
}

func (f *function) arguments(e *ast.CallExpr) []code {
	signature := f.typeOf(e.Fun).Underlying().(*types.Signature)
	parameters := variableTypes(signature.Params())
	if f.isSpread(e) {
		if signature.Variadic() {
			f.refuseSpread()
		}
		return []code{loose("...%s", f.convertedTuple(e.Args[0], signature.Params()))}
	}
	packed := signature.Variadic() && !e.Ellipsis.IsValid()
	if packed {
		parameters = parameters[:len(parameters)-1]
	}
	var all []code
	for i, t := range parameters {
		all = append(all, f.borrowed(e.Args[i], t))
	}
	if !packed {
		return all
	}
	if len(e.Args) == len(parameters) {
		return append(all, named("nilSlice"))
	}
	t := element(signature.Params().At(len(parameters)).Type())
	return append(all, atom("sliceOf<%s>(%s)", f.tsType(t), f.values(e.Args[len(parameters):], t)))
}

// values returns an array of values of one type.
func (f *function) values(all []ast.Expr, t types.Type) code {
	var texts []string
	for _, e := range all {
		texts = append(texts, f.value(e, t).text)
	}
	return enclose("[", texts, "]")
}

// isSpread reports whether a call's arguments are the results of another.
func (f *function) isSpread(e *ast.CallExpr) bool {
	return len(e.Args) == 1 && is[*types.Tuple](f.typeOf(e.Args[0]))
}

func (m *module) refuseSpread() {
	m.refuse("the results of one call cannot be the arguments of this one", "assign them to variables first")
}

// findMethod returns the method of a type that has the name of another, and the embedded fields that lead to it.
func findMethod(t types.Type, like types.Object) (method *types.Func, path []int) {
	found, indexes, _ := types.LookupFieldOrMethod(t, true, like.Pkg(), like.Name())
	return found.(*types.Func), indexes[:len(indexes)-1]
}

func takesPointer(method *types.Func) bool {
	return is[*types.Pointer](method.Signature().Recv().Type())
}

// A binding is a method with its receiver.
type binding struct {
	receiver code
	of       types.Type
	effects  *effects
	// apply calls the method. The receiver comes first among the arguments.
	apply func(arguments ...code) code
}

// bind finds the method of a value that has the name of another.
func (m *module) bind(value code, t types.Type, like types.Object) binding {
	method, path := findMethod(t, like)
	b := binding{receiver: m.along(value, t, path), of: typeAlong(t, path), effects: &effects{}}
	var target *instance
	switch {
	case isStep(b.of):
		b.apply = func(arguments ...code) code { return m.stepMethod(arguments[0], method) }
		return b
	case isInterface(b.of):
		target = m.dispatcher(b.of, method)
	default:
		receiverType := types.Unalias(pointee(b.of)).(*types.Named)
		target = m.instance(method, slices.Collect(receiverType.TypeArgs().Types()))
	}
	switch isPointer := is[*types.Pointer](b.of); {
	case isPointer && !takesPointer(method):
		b.of = pointee(b.of)
		b.receiver = dereferenced(b.receiver, b.of)
	case !isPointer && takesPointer(method):
		// A struct or an array is its own pointer.
		if !isAggregate(b.of) {
			b.receiver = m.embeddedPointer(value, t, path)
		}
		b.of = types.NewPointer(b.of)
	}
	b.effects = target.effects
	b.apply = func(arguments ...code) code { return call(target.name, arguments...) }
	return b
}

// embeddedPointer returns a pointer to an embedded field that is no struct or array.
func (m *module) embeddedPointer(value code, t types.Type, path []int) code {
	last := len(path) - 1
	owner := pointee(typeAlong(t, path[:last]))
	part := m.mustField(owner, path[last])
	m.hazards.addressed[m.leaves(fieldLocation(owner.Underlying().(*types.Struct), part.index), part.t)[0]] = true
	return call("pointerTo", m.along(value, t, path[:last]), named(quote(part.name)))
}

// bindSelector binds the method that a selector names to its operand.
func (f *function) bindSelector(e *ast.SelectorExpr) binding {
	t := f.typeOf(e.X)
	var value code
	if f.addressedBy(e) != nil {
		value = f.address(e.X)
		t = types.NewPointer(t)
	} else {
		value = f.expression(e.X)
	}
	f.at = e.Sel.Pos()
	return f.bind(value, t, f.info.Selections[e].Obj())
}

func (f *function) methodCall(e *ast.CallExpr, selector *ast.SelectorExpr) code {
	if isDeclaration(f.typeOf(selector.X)) {
		return f.declarationCall(e, selector)
	}
	b := f.bindSelector(selector)
	f.noteStaticCall(e, b.effects, b.of)
	return b.apply(append([]code{b.receiver}, f.arguments(e)...)...)
}

// methodValue translates x.M where it is not called. The receiver is evaluated and copied at once.
func (f *function) methodValue(e *ast.SelectorExpr) code {
	b := f.bindSelector(e)
	f.usedAsValue(f.typeOf(e), b.effects)
	method, _ := findMethod(f.typeOf(e.X), f.info.Selections[e].Obj())
	f.effects.closures = append(f.effects.closures, func() (changes []token.Pos) {
		for _, w := range f.graph.Variable(method.Origin().Signature().Recv()) {
			changes = append(changes, w.Pos)
		}
		return changes
	})
	receiver := f.copied(b.receiver, b.of)
	if isInterface(b.of) {
		receiver = call("nonNil", receiver)
	}
	parameters, values := f.numberedParameters(f.typeOf(e).(*types.Signature))
	bound := arrow(strings.Join(parameters, ", "), b.apply(append([]code{named("$receiver")}, values...)...))
	return call(arrow("$receiver: "+f.tsType(b.of), bound).within(primary), receiver)
}

// methodExpression translates T.M.
func (f *function) methodExpression(e *ast.SelectorExpr) code {
	parameters, values := f.numberedParameters(f.typeOf(e).(*types.Signature))
	b := f.bind(values[0], f.typeOf(e.X), f.info.Selections[e].Obj())
	f.usedAsValue(f.typeOf(e), b.effects)
	values[0] = b.receiver
	return arrow(strings.Join(parameters, ", "), b.apply(values...))
}
