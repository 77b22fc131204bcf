package translate

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/tactus-netcode/tactus/internal/generate/source"
)

// Memory that a call allocates is private to it: its caller cannot have been about to read it, nor have lent it. So a
// write there is no effect, and a helper that builds a slice can be called in the middle of any expression.

// storage returns the whole of which an expression names a field or an array element, or else the expression.
func (f *function) storage(expression ast.Expr) ast.Expr {
	e := ast.Unparen(expression)
	switch n := e.(type) {
	case *ast.SelectorExpr:
		if path := f.fieldPath(n); path != nil && !crossesPointer(f.typeOf(n.X), path[:len(path)-1]) {
			return f.storage(n.X)
		}
	case *ast.IndexExpr:
		if is[*types.Array](f.typeOf(n.X)) {
			return f.storage(n.X)
		}
	}
	return e
}

// isPrivate reports whether a target of an assignment is the function's own variable, or in memory that it allocated.
func (f *function) isPrivate(target ast.Expr) bool {
	switch n := f.storage(target).(type) {
	case *ast.IndexExpr:
		return f.leadsToPrivate(n.X)
	case *ast.StarExpr:
		return f.leadsToPrivate(n.X)
	case *ast.SelectorExpr:
		return len(f.fieldPath(n)) == 1 && f.leadsToPrivate(n.X)
	}
	v := f.rootVariable(target)
	return v != nil && encloses(f.node, v.Pos())
}

// leadsToPrivate reports whether a slice, a map or a pointer is known to refer to memory that the function allocated.
func (f *function) leadsToPrivate(e ast.Expr) bool {
	return f.allocates(e, func(v *types.Var) bool {
		local := v.Kind() == types.LocalVar || v.Kind() == types.ResultVar
		return local && encloses(f.node, v.Pos()) && !f.usage(v).addressed && !f.usage(v).given
	})
}

// allocates reports whether an expression refers only to new memory, or to that of variables which pass a test.
func (f *function) allocates(e ast.Expr, test func(*types.Var) bool) bool {
	switch n := ast.Unparen(e).(type) {
	case *ast.Ident:
		v := f.rootVariable(n)
		return f.info.Types[n].IsNil() || v != nil && test(v)
	case *ast.CompositeLit:
		return true
	case *ast.UnaryExpr:
		_, isLiteral := ast.Unparen(n.X).(*ast.CompositeLit)
		return n.Op == token.AND && isLiteral
	case *ast.SliceExpr:
		return is[*types.Slice](f.typeOf(n.X)) && f.allocates(n.X, test)
	case *ast.CallExpr:
		if f.info.Types[n.Fun].IsType() {
			return is[*types.Slice](f.typeOf(n)) && f.allocates(n.Args[0], test)
		}
		if f.info.Types[n.Fun].IsBuiltin() {
			name := source.NameIn(n.Fun).Name
			return name == "make" || name == "new" || name == "append" && f.allocates(n.Args[0], test)
		}
		called, _ := f.staticFunction(n.Fun)
		return called != nil && called.FullName() == "slices.Clone"
	}
	return false
}

// surveyValue notes whether a variable is given memory from elsewhere. The value is nil if it has no expression of its own.
func (f *function) surveyValue(target, value ast.Expr) {
	if _, isName := ast.Unparen(target).(*ast.Ident); !isName {
		return
	}
	v := f.rootVariable(target)
	if v != nil && !f.allocates(value, func(other *types.Var) bool { return other == v }) {
		f.usage(v).given = true
	}
}

// valueOf returns the expression for one of several targets, or nil if they share one.
func valueOf(index, targets int, values []ast.Expr) ast.Expr {
	if len(values) != targets {
		return nil
	}
	return values[index]
}

// hasNoRoom reports whether a slice is written as s[i:n:n], so that an append to it changes none of s.
func (f *function) hasNoRoom(e ast.Expr) bool {
	n, ok := ast.Unparen(e).(*ast.SliceExpr)
	return ok && n.Slice3 && !f.hasCall(n.Max) && types.ExprString(n.High) == types.ExprString(n.Max)
}
