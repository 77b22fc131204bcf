package translate

import (
	"go/types"
	"slices"

	"github.com/tactus-netcode/tactus/internal/generate"
	"github.com/tactus-netcode/tactus/internal/state"
)

// wireTypes holds the types that travel, by their numbers. A page has them as plain objects, arrays and numbers, with
// times in milliseconds. Where a step needs another form, they are converted on the way in and out.
type wireTypes struct {
	gameName string
	travels  map[int]bool
	// state holds the underlying types of all that a step is handed: entities, inputs and shared states.
	state map[int]bool
	notes map[fieldKey]string
}

type fieldKey struct{ owner, index int }

// markWire records that a type travels, as the schema describes.
func (m *module) markWire(t types.Type, described *state.Type, isState bool) {
	m.wire.travels[m.id(t)] = true
	if isState {
		m.wire.state[m.id(t.Underlying())] = true
	}
	switch u := t.Underlying().(type) {
	case *types.Struct:
		for i, f := range m.wireFields(t) {
			m.wire.notes[fieldKey{m.id(u), f.index}] = generate.Describe(described.Fields[i])
			m.markWire(f.t, described.Fields[i], isState)
		}
	case *types.Map:
		m.markWire(u.Key(), described.Key, isState)
		m.markWire(u.Elem(), described.Elem, isState)
	case *types.Array, *types.Slice:
		m.markWire(element(t), described.Elem, isState)
	}
}

func (m *module) wireFields(t types.Type) []field {
	return slices.DeleteFunc(m.fields(t), func(f field) bool { return !f.travels })
}

// isPlain reports whether a step can use a page's value as it is.
func (m *module) isPlain(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return !isBig(t)
	case *types.Array:
		return m.isPlain(u.Elem())
	case *types.Struct:
		return !slices.ContainsFunc(m.fields(t), func(f field) bool { return !f.travels || !m.isPlain(f.t) })
	}
	return false
}

// pageType returns the type that a page has for one that travels, and exports it under its Go name.
func (m *module) pageType(t types.Type) string {
	n, isNamed := types.Unalias(t).(*types.Named)
	if !isNamed || is[*types.Basic](t) && m.isLibrary(n.Obj().Pos()) {
		return m.pageStructure(t)
	}
	name := n.Obj().Name()
	for argument := range n.TypeArgs().Types() {
		name += label(argument)
	}
	return m.derive("page", t, typeSection, func(name string) string {
		m.items[len(m.items)-1].exported = true
		return mark(n.Obj().Pos()) + "export " + typeDeclaration(name, m.pageStructure(t))
	}, name, upperFirst(n.Obj().Pkg().Name())+upperFirst(name))
}

func (m *module) pageStructure(t types.Type) string {
	switch u := t.Underlying().(type) {
	case *types.Struct:
		var lines []string
		for _, f := range m.wireFields(t) {
			lines = append(lines, documentation(m.wire.notes[fieldKey{m.id(u), f.index}])+property(f.name)+": "+m.pageType(f.t)+";")
		}
		if len(lines) == 0 {
			return "Record<string, never>"
		}
		return braces(lines...)
	case *types.Array, *types.Slice:
		return arrayType(m.pageType(element(t)))
	case *types.Map:
		return "Map<" + m.pageType(u.Key()) + ", " + m.pageType(u.Elem()) + ">"
	}
	if isBig(t) {
		return "number"
	}
	return m.structuralType(t)
}

// fromPage converts a page's value to the form that a step has.
func (m *module) fromPage(value code, t types.Type) code {
	switch {
	case m.isPlain(t):
		return value
	case isTime(t):
		return call("fromMillis", value)
	case isBig(t):
		return call("BigInt", value)
	case is[*types.Struct](t):
		return call(m.fromPageFunction(t), value)
	}
	each := arrow("$e", m.fromPage(named("$e"), element(t)))
	if u, ok := t.Underlying().(*types.Map); ok {
		return call("convertMap", value, arrow("$k", m.fromPage(named("$k"), u.Key())), each)
	}
	items := call(value.member("map").text, each)
	if is[*types.Array](t) {
		return items
	}
	return call("sliceOf", items, named("false"))
}

func (m *module) fromPageFunction(t types.Type) string {
	return m.derive("from page", t, derivedSection, func(name string) string {
		value := m.object(m.fields(t), func(f field) code { return m.fromPage(named("$v").member(f.name), f.t) })
		return expressionFunction(name, parameterOf("$v", m.pageType(t), value), m.tsType(t), value)
	}, lowerFirst(label(t))+"FromPage")
}

// toPage converts a step's value to a page's, which shares nothing with it.
func (m *module) toPage(value code, t types.Type) code {
	switch {
	case m.isPlain(t):
		return m.copied(value, t)
	case isTime(t):
		return call("toMillis", value)
	case isBig(t):
		return call("toNumber", value)
	case is[*types.Struct](t):
		return call(m.toPageFunction(t), value)
	}
	each := arrow("$e", m.toPage(named("$e"), element(t)))
	switch u := t.Underlying().(type) {
	case *types.Map:
		return call("convertMap", value, arrow("$k", m.toPage(named("$k"), u.Key())), each)
	case *types.Array:
		return call(value.member("map").text, each)
	}
	return call("itemsOf", value, each)
}

func (m *module) toPageFunction(t types.Type) string {
	return m.derive("to page", t, derivedSection, func(name string) string {
		value := m.object(m.wireFields(t), func(f field) code { return m.toPage(named("$v").member(f.name), f.t) })
		return expressionFunction(name, parameterOf("$v", m.tsType(t), value), m.pageType(t), value)
	}, lowerFirst(label(t))+"ToPage")
}
