package translate

import (
	"go/ast"
	"go/types"

	"github.com/tactus-netcode/tactus/internal/generate/declared"
	"github.com/tactus-netcode/tactus/internal/generate/source"
)

// stepMethod translates a call of a method of Step.
func (m *module) stepMethod(step code, method *types.Func) code {
	switch method.Name() {
	case "DT":
		return step.member("dt")
	case "Now":
		return call("fromMillis", step.member("now"))
	case "Tick":
		return call("BigInt", step.member("tick"))
	case "Entity":
		return call("BigInt", step.member("entity"))
	case "Teleport":
		return call(step.member("teleport").text)
	}
	m.refuseForeign(method)
	return code{}
}

// declarationCall translates a call such as shots.Emit(step, shot).
func (f *function) declarationCall(e *ast.CallExpr, selector *ast.SelectorExpr) code {
	method := f.info.Selections[selector].Obj()
	name := displayName(method)
	if f.game == nil || name != "tactus.Shared.Get" && name != "tactus.Event.Emit" && name != "tactus.Kind.Spawn" {
		f.refuseForeign(method)
	}
	v, _ := f.info.Uses[source.NameIn(selector.X)].(*types.Var)
	d := f.game.Held(v)
	if d == nil {
		f.refuse("which declaration of this game "+types.ExprString(selector.X)+" holds is known only by running the program",
			"call the method on a package variable that is set once")
	}
	if f.isSpread(e) {
		f.refuseSpread()
	}
	isUsed := f.unused != e
	step := f.expression(e.Args[0])
	if d.Sort == declared.Shared {
		f.later(func() { f.refuseSharedWrites(e, d) })
		return f.sharedState(call(step.member("shared").text, named(quote(d.Name))), d.Type)
	}
	verb := "emit"
	if d.Sort != declared.Event {
		verb = "spawn"
		if isUsed {
			f.refuse("the ID that Spawn returns in a page is not the server's", "ignore it, and let the new entity refer to this one by step.Entity")
		}
	}
	value := f.borrowed(e.Args[1], d.Type)
	if f.isPlain(d.Type) && f.isFresh(e.Args[1]) {
		return call(step.member(verb).text, named(quote(d.Name)), value)
	}
	return call(step.member(verb).text, named(quote(d.Name)), f.toPage(value, d.Type))
}

// sharedState converts a shared state from the page's form.
func (m *module) sharedState(value code, t types.Type) code {
	if m.isPlain(t) {
		return value.as(m.pageType(t))
	}
	key := derivedKey{"shared", m.id(t)}
	if m.derived[key] == "" {
		m.derived[key] = m.names.take("shared" + label(t))
		text := "const " + m.derived[key] + " = /* @__PURE__ */ once(" + m.fromPageFunction(t) + ");"
		m.add(variableSection, m.derived[key]).text = text
	}
	return call(m.derived[key], value)
}

func (m *module) refuseSharedWrites(get *ast.CallExpr, d *declared.Declaration) {
	for _, w := range m.graph.Result(get) {
		if m.bodies[w.In] {
			read := m.program.Where(get.Pos())
			m.at = w.Pos
			m.refuse("this may write to the shared state "+quote(d.Name)+", which the step gets at "+read+" and may only read",
				"change a copy; or "+onServer)
		}
	}
}
