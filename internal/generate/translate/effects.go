package translate

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"slices"
	"strings"

	"github.com/tactus-netcode/tactus/internal/generate/source"
)

// A location stands for all places in memory of one name and type, such as the field X of every Vec.
type location struct {
	name string
	// of numbers the underlying type.
	of int
	// inside names the field that holds the struct, as Pos does in ship.Pos.X. It is empty if that is not known.
	inside string
}

// anywhere returns the location inside any field.
func (l location) anywhere() location { return location{name: l.name, of: l.of} }

// The names of locations that are neither a variable nor a field.
const (
	anyElement = "element"
	anyEntry   = "entry"
	anyPointee = "pointee"
)

// effects says what a function may change that its caller can see.
type effects struct {
	writes []location
	calls  []*effects
	// unknown is set while not all that it calls has been found.
	unknown bool
	// closures has a search for each closure that it makes, for where that changes its captured variables. The search is
	// slow, and matters only to the initialiser of a package variable.
	closures []func() []token.Pos
}

// hazards holds what is known of the whole module's effects.
type hazards struct {
	// dynamic holds, for each signature, the effects of all functions that are used as values.
	dynamic map[int]*effects
	// addressed holds the variables and fields to which there may be a Pointer.
	addressed map[location]bool
}

// all yields these effects and those of all that is called.
func (e *effects) all() iter.Seq[*effects] {
	return func(yield func(*effects) bool) {
		seen := map[*effects]bool{e: true}
		for queue := []*effects{e}; len(queue) > 0 && yield(queue[0]); queue = queue[1:] {
			for _, called := range queue[0].calls {
				if !seen[called] {
					seen[called] = true
					queue = append(queue, called)
				}
			}
		}
	}
}

// dynamicEffects returns the effects of a call through a function value.
func (m *module) dynamicEffects(signature types.Type) *effects {
	id := m.id(signature.Underlying())
	if m.hazards.dynamic[id] == nil {
		m.hazards.dynamic[id] = &effects{unknown: true}
	}
	return m.hazards.dynamic[id]
}

func (m *module) usedAsValue(signature types.Type, e *effects) {
	all := m.dynamicEffects(signature)
	all.calls = append(all.calls, e)
}

// leaves returns the locations that make up a value of a type. The name is for one that is no struct or array.
func (m *module) leaves(name string, t types.Type) []location {
	switch u := t.Underlying().(type) {
	case *types.Array:
		return m.leaves(anyElement, u.Elem())
	case *types.Struct:
		var all []location
		for _, f := range m.fields(t) {
			all = append(all, m.fieldLeaves(name, u, f.index)...)
		}
		return all
	}
	return []location{{name: name, of: m.id(t.Underlying())}}
}

// fieldLeaves returns the locations that make up one field of a struct. The holder names the struct's own location.
func (m *module) fieldLeaves(holder string, s *types.Struct, index int) []location {
	t := s.Field(index).Type()
	all := m.leaves(fieldLocation(s, index), t)
	if !isAggregate(t) && strings.HasPrefix(holder, fieldPrefix) {
		all[0].inside = holder
	}
	return all
}

const fieldPrefix = "field "

// fieldLocation names a field alike in all structs whose pointers can be converted to each other.
func fieldLocation(s *types.Struct, index int) string {
	name := fmt.Sprint(fieldPrefix, index, " of")
	for v := range s.Fields() {
		name += " " + v.Name()
	}
	return name
}

// locations returns the memory that a variable, field, element or dereference names.
func (f *function) locations(e ast.Expr) []location {
	switch n := ast.Unparen(e).(type) {
	case *ast.Ident:
		if v := f.rootVariable(n); v != nil {
			return f.leaves(fmt.Sprint("variable ", v.Pos()), f.variableType(v))
		}
	case *ast.SelectorExpr:
		if path := f.fieldPath(n); path != nil {
			last := len(path) - 1
			owner := pointee(typeAlong(f.typeOf(n.X), path[:last])).Underlying().(*types.Struct)
			return f.fieldLeaves(f.holder(n.X, path[:last]), owner, path[last])
		}
	case *ast.IndexExpr:
		if container := pointee(f.typeOf(n.X)); !is[*types.Basic](container) && !is[*types.Signature](container) {
			return f.contents(container)
		}
	case *ast.StarExpr:
		return f.leaves(anyPointee, f.typeOf(n))
	}
	return nil
}

// holder names the field that holds the struct at the end of a path from an expression, or returns "" if it is not known.
func (f *function) holder(e ast.Expr, path []int) string {
	t := f.typeOf(e)
	if is[*types.Pointer](typeAlong(t, path)) {
		return ""
	}
	if last := len(path) - 1; last >= 0 {
		return fieldLocation(pointee(typeAlong(t, path[:last])).Underlying().(*types.Struct), path[last])
	}
	if n, ok := ast.Unparen(e).(*ast.SelectorExpr); ok && f.fieldPath(n) != nil {
		return f.holder(n.X, f.fieldPath(n))
	}
	return ""
}

// contents returns the locations inside an array, slice or map.
func (m *module) contents(container types.Type) []location {
	if is[*types.Map](container) {
		return []location{{name: anyEntry, of: m.id(container.Underlying())}}
	}
	return m.leaves(anyElement, element(container))
}

// noteWrite records an assignment, unless it is private to the function.
func (f *function) noteWrite(target ast.Expr) {
	if !f.isPrivate(target) {
		f.effects.writes = append(f.effects.writes, f.locations(target)...)
	} else if v := f.rootVariable(target); v == nil || f.usage(v).addressed {
		f.exposed = append(f.exposed, f.locations(target)...)
	}
}

// effectsOf translates some statements, and returns their effects too.
func (f *function) effectsOf(translate func() []string) ([]string, *effects) {
	writes := len(f.effects.writes)
	exposed := len(f.exposed)
	calls := len(f.effects.calls)
	lines := translate()
	return lines, &effects{writes: slices.Concat(f.effects.writes[writes:], f.exposed[exposed:]), calls: f.effects.calls[calls:]}
}

// noteModification records a call of append, copy, clear or delete.
func (f *function) noteModification(n *ast.CallExpr) {
	container := n.Args[0]
	e := &effects{writes: f.contents(f.typeOf(container))}
	switch {
	case source.NameIn(n.Fun).Name == "append" && f.hasNoRoom(container):
	case f.allocates(container, func(*types.Var) bool { return false }):
	case f.leadsToPrivate(container):
		f.calls[n] = e
		f.exposed = append(f.exposed, e.writes...)
	default:
		f.noteCall(n, e)
	}
}

func (f *function) noteCall(n *ast.CallExpr, e *effects) {
	f.calls[n] = e
	f.effects.calls = append(f.effects.calls, e)
}

// mayChange reports whether some effects could change a value of a type, going by what is known so far.
func (m *module) mayChange(e *effects, t types.Type) bool {
	parts := m.leaves("", t)
	for each := range e.all() {
		if each.unknown {
			return true
		}
		for _, w := range each.writes {
			if slices.ContainsFunc(parts, func(p location) bool { return p.anywhere() == w.anywhere() || w.name == anyPointee && w.of == p.of }) {
				return true
			}
		}
	}
	return false
}

// overlap reports whether two locations may be the same memory. It is for when the whole module is known.
func (m *module) overlap(a, b location) bool {
	if b.name == anyPointee {
		a, b = b, a
	}
	if a.inside != b.inside && a.inside != "" && b.inside != "" {
		return false
	}
	return a.anywhere() == b.anywhere() || a.of == b.of && a.name == anyPointee && m.hazards.addressed[b.anywhere()]
}
