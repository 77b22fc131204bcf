package translate

import (
	"fmt"
	"go/types"
	"strings"
)

// zero returns a type's zero value.
func (m *module) zero(t types.Type) code {
	m.admitType(types.Unalias(t))
	switch {
	case isAggregate(t):
		return call(m.zeroFunction(t).text)
	case is[*types.Slice](t):
		return named("nilSlice")
	case !is[*types.Basic](t):
		return named("nil")
	case has(t, types.IsBoolean):
		return named("false")
	case has(t, types.IsString):
		return named(`""`)
	case isBig(t):
		return named("0n")
	}
	return named("0")
}

// zeroFunction returns a function that makes zero values.
func (m *module) zeroFunction(t types.Type) code {
	if !isAggregate(t) {
		return loose("(): %s => %s", m.tsType(t), m.zero(t))
	}
	return named(m.derive("zero", t, derivedSection, func(name string) string {
		var value code
		if array, ok := t.Underlying().(*types.Array); ok {
			value = atom("filled(%d, %s)", array.Len(), m.zeroFunction(array.Elem()))
		} else {
			value = m.object(m.fields(t), func(f field) code { return m.zero(f.t) })
		}
		return expressionFunction(name, "", m.tsType(t), value)
	}, "zero"+label(t)))
}

func expressionFunction(name, parameters, result string, value code) string {
	return fmt.Sprintf("function %s(%s): %s %s", name, parameters, result, braces("return "+value.text+";"))
}

// parameterOf declares a function's one parameter, with an underscore if its body does not read it.
func parameterOf(name, tsType string, body code) string {
	if !strings.Contains(body.text, name) {
		name = "_" + name
	}
	return name + ": " + tsType
}

func (m *module) object(fields []field, value func(field) code) code {
	var members []string
	for _, f := range fields {
		members = append(members, property(f.name)+": "+value(f).text)
	}
	return enclose("{", members, "}")
}

// copied returns a value that shares no struct or array with the one given.
func (m *module) copied(value code, t types.Type) code {
	if !isAggregate(t) {
		return value
	}
	return call(m.copyFunction(t), value)
}

func (m *module) copyFunction(t types.Type) string {
	return m.derive("copy", t, derivedSection, func(name string) string {
		var value code
		switch {
		case is[*types.Struct](t):
			value = m.object(m.fields(t), func(f field) code { return m.copied(named("$v").member(f.name), f.t) })
		case isAggregate(element(t)):
			value = atom("$v.map(%s)", m.copyFunction(element(t)))
		default:
			value = atom("$v.slice()")
		}
		return expressionFunction(name, parameterOf("$v", m.tsType(t), value), m.tsType(t), value)
	}, "copy"+label(t))
}

// assigned returns an expression that assigns a value. A struct or array stays the same object, so that pointers to it
// and into it see the change.
func (m *module) assigned(to, from code, t types.Type) code {
	if !isAggregate(t) {
		return loose("%s = %s", to, from)
	}
	return call(m.assignFunction(t), to, from)
}

func (m *module) assignFunction(t types.Type) string {
	return m.derive("assign", t, derivedSection, func(name string) string {
		to := named("$to")
		from := named("$from")
		var lines []string
		if array, ok := t.Underlying().(*types.Array); ok {
			each := m.assigned(to.index("$i"), from.index("$i"), array.Elem())
			lines = append(lines, fmt.Sprintf("for (let $i = 0; $i < %d; $i++) %s;", array.Len(), each))
		} else {
			for _, f := range m.fields(t) {
				lines = append(lines, m.assigned(to.member(f.name), from.member(f.name), f.t).text+";")
			}
		}
		body := named(braces(lines...))
		return fmt.Sprintf("function %s(%s, %s): void %s", name,
			parameterOf("$to", m.tsType(t), body), parameterOf("$from", m.tsType(t), body), body)
	}, "assign"+label(t))
}

// withElements adds the last argument of a slice helper, if the elements need it.
func (m *module) withElements(t types.Type, args ...code) []code {
	if !isAggregate(t) {
		return args
	}
	return append(args, atom("{ copy: %s, assign: %s }", m.copyFunction(t), m.assignFunction(t)))
}

// compared compares two values of one type, with the operator === or !==.
func (m *module) compared(a code, operator string, b code, t types.Type) code {
	var same code
	switch {
	case isAggregate(t):
		same = call(m.equalFunction(t), a, b)
	case isInterface(t):
		same = call(m.boxedEqualFunction(), a, b)
	case is[*types.Pointer](t):
		m.needIdentity(t)
		return infix(m.notLiteral(a, t), operator, m.notLiteral(b, t))
	default:
		return infix(a, operator, b)
	}
	if operator == "!==" {
		return prefix("!", same)
	}
	return same
}

// notLiteral hides that a pointer is a new object, which TypeScript does not let be compared.
func (m *module) notLiteral(pointer code, t types.Type) code {
	if strings.HasPrefix(pointer.text, "{") || strings.HasPrefix(pointer.text, "[") {
		return pointer.as(m.tsType(t))
	}
	return pointer
}

func (m *module) equal(a, b code, t types.Type) code { return m.compared(a, "===", b, t) }

// needIdentity refuses a pointer type whose values are not the same object exactly when Go finds them equal.
func (m *module) needIdentity(t types.Type) {
	if lacksIdentity(t) {
		m.refuse("two values of "+goName(t)+" cannot be compared", "compare what they point to, or point to structs that have fields")
	}
}

func lacksIdentity(t types.Type) bool {
	hasData := contains(pointee(t), func(part types.Type) bool { return !isAggregate(part) })
	return is[*types.Pointer](t) && !(isAggregate(pointee(t)) && hasData)
}

func (m *module) equalFunction(t types.Type) string {
	return m.derive("equal", t, derivedSection, func(name string) string {
		a := named("$a")
		b := named("$b")
		value := named("true")
		if is[*types.Array](t) {
			value = atom("$a.every(($v, $i) => %s)", m.equal(named("$v"), b.index("$i"), element(t)))
		} else {
			m.needAllFields(t)
			for i, f := range m.fields(t) {
				same := m.equal(a.member(f.name), b.member(f.name), f.t)
				if i > 0 {
					same = infix(value, "&&", same)
				}
				value = same
			}
		}
		parameters := parameterOf("$a", m.tsType(t), value) + ", " + parameterOf("$b", m.tsType(t), value)
		return expressionFunction(name, parameters, "boolean", value)
	}, "equal"+label(t))
}

// keyType returns the type that a Map has for Go's keys. A struct or array is written out as a string.
func (m *module) keyType(t types.Type) string {
	inexact := func(part types.Type) bool {
		return has(part, types.IsFloat) || is[*types.Interface](part) || isAggregate(t) && is[*types.Pointer](part)
	}
	switch {
	case contains(t, inexact):
		m.refuse("a map's key cannot be "+goName(t), "use keys of integers, strings and booleans, or structs of those")
	case is[*types.Pointer](t):
		m.needIdentity(t)
	case isAggregate(t):
		return "string"
	}
	return m.tsType(t)
}

func (m *module) key(value code, t types.Type) code {
	m.keyType(t)
	if !isAggregate(t) {
		return value
	}
	return call(m.derive("key", t, derivedSection, func(name string) string {
		part := func(value code, t types.Type) code {
			if has(t, types.IsString) {
				return call("JSON.stringify", value)
			}
			return m.key(value, t)
		}
		var parts []code
		if is[*types.Array](t) {
			parts = append(parts, loose("...$v.map(($e) => %s)", part(named("$e"), element(t))))
		} else {
			m.needAllFields(t)
			for _, f := range m.fields(t) {
				parts = append(parts, part(named("$v").member(f.name), f.t))
			}
		}
		text := atom("[%s].join()", list(parts))
		return expressionFunction(name, parameterOf("$v", m.tsType(t), text), "string", text)
	}, "keyOf"+label(t)), value)
}
