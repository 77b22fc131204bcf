package randomgo

import (
	"fmt"
	"slices"
)

// A jumpTarget is a loop or a switch.
type jumpTarget struct {
	label  string
	isLoop bool
	// labelled is set once a jump names the label, since Go rejects one that is unused.
	labelled bool
}

// header returns an expression that can stand before the brace of an if, a for or a switch.
func (g *generator) header(t *typ) string { return "(" + g.expression(t) + ")" }

func (g *generator) guarded(statement string) string {
	return fmt.Sprintf("if %s {\n%s\n}", g.header(boolType), statement)
}

func (g *generator) ifStatement() string {
	defer g.enter()()
	text := "if "
	var declared []*variable
	if g.chance(30) {
		t := g.someType(anyType)
		g.blockStart = len(g.variables)
		v := g.newVariable(g.localName(), t)
		text += fmt.Sprintf("%s := %s; ", v.name, g.header(t))
		g.add(v)
		declared = append(declared, v)
	}
	text += fmt.Sprintf("%s {\n%s\n}", g.header(boolType), g.block(declared...))
	return text + g.choose(
		choice{3, func() string { return " " }},
		choice{2, func() string { return " else {\n" + g.block() + "\n}" }},
		choice{1, func() string { return " else " + g.ifStatement() }},
	)
}

// breakable writes a statement that jumps inside it can leave.
func (g *generator) breakable(isLoop bool, write func() string) string {
	defer g.enter()()
	target := &jumpTarget{label: fmt.Sprintf("label%d", g.next()), isLoop: isLoop}
	g.jumps = append(slices.Clone(g.jumps), target)
	g.blockStart = len(g.variables)
	text := write()
	if target.labelled {
		return target.label + ":\n" + text
	}
	return text
}

func (g *generator) jump() string {
	target := pick(g, g.jumps)
	keyword := "break"
	if target.isLoop && g.chance(60) {
		keyword = "continue"
	}
	if g.chance(50) {
		return g.guarded(keyword)
	}
	target.labelled = true
	return g.guarded(keyword + " " + target.label)
}

func (g *generator) loop() string {
	return g.breakable(true, func() string {
		return g.choose(
			choice{3, g.countedLoop},
			choice{2, g.rangeOverInteger},
			choice{5, g.rangeOverElements},
		)
	})
}

// countedLoop has a second variable of any type, of which each iteration gets its own copy.
func (g *generator) countedLoop() string {
	counter := g.newFixed(g.newName(), intType)
	carried := g.newVariable(g.localName(), g.someType(anyType))
	start := fmt.Sprintf("%s, %s := 0, %s", counter.name, carried.name, g.header(carried.t))
	g.add(counter)
	g.add(carried)
	condition := fmt.Sprintf("%s < %d", counter.name, g.between(1, 3))
	if g.chance(25) {
		condition += " && " + g.header(boolType)
	}
	post := counter.name + "++"
	if g.chance(50) {
		post = fmt.Sprintf("%s, %s = %[1]s+1, %[3]s", counter.name, carried.name, g.header(carried.t))
	}
	return fmt.Sprintf("for %s; %s; %s {\n%s\n}", start, condition, post, g.block(counter, carried))
}

func (g *generator) rangeOverInteger() string {
	t := pick(g, integerTypes)
	limit := infix(g.expression(t), g.oneOf("&", "%"), "3")
	if g.chance(25) {
		return fmt.Sprintf("for range %s {\n%s\n}", limit, g.block())
	}
	v := g.newVariable(g.localName(), t)
	return fmt.Sprintf("for %s := range %s {\n%s\n}", v.name, limit, g.block(v))
}

func (g *generator) rangeOverElements() string {
	t := g.someType(ofKind(arrayKind, sliceKind))
	if t == nil {
		return ""
	}
	over := g.header(t)
	if t.kind == arrayKind && g.chance(30) {
		over = g.header(g.pointerTo(t))
	} else if t.kind == sliceKind && g.chance(20) {
		over = call(g.oneOf("slices.All", "slices.Backward"), over)
	}
	index := g.newVariable(g.newName(), intType)
	element := g.newVariable(g.localName(), t.elem)
	return g.choose(
		choice{3, func() string {
			return fmt.Sprintf("for %s, %s := range %s {\n%s\n}", index.name, element.name, over, g.block(index, element))
		}},
		choice{2, func() string {
			return fmt.Sprintf("for _, %s := range %s {\n%s\n}", element.name, over, g.block(element))
		}},
		choice{1, func() string { return fmt.Sprintf("for %s := range %s {\n%s\n}", index.name, over, g.block(index)) }},
		choice{1, func() string {
			return g.withPlace(t.elem.is, writing, func(target string, _ *typ) string {
				return fmt.Sprintf("for _, (%s) = range %s {\n%s\n}", target, over, g.block())
			})
		}},
	)
}

func (g *generator) switchStatement() string {
	return g.breakable(false, func() string {
		tag, cases := g.switchCases()
		if g.chance(70) {
			cases = slices.Insert(cases, g.between(0, len(cases)), "default")
		}
		text := "switch " + tag + " {\n"
		for i, clause := range cases {
			text += clause + ":\n" + g.block() + "\n"
			if i < len(cases)-1 && g.chance(25) {
				text += "fallthrough\n"
			}
		}
		return text + "}"
	})
}

func (g *generator) switchCases() (tag string, cases []string) {
	if g.chance(40) {
		return infix(g.expression(pick(g, integerTypes)), "&", "3"), []string{"case 0", g.oneOf("case 1, 3", "case 2")}
	}
	t := boolType
	if g.chance(50) {
		t = g.someType(isComparable)
		tag = g.header(t)
	}
	return tag, []string{"case " + g.expression(t), "case " + g.expression(t) + ", " + g.expression(t)}
}

func (g *generator) typeSwitch() string {
	return g.withPlace(ofKind(shapeKind, anyKind), reading, func(subject string, t *typ) string {
		return g.breakable(false, func() string {
			name := g.localName()
			text := fmt.Sprintf("switch %s := (%s).(type) {\n", name, subject)
			order := g.random.Perm(len(t.members))
			first := t.members[order[0]]
			text += fmt.Sprintf("case %s:\n%s\n", first, g.block(g.newVariable(name, first)))
			clause := "default"
			if len(order) > 1 && g.chance(50) {
				clause = fmt.Sprintf("case nil, %s", t.members[order[1]])
			}
			return text + fmt.Sprintf("%s:\n%s\n}", clause, g.block(g.newVariable(name, t)))
		})
	})
}
