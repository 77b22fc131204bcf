package translate

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/tactus-netcode/tactus/internal/generate/source"
)

// temporary returns a name that no Go variable can have.
func (f *function) temporary() string {
	f.temporaries++
	return fmt.Sprintf("$%d", f.temporaries)
}

// nameVariable gives a variable its Go name, with a number if that would hide another: unlike Go's, a JavaScript
// variable hides one from the very start of its block.
func (f *function) nameVariable(v *types.Var) string {
	u := f.usage(v)
	u.name = firstFree(identifier(v.Name()), func(name string) bool {
		return !f.names.global[name] && !slices.ContainsFunc(f.declared, func(other *types.Var) bool {
			return f.usage(other).name == name && (other.Parent() == nil || v.Parent() == nil || isWithin(v.Parent(), other.Parent()))
		})
	})
	f.names.local[u.name] = true
	f.declared = append(f.declared, v)
	return u.name
}

func isWithin(inner, outer *types.Scope) bool {
	for inner != nil && inner != outer {
		inner = inner.Parent()
	}
	return inner != nil
}

// isBoxed reports whether a variable is kept in a Pointer, so that its address can be taken.
func (f *function) isBoxed(v *types.Var) bool {
	return f.usage(v).addressed && !isAggregate(f.variableType(v))
}

// declarator returns what follows let or const to declare a variable.
func (f *function) declarator(v *types.Var, value code, annotated bool) string {
	name := f.nameVariable(v)
	tsType := f.tsType(f.variableType(v))
	switch {
	case f.isBoxed(v):
		return fmt.Sprintf("%s: Pointer<%s> = { value: %s }", name, tsType, value)
	case annotated || !has(f.variableType(v), types.IsNumeric):
		return fmt.Sprintf("%s: %s = %s", name, tsType, value)
	}
	return fmt.Sprintf("%s = %s", name, value)
}

// define declares a variable. Unless it is annotated, TypeScript infers the type of a number.
func (f *function) define(v *types.Var, value code, annotated bool) []string {
	keyword := "const "
	if f.usage(v).assigned && !f.isBoxed(v) && !isAggregate(f.variableType(v)) {
		keyword = "let "
	}
	lines := []string{keyword + f.declarator(v, value, annotated) + ";"}
	if !f.usage(v).read {
		lines = append(lines, "void "+f.usage(v).name+";")
	}
	return lines
}

// variable returns a variable's value, to read or to assign.
func (f *function) variable(v *types.Var) code {
	switch {
	case source.IsGlobal(v):
		return named(f.global(v))
	case f.usage(v).name == "":
		f.refuse("the step uses "+v.Name()+", a variable of the function that declares the step", "make it a package variable")
	case f.isBoxed(v):
		return named(f.usage(v).name).member("value")
	}
	return named(f.usage(v).name)
}

const variableWayOut = "keep what changes in the entity, or in a shared state that the match's Tick writes; " +
	"give a package variable its whole value where it is declared"

// global translates a package variable, which must have one value for as long as the server runs.
func (m *module) global(v *types.Var) string {
	if name, ok := m.globals[v]; ok {
		return name
	}
	m.admit(v)
	if m.game != nil && m.game.Held(v) != nil {
		m.refuse("the declaration "+v.Name()+" is used as a value", "call its methods on the package variable itself")
	}
	if all := m.graph.Variable(v); len(all) > 0 {
		m.refuse(fmt.Sprintf("the package variable %s may be written at %s, which a page would not see", v.Name(), m.program.Where(all[0].Pos)),
			variableWayOut)
	}
	spec := m.program.Variable(v)
	// The linker can set a string, and the runtime sets some variables of the standard library.
	if len(spec.Values) == 0 && (has(v.Type(), types.IsString) || m.isLibrary(v.Pos())) {
		m.refuse("the package variable "+v.Name()+" has no initialiser", variableWayOut)
	}
	m.follow(displayName(v), func() {
		m.at = spec.Pos()
		name := m.names.take(v.Name(), v.Pkg().Name()+upperFirst(v.Name()))
		m.globals[v] = name
		it := m.initialise(name, v.Type(), spec, func(f *function) code { return f.initialValue(v, spec) })
		it.standard = m.program.Package(v.Pkg()).Standard
	})
	return m.globals[v]
}

func (f *function) initialValue(v *types.Var, spec *ast.ValueSpec) code {
	if len(spec.Values) == 0 {
		return f.zero(v.Type())
	}
	i := slices.IndexFunc(spec.Names, func(name *ast.Ident) bool { return f.info.Defs[name] == v })
	if len(spec.Values) == len(spec.Names) {
		return f.fullValue(spec.Values[i], v.Type())
	}
	all := f.tuple(spec.Values[0])
	f.checkOrder(spec.Values[0])
	return f.part(all, all.value, i, v.Type())
}

// initialise declares a constant of the module, after all that its value needs.
func (m *module) initialise(name string, t types.Type, node ast.Node, value func(*function) code) *item {
	f := m.newFunction(node, nil)
	text := fmt.Sprintf("%sconst %s: %s = %s;", mark(node.Pos()), name, m.tsType(t), value(f))
	m.settleInterfaces()
	if holdsCode(t, map[types.Type]bool{}) {
		m.later(func() { m.refuseStatefulClosures(f.effects) })
	}
	it := m.add(variableSection, name)
	it.text = text
	return it
}

// holdsCode reports whether a value can lead to a function.
func holdsCode(t types.Type, seen map[types.Type]bool) bool {
	return contains(t, func(part types.Type) bool {
		container, ok := part.Underlying().(interface{ Elem() types.Type })
		if ok && !seen[part] {
			seen[part] = true
			return holdsCode(container.Elem(), seen)
		}
		return is[*types.Signature](part) || is[*types.Interface](part)
	})
}

// refuseStatefulClosures refuses a closure that is made once, before main, and remembers something from call to call.
func (m *module) refuseStatefulClosures(initialiser *effects) {
	for e := range initialiser.all() {
		for _, search := range e.closures {
			if changes := search(); len(changes) > 0 {
				m.at = changes[0]
				m.refuse("a function that is kept in a package variable changes what it has captured", variableWayOut)
			}
		}
	}
}

// stateChanges returns where a function literal's captured variables may change after their own function has returned.
func (f *function) stateChanges(literal *ast.FuncLit) []token.Pos {
	var found []token.Pos
	for node := range ast.Preorder(literal) {
		name, ok := node.(*ast.Ident)
		if !ok {
			continue
		}
		v := f.rootVariable(name)
		if v == nil || encloses(literal, v.Pos()) {
			continue
		}
		if f.usage(v).assignedByClosure {
			found = append(found, name.Pos())
		}
		for _, w := range f.graph.Variable(v) {
			if w.In != f.usage(v).owner {
				found = append(found, w.Pos)
			}
		}
	}
	return found
}
