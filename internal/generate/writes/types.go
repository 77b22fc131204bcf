package writes

import (
	"go/types"
	"strings"
)

// maxShapeDepth bounds a shape, since a type may contain itself.
const maxShapeDepth = 3

// shape describes a type so that two which can be converted to each other are described alike.
func shape(t types.Type, depth int) string {
	if depth == maxShapeDepth {
		return ""
	}
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return types.Typ[u.Kind()].Name()
	case *types.Struct:
		var names []string
		for field := range u.Fields() {
			names = append(names, field.Name())
		}
		return "{" + strings.Join(names, " ") + "}"
	case *types.Pointer:
		return "*" + shape(u.Elem(), depth+1)
	case interface{ Elem() types.Type }:
		return "[]" + shape(u.Elem(), depth+1)
	}
	return "any"
}

// isGeneric reports whether a type's shape depends on a type parameter.
func isGeneric(t types.Type) bool {
	for range maxShapeDepth {
		if _, ok := types.Unalias(t).(*types.TypeParam); ok {
			return true
		}
		container, ok := t.Underlying().(interface{ Elem() types.Type })
		if !ok {
			break
		}
		t = container.Elem()
	}
	return false
}

// hasReferences reports whether a copy of a value shares memory with it. What a function captures is followed by the
// variable, so a function counts as having none.
func hasReferences(t types.Type) bool {
	if t == nil {
		return false
	}
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return u.Kind() == types.UnsafePointer
	case *types.Signature:
		return false
	case *types.Array:
		return hasReferences(u.Elem())
	case *types.Struct:
		for field := range u.Fields() {
			if hasReferences(field.Type()) {
				return true
			}
		}
		return false
	case *types.Tuple:
		for v := range u.Variables() {
			if hasReferences(v.Type()) {
				return true
			}
		}
		return false
	}
	return true
}

func is[T types.Type](t types.Type) bool {
	_, ok := core(t).(T)
	return ok
}

// core returns a type's underlying type, and for a type parameter that of the first type that it allows.
func core(t types.Type) types.Type {
	parameter, ok := types.Unalias(t).(*types.TypeParam)
	if !ok {
		return t.Underlying()
	}
	u := parameter.Underlying()
	for {
		switch constraint := u.(type) {
		case *types.Union:
			u = constraint.Term(0).Type().Underlying()
		case *types.Interface:
			if constraint.NumEmbeddeds() == 0 {
				return u
			}
			u = constraint.EmbeddedType(0).Underlying()
		default:
			return u
		}
	}
}

// element returns the type of what a container holds or a pointer points to, or else the type itself.
func element(t types.Type) types.Type {
	if container, ok := core(t).(interface{ Elem() types.Type }); ok {
		return container.Elem()
	}
	return t
}
