package randomgo

import (
	"fmt"
	"slices"
)

// A context says what may be written at the present point of the program.
type context struct {
	// variables are in the order of their declarations. Those from blockStart belong to the innermost block, and those
	// from functionStart to the innermost function.
	variables                 []*variable
	blockStart, functionStart int
	results                   []*typ
	// jumps lists the loops and switches around this point, outermost first.
	jumps []*jumpTarget

	// impure code has the probe, as o. Pure code changes nothing but its own variables.
	impure bool
	// leaf code calls no function value or interface, so a call of it cannot come back to its caller.
	leaf bool
	// sequenced is set in an expression whose calls may change variables. It reads none that can change.
	sequenced bool
	// depth is how much deeper an expression may get, and nesting how much deeper a block may.
	depth, nesting int
}

// enter returns a function that brings the present context back.
func (g *generator) enter() (leave func()) {
	saved := g.context
	g.variables = slices.Clone(g.variables)
	return func() { g.context = saved }
}

type variable struct {
	name string
	t    *typ
	// places lists the variable and all that can be reached from it.
	places []place
	// inHeader is set if a statement's header declares it. In the block, := would make another variable of its name.
	inHeader bool
}

// A place is a variable, or a part of what it holds or refers to.
type place struct {
	t *typ
	// write returns its text, with new indexes each time.
	write func() string
	// fixed places cannot be assigned, and have no address.
	fixed bool
	// indirect is set if the way here leads through a pointer or a slice.
	indirect bool
}

func (g *generator) newVariable(name string, t *typ) *variable {
	return &variable{name: name, t: t, places: g.placesFrom(place{t: t, write: func() string { return name }})}
}

// newFixed returns a variable that keeps its first value.
func (g *generator) newFixed(name string, t *typ) *variable {
	return &variable{name: name, t: t, places: g.placesFrom(place{t: t, write: func() string { return name }, fixed: true})}
}

func (g *generator) placesFrom(p place) []place {
	all := []place{p}
	for _, part := range g.partsOf(p) {
		all = append(all, g.placesFrom(part)...)
	}
	return all
}

func (g *generator) partsOf(p place) []place {
	switch p.t.kind {
	case structKind:
		return g.fieldsOf(p)
	case arrayKind:
		element := func() string { return fmt.Sprintf("%s[%s]", g.implicit(p.write()), g.arrayIndex(p.t.length)) }
		return []place{{p.t.elem, element, p.fixed, p.indirect}}
	case sliceKind:
		element := func() string {
			slice := p.write()
			return fmt.Sprintf("%s[%s]", slice, g.sliceIndex(slice))
		}
		return []place{{t: p.t.elem, write: element, indirect: true}}
	case pointerKind:
		return []place{{t: p.t.elem, write: func() string { return "(*" + p.write() + ")" }, indirect: true}}
	}
	return nil
}

func (g *generator) fieldsOf(p place) []place {
	var all []place
	for _, f := range p.t.fields {
		all = append(all, place{f.t, func() string { return g.implicit(p.write()) + "." + f.name }, p.fixed, p.indirect})
		if !f.embedded {
			continue
		}
		promoted := place{f.t, p.write, p.fixed, p.indirect}
		if f.t.kind == pointerKind {
			promoted = place{t: f.t.elem, write: p.write, indirect: true}
		}
		all = append(all, g.fieldsOf(promoted)...)
	}
	return all
}

// implicit mostly turns (*p) into p, for where Go follows the pointer by itself.
func (g *generator) implicit(operand string) string {
	if len(operand) > 3 && operand[:2] == "(*" && operand[len(operand)-1] == ')' && g.chance(80) {
		return operand[2 : len(operand)-1]
	}
	return operand
}

func (g *generator) arrayIndex(length int) string {
	if g.depth == 0 || g.chance(50) {
		return fmt.Sprint(g.random.IntN(length))
	}
	return fmt.Sprintf("%s %% %d", g.expression(pick(g, unsignedTypes)), length)
}

func (g *generator) sliceIndex(slice string) string {
	if g.depth == 0 || g.chance(60) {
		return g.oneOf("0", "len("+slice+") - 1", "len("+slice+") / 2")
	}
	return fmt.Sprintf("int(%s) %% len(%s)", g.expression(uint8Type), slice)
}

// An access is what a place is wanted for.
type access int

const (
	reading access = iota
	addressing
	writing
)

// somePlace returns a place in scope whose type passes a test, or nil.
func (g *generator) somePlace(test func(*typ) bool, use access) *place {
	var found []*place
	for i, v := range g.variables {
		if slices.ContainsFunc(g.variables[i+1:], func(later *variable) bool { return later.name == v.name }) {
			continue
		}
		for j := range v.places {
			p := &v.places[j]
			if test(p.t) && g.allows(p, use, i >= g.functionStart) {
				found = append(found, p)
			}
		}
	}
	return pick(g, found)
}

func (g *generator) allows(p *place, use access, own bool) bool {
	switch {
	case g.sequenced && !g.unguarded && use == reading:
		return p.fixed
	case g.sequenced && !g.unguarded:
		return !p.fixed && !p.indirect
	case use == reading:
		return true
	case use == addressing:
		return !p.fixed
	}
	return !p.fixed && (g.impure || own && !p.indirect)
}

// withPlace finds a place and writes something with it, or returns "" if there is none.
func (g *generator) withPlace(test func(*typ) bool, use access, write func(text string, t *typ) string) string {
	p := g.somePlace(test, use)
	if p == nil {
		return ""
	}
	return write(p.write(), p.t)
}

// read returns a place of a type, or "".
func (g *generator) read(t *typ) string {
	return g.withPlace(t.is, reading, func(text string, _ *typ) string { return text })
}
