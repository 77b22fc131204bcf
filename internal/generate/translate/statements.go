package translate

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

func (f *function) statements(all []ast.Stmt) []string {
	var lines []string
	for _, s := range all {
		for _, line := range f.statement(s, "") {
			lines = append(lines, mark(s.Pos())+line)
		}
	}
	return lines
}

// statement translates a statement, which may have a label, to any number of statements.
func (f *function) statement(statement ast.Stmt, label string) []string {
	if statement == nil {
		return nil
	}
	f.at = statement.Pos()
	switch s := statement.(type) {
	case *ast.EmptyStmt:
		return nil
	case *ast.BlockStmt:
		return []string{braces(f.statements(s.List)...)}
	case *ast.LabeledStmt:
		return f.statement(s.Stmt, s.Label.Name)
	case *ast.ExprStmt:
		return f.expressionStatement(s.X)
	case *ast.DeclStmt:
		return f.declaration(s.Decl.(*ast.GenDecl))
	case *ast.AssignStmt:
		return f.assignment(s)
	case *ast.IncDecStmt:
		return f.increment(s)
	case *ast.IfStmt:
		return f.ifStatement(s)
	case *ast.ForStmt:
		return f.forStatement(s, label)
	case *ast.RangeStmt:
		return f.rangeStatement(s, label)
	case *ast.SwitchStmt:
		return f.switchStatement(s, label)
	case *ast.TypeSwitchStmt:
		return f.typeSwitch(s, label)
	case *ast.BranchStmt:
		return f.branch(s)
	case *ast.ReturnStmt:
		return f.returnStatement(s)
	case *ast.GoStmt:
		f.refuse("a goroutine cannot be translated", "call the function directly")
	case *ast.DeferStmt:
		f.refuse("defer cannot be translated", "make the call before each return")
	}
	f.refuseChannel()
	return nil
}

func (f *function) expressionStatement(e ast.Expr) []string {
	if n, ok := ast.Unparen(e).(*ast.CallExpr); ok && f.isPanic(n) {
		return []string{f.panicked(n)}
	}
	line := f.discarded(e)
	f.checkOrder(e)
	return []string{line}
}

// discarded returns a statement that evaluates an expression.
func (f *function) discarded(e ast.Expr) string {
	n, isCall := ast.Unparen(e).(*ast.CallExpr)
	if !isCall || !f.hasCall(e) {
		return "void " + f.expression(e).within(unary) + ";"
	}
	f.unused = n
	return statementOf(f.expression(e))
}

func statementOf(e code) string {
	if strings.HasPrefix(e.text, "{") {
		return "(" + e.text + ");"
	}
	return e.text + ";"
}

func (f *function) declaration(d *ast.GenDecl) []string {
	if d.Tok == token.TYPE && len(f.substitution.arguments) > 0 {
		f.refuse("a type that is declared inside a generic function cannot be translated", "declare it at the top level")
	}
	if d.Tok != token.VAR {
		return nil
	}
	var lines []string
	for _, spec := range d.Specs {
		values := spec.(*ast.ValueSpec)
		var targets []ast.Expr
		for _, name := range values.Names {
			targets = append(targets, name)
			if v := f.newVariable(name); v != nil && len(values.Values) == 0 {
				lines = append(lines, f.define(v, f.zero(f.variableType(v)), true)...)
			}
		}
		if len(values.Values) > 0 {
			lines = append(lines, f.assign(targets, values.Values)...)
		}
	}
	return lines
}

// scoped puts a statement into a block with the one that comes before it in its header, if there is one.
func scoped(opening []string, lines ...string) []string {
	if len(opening) == 0 {
		return lines
	}
	return []string{braces(append(opening, lines...)...)}
}

func (f *function) ifStatement(s *ast.IfStmt) []string {
	opening := f.statement(s.Init, "")
	if taken, known := f.takenBranch(s); known {
		return scoped(opening, f.statement(taken, "")...)
	}
	var condition code
	if lazy := f.lazyMap(s); lazy != nil {
		condition = infix(f.expression(lazy), "===", named("nil"))
	} else {
		condition = f.fullValue(s.Cond, f.typeOf(s.Cond))
	}
	text := "if (" + condition.text + ") " + braces(f.statements(s.Body.List)...)
	// An else branch is one statement, a block or an if, unless it has been left out.
	if otherwise := f.statement(s.Else, ""); len(otherwise) > 0 {
		text += " else " + mark(s.Else.Pos()) + otherwise[0]
	}
	return scoped(opening, text)
}

func (f *function) returnStatement(s *ast.ReturnStmt) []string {
	results := f.substitution.tuple(f.signature.Results())
	if results.Len() == 0 {
		return f.leave(code{})
	}
	if len(s.Results) == 0 {
		return f.leave(f.resultVariables())
	}
	var value code
	switch {
	case len(s.Results) < results.Len():
		value = f.convertedTuple(s.Results[0], results)
	case results.Len() == 1 && f.isOwnVariable(s.Results[0]):
		value = f.borrowed(s.Results[0], results.At(0).Type())
	default:
		var values []code
		for i, e := range s.Results {
			values = append(values, f.value(e, results.At(i).Type()))
		}
		value = oneOrArray(values)
	}
	f.checkOrder(s.Results...)
	if !f.resultsEscape() {
		return f.leave(value)
	}
	held := named(f.temporary())
	lines := []string{"const " + held.text + ": " + f.resultType(results) + " = " + value.text + ";"}
	for i := range results.Len() {
		part := held
		if results.Len() > 1 {
			part = held.index(i)
		}
		lines = append(lines, statementOf(f.assigned(f.variable(f.signature.Results().At(i)), part, results.At(i).Type())))
	}
	return append(lines, f.leave(held)...)
}

// isOwnVariable reports whether an expression is a variable that ends with the function, so that it can be given away.
func (f *function) isOwnVariable(e ast.Expr) bool {
	v := f.rootVariable(e)
	return v != nil && v.Kind() == types.LocalVar && !f.usage(v).escapes() && !f.usage(v).borrowed
}

func (f *function) resultVariables() code {
	var values []code
	for v := range f.signature.Results().Variables() {
		values = append(values, f.copied(f.variable(v), f.variableType(v)))
	}
	return oneOrArray(values)
}

func oneOrArray(values []code) code {
	if len(values) == 1 {
		return values[0]
	}
	return atom("[%s]", list(values))
}
