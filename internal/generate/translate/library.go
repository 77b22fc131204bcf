package translate

import (
	"go/ast"
	"go/types"
)

// libraryCall translates a call of the standard library whose own source is outside the subset. It is not ok for any other.
func (f *function) libraryCall(e *ast.CallExpr, called *types.Func, arguments []types.Type) (value code, ok bool) {
	switch called.FullName() {
	case "slices.Insert":
		t := f.typeOf(e)
		f.noteCall(e, &effects{writes: f.contents(t)})
		return call("insertItems<"+f.tsType(element(t))+">", f.withElements(element(t), f.arguments(e)...)...), true
	case "slices.Sorted":
		// Sorting takes away the random order of a map's keys.
		if source := f.argumentOf(e.Args[0], "maps.Keys"); source != nil {
			sorted := f.instance(called, arguments)
			f.noteStaticCall(e, sorted.effects, nil)
			return call(sorted.name, call("keysOf", f.expression(source))), true
		}
	}
	return code{}, false
}

// argumentOf returns the first argument of a call of the function that is named, or nil for any other expression.
func (f *function) argumentOf(e ast.Expr, name string) ast.Expr {
	n, ok := ast.Unparen(e).(*ast.CallExpr)
	if !ok {
		return nil
	}
	if called, _ := f.staticFunction(n.Fun); called == nil || called.FullName() != name {
		return nil
	}
	return n.Args[0]
}
