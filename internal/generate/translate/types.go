package translate

import (
	"go/types"
	"strings"

	"github.com/tactus-netcode/tactus/internal/generate/declared"
	"github.com/tactus-netcode/tactus/internal/generate/source"
)

// A field is one that a struct has in TypeScript.
type field struct {
	name    string
	t       types.Type
	index   int
	travels bool
}

// fields returns a struct's fields, without the blank ones and those that stay on the server.
func (m *module) fields(t types.Type) []field {
	s := t.Underlying().(*types.Struct)
	taken := map[string]bool{"__proto__": true}
	var all []field
	for i := range s.NumFields() {
		name, travels := declared.WireName(s, i)
		if s.Field(i).Name() != "_" && (travels || !m.wire.state[m.id(s)]) {
			all = append(all, field{name: name, t: s.Field(i).Type(), index: i, travels: travels})
		}
	}
	// Those that travel choose first, since a page knows them by their names.
	for _, travels := range []bool{true, false} {
		for i, f := range all {
			if f.travels != travels {
				continue
			}
			if !travels {
				f.name = lowerFirst(s.Field(f.index).Name())
			}
			all[i].name = firstFree(f.name, func(name string) bool { return !taken[name] })
			taken[all[i].name] = true
		}
	}
	return all
}

// fieldAt returns a struct's field by its index in Go. It is not ok if the field stays on the server.
func (m *module) fieldAt(t types.Type, index int) (f field, ok bool) {
	for _, f := range m.fields(t) {
		if f.index == index {
			return f, true
		}
	}
	return field{}, false
}

// tsType returns the TypeScript type of a Go value inside a step.
func (m *module) tsType(t types.Type) string {
	t = types.Unalias(t)
	m.admitType(t)
	n, isNamed := t.(*types.Named)
	switch {
	case isStep(t) && m.game == nil:
		m.refuse("a plain function cannot take a Step", "translate the game")
	case isStep(t):
		return m.stepType()
	case isInterface(t):
		return "Boxed"
	case is[*types.Basic](t) || !isNamed:
		return m.structuralType(t)
	case m.wire.travels[m.id(t)] && m.isPlain(t):
		return m.pageType(t)
	}
	choices := []string{label(n), upperFirst(n.Obj().Pkg().Name()) + label(n)}
	if m.wire.travels[m.id(t)] {
		choices = []string{"Go" + label(n)}
	}
	return m.derive("type", t, derivedSection, func(name string) string {
		return typeDeclaration(name, m.structuralType(t))
	}, choices...)
}

func typeDeclaration(name, body string) string {
	if strings.HasPrefix(body, "{") && strings.HasSuffix(body, "}") {
		return "interface " + name + " " + body
	}
	return "type " + name + " = " + body + ";"
}

func (m *module) admitType(t types.Type) {
	n, isNamed := t.(*types.Named)
	switch {
	case is[*types.Chan](t):
		m.refuseChannel()
	case has(t, types.IsComplex):
		m.refuseComplex()
	case kindOf(t) == types.UnsafePointer:
		m.refuse("package unsafe cannot run in a page", waysOut["unsafe"])
	case !isNamed || !is[*types.Struct](t) || m.wire.travels[m.id(t)]:
	case source.QualifiedName(t) == "time.Time" || m.program.Package(n.Obj().Pkg()) == nil:
		m.refuseForeign(n.Obj())
	}
}

func (m *module) structuralType(t types.Type) string {
	switch u := t.Underlying().(type) {
	case *types.Struct:
		var lines []string
		for _, f := range m.fields(t) {
			lines = append(lines, property(f.name)+": "+m.tsType(f.t)+";")
		}
		return objectType(lines)
	case *types.Array:
		return arrayType(m.tsType(u.Elem()))
	case *types.Slice:
		return "Slice<" + m.tsType(u.Elem()) + ">"
	case *types.Map:
		return "Map<" + m.keyType(u.Key()) + ", " + m.tsType(u.Elem()) + ">"
	case *types.Pointer:
		if isAggregate(u.Elem()) {
			return m.tsType(u.Elem())
		}
		return "Pointer<" + m.tsType(u.Elem()) + ">"
	case *types.Signature:
		parameters, _ := m.numberedParameters(u)
		return "(" + strings.Join(parameters, ", ") + ") => " + m.resultType(u.Results())
	}
	switch {
	case has(t, types.IsBoolean):
		return "boolean"
	case has(t, types.IsString):
		return "string"
	case isBig(t):
		return "bigint"
	}
	return "number"
}

func objectType(lines []string) string {
	if len(lines) == 0 {
		return "Record<never, never>"
	}
	return braces(lines...)
}

func arrayType(of string) string {
	if strings.HasPrefix(of, "(") {
		return "Array<" + of + ">"
	}
	return of + "[]"
}

// numberedParameters declares a signature's parameters under made-up names, and returns the names too.
func (m *module) numberedParameters(signature *types.Signature) (declarations []string, values []code) {
	for i, t := range variableTypes(signature.Params()) {
		value := atom("$p%d", i+1)
		declarations = append(declarations, value.text+": "+m.tsType(t))
		values = append(values, value)
	}
	return declarations, values
}

func (m *module) resultType(results *types.Tuple) string {
	var all []string
	for _, t := range variableTypes(results) {
		all = append(all, m.tsType(t))
	}
	switch len(all) {
	case 0:
		return "void"
	case 1:
		return all[0]
	}
	return "[" + strings.Join(all, ", ") + "]"
}
