package translate

import (
	"go/ast"
	"go/types"
)

// expression translates an expression. A struct or an array is not copied.
func (f *function) expression(expression ast.Expr) code {
	f.at = expression.Pos()
	if value := f.info.Types[expression].Value; value != nil {
		return f.constant(expression, value)
	}
	if function, arguments := f.staticFunction(expression); function != nil {
		target := f.instance(function, arguments)
		f.usedAsValue(f.typeOf(expression), target.effects)
		return named(target.name)
	}
	switch e := expression.(type) {
	case *ast.ParenExpr:
		return f.expression(e.X)
	case *ast.Ident:
		return f.name(e)
	case *ast.SelectorExpr:
		return f.selector(e)
	case *ast.IndexExpr:
		return f.indexed(e, reading)
	case *ast.SliceExpr:
		return f.sliced(e)
	case *ast.StarExpr:
		return dereferenced(f.expression(e.X), f.typeOf(e))
	case *ast.UnaryExpr:
		return f.unary(e)
	case *ast.BinaryExpr:
		return f.binary(e)
	case *ast.CallExpr:
		return f.call(e)
	case *ast.CompositeLit:
		return f.composite(e)
	case *ast.TypeAssertExpr:
		t := f.typeOf(e.Type)
		return f.unboxed(call("asserted", f.boxedOperand(e.X), named(f.typeTest(t))), t)
	case *ast.FuncLit:
		closure, effects := f.closure(e)
		f.usedAsValue(f.typeOf(e), effects)
		return closure
	}
	f.refuse(types.ExprString(expression)+" cannot be translated", "write it another way")
	return code{}
}

func (f *function) name(n *ast.Ident) code {
	if v, ok := f.info.Uses[n].(*types.Var); ok {
		return f.variable(v)
	}
	if _, isNil := f.info.Uses[n].(*types.Nil); !isNil {
		f.refuseForeign(f.info.Uses[n])
	}
	return named("nil")
}

func (f *function) selector(e *ast.SelectorExpr) code {
	selection := f.info.Selections[e]
	switch {
	case selection == nil:
		return f.name(e.Sel)
	case selection.Kind() == types.MethodVal:
		return f.methodValue(e)
	case selection.Kind() == types.MethodExpr:
		return f.methodExpression(e)
	}
	return f.access(e, reading)
}

func dereferenced(pointer code, to types.Type) code {
	if isAggregate(to) {
		return call("nonNil", pointer)
	}
	return pointer.member("value")
}

// borrowed translates an expression as a value of a type that it is assignable to. A struct or an array is not copied,
// so it must be copied or forgotten before anything else can change it.
func (f *function) borrowed(e ast.Expr, to types.Type) code {
	if f.info.Types[e].IsNil() {
		return f.zero(to)
	}
	if isInterface(to) {
		return f.value(e, to)
	}
	return f.expression(e)
}

// value is borrowed, with a struct or an array of its own.
func (f *function) value(e ast.Expr, to types.Type) code {
	if f.info.Types[e].IsNil() {
		return f.zero(to)
	}
	value := f.expression(e)
	if !f.isFresh(e) {
		value = f.copied(value, f.typeOf(e))
	}
	return f.converted(value, f.typeOf(e), to)
}

// fullValue is value, for an expression that is no part of another.
func (f *function) fullValue(e ast.Expr, to types.Type) code {
	value := f.value(e, to)
	f.checkOrder(e)
	return value
}

// isFresh reports whether nothing else refers to the object that an expression gives.
func (f *function) isFresh(e ast.Expr) bool {
	switch n := ast.Unparen(e).(type) {
	case *ast.CompositeLit:
		return true
	case *ast.CallExpr:
		return !f.info.Types[n.Fun].IsType() || f.isFresh(n.Args[0])
	}
	return false
}

// A tuple is an expression with several values.
type tuple struct {
	value code
	types []types.Type
	// shared is set if its structs and arrays have yet to be copied.
	shared bool
}

func (f *function) tuple(e ast.Expr) tuple {
	ok := types.Typ[types.Bool]
	switch n := ast.Unparen(e).(type) {
	case *ast.IndexExpr:
		t := f.typeOf(n.X).Underlying().(*types.Map)
		found := atom("lookUp<%s, %s>(%s, %s, %s)", f.keyType(t.Key()), f.tsType(t.Elem()), f.expression(n.X), f.mapKey(n.Index, t), f.zero(t.Elem()))
		return tuple{value: found, types: []types.Type{t.Elem(), ok}, shared: true}
	case *ast.TypeAssertExpr:
		t := f.typeOf(n.Type)
		return tuple{value: call(f.checkedAssertion(t), f.boxedOperand(n.X)), types: []types.Type{t, ok}, shared: true}
	}
	return tuple{value: f.expression(e), types: variableTypes(f.typeOf(e).(*types.Tuple))}
}

// part returns one value of a tuple that is held in an array.
func (f *function) part(t tuple, held code, i int, to types.Type) code {
	value := held.index(i)
	if t.shared {
		value = f.copied(value, t.types[i])
	}
	return f.converted(value, t.types[i], to)
}

// convertedTuple translates a call with several results as values of other types.
func (f *function) convertedTuple(e ast.Expr, to *types.Tuple) code {
	t := f.tuple(e)
	var parts []code
	changed := false
	for i, target := range variableTypes(to) {
		parts = append(parts, f.part(t, named("$t"), i, target))
		changed = changed || parts[i] != named("$t").index(i)
	}
	if !changed {
		return t.value
	}
	return atom("(($t): %s => [%s])(%s)", f.resultType(to), list(parts), t.value)
}

func (f *function) mapKey(e ast.Expr, t *types.Map) code {
	return f.key(f.borrowed(e, t.Key()), t.Key())
}

func (f *function) sliced(e *ast.SliceExpr) code {
	t := f.typeOf(e.X)
	var whole code
	switch {
	case has(t, types.IsString):
		f.refuseStringParts()
	case is[*types.Slice](t):
		whole = f.expression(e.X)
	default:
		whole = call("sliceOf", f.array(e.X, lending))
	}
	if e.Low == nil && e.High == nil {
		return whole
	}
	arguments := []code{whole, named("0")}
	if e.Low != nil {
		arguments[1] = f.number(e.Low)
	}
	for _, bound := range []ast.Expr{e.High, e.Max} {
		if bound != nil {
			arguments = append(arguments, f.number(bound))
		}
	}
	return call("reslice", arguments...)
}
