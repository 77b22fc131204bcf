package translate

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/tactus-netcode/tactus/internal/generate/declared"
)

// writeSteps writes the object that holds the functions which the client calls.
func (m *module) writeSteps() *item {
	var inputs, motions, world []string
	for _, d := range stepped(m.game) {
		step := m.entryPoint(d)
		switch d.Sort {
		case declared.Input:
			inputs = append(inputs, key(d.Name)+": "+step.text)
		case declared.WorldStep:
			world = append(world, "world: "+step.text)
		default:
			motions = append(motions, key(d.Name)+": "+step.text)
		}
	}
	groups := append([]string{"inputs: " + enclose("{", inputs, "}").text, "motions: " + enclose("{", motions, "}").text}, world...)
	return m.export(entrySection, "steps",
		documentation("The steps by their input, the motions by their kind, and any world step.")+
			"export const steps = "+enclose("{", groups, "}").text+";")
}

// key is property, for an object literal.
func key(name string) string {
	if name == "__proto__" {
		return "[" + quote(name) + "]"
	}
	return property(name)
}

// stepped returns the declarations that have a function.
func stepped(g *declared.Game) []*declared.Declaration {
	return slices.DeleteFunc(append(slices.Clone(g.Declarations), g.World), func(d *declared.Declaration) bool {
		return d == nil || d.Step == nil
	})
}

func stepNoun(d *declared.Declaration) string {
	if d.Sort == declared.MovingKind {
		return "motion"
	}
	return "step"
}

// stepTitle names a declaration's function in a refusal.
func stepTitle(d *declared.Declaration) string {
	if d.Sort == declared.WorldStep {
		return "the world step"
	}
	return fmt.Sprintf("the %s of %q", stepNoun(d), d.Name)
}

// entryPoint translates a declaration's function, and returns it as the client calls it.
func (m *module) entryPoint(d *declared.Declaration) (step code) {
	m.at = d.Step.Pos()
	m.follow(stepTitle(d), func() {
		if d.Sort == declared.WorldStep {
			step = m.inWorld("$step: "+m.stepType(), call(m.stepFunction(d), named("$step")))
		} else {
			step = m.adapted(d)
		}
	})
	return step
}

func (m *module) stepType() string { return "Step<" + m.wire.gameName + ">" }

// stepFunction translates the function that a declaration is given, and returns its name.
func (m *module) stepFunction(d *declared.Declaration) string {
	if function, arguments := m.newFunction(d.Step, nil).staticFunction(d.Step); function != nil {
		return m.instance(function, arguments).name
	}
	owner := "world"
	if d.Sort != declared.WorldStep {
		owner = lowerFirst(pascalCase(d.Name, "Input"))
	}
	name := m.names.take(owner + upperFirst(stepNoun(d)))
	t := m.info.TypeOf(d.Step)
	m.initialise(name, t, d.Step, func(f *function) code { return f.fullValue(d.Step, t) })
	return name
}

// adapted returns a step or a motion as the client calls it, with an entity and an input in the page's form.
func (m *module) adapted(d *declared.Declaration) code {
	function := m.stepFunction(d)
	entity := d.Type
	arguments := []code{named("$step"), named("$entity")}
	parameters := []string{"$step: " + m.stepType(), ""}
	result := "boolean"
	if d.Sort == declared.Input {
		entity = d.Entity
		arguments = append(arguments, m.fromPage(named("$input"), d.Type))
		parameters = append(parameters, "$input: "+m.pageType(d.Type))
		result = "void"
	}
	parameters[1] = "$entity: " + m.pageType(entity)
	switch {
	case runsInWorld(d):
		arguments[1] = m.member(arguments[1], entity)
		return m.inWorld(strings.Join(parameters, ", "), call(function, arguments...))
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
	for _, f := range m.convertedFields(entity) {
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

// convertedFields returns the fields of an entity that a step has copies of. A plain struct or array is the page's own,
// and is changed in place.
func (m *module) convertedFields(entity types.Type) []field {
	return slices.DeleteFunc(m.wireFields(entity), func(f field) bool { return m.isPlain(f.t) && isAggregate(f.t) })
}
