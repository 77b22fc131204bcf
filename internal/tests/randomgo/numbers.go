package randomgo

import "fmt"

var integerOperators = []string{"+", "-", "*", "+", "-", "*", "/", "%", "&", "|", "^", "&^", "<<", ">>"}

var floatOperators = []string{"+", "-", "*", "/"}

// mayWrap reports whether a number can be left to overflow.
func (g *generator) mayWrap(t *typ) bool { return !t.word || g.unguarded && g.chance(50) }

func (g *generator) integer(t *typ) string {
	wraps := g.mayWrap(t)
	return g.choose(
		choice{when(wraps, 12), func() string {
			operator := pick(g, integerOperators)
			return infix(g.expression(t), operator, g.rightOperand(operator, t))
		}},
		choice{when(wraps, 2), func() string { return infix(g.constant(t), g.oneOf("-", "*", "&^"), g.expression(t)) }},
		choice{when(wraps, 1), func() string {
			return infix(t.convert(g.constant(t)), g.oneOf("<<", ">>"), g.variableShiftCount())
		}},
		choice{when(wraps, 2), func() string { return g.chain(t, "+", "-", "*", "&", "|", "^", "&^") }},
		choice{when(wraps || t.signed, 2), func() string { return "(" + g.oneOf("-", "^", "+") + g.expression(t) + ")" }},
		choice{when(!wraps, 14), func() string { return g.wordOperation(t) }},
		choice{6, func() string { return g.converted(t) }},
		choice{1, func() string { return g.extreme(t) }},
		choice{3, func() string { return g.libraryCall(t) }},
	)
}

func (g *generator) float(t *typ) string {
	return g.choose(
		choice{12, func() string {
			a, b := g.operands(t)
			return infix(a, pick(g, floatOperators), b)
		}},
		choice{2, func() string { return g.chain(t, floatOperators...) }},
		choice{2, func() string { return "(-" + g.expression(t) + ")" }},
		choice{5, func() string { return g.converted(t) }},
		choice{1, func() string { return g.extreme(t) }},
		choice{6, func() string { return g.libraryCall(t) }},
	)
}

// chain leaves the grouping to Go's precedence, which is not JavaScript's.
func (g *generator) chain(t *typ, operators ...string) string {
	text := g.expression(t)
	for range g.between(2, 3) {
		text += " " + pick(g, operators) + " " + g.expression(t)
	}
	return "(" + text + ")"
}

// rightOperand returns one with which an operator does not panic.
func (g *generator) rightOperand(operator string, t *typ) string {
	switch {
	case operator == "<<" || operator == ">>":
		return g.shiftCount()
	case t.kind == floatKind || operator != "/" && operator != "%":
		return g.value(t)
	case g.chance(50):
		return fmt.Sprintf("lib.NonZero(%s)", g.expression(t))
	case t.signed && g.chance(40):
		return g.oneOf("-1", "-2", "-7")
	}
	return g.oneOf("1", "2", "3", "10", "64", "127")
}

func (g *generator) shiftCount() string {
	if g.chance(50) {
		return g.variableShiftCount()
	}
	return g.oneOf("0", "1", "2", "3", "7", "8", "15", "16", "24", "31", "32", "33", "52", "63", "64", "65", "200")
}

func (g *generator) variableShiftCount() string {
	t := pick(g, integerTypes)
	if !t.signed && g.chance(25) {
		return g.expression(t)
	}
	return infix(g.expression(t), "&", g.oneOf("7", "31", "63", "127"))
}

// wordOperation keeps an int or a uint within about wordBits.
func (g *generator) wordOperation(t *typ) string {
	operator := pick(g, integerOperators)
	a := g.expression(t)
	var wide string
	switch {
	case operator == "*":
		wide = infix(a, "*", infix(g.expression(t), "%", "1000"))
	case operator == "<<":
		wide = infix(a, "<<", infix(g.variableShiftCount(), "%", "11"))
	case operator == "-" && !t.signed:
		wide = infix(infix(a, "+", "1<<45"), "-", g.value(t))
	case operator == "+" || operator == "-":
		wide = infix(a, operator, g.value(t))
	default:
		return infix(a, operator, g.rightOperand(operator, t))
	}
	return infix(wide, "%", fmt.Sprintf("(1 << %d)", wordBits))
}

func (g *generator) converted(to *typ) string {
	from := g.someNumber()
	return g.conversion(g.expression(from), from, to)
}

// conversion converts between numbers, after bringing the value into a range where that is defined.
func (g *generator) conversion(value string, from, to *typ) string {
	switch {
	case to.kind == floatKind || g.unguarded && g.chance(15):
	case from.kind == floatKind:
		value = inRangeOf(to, value)
	case to.word && from.signed && !to.signed:
		value = call("uint32", value)
	case to.word && from.bits == 64 && !from.word:
		value = infix(value, ">>", fmt.Sprint(64-wordBits))
	}
	return to.convert(value)
}

func inRangeOf(t *typ, float string) string {
	bits := t.bits
	if t.word {
		bits = wordBits
	}
	if t.signed {
		return fmt.Sprintf("lib.Within(%s, -(1 << %d), 1 << %[2]d)", float, bits-1)
	}
	return fmt.Sprintf("lib.Within(%s, 0, 1 << %d)", float, bits)
}
