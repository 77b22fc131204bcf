package translate

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/tactus-netcode/tactus/internal/generate"
	"github.com/tactus-netcode/tactus/internal/generate/declared"
	"github.com/tactus-netcode/tactus/internal/state"
)

// Game writes a game's module: its types, constants and steps, and a connect that installs those. An error may be a
// [source.Refusal].
func (t *Translator) Game(g *declared.Game) (out *Module, err error) {
	defer catchRefusal(&err)
	schema, err := state.ParseSchema(g.Schema)
	if err != nil {
		return nil, err
	}
	m := t.newModule()
	m.game = g
	m.export(importSection, "connectTo", `import { type Client, type ConnectOptions, connect as connectTo } from "tactus-netcode";`)
	m.add(importSection, "Step").text = `import type { Step } from "tactus-netcode";`
	for _, d := range g.Declarations {
		m.markDeclaration(d, schema)
	}
	m.writeGameType()
	for _, pkg := range m.program.Packages {
		if pkg == g.Package || pkg == m.program.Root {
			m.exportConstants(pkg.Types)
		}
	}
	steps := m.writeSteps()
	m.finish()
	stepsHash := m.hashSteps(steps)
	m.writeHashes(schema, stepsHash)
	m.writeConnect()
	out = m.render()
	out.StepsHash = stepsHash
	return out, nil
}

func (m *module) markDeclaration(d *declared.Declaration, schema *state.Schema) {
	list := schema.Kinds
	isState := true
	switch d.Sort {
	case declared.Input:
		list = schema.Inputs
	case declared.Event:
		list = schema.Events
		isState = false
	case declared.Message, declared.Request:
		list = schema.Messages
		isState = false
	}
	described := list[state.Index(list, d.Name)]
	m.markWire(d.Type, described.Type, isState)
	if d.Reply != nil {
		m.markWire(d.Reply, described.Reply, false)
	}
}

// writeGameType writes the type parameter of the npm package's connect, and all types that travel.
func (m *module) writeGameType() {
	it := m.export(typeSection, "", "")
	groups := map[string][]string{}
	for _, d := range m.game.Declarations {
		m.at = d.Call.Pos()
		t := m.pageType(d.Type)
		group := "kinds"
		switch d.Sort {
		case declared.Shared:
			group = "shared"
		case declared.Input:
			group = "inputs"
			t = fmt.Sprintf("{ entity: %s; input: %s }", m.pageType(d.Entity), t)
		case declared.Event:
			group = "events"
		case declared.Message:
			group = "messages"
		case declared.Request:
			group = "requests"
			t = fmt.Sprintf("{ request: %s; reply: %s }", t, m.pageType(d.Reply))
		}
		groups[group] = append(groups[group], property(d.Name)+": "+t+";")
	}
	var lines []string
	for _, group := range []string{"kinds", "shared", "inputs", "events", "messages", "requests"} {
		lines = append(lines, group+": "+objectType(groups[group])+";")
	}
	name := pascalCase(m.game.Name, "Game")
	it.name = m.names.take(name, name+"Game")
	it.text = documentation("The whole game: the type parameter of `Client` and `Step`.") + "export interface " + it.name + " " + braces(lines...)
	m.wire.gameName = it.name
}

func (m *module) writeSteps() *item {
	var inputs, motions []string
	for _, d := range m.stepped() {
		m.at = d.Step.Pos()
		var step code
		m.follow(fmt.Sprintf("the %s of %q", stepNoun(d), d.Name), func() { step = m.adapted(d) })
		if d.Sort == declared.Input {
			inputs = append(inputs, key(d.Name)+": "+step.text)
		} else {
			motions = append(motions, key(d.Name)+": "+step.text)
		}
	}
	groups := []string{"inputs: " + enclose("{", inputs, "}").text, "motions: " + enclose("{", motions, "}").text}
	return m.export(entrySection, "steps",
		documentation("The steps by their input, and the motions by their kind.")+"export const steps = "+enclose("{", groups, "}").text+";")
}

// key is property, for an object literal.
func key(name string) string {
	if name == "__proto__" {
		return "[" + quote(name) + "]"
	}
	return property(name)
}

// stepped returns the declarations that have a step or a motion.
func (m *module) stepped() []*declared.Declaration {
	var all []*declared.Declaration
	for _, d := range m.game.Declarations {
		if d.Step != nil && !m.info.Types[d.Step].IsNil() {
			all = append(all, d)
		}
	}
	return all
}

func stepNoun(d *declared.Declaration) string {
	if d.Sort == declared.Input {
		return "step"
	}
	return "motion"
}

// stepFunction translates the function that a declaration is given, and returns its name.
func (m *module) stepFunction(d *declared.Declaration) string {
	if function, arguments := m.newFunction(d.Step, nil).staticFunction(d.Step); function != nil {
		return m.instance(function, arguments).name
	}
	name := m.names.take(lowerFirst(pascalCase(d.Name, "Input")) + upperFirst(stepNoun(d)))
	t := m.info.TypeOf(d.Step)
	m.initialise(name, t, d.Step, func(f *function) code { return f.fullValue(d.Step, t) })
	return name
}

// adapted returns a step or a motion as the client calls it, with an entity and an input in the page's form.
func (m *module) adapted(d *declared.Declaration) code {
	function := m.stepFunction(d)
	entity := d.Type
	arguments := []code{named("$step"), named("$entity")}
	parameters := []string{"$step: Step<" + m.wire.gameName + ">", ""}
	result := "boolean"
	if d.Sort == declared.Input {
		entity = d.Entity
		arguments = append(arguments, m.fromPage(named("$input"), d.Type))
		parameters = append(parameters, "$input: "+m.pageType(d.Type))
		result = "void"
	}
	parameters[1] = "$entity: " + m.pageType(entity)
	switch {
	case m.isPlain(entity) && m.isPlain(d.Type):
		return named(function)
	case m.isPlain(entity):
		return arrow(strings.Join(parameters, ", "), call(function, arguments...))
	}
	arguments[1] = named("$go")
	run := call(function, arguments...).text + ";"
	before, after := m.writeBack(entity)
	if d.Sort != declared.Input {
		run = "const $alive = " + run
		after = append(after, "return $alive;")
	}
	lines := slices.Concat([]string{"const $go = " + m.fromPage(named("$entity"), entity).text + ";"}, before, []string{run}, after)
	return loose("(%s): %s => %s", strings.Join(parameters, ", "), result, braces(lines...))
}

// writeBack returns the lines around a step that bring its changes from $go to $entity.
func (m *module) writeBack(entity types.Type) (before, after []string) {
	for _, f := range m.wireFields(entity) {
		// A plain struct or array is the page's own, and is changed in place.
		if m.isPlain(f.t) && isAggregate(f.t) {
			continue
		}
		value := named("$go").member(f.name)
		line := fmt.Sprintf("%s = %s;", named("$entity").member(f.name), m.toPage(value, f.t))
		if isBig(f.t) {
			// Converting a bigint takes far longer than comparing it.
			old := fmt.Sprintf("$old%d", len(before)+1)
			before = append(before, fmt.Sprintf("const %s = %s;", old, value))
			line = fmt.Sprintf("if (%s !== %s) %s", value, old, line)
		}
		after = append(after, line)
	}
	return before, after
}

// hashSteps covers the steps and all that they reach.
func (m *module) hashSteps(steps *item) string {
	var text []string
	for _, it := range m.reached(func(it *item) bool { return it == steps }) {
		if it.section != typeSection && it.section != importSection {
			text = append(text, meaning(it.text))
		}
	}
	return state.Hash(strings.Join(text, "\n"))
}

func (m *module) writeHashes(schema *state.Schema, stepsHash string) {
	m.export(hashSection, "schemaHash", documentation("Identifies the schema that this module was written from.")+
		"export const schemaHash = "+quote(state.Hash(m.game.Schema))+";")
	m.export(hashSection, "declarations", generate.Declarations(schema))
	m.export(hashSection, "stepsHash", documentation("Identifies the steps' code. Comments and positions in the Go have no part in it.")+
		"export const stepsHash = "+quote(stepsHash)+";")
}

func (m *module) writeConnect() {
	game := m.wire.gameName
	m.export(entrySection, "connect", documentation("Joins the game as the npm package's `connect` does, with its steps and motions installed.")+
		"export function connect(url: string | URL, options: ConnectOptions = {}): Promise<Client<"+game+">> "+
		braces("return connectTo<"+game+">(url, { schemaHash, declarations, stepsHash, steps, ...options });"))
}
