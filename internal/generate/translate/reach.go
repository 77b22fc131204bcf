package translate

import (
	"fmt"
	"go/ast"
	"go/types"

	"github.com/tactus-netcode/tactus/internal/generate/declared"
	"github.com/tactus-netcode/tactus/internal/state"
)

// checkReach refuses a step that reaches what it may not. A helper may be right for one step and wrong for another, so
// each step is translated alone, in a module that is thrown away.
func (t *Translator) checkReach(g *declared.Game, schema *state.Schema) {
	for _, d := range stepped(g) {
		m := t.newGameModule(g, schema)
		m.subject = d
		m.entryPoint(d)
		m.finish()
	}
}

// kindSteppedBy returns the kind of a step or a motion.
func kindSteppedBy(d *declared.Declaration) *declared.Declaration {
	if d.Sort == declared.Input {
		return d.Target
	}
	return d
}

// runsInWorld reports whether a declaration's function is the world's, or a member's own.
func runsInWorld(d *declared.Declaration) bool {
	return d.Sort == declared.WorldStep || kindSteppedBy(d).Member
}

// checkCall refuses a call of a declaration's method that the subject may not make.
func (m *module) checkCall(e *ast.CallExpr, d *declared.Declaration, method string) {
	switch {
	case m.subject == nil || method == "Emit" || method == "Spawn":
	case d.Sort == declared.Shared:
		if !d.Member || !runsInWorld(m.subject) {
			m.later(func() { m.refuseSharedWrites(e, d) })
		}
	case !runsInWorld(m.subject):
		own := kindSteppedBy(m.subject).Name
		m.refuse(fmt.Sprintf("%s reaches other entities, but the kind %q is no member of the world step", types.ExprString(e.Fun), own),
			fmt.Sprintf("give the kind %q to tactus.NewWorldStep; or %s", own, onServer))
	case d.Sort != declared.Event && !kindSteppedBy(d).Member:
		reached := kindSteppedBy(d).Name
		m.refuse(fmt.Sprintf("%s reaches the kind %q, which is no member of the world step", types.ExprString(e.Fun), reached),
			fmt.Sprintf("give the kind %q to tactus.NewWorldStep; or %s", reached, onServer))
	}
}

func (m *module) refuseSharedWrites(get *ast.CallExpr, d *declared.Declaration) {
	wayOut := "change a copy; or " + onServer
	if runsInWorld(m.subject) {
		wayOut = "give it to tactus.NewWorldStep; or " + wayOut
	} else if d.Member {
		wayOut = "do this in the world step; or " + wayOut
	}
	for _, w := range m.graph.Result(get) {
		if m.bodies[w.In] {
			read := m.program.Where(get.Pos())
			m.at = w.Pos
			m.refuse("this may write to the shared state "+quote(d.Name)+", which the step gets at "+read+" and may only read", wayOut)
		}
	}
}

// needOwnEntity refuses step.Teleport in the world's function.
func (m *module) needOwnEntity() {
	if m.subject != nil && m.subject.Sort == declared.WorldStep {
		m.refuse("the world step has no entity of its own to teleport", "call the Teleport of the entity's kind, with its ID")
	}
}
