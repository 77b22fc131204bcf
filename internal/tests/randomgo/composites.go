package randomgo

import "fmt"

// composite builds a value that is not a scalar, from new parts or from memory that something else also refers to.
func (g *generator) composite(t *typ) string {
	switch t.kind {
	case structKind:
		return g.structLiteral(t)
	case arrayKind:
		return g.listLiteral(t, t.length)
	case pointerKind:
		return g.pointer(t)
	case sliceKind:
		return g.slice(t)
	case mapKind:
		return g.mapLiteral(t)
	case funcKind:
		return g.functionValue(t)
	}
	return t.convert(g.expression(pick(g, t.members)))
}

func (g *generator) structLiteral(t *typ) string {
	var parts []string
	if g.chance(30) {
		for _, f := range t.fields {
			parts = append(parts, g.value(f.t))
		}
		return fmt.Sprintf("%s{%s}", t, commas(parts))
	}
	for _, i := range g.random.Perm(len(t.fields)) {
		f := t.fields[i]
		if !isPlain(f.t) || g.chance(80) {
			parts = append(parts, f.name+": "+g.value(f.t))
		}
	}
	return fmt.Sprintf("%s{%s}", t, commas(parts))
}

// listLiteral writes an array or a slice, sometimes with its indexes out of order and with gaps.
func (g *generator) listLiteral(t *typ, length int) string {
	var parts []string
	keyed := g.chance(25)
	for _, i := range g.random.Perm(length) {
		switch {
		case !keyed:
			parts = append(parts, g.value(t.elem))
		case len(parts) == 0 || !isPlain(t.elem) || g.chance(60):
			parts = append(parts, fmt.Sprintf("%d: %s", i, g.value(t.elem)))
		}
	}
	return fmt.Sprintf("%s{%s}", t, commas(parts))
}

func (g *generator) mapLiteral(t *typ) string {
	if g.chance(20) {
		return call("make", t.name)
	}
	var parts []string
	for _, key := range t.keys[:g.between(0, len(t.keys))] {
		parts = append(parts, key+": "+g.value(t.elem))
	}
	return fmt.Sprintf("%s{%s}", t, commas(parts))
}

func (g *generator) pointer(t *typ) string {
	return g.choose(
		choice{12, func() string {
			return g.withPlace(t.elem.is, addressing, func(text string, _ *typ) string { return "(&" + text + ")" })
		}},
		choice{when(t.elem.kind == structKind || t.elem.kind == arrayKind, 3), func() string {
			return "(&" + g.composite(t.elem) + ")"
		}},
		choice{when(isPlain(t.elem), 1), func() string { return call("new", t.elem.name) }},
		choice{1, func() string { return call("new", g.expression(t.elem)) }},
		choice{1, func() string { return fmt.Sprintf("lib.AddressOf[%s](%s)", t.elem, g.value(t.elem)) }},
	)
}

func (g *generator) slice(t *typ) string {
	array := func(a *typ) bool { return a.kind == arrayKind && a.elem == t.elem }
	fromSlice := func(write func(s string) string) func() string {
		return func() string {
			return g.withPlace(t.is, reading, func(s string, _ *typ) string { return write(s) })
		}
	}
	return g.choose(
		choice{4, func() string { return g.listLiteral(t, g.between(1, 4)) }},
		choice{when(isPlain(t.elem), 1), func() string { return call("make", t.name, g.oneOf("1", "3", "2, 5")) }},
		choice{8, func() string {
			return g.withPlace(array, addressing, func(text string, a *typ) string {
				low := g.random.IntN(a.length)
				return t.convert(fmt.Sprintf("%s[%d:%d]", g.implicit(text), low, g.between(low+1, a.length)))
			})
		}},
		choice{3, fromSlice(func(s string) string { return fmt.Sprintf("%s[%s:]", s, g.sliceIndex(s)) })},
		choice{2, fromSlice(func(s string) string { return fmt.Sprintf("%s[:%s+1]", s, g.sliceIndex(s)) })},
		choice{1, fromSlice(func(s string) string { return call("slices.Clone", s) })},
		// With no capacity to spare, append has to move the elements.
		choice{when(g.depth > 0, 3), fromSlice(func(s string) string {
			return fmt.Sprintf("append(%s[:1:1], %s, %s)", s, g.value(t.elem), g.value(t.elem))
		})},
	)
}
