package randomgo

import (
	"fmt"
	"slices"
)

// maxPartSize bounds the types that others are built from, and so the length of a literal.
const maxPartSize = 4

// declareTypes fills the pool, each type from those before it.
func (g *generator) declareTypes() {
	g.pool = []*typ{pick(g, numberTypes), pick(g, scalarTypes), pick(g, scalarTypes)}
	parameter := g.someType(isScalar)
	result := g.someType(isScalar)
	g.getter = g.funcOf(parameter, result, false)
	g.changer = g.funcOf(parameter, result, true)
	makers := []func() *typ{
		g.newStruct, g.newStruct, g.newStruct, g.newArray, g.newArray, g.newPointer, g.newPointer, g.newSlice, g.newSlice,
		g.newMap, g.newFunc, g.newFunc, g.newNamed, g.newNamed, g.newPair, g.newShape, g.newShape, g.newAny,
	}
	for range g.between(2, 8) {
		t := pick(g, makers)()
		if t != nil {
			g.pool = append(g.pool, t)
		}
	}
}

// part returns a small type of the pool, more often a late one.
func (g *generator) part() *typ {
	small := filter(g.pool, func(t *typ) bool { return size(t) <= maxPartSize })
	return small[max(g.random.IntN(len(small)), g.random.IntN(len(small)))]
}

func (g *generator) newArray() *typ { return g.arrayOf(g.between(1, 3), g.part()) }

func (g *generator) newPointer() *typ { return g.pointerTo(g.part()) }

func (g *generator) newSlice() *typ { return g.sliceOf(g.part()) }

func (g *generator) newFunc() *typ {
	return pick(g, []*typ{g.getter, g.changer, g.funcOf(g.part(), g.part(), g.chance(50))})
}

func (g *generator) newMap() *typ {
	key := g.someType(isKey)
	if key == nil {
		key = stringType
	}
	elem := g.someType(isPlain)
	keys := []string{g.key(key, 0), g.key(key, 1)}
	return g.intern(&typ{kind: mapKind, name: fmt.Sprintf("map[%s]%s", key, elem), key: key, elem: elem, keys: keys})
}

func (g *generator) newStruct() *typ {
	t := &typ{kind: structKind, name: g.globalName(g.oneOf("record", "Record"))}
	var members []string
	inner := g.someType(func(t *typ) bool { return t.kind == structKind && g.taken[t.name] && size(t) <= maxPartSize })
	if inner != nil && g.chance(60) {
		members = append(members, g.embed(t, inner))
	}
	for range g.between(1, 3) {
		f := field{name: g.fieldName(), t: g.part()}
		t.fields = append(t.fields, f)
		members = append(members, f.name+" "+f.t.name)
	}
	g.taken[t.name] = true
	g.declare("type %s struct {\n%s\n}", t, lines(members...))
	g.declareMethods(t)
	return t
}

// embed adds a struct or a pointer to it as a field, with its methods, and returns the field's declaration.
func (g *generator) embed(outer, inner *typ) string {
	f := field{name: inner.name, t: inner, embedded: true}
	outer.get = inner.get
	outer.change = inner.change
	if g.chance(30) {
		f.t = g.pointerTo(inner)
		outer.get = min(inner.get, byValue)
		outer.change = min(inner.change, byValue)
	}
	outer.fields = append(outer.fields, f)
	return f.t.name
}

// newPair instantiates a generic struct, under an alias.
func (g *generator) newPair() *typ {
	first := g.part()
	second := g.part()
	fields := []field{{name: "First", t: first}, {name: "Second", t: second}}
	instance := fmt.Sprintf("lib.Pair[%s, %s]", first, second)
	if g.interned[instance] == nil {
		g.interned[instance] = &typ{kind: structKind, name: g.globalName("pair"), fields: fields}
		g.declare("type %s = %s", g.interned[instance], instance)
	}
	return g.interned[instance]
}

// newNamed defines a type from another.
func (g *generator) newNamed() *typ {
	from := g.someType(ofKind(boolKind, integerKind, floatKind, stringKind, arrayKind, sliceKind, mapKind))
	t := *from
	t.name = g.globalName(g.oneOf("named", "Named"))
	t.get = noMethod
	t.change = noMethod
	t.constants = nil
	g.declare("type %s %s", t.name, from)
	if isNumber(&t) {
		t.constants = []string{g.globalName("first"), g.globalName("Second")}
		g.declare("const (\n%s %s = %s\n%s\n)", t.constants[0], t.name, g.oneOf("iota + 1", "1 << (iota + 5)", "7 / (iota + 2)"), t.constants[1])
	}
	g.declareMethods(&t)
	return &t
}

func (g *generator) newShape() *typ {
	var members []*typ
	for _, t := range g.pool {
		if t.get != noMethod {
			members = append(members, g.pointerTo(t))
		}
		if t.get == byValue && t.change == byValue {
			members = append(members, t)
		}
	}
	if len(members) == 0 {
		return g.newStruct()
	}
	t := &typ{kind: shapeKind, name: g.globalName("shape"), members: distinct(members)}
	g.declare("type %s interface {\nget%s\nchange%s\n}", t, g.getter.name[len("func"):], g.changer.name[len("func"):])
	return t
}

func (g *generator) newAny() *typ {
	members := filter(g.pool, func(t *typ) bool { return isComparable(t) && t.kind != anyKind && size(t) <= maxPartSize })
	return g.intern(&typ{kind: anyKind, name: "any", members: distinct(members)})
}

func distinct(all []*typ) []*typ {
	var kept []*typ
	for _, t := range all {
		if !slices.Contains(kept, t) {
			kept = append(kept, t)
		}
	}
	return kept
}
