package translate

import (
	"fmt"
	"go/ast"
	"go/types"

	"github.com/tactus-netcode/tactus/internal/generate/declared"
)

// A pointer to a plain member of the world step is the page's own object. Any other member is converted when a call first
// reaches it, and stored again when that call ends: see runtime/members.ts.

// inWorld returns a function that makes a call as a part of the world step.
func (m *module) inWorld(parameters string, run code) code {
	return arrow(parameters, call("inWorld", arrow("", run)))
}

// member returns a pointer to a member, given the page's object.
func (m *module) member(page code, t types.Type) code {
	if m.isPlain(t) {
		return page
	}
	return call("convertMember", page, named(m.fromPageFunction(t)), named(m.storeFunction(t)))
}

// memberOrNil is member for an object that may be undefined.
func (m *module) memberOrNil(page code, t types.Type) code {
	if m.isPlain(t) {
		return atom("(%s ?? nil)", page)
	}
	return m.member(page, t)
}

// storeFunction returns the function that brings a converted member's changes to the page's object.
func (m *module) storeFunction(t types.Type) string {
	return m.derive("store", t, derivedSection, func(name string) string {
		var lines []string
		for _, f := range m.convertedFields(t) {
			lines = append(lines, fmt.Sprintf("%s = %s;", named("$page").member(f.name), m.toPage(named("$go").member(f.name), f.t)))
		}
		body := named(braces(lines...))
		return fmt.Sprintf("function %s(%s, %s): void %s", name,
			parameterOf("$page", m.pageType(t), body), parameterOf("$go", m.tsType(t), body), body)
	}, "store"+label(t))
}

// sharedMemberFunction returns the function that gets a shared state which is a member. A step outside the world step
// may call it too, and then only reads.
func (m *module) sharedMemberFunction(d *declared.Declaration) string {
	return m.derive("shared member "+d.Name, d.Type, derivedSection, func(name string) string {
		inside := m.member(call("$step.sharedMember", named(quote(d.Name))), d.Type)
		outside := m.fromPage(call("$step.shared", named(quote(d.Name))), d.Type)
		return expressionFunction(name, "$step: "+m.stepType(), m.tsType(d.Type), loose("worldCall.running ? %s : %s", inside, outside))
	}, "get"+pascalCase(d.Name, "Shared"))
}

// rangesOverMembers reports whether a loop is over a call such as discs.All(step).
func (f *function) rangesOverMembers(s *ast.RangeStmt) bool {
	e, ok := ast.Unparen(s.X).(*ast.CallExpr)
	if !ok {
		return false
	}
	selector, ok := ast.Unparen(e.Fun).(*ast.SelectorExpr)
	return ok && f.info.Selections[selector] != nil && f.info.Selections[selector].Kind() == types.MethodVal &&
		isDeclaration(f.typeOf(selector.X)) && displayName(f.info.Selections[selector].Obj()) == "tactus.Kind.All"
}

// rangeOverMembers translates such a loop as a plain one, which is faster than a range over a function.
func (f *function) rangeOverMembers(s *ast.RangeStmt, label string) []string {
	e := ast.Unparen(s.X).(*ast.CallExpr)
	d := f.calledDeclaration(e, ast.Unparen(e.Fun).(*ast.SelectorExpr))
	all := call(f.expression(e.Args[0]).member("all").text, named(quote(d.Name)))
	f.checkOrder(e)

	pair := named(f.temporary())
	if isBlank(s.Key) && isBlank(s.Value) {
		pair = named("_" + pair.text)
	}
	yield := f.typeOf(e).Underlying().(*types.Signature).Params().At(0).Type().Underlying().(*types.Signature)
	body := f.within(&target{label: label, isLoop: true}, func() []string {
		var lines []string
		targets := []ast.Expr{s.Key, s.Value}
		places := f.places(targets, &lines)
		lines = append(lines, f.store(targets, places, func(i int, to types.Type) code {
			value := call("BigInt", pair.index(0))
			if i == 1 {
				value = f.member(pair.index(1), d.Type)
			}
			return f.converted(value, yield.Params().At(i).Type(), to)
		})...)
		return append(lines, f.statements(s.Body.List)...)
	})
	return []string{labelled(label, fmt.Sprintf("for (const %s of %s) %s", pair, all, braces(body...)))}
}
