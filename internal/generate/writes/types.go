package writes

import (
	"fmt"
	"go/types"
	"slices"
	"strings"
)

// maxShapeDepth bounds a shape, since a type may contain itself.
const maxShapeDepth = 3

// shapes describes a type so that two which can be converted to each other are described alike. A generic type has a
// shape for each of its instances. The type parameters that are being resolved are given, since they may form a cycle.
func (g *Graph) shapes(t types.Type, depth int, resolving []*types.TypeParam) []string {
	if depth == maxShapeDepth {
		return []string{""}
	}
	var all []string
	if parameter, ok := types.Unalias(t).(*types.TypeParam); ok {
		if slices.Contains(resolving, parameter) {
			return nil
		}
		for _, argument := range g.typeArguments[parameter] {
			all = append(all, g.shapes(argument, depth, append(resolving, parameter))...)
		}
		slices.Sort(all)
		return slices.Compact(all)
	}
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return []string{types.Typ[u.Kind()].Name()}
	case *types.Struct:
		for field := range u.Fields() {
			all = append(all, field.Name())
		}
		return []string{"{" + strings.Join(all, " ") + "}"}
	case *types.Interface:
		for method := range u.Methods() {
			all = append(all, method.Name())
		}
		return []string{"(" + strings.Join(all, " ") + ")"}
	case interface{ Elem() types.Type }:
		for _, inner := range g.shapes(u.Elem(), depth+1, nil) {
			all = append(all, fmt.Sprintf("%T %s", u, inner))
		}
		return all
	}
	return []string{"func"}
}

func typeArguments(info *types.Info) map[*types.TypeParam][]types.Type {
	all := map[*types.TypeParam][]types.Type{}
	add := func(parameter *types.TypeParam, argument types.Type) {
		if !slices.Contains(all[parameter], argument) {
			all[parameter] = append(all[parameter], argument)
		}
	}
	for name, instance := range info.Instances {
		if generic, ok := info.ObjectOf(name).Type().(interface{ TypeParams() *types.TypeParamList }); ok {
			for i := range generic.TypeParams().Len() {
				add(generic.TypeParams().At(i), instance.TypeArgs.At(i))
			}
		}
	}
	// A method has type parameters of its own, which stand for those of its type.
	for _, object := range info.Defs {
		if method, ok := object.(*types.Func); ok && method.Signature().RecvTypeParams().Len() > 0 {
			receiver := method.Signature().Recv().Type()
			if is[*types.Pointer](receiver) {
				receiver = element(receiver)
			}
			for i := range method.Signature().RecvTypeParams().Len() {
				add(method.Signature().RecvTypeParams().At(i), types.Unalias(receiver).(*types.Named).Origin().TypeParams().At(i))
			}
		}
	}
	return all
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
