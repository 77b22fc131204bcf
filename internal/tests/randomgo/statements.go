package randomgo

import (
	"fmt"
	"slices"
)

// statements writes the rest of a block, and then reports each of the block's variables.
func (g *generator) statements(count int) string {
	var all []string
	for range count {
		all = append(all, g.statement())
	}
	for _, v := range g.variables[g.blockStart:] {
		all = append(all, g.report(v.name, v.t))
	}
	return lines(all...)
}

// block writes the inside of a block that starts with some variables.
func (g *generator) block(declared ...*variable) string {
	defer g.enter()()
	g.blockStart = len(g.variables)
	for _, v := range declared {
		v.inHeader = true
		g.add(v)
	}
	g.nesting--
	return g.statements(g.between(1, 3))
}

func (g *generator) add(v *variable) { g.variables = append(g.variables, v) }

func (g *generator) statement() string {
	g.depth = g.between(1, min(g.nesting+2, maxDepth))
	nested := g.nesting > 0
	return g.choose(
		choice{10, func() string { return g.define(g.someType(anyType)) }},
		choice{18, g.assignment},
		choice{12, g.update},
		choice{5, g.parallelAssignment},
		choice{4, g.severalResults},
		choice{3, g.assertion},
		choice{when(g.impure, 10), g.impureCall},
		choice{when(g.impure, 5), g.sequence},
		choice{when(g.impure, 6), g.mapStatement},
		choice{when(g.impure, 6), g.sliceStatement},
		choice{when(g.impure, 4), g.idiom},
		choice{when(g.impure, 1), g.inexactCall},
		choice{when(g.impure, 6), func() string {
			t := g.someNumber()
			return g.report(g.expression(t), t)
		}},
		choice{when(g.impure, 1), g.mayPanic},
		choice{when(nested, 5), g.ifStatement},
		choice{when(nested, 8), g.loop},
		choice{when(nested, 3), g.switchStatement},
		choice{when(nested, 3), g.typeSwitch},
		choice{when(nested, 1), func() string { return "{\n" + g.block() + "\n}" }},
		choice{when(len(g.jumps) > 0, 10), g.jump},
		choice{when(len(g.results) > 0, 3), func() string { return g.guarded(g.returnStatement()) }},
	)
}

func (g *generator) define(t *typ) string {
	name := g.localName()
	text := g.choose(
		choice{6, func() string { return name + " := " + g.expression(t) }},
		choice{3, func() string { return fmt.Sprintf("var %s %s = %s", name, t, g.value(t)) }},
		choice{when(isPlain(t), 1), func() string { return fmt.Sprintf("var %s %s", name, t) }},
	)
	g.add(g.newVariable(name, t))
	return text
}

func (g *generator) assignment() string {
	return g.withPlace(g.someType(anyType).is, writing, func(target string, t *typ) string { return target + " = " + g.value(t) })
}

func (g *generator) update() string { return g.withPlace(isNumber, writing, g.updateOf) }

func (g *generator) updateOf(target string, t *typ) string {
	operators := integerOperators
	steps := []string{"++", "--"}
	if t.kind == floatKind {
		operators = floatOperators
	} else if !g.mayWrap(t) {
		operators = []string{"/", "%", "&", "|", "^", "&^", ">>"}
		steps = []string{"++", " += 1000"}
	}
	if g.chance(20) {
		return target + pick(g, steps)
	}
	operator := pick(g, operators)
	return fmt.Sprintf("%s %s= %s", target, operator, g.rightOperand(operator, t))
}

// parallelAssignment has targets that may overlap each other, the values, and the indexes and pointers that lead to them.
func (g *generator) parallelAssignment() string {
	first := g.somePlace(anyType, writing)
	if first == nil {
		return ""
	}
	if g.chance(40) {
		a := first.write()
		b := g.somePlace(first.t.is, writing).write()
		return fmt.Sprintf("%s, %s = %[2]s, %[1]s", a, b)
	}
	var targets, values []string
	for range g.between(2, 3) {
		p := g.somePlace(anyType, writing)
		targets = append(targets, p.write())
		values = append(values, g.value(p.t))
	}
	return commas(targets) + " = " + commas(values)
}

// severalResults takes a function's results into new variables, old places or nothing.
func (g *generator) severalResults() string {
	f := g.someFunction(func(*function) bool { return true })
	if f == nil {
		return ""
	}
	value := g.callOf(f)
	if f.impure || g.chance(50) {
		return g.defineAll(value, f.results...)
	}
	var targets []string
	for _, t := range f.results {
		target := "_"
		p := g.somePlace(t.is, writing)
		if p != nil {
			target = p.write()
		}
		targets = append(targets, target)
	}
	return commas(targets) + " = " + value
}

// defineAll declares a variable for each of some values. One after the first may be an old variable of the block.
func (g *generator) defineAll(values string, types ...*typ) string {
	var names []string
	for i, t := range types {
		old := pick(g, filter(g.variables[g.blockStart:], func(v *variable) bool {
			return v.t == t && !v.inHeader && !v.places[0].fixed && !slices.Contains(names, v.name)
		}))
		if i > 0 && old != nil && g.chance(40) {
			names = append(names, old.name)
			continue
		}
		v := g.newVariable(g.localName(), t)
		names = append(names, v.name)
		g.add(v)
	}
	return commas(names) + " := " + values
}

func (g *generator) assertion() string {
	return g.withPlace(ofKind(shapeKind, anyKind), reading, func(text string, t *typ) string {
		member := pick(g, t.members)
		if isPlain(member) {
			return g.defineAll(fmt.Sprintf("%s.(%s)", text, member), member, boolType)
		}
		name := g.newName()
		return fmt.Sprintf("if %s, ok := (%s).(%s); ok {\n%s\n}", name, text, member, g.report(name, member))
	})
}

// impureCall is the only call of its statement that changes variables, and all the rest is evaluated before it.
func (g *generator) impureCall() string {
	t := g.someType(anyType)
	if g.chance(50) {
		t = g.changer.elem
	}
	text := g.callReturning(t, true)
	if text == "" || g.chance(30) {
		return text
	}
	return g.defineAll(text, t)
}

// sequence depends on calls being made from left to right.
func (g *generator) sequence() string {
	first := g.someType(anyType)
	second := g.someType(anyType)
	g.sequenced = true
	values := g.expression(first) + ", " + g.expression(second)
	g.sequenced = false
	return g.defineAll(values, first, second)
}
