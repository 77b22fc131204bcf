package randomgo

import "fmt"

// maxDepth bounds the nesting of an expression.
const maxDepth = 3

// value returns something that can be assigned to a type. It may be an untyped constant.
func (g *generator) value(t *typ) string {
	if isScalar(t) && g.chance(25) {
		return g.constant(t)
	}
	if (t.kind == shapeKind || t.kind == anyKind) && g.chance(50) {
		return g.expression(pick(g, t.members))
	}
	return g.expression(t)
}

// expression returns an expression of exactly a type. It is never a constant, which the compiler would not let overflow.
func (g *generator) expression(t *typ) string {
	if g.depth == 0 {
		return g.leafExpression(t)
	}
	g.depth--
	defer func() { g.depth++ }()
	return g.choose(
		choice{30, func() string { return g.read(t) }},
		choice{45, func() string { return g.operation(t) }},
		choice{15, func() string { return g.callFor(t) }},
		choice{5, func() string { return g.genericCall(t) }},
		choice{4, func() string { return g.lookup(t) }},
		choice{1, func() string { return g.partOfValue(t) }},
		choice{when(g.impure, 2), func() string { return g.tapped(t) }},
		choice{when(g.sequenced, 40), func() string { return g.tapped(t) }},
		choice{when(g.sequenced, 40), func() string { return g.exchanged(t) }},
	)
}

func (g *generator) leafExpression(t *typ) string {
	text := g.read(t)
	switch {
	case text != "":
		return text
	case !isScalar(t):
		return g.composite(t)
	case isNumber(t):
		text = g.withPlace(isNumber, reading, func(text string, from *typ) string { return g.conversion(text, from, t) })
	}
	if text == "" {
		return fmt.Sprintf("lib.Same[%s](%s)", t, g.constant(t))
	}
	return text
}

func (g *generator) operation(t *typ) string {
	switch t.kind {
	case integerKind:
		return g.integer(t)
	case floatKind:
		return g.float(t)
	case stringKind:
		if g.chance(50) {
			a, b := g.operands(t)
			return call("lib.Short", infix(a, "+", b))
		}
		return g.extreme(t)
	case boolKind:
		if t != boolType {
			return t.convert(g.condition())
		}
		return g.condition()
	}
	return g.composite(t)
}

func (g *generator) extreme(t *typ) string {
	args := []string{g.expression(t), g.value(t)}
	if g.chance(25) {
		args = append(args, g.value(t))
	}
	return call(g.oneOf("min", "max"), args...)
}

// operands returns two operands of a type, of which at most one is a constant.
func (g *generator) operands(t *typ) (a, b string) {
	if g.chance(25) {
		return g.value(t), g.expression(t)
	}
	return g.expression(t), g.value(t)
}

func (g *generator) condition() string {
	compare := func(t *typ, operators ...string) string {
		a, b := g.operands(t)
		return infix(a, pick(g, operators), b)
	}
	return g.choose(
		choice{10, func() string { return compare(g.someType(isOrdered), "<", "<=", ">", ">=", "==", "!=") }},
		choice{4, func() string { return compare(g.someType(isComparable), "==", "!=") }},
		choice{4, func() string { return compare(boolType, "&&", "||", "&&", "||", "==", "!=") }},
		choice{2, func() string { return "(!" + g.expression(boolType) + ")" }},
		choice{2, func() string { return g.libraryCall(boolType) }},
	)
}

// tapped reports when an operand is evaluated.
func (g *generator) tapped(t *typ) string {
	return fmt.Sprintf("lib.Tap[%s](o, %d, %s)", t, g.next(), g.value(t))
}

// exchanged changes a variable in the middle of an expression.
func (g *generator) exchanged(t *typ) string {
	return g.withPlace(t.is, writing, func(text string, _ *typ) string {
		return fmt.Sprintf("lib.Exchange[%s](&%s, %s)", t, text, g.value(t))
	})
}

func (g *generator) lookup(t *typ) string {
	holds := func(m *typ) bool { return m.kind == mapKind && m.elem == t }
	return g.withPlace(holds, reading, func(text string, m *typ) string { return fmt.Sprintf("%s[%s]", text, g.mapKey(m)) })
}

func (g *generator) mapKey(m *typ) string {
	if g.chance(70) {
		return pick(g, m.keys)
	}
	return g.value(m.key)
}

// partOfValue selects from a struct or an array that need not be a variable.
func (g *generator) partOfValue(t *typ) string {
	whole := g.someType(ofKind(structKind, arrayKind))
	if whole == nil {
		return ""
	}
	if whole.elem == t {
		return fmt.Sprintf("%s[%s]", g.expression(whole), g.arrayIndex(whole.length))
	}
	for _, f := range whole.fields {
		if f.t == t {
			return g.expression(whole) + "." + f.name
		}
	}
	return ""
}
