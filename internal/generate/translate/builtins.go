package translate

import (
	"go/ast"
	"go/constant"
	"go/types"
	"slices"
	"strings"

	"github.com/tactus-netcode/tactus/internal/generate/source"
)

func (f *function) builtin(e *ast.CallExpr) code {
	if f.isSpread(e) {
		f.refuseSpread()
	}
	name := source.NameIn(e.Fun).Name
	switch name {
	case "len", "cap":
		return f.size(name, e.Args[0])
	case "min", "max":
		return f.extreme(name, e)
	case "new":
		t := pointee(f.typeOf(e))
		if f.info.Types[e.Args[0]].IsType() {
			return f.allocated(f.zero(t), t)
		}
		return f.allocated(f.value(e.Args[0], t), t)
	case "make":
		return f.make(e)
	case "append", "copy", "clear", "delete":
		if f.info.Types[e.Args[0]].IsNil() {
			break
		}
		f.noteModification(e)
		return f.modify(name, e)
	case "recover":
		f.refuse("recover cannot be translated", "test for the trouble before it happens")
	}
	if builtin := f.info.Uses[source.NameIn(e.Fun)]; builtin.Pkg() != nil {
		f.refuseForeign(builtin)
	}
	f.refuse("the built-in function "+name+" cannot be translated", onServer)
	return code{}
}

func (f *function) size(name string, e ast.Expr) code {
	value := f.expression(e)
	switch t := pointee(f.typeOf(e)).Underlying().(type) {
	case *types.Array:
		return atom("(void %s, %d)", value.within(unary), t.Len())
	case *types.Map:
		return call("entryCount", value)
	case *types.Basic:
		return call("utf8", value).member("length")
	}
	if name == "cap" {
		return call("capacityOf", value)
	}
	return value.member("length")
}

func (f *function) extreme(name string, e *ast.CallExpr) code {
	var values []code
	for _, argument := range e.Args {
		values = append(values, f.expression(argument))
	}
	switch t := f.typeOf(e); {
	case isBig(t):
		return call(name+"Big", values...)
	case has(t, types.IsString):
		return call(name+"String", values...)
	}
	return call("Math."+name, values...)
}

func (f *function) make(e *ast.CallExpr) code {
	t := f.typeOf(e)
	f.tsType(t)
	var sizes []code
	for _, size := range e.Args[1:] {
		sizes = append(sizes, f.number(size))
	}
	if is[*types.Slice](t) {
		return call("makeSlice", append([]code{f.zeroFunction(element(t))}, sizes...)...)
	}
	if len(sizes) > 0 && f.info.Types[e.Args[1]].Value == nil {
		return atom("(void %s, new %s())", sizes[0].within(unary), f.structuralType(t))
	}
	return atom("new %s()", f.structuralType(t))
}

// modify translates the built-in functions that change a slice or a map.
func (f *function) modify(name string, e *ast.CallExpr) code {
	t := f.typeOf(e.Args[0])
	of := element(t)
	container := f.expression(e.Args[0])
	switch {
	case name == "delete":
		return call("deleteEntry", container, f.mapKey(e.Args[1], t.Underlying().(*types.Map)))
	case name == "clear" && is[*types.Map](t):
		return atom("%s?.clear()", container.within(primary))
	case name == "clear":
		return call("clearSlice", f.withElements(of, container, f.zeroFunction(of))...)
	case name == "copy":
		return call("copyItems", f.withElements(of, container, f.itemsOf(e.Args[1], t))...)
	case e.Ellipsis.IsValid():
		return call("append<"+f.tsType(of)+">", f.withElements(of, container, f.itemsOf(e.Args[1], t))...)
	}
	return call("append<"+f.tsType(of)+">", f.withElements(of, container, f.values(e.Args[1:], of))...)
}

// itemsOf returns copies of a slice's elements, so that it may overlap the slice that they go to.
func (f *function) itemsOf(e ast.Expr, t types.Type) code {
	if has(f.typeOf(e), types.IsString) {
		return f.stringItems(e, element(t))
	}
	if isAggregate(element(t)) {
		return call("itemsOf", f.borrowed(e, t), named(f.copyFunction(element(t))))
	}
	return call("itemsOf", f.borrowed(e, t))
}

// isPanic reports whether an expression is a call of panic.
func (f *function) isPanic(e ast.Expr) bool {
	n, ok := e.(*ast.CallExpr)
	return ok && f.info.Types[n.Fun].IsBuiltin() && source.NameIn(n.Fun).Name == "panic"
}

// panicked translates a call of panic. No step can recover, so the value is not computed, and may come from package fmt.
func (f *function) panicked(e *ast.CallExpr) string {
	message := "panic: " + types.ExprString(e.Args[0])
	if value := f.info.Types[e.Args[0]].Value; value != nil && value.Kind() == constant.String {
		message = strings.ToValidUTF8(constant.StringVal(value), "?")
	}
	return "throw new Error(" + quote(message) + ");"
}

// conversion translates T(e).
func (f *function) conversion(e ast.Expr, to types.Type) code {
	from := f.typeOf(e)
	f.tsType(to)
	switch {
	case f.info.Types[e].IsNil() || isInterface(to) || isStep(to):
		return f.borrowed(e, to)
	case has(to, types.IsNumeric) && f.info.Types[e].Value != nil && !has(from, types.IsFloat|types.IsInteger):
		f.refuseComplex()
	case has(to, types.IsNumeric) && has(from, types.IsNumeric):
		if value := f.info.Types[e].Value; value != nil {
			// Only a conversion to a type parameter gets here: any other is a constant itself.
			return f.literal(value, to)
		}
		return numericConversion(f.expression(e), from, to)
	case has(from, types.IsString) && is[*types.Slice](to):
		return call("sliceOf", f.stringItems(e, element(to)), named("false"))
	case has(to, types.IsString) != has(from, types.IsString):
		f.refuseStringParts()
	case is[*types.Slice](from) && is[*types.Array](to):
		length := atom("%d", to.Underlying().(*types.Array).Len())
		arguments := []code{call("leading", f.expression(e), length)}
		if isAggregate(element(to)) {
			arguments = append(arguments, named(f.copyFunction(element(to))))
		}
		return call("itemsOf", arguments...)
	case !f.isHeldAlike(pointee(from), pointee(to)):
		f.refuse("a "+goName(from)+" cannot be converted to "+goName(to), "copy its fields or elements one by one")
	}
	return f.expression(e)
}

// isHeldAlike reports whether the values of two types look the same in TypeScript.
func (m *module) isHeldAlike(a, b types.Type) bool {
	if !is[*types.Struct](a) || !is[*types.Struct](b) {
		return types.Identical(a.Underlying(), b.Underlying())
	}
	return slices.EqualFunc(m.fields(a), m.fields(b), func(x, y field) bool {
		return x.name == y.name && x.index == y.index && types.Identical(x.t, y.t)
	})
}
