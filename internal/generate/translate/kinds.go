package translate

import (
	"go/types"
	"strings"

	"github.com/tactus-netcode/tactus/internal/generate/source"
)

func is[T types.Type](t types.Type) bool {
	_, ok := t.Underlying().(T)
	return ok
}

// isAggregate reports whether a value is an object that has to be copied.
func isAggregate(t types.Type) bool { return is[*types.Struct](t) || is[*types.Array](t) }

// isStep reports whether a value is the Step that the page hands in.
func isStep(t types.Type) bool {
	name := source.QualifiedName(t)
	return name == "tactus.Scope" || name == "tactus.Simulation" ||
		is[*types.Pointer](t) && source.QualifiedName(pointee(t)) == "tactus.Step"
}

// isDeclaration reports whether a value is a kind, an event or anything else of package tactus but a Step.
func isDeclaration(t types.Type) bool {
	name := source.QualifiedName(pointee(t))
	return strings.HasPrefix(name, "tactus.") && name != "tactus.Step"
}

func isInterface(t types.Type) bool { return is[*types.Interface](t) && !isStep(t) }

// isTime reports whether a page has values of this type in milliseconds.
func isTime(t types.Type) bool {
	name := source.QualifiedName(t)
	return name == "time.Duration" || name == "tactus/clock.NetworkTime"
}

// pointee returns what a pointer points to, and any other type as it is.
func pointee(t types.Type) types.Type {
	if p, ok := t.Underlying().(*types.Pointer); ok {
		return p.Elem()
	}
	return t
}

// element returns the type of the elements of an array, slice or map.
func element(t types.Type) types.Type {
	return t.Underlying().(interface{ Elem() types.Type }).Elem()
}

func kindOf(t types.Type) types.BasicKind {
	if b, ok := types.Default(t).Underlying().(*types.Basic); ok {
		return b.Kind()
	}
	return types.Invalid
}

func has(t types.Type, property types.BasicInfo) bool {
	return types.Typ[kindOf(t)].Info()&property != 0
}

func isBig(t types.Type) bool { return kindOf(t) == types.Int64 || kindOf(t) == types.Uint64 }

// isWord reports whether a type is int, uint or uintptr.
func isWord(t types.Type) bool { return has(t, types.IsInteger) && width(t) == 64 && !isBig(t) }

// width returns the bits of an integer type.
func width(t types.Type) int {
	switch kindOf(t) {
	case types.Int8, types.Uint8:
		return 8
	case types.Int16, types.Uint16:
		return 16
	case types.Int32, types.Uint32:
		return 32
	}
	return 64
}

// contains reports whether a type, or any field or array element of it, passes a test.
func contains(t types.Type, test func(types.Type) bool) bool {
	if test(t) {
		return true
	}
	switch u := t.Underlying().(type) {
	case *types.Array:
		return contains(u.Elem(), test)
	case *types.Struct:
		for field := range u.Fields() {
			if contains(field.Type(), test) {
				return true
			}
		}
	}
	return false
}

// sharesMemory reports whether a function that is given a value can change something of its caller's. In a game with a
// world step, a Step leads to all the members.
func (m *module) sharesMemory(t types.Type) bool {
	return contains(t, func(part types.Type) bool {
		if isStep(part) {
			return m.game != nil && m.game.World != nil
		}
		return !is[*types.Basic](part) && !isAggregate(part)
	})
}

func variableTypes(tuple *types.Tuple) []types.Type {
	var all []types.Type
	for v := range tuple.Variables() {
		all = append(all, v.Type())
	}
	return all
}
