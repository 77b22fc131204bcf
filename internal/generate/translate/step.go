package translate

import (
	"go/ast"
	"go/types"
	"slices"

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
		m.needOwnEntity()
		return call(step.member("teleport").text)
	}
	m.refuseForeign(method)
	return code{}
}

// declarationMethods lists what a step may call on a declaration.
var declarationMethods = []string{
	"tactus.Shared.Get", "tactus.Event.Emit", "tactus.Event.EmitAbout", "tactus.Input.Of", "tactus.Kind.Spawn",
	"tactus.Kind.All", "tactus.Kind.Get", "tactus.Kind.Len", "tactus.Kind.Despawn", "tactus.Kind.Teleport",
}

// calledDeclaration returns the declaration of a call such as shots.Emit(step, shot), if the step may make that call.
func (f *function) calledDeclaration(e *ast.CallExpr, selector *ast.SelectorExpr) *declared.Declaration {
	f.at = e.Pos()
	method := f.info.Selections[selector].Obj()
	if f.game == nil || !slices.Contains(declarationMethods, displayName(method)) {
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
	f.checkCall(e, d, method.Name())
	return d
}

// declarationCall translates a call such as shots.Emit(step, shot).
func (f *function) declarationCall(e *ast.CallExpr, selector *ast.SelectorExpr) code {
	d := f.calledDeclaration(e, selector)
	isUsed := f.unused != e
	step := f.expression(e.Args[0])
	name := named(quote(d.Name))
	if d.Sort == declared.Shared {
		return f.sharedState(step, d)
	}
	switch selector.Sel.Name {
	case "Emit":
		return call(step.member("emit").text, name, f.handedOver(e.Args[1], d.Type))
	case "EmitAbout":
		return call(step.member("emitAbout").text, f.pageID(e.Args[1]), name, f.handedOver(e.Args[2], d.Type))
	case "Spawn":
		id := call(step.member("spawn").text, name, f.handedOver(e.Args[1], d.Type))
		if !isUsed {
			return id
		}
		return call("BigInt", id)
	case "Of":
		return f.fromPage(call(step.member("input").text, name, f.pageID(e.Args[1])), d.Type)
	case "All":
		return call("entitiesOf", step, name, arrow("$e: "+f.pageType(d.Type), f.member(named("$e"), d.Type)))
	case "Get":
		return f.memberOrNil(call(step.member("get").text, name, f.pageID(e.Args[1])), d.Type)
	case "Len":
		return call(step.member("count").text, name)
	case "Despawn":
		return call(step.member("despawn").text, name, f.pageID(e.Args[1]))
	}
	return call(step.member("teleportEntity").text, name, f.pageID(e.Args[1]))
}

// handedOver translates a value that the client keeps.
func (f *function) handedOver(e ast.Expr, t types.Type) code {
	value := f.borrowed(e, t)
	if f.isPlain(t) && f.isFresh(e) {
		return value
	}
	return f.toPage(value, t)
}

// pageID translates an ID that names an entity to the client. One too large for a number names none, rounded or not.
func (f *function) pageID(e ast.Expr) code { return call("Number", f.expression(e)) }

// sharedState returns a shared state in the form that a step has.
func (m *module) sharedState(step code, d *declared.Declaration) code {
	t := d.Type
	if d.Member {
		return call(m.sharedMemberFunction(d), step)
	}
	value := call(step.member("shared").text, named(quote(d.Name)))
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
