package translate

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/types"
	"slices"
)

// composite translates a literal. Its values are evaluated in the order in which they are written.
func (f *function) composite(e *ast.CompositeLit) code {
	t := pointee(f.typeOf(e))
	f.tsType(t)
	var value code
	switch u := t.Underlying().(type) {
	case *types.Struct:
		value = f.structLiteral(e, t)
	case *types.Array:
		value = f.elements(e, u.Elem(), u.Len())
	case *types.Slice:
		value = atom("sliceOf<%s>(%s)", f.tsType(u.Elem()), f.elements(e, u.Elem(), 0))
	case *types.Map:
		var entries []string
		for _, each := range e.Elts {
			pair := each.(*ast.KeyValueExpr)
			entries = append(entries, fmt.Sprintf("[%s]", list([]code{f.mapKey(pair.Key, u), f.value(pair.Value, u.Elem())})))
		}
		value = atom("new %s(%s)", f.structuralType(u), enclose("[", entries, "]"))
	}
	// In []*T{{...}} the & is left out.
	if is[*types.Pointer](f.typeOf(e)) {
		return f.allocated(value, t)
	}
	return value
}

// allocated returns a pointer to a new variable.
func (m *module) allocated(value code, t types.Type) code {
	if isAggregate(t) {
		return value
	}
	return atom("{ value: %s }", value).as("Pointer<" + m.tsType(t) + ">")
}

func (f *function) structLiteral(e *ast.CompositeLit, t types.Type) code {
	if len(e.Elts) == 0 {
		return f.zero(t)
	}
	s := t.Underlying().(*types.Struct)
	given := map[int]code{}
	var written []field
	for i, each := range e.Elts {
		if pair, ok := each.(*ast.KeyValueExpr); ok {
			i = slices.IndexFunc(slices.Collect(s.Fields()), func(v *types.Var) bool { return v.Name() == pair.Key.(*ast.Ident).Name })
			each = pair.Value
		}
		if part, ok := f.fieldAt(t, i); ok {
			given[i] = f.value(each, part.t)
			written = append(written, part)
		} else if f.hasCall(each) {
			f.refuse("the field "+s.Field(i).Name()+" stays on the server, but its value here calls a function", "make the call in a statement of its own")
		}
	}
	fields := f.fields(t)
	// Objects with their fields in one order are faster, so another is kept only where it could matter.
	if slices.ContainsFunc(e.Elts, f.hasCall) {
		omitted := slices.DeleteFunc(fields, func(part field) bool { return given[part.index] != code{} })
		fields = append(written, omitted...)
	}
	return f.object(fields, func(part field) code {
		if value, ok := given[part.index]; ok {
			return value
		}
		return f.zero(part.t)
	})
}

// elements returns the array for a literal of an array or a slice, which has at least a length.
func (f *function) elements(e *ast.CompositeLit, of types.Type, length int64) code {
	var values, keyed []string
	inOrder := true
	next := int64(0)
	for _, each := range e.Elts {
		if pair, ok := each.(*ast.KeyValueExpr); ok {
			next, _ = constant.Int64Val(constant.ToInt(f.info.Types[pair.Key].Value))
			each = pair.Value
		}
		inOrder = inOrder && next == int64(len(values))
		value := f.value(each, of)
		values = append(values, value.text)
		keyed = append(keyed, fmt.Sprintf("%d: %s", next, value))
		next++
		length = max(length, next)
	}
	if inOrder && length == int64(len(values)) {
		return enclose("[", values, "]")
	}
	zeros := atom("filled(%d, %s)", length, f.zeroFunction(of))
	if len(values) == 0 {
		return zeros
	}
	return call("Object.assign", zeros, enclose("{", keyed, "}")).as(arrayType(f.tsType(of)))
}
