package randomgo

import "fmt"

func (g *generator) mapStatement() string {
	return g.withPlace(ofKind(mapKind), reading, func(m string, t *typ) string {
		key := g.mapKey(t)
		entry := fmt.Sprintf("%s[%s]", m, key)
		return g.choose(
			choice{6, func() string { return entry + " = " + g.value(t.elem) }},
			choice{when(isNumber(t.elem), 6), func() string { return g.updateOf(entry, t.elem) }},
			choice{4, func() string { return g.defineAll(entry, t.elem, boolType) }},
			choice{2, func() string { return call("delete", m, key) }},
			choice{1, func() string { return call("clear", m) }},
		)
	})
}

func (g *generator) sliceStatement() string {
	return g.withPlace(ofKind(sliceKind), writing, func(s string, t *typ) string {
		return g.choose(
			choice{4, func() string { return call("copy", s, g.expression(t)) }},
			choice{2, func() string { return g.defineAll(fmt.Sprintf("copy(%s[1:], %[1]s)", s), intType) }},
			// Within the length there is room for certain, so this overwrites an element.
			choice{4, func() string {
				return g.defineAll(fmt.Sprintf("append(%s[:%s], %s)", s, g.sliceIndex(s), g.value(t.elem)), t)
			}},
			choice{1, func() string { return g.defineAll(fmt.Sprintf("[1]%s(%s)", t.elem, s), g.arrayOf(1, t.elem)) }},
			choice{when(isPlain(t.elem), 1), func() string { return call("clear", s+"[1:]") }},
			choice{2, func() string { return call("slices.Reverse", s) }},
			choice{when(isOrdered(t.elem), 2), func() string { return call("slices.Sort", s) }},
			choice{when(g.unguarded, 15), func() string {
				return fmt.Sprintf("%s = append(%s[:min(len(%[2]s), 6)], %s)", g.somePlace(t.is, writing).write(), s, g.value(t.elem))
			}},
			choice{when(g.unguarded, 1), func() string { return g.report(call("cap", s), intType) }},
		)
	})
}
