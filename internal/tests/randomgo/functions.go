package randomgo

import (
	"fmt"
	"slices"
)

// A function is one that is declared at the top level.
type function struct {
	name            string
	params, results []*typ
	impure, leaf    bool
	variadic        bool
}

func (g *generator) declareGlobal() {
	defer g.enter()()
	g.context = context{variables: slices.Clone(g.globals), leaf: true, depth: 2}
	t := g.someType(isPlain)
	name := g.globalName("global")
	g.declare("var %s %s = %s", name, t, g.value(t))
	g.globals = append(g.globals, g.newFixed(name, t))
}

func (g *generator) declareFunction() {
	f := &function{name: g.globalName("compute"), impure: g.chance(50), leaf: g.chance(50), variadic: g.chance(15)}
	for range g.between(1, 3) {
		f.params = append(f.params, g.someType(anyType))
	}
	for range g.between(1, 2) {
		f.results = append(f.results, g.someType(anyType))
	}
	defer g.enter()()
	g.context = context{variables: slices.Clone(g.globals), nesting: 2}
	g.declare("func %s%s", f.name, g.signatureAndBody(f, g.between(1, 3)))
	g.functions = append(g.functions, f)
}

// declareMethods may give a type the methods get and change, which hide those that it has from an embedded struct.
func (g *generator) declareMethods(t *typ) {
	if g.chance(45) {
		return
	}
	// While a body is written, the methods must not be found: it would call itself.
	t.get = noMethod
	t.change = noMethod
	get := g.declareMethod(t, "get", g.getter)
	change := g.declareMethod(t, "change", g.changer)
	t.get = get
	t.change = change
}

func (g *generator) declareMethod(t *typ, name string, signature *typ) receiver {
	defer g.enter()()
	g.context = context{nesting: 1}
	how := byValue
	if g.chance(50) {
		how = byPointer
		t = g.pointerTo(t)
	}
	self := g.newVariable(g.localName(), t)
	g.declare("func (%s %s) %s%s", self.name, t, name, g.signatureAndBody(leafOf(signature), g.between(0, 2), self))
	return how
}

func leafOf(signature *typ) *function {
	return &function{params: []*typ{signature.key}, results: []*typ{signature.elem}, impure: signature.impure, leaf: true}
}

// closure writes a function literal, which sees the variables around it.
func (g *generator) closure(f *function) string {
	statements := 0
	if g.nesting > 0 {
		statements = g.between(0, 2)
	}
	return "func" + g.signatureAndBody(f, statements)
}

func (g *generator) signatureAndBody(f *function, statements int, receivers ...*variable) string {
	defer g.enter()()
	g.context = context{
		variables:     slices.Concat(g.variables, receivers),
		blockStart:    len(g.variables),
		functionStart: len(g.variables),
		results:       f.results,
		impure:        f.impure,
		leaf:          f.leaf,
		depth:         min(g.nesting+1, maxDepth),
		nesting:       max(g.nesting-1, 0),
	}
	if statements == 0 && len(receivers) == 0 {
		g.depth = when(g.depth > 1, 1)
	}
	params := g.parameters(f)
	var results, body []string
	named := g.chance(25)
	for _, t := range f.results {
		if !named {
			results = append(results, t.name)
			continue
		}
		name := g.newName()
		results = append(results, name+" "+t.name)
		if !isPlain(t) {
			body = append(body, name+" = "+g.value(t))
		}
		g.add(g.newVariable(name, t))
	}
	body = append(body, g.statements(statements))
	if named && g.chance(50) {
		body = append(body, "return")
	} else {
		body = append(body, g.returnStatement())
	}
	return fmt.Sprintf("(%s) (%s) {\n%s\n}", commas(params), commas(results), lines(body...))
}

func (g *generator) parameters(f *function) []string {
	var all []string
	if f.impure {
		all = append(all, "o *lib.Probe")
	}
	for i, t := range f.params {
		name := g.localName()
		if f.variadic && i == len(f.params)-1 {
			all = append(all, name+" ..."+t.name)
			g.add(g.newVariable(name, g.sliceOf(t)))
			continue
		}
		all = append(all, name+" "+t.name)
		g.add(g.newVariable(name, t))
	}
	return all
}

func (g *generator) returnStatement() string {
	var values []string
	for _, t := range g.results {
		values = append(values, g.value(t))
	}
	return "return " + commas(values)
}

func (g *generator) declareEntry(name string) {
	g.context = context{variables: slices.Clone(g.globals), impure: true, depth: 2, nesting: 3}
	g.add(g.newFixed("a", uint32Type))
	g.add(g.newFixed("b", float64Type))
	g.add(g.newFixed("c", int64Type))
	var body []string
	for _, t := range g.pool {
		body = append(body, g.define(t))
	}
	body = append(body, g.statements(g.between(5, 10)))
	g.declare("func %s(o *lib.Probe, a uint32, b float64, c int64) {\n%s\n}", name, lines(body...))
}
