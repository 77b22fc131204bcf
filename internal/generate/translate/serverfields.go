package translate

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
)

// A field of an entity, an input or a shared state that does not travel is missing from every value of its struct in a
// page, copies too. So to read it is refused wherever that happens, and to write it does nothing.

// mustField returns a struct's field by its index in Go, and refuses one that stays on the server.
func (m *module) mustField(t types.Type, index int) field {
	f, ok := m.fieldAt(t, index)
	if !ok {
		name := t.Underlying().(*types.Struct).Field(index).Name()
		m.refuse(fmt.Sprintf("the field %s of %s stays on the server, so a page cannot read it", name, goName(t)),
			`export the field, and tag it "owner" if other players must not see it`)
	}
	return f
}

// needAllFields refuses a struct that has a field which stays on the server.
func (m *module) needAllFields(t types.Type) {
	s := t.Underlying().(*types.Struct)
	for i := range s.NumFields() {
		if s.Field(i).Name() != "_" {
			m.mustField(t, i)
		}
	}
}

// serverOperands returns what has to be evaluated to find a place that is a field which stays on the server, or a part of
// one. It returns nil for any other place, such as one that a pointer or a slice in that field leads to.
func (f *function) serverOperands(e ast.Expr) []ast.Expr {
	switch n := ast.Unparen(e).(type) {
	case *ast.IndexExpr:
		if operands := f.serverOperands(n.X); operands != nil && is[*types.Array](f.typeOf(n.X)) {
			return append(operands, n.Index)
		}
	case *ast.SelectorExpr:
		path := f.fieldPath(n)
		for i, index := range slices.Backward(path) {
			owner := typeAlong(f.typeOf(n.X), path[:i])
			if _, kept := f.fieldAt(pointee(owner), index); !kept {
				return []ast.Expr{n.X}
			}
			if is[*types.Pointer](owner) {
				return nil
			}
		}
		if path != nil {
			return f.serverOperands(n.X)
		}
	}
	return nil
}

// serverPlace returns a place that stays on the server. No step can read it, so what one assigns to it is dropped.
func (f *function) serverPlace(e ast.Expr, operands []ast.Expr, keep keeper) place {
	var values []code
	for _, operand := range operands {
		values = append(values, keep(f.expression(operand)))
	}
	return place{
		get: func() code { return f.expression(e) },
		set: func(value code) code { return loose("void [%s]", list(append(values, value))) },
	}
}
