package translate

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/types"
	"iter"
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
	// Objects with their fields in one order are faster, so another is kept only where it could matter.
	keepsOrder := slices.ContainsFunc(e.Elts, f.hasCall)
	given := map[int]code{}
	var members []string
	for i, each := range fieldValues(e, t.Underlying().(*types.Struct)) {
		part, kept := f.fieldAt(t, i)
		if kept {
			given[i] = f.value(each, part.t)
		}
		switch {
		case kept && keepsOrder:
			members = append(members, property(part.name)+": "+given[i].text)
		case !kept && f.hasCall(each):
			// A page has no such field, but the call may have effects.
			members = append(members, "...(void "+f.expression(each).within(unary)+", {})")
		}
	}
	for _, part := range f.fields(t) {
		value, isGiven := given[part.index]
		if !isGiven {
			value = f.zero(part.t)
		}
		if !isGiven || !keepsOrder {
			members = append(members, property(part.name)+": "+value.text)
		}
	}
	return enclose("{", members, "}")
}

// fieldValues yields the values of a struct's literal in the order in which they are written, with their fields' indexes.
func fieldValues(e *ast.CompositeLit, s *types.Struct) iter.Seq2[int, ast.Expr] {
	return func(yield func(int, ast.Expr) bool) {
		for i, value := range e.Elts {
			if pair, ok := value.(*ast.KeyValueExpr); ok {
				i = slices.IndexFunc(slices.Collect(s.Fields()), func(v *types.Var) bool { return v.Name() == pair.Key.(*ast.Ident).Name })
				value = pair.Value
			}
			if !yield(i, value) {
				return
			}
		}
	}
}

// droppedValues returns those that a literal gives to fields which a page does not have, and that call nothing.
func (f *function) droppedValues(e *ast.CompositeLit) []ast.Expr {
	s, ok := pointee(f.typeOf(e)).Underlying().(*types.Struct)
	if !ok {
		return nil
	}
	var dropped []ast.Expr
	for i, value := range fieldValues(e, s) {
		if _, kept := f.fieldAt(s, i); !kept && !f.hasCall(value) {
			dropped = append(dropped, value)
		}
	}
	return dropped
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
