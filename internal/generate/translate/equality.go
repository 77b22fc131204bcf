package translate

import (
	"go/ast"
	"go/token"
	"go/types"
)

// equality translates == or !=, given as === or !==.
func (f *function) equality(x ast.Expr, operator string, y ast.Expr) code {
	if f.info.Types[x].IsNil() {
		x, y = y, x
	}
	if f.info.Types[y].IsNil() {
		return f.comparedWithNil(f.expression(x), operator, f.typeOf(x))
	}
	t := f.typeOf(x)
	if isInterface(f.typeOf(y)) {
		t = f.typeOf(y)
	}
	a := f.borrowed(x, t)
	b := f.borrowed(y, t)
	if f.info.Types[x].Value != nil {
		return f.compared(a, operator, f.widened(b, t), t)
	}
	a = f.widened(a, t)
	f.narrowed[b.text] = true
	return f.compared(a, operator, b, t)
}

// widened undoes what TypeScript has concluded from an earlier comparison of a value. It does not expect a call to
// change the value, and would reject a second comparison as pointless.
func (f *function) widened(value code, t types.Type) code {
	seen := f.narrowed[value.text]
	f.narrowed[value.text] = true
	if has(t, types.IsBoolean) || seen && is[*types.Basic](t) {
		return value.as(f.tsType(t))
	}
	return value
}

func (f *function) comparedWithNil(value code, operator string, t types.Type) code {
	if (is[*types.Slice](t) || is[*types.Map](t)) && f.wire.state[f.id(t.Underlying())] && !f.isLibrary(f.at) {
		f.refuse("a "+goName(t)+" that has travelled does not say whether it was nil or empty", "compare its len with 0")
	}
	switch {
	case !is[*types.Slice](t):
		return infix(f.notLiteral(value, t), operator, named("nil"))
	case operator == "!==":
		return prefix("!", call("isNilSlice", value))
	}
	return call("isNilSlice", value)
}

// lazyMap returns the m of "if m == nil { m = make(...) }", or nil. That does the same to an empty map as to none.
func (f *function) lazyMap(n *ast.IfStmt) ast.Expr {
	test, ok := n.Cond.(*ast.BinaryExpr)
	if !ok || test.Op != token.EQL || !is[*types.Map](f.typeOf(test.X)) || n.Else != nil || len(n.Body.List) != 1 || f.hasCall(test.X) {
		return nil
	}
	assignment, ok := n.Body.List[0].(*ast.AssignStmt)
	if !ok || len(assignment.Lhs) != 1 || types.ExprString(assignment.Lhs[0]) != types.ExprString(test.X) {
		return nil
	}
	switch value := assignment.Rhs[0].(type) {
	case *ast.CompositeLit:
		ok = len(value.Elts) == 0
	case *ast.CallExpr:
		ok = f.info.Types[value.Fun].IsBuiltin()
	default:
		ok = false
	}
	if !ok {
		return nil
	}
	return test.X
}
