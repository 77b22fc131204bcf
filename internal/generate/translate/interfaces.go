package translate

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// interfaces holds the types that are put into interfaces, and the functions that have a case for each.
type interfaces struct {
	boxed       []types.Type
	tags        []string
	tables      []*table
	dispatchers map[string]*effects
}

// A table is a function that switches on the type of a Boxed. It grows as more types are found.
type table struct {
	item *item
	// head holds the parameters, of which the first is $self, and the result type. tail follows the switch.
	head, tail string
	// write returns the statement for a type, or "" if it has none.
	write func(t types.Type) string
	cases []string
	seen  int
	at    token.Pos
	chain []link
}

var self = named("$self")

// converted returns a value as one of a type that it is assignable to.
func (m *module) converted(value code, from, to types.Type) code {
	if !isInterface(to) || isInterface(from) {
		return value
	}
	if isStep(from) {
		m.refuse("a Step cannot be put into an interface", "pass it as a *tactus.Step")
	}
	m.tsType(from)
	return atom("{ type: %s, value: %s }", m.tag(from), value)
}

// tag returns the string by which a Boxed names a type.
func (m *module) tag(t types.Type) string {
	all := &m.interfaces
	i := slices.IndexFunc(all.boxed, func(other types.Type) bool { return types.Identical(t, other) })
	if i < 0 {
		i = len(all.boxed)
		all.boxed = append(all.boxed, t)
		all.tags = append(all.tags, firstFree(goName(t), func(tag string) bool { return !slices.Contains(all.tags, tag) }))
	}
	return quote(all.tags[i])
}

// unboxed returns what a Boxed is known to hold.
func (m *module) unboxed(boxed code, t types.Type) code {
	if isInterface(t) {
		return boxed
	}
	return boxed.member("value").as(m.tsType(t))
}

// boxedOperand translates the operand of a type assertion.
func (f *function) boxedOperand(e ast.Expr) code {
	if isStep(f.typeOf(e)) {
		f.refuse("a page cannot tell what else a Scope or a Simulation could be", "take a *tactus.Step")
	}
	return f.expression(e)
}

// addTable returns the name of a table, and starts it the first time.
func (m *module) addTable(purpose string, key types.Type, name string, start func() *table) string {
	k := derivedKey{purpose, m.id(key)}
	if m.derived[k] == "" {
		m.derived[k] = m.names.take(name)
		t := start()
		t.item = m.add(derivedSection, m.derived[k])
		t.at = m.at
		t.chain = slices.Clone(m.chain)
		m.interfaces.tables = append(m.interfaces.tables, t)
	}
	return m.derived[k]
}

// settleInterfaces gives each table its cases. That translates methods, which may bring more types and tables.
func (m *module) settleInterfaces() {
	at := m.at
	chain := m.chain
	for {
		i := slices.IndexFunc(m.interfaces.tables, func(t *table) bool { return t.seen < len(m.interfaces.boxed) })
		if i < 0 {
			break
		}
		t := m.interfaces.tables[i]
		boxed := m.interfaces.boxed[t.seen]
		t.seen++
		m.at = t.at
		m.chain = slices.Clone(t.chain)
		if statement := t.write(boxed); statement != "" {
			t.cases = append(t.cases, "case "+m.tag(boxed)+":\n"+indent(statement))
		}
	}
	for _, t := range m.interfaces.tables {
		t.item.text = "function " + t.item.name + t.head + " " + braces("switch ($self?.type) "+braces(t.cases...), t.tail)
	}
	m.at = at
	m.chain = chain
}

// dispatcher returns the function that calls a method of an interface.
func (m *module) dispatcher(of types.Type, method *types.Func) *instance {
	all := &effects{unknown: true}
	name := m.addTable("method "+method.Id(), of.Underlying(), lowerFirst(label(of))+upperFirst(method.Name()), func() *table {
		parameters, values := m.numberedParameters(method.Signature())
		tail := `throw new TypeError("nil pointer dereference");`
		if len(values) > 0 {
			// With no cases, nothing else would use them.
			tail = "void [" + list(values) + "];\n" + tail
		}
		return &table{
			head: "(" + strings.Join(append([]string{"$self: Boxed"}, parameters...), ", ") + "): " + m.resultType(method.Signature().Results()),
			tail: tail,
			write: func(t types.Type) string {
				if !types.Implements(t, of.Underlying().(*types.Interface)) {
					return ""
				}
				b := m.bind(m.unboxed(self, t), t, method)
				all.calls = append(all.calls, b.effects)
				return "return " + b.apply(append([]code{b.receiver}, values...)...).text + ";"
			},
		}
	})
	if m.interfaces.dispatchers[name] == nil {
		m.interfaces.dispatchers[name] = all
	}
	return &instance{name: name, effects: m.interfaces.dispatchers[name]}
}

// typeTest returns a function that says whether a Boxed holds a type.
func (m *module) typeTest(t types.Type) string {
	if !isInterface(t) {
		return m.derive("is", t, derivedSection, func(name string) string {
			return expressionFunction(name, "$self: Boxed", "boolean", loose("$self?.type === %s", m.tag(t)))
		}, "is"+label(t))
	}
	return m.addTable("is", t, "is"+label(t), func() *table {
		return &table{head: "($self: Boxed): boolean", tail: "return false;", write: func(boxed types.Type) string {
			if !types.Implements(boxed, t.Underlying().(*types.Interface)) {
				return ""
			}
			return "return true;"
		}}
	})
}

// checkedAssertion returns a function that does v, ok := x.(T).
func (m *module) checkedAssertion(t types.Type) string {
	return m.derive("as", t, derivedSection, func(name string) string {
		value := loose("%s($self) ? [%s, true] : [%s, false]", m.typeTest(t), m.unboxed(self, t), m.zero(t))
		return expressionFunction(name, "$self: Boxed", fmt.Sprintf("[%s, boolean]", m.tsType(t)), value)
	}, "as"+label(t))
}

// boxedEqualFunction returns the function that compares two interfaces.
func (m *module) boxedEqualFunction() string {
	return m.addTable("equal", types.NewInterfaceType(nil, nil).Complete(), "equalBoxed", func() *table {
		return &table{
			head: "($self: Boxed, $other: Boxed): boolean",
			tail: "if ($self !== nil && $self.type === $other?.type) throw new TypeError(\"comparing an uncomparable type\");\n" +
				"return $self === $other;",
			write: func(t types.Type) string {
				if !types.Comparable(t) {
					return ""
				}
				if contains(t, lacksIdentity) {
					// To refuse would stop every comparison of interfaces, though this type may never meet one.
					message := quote("two values of " + goName(t) + " cannot be compared")
					return "if ($other?.type !== $self.type) return false;\nthrow new TypeError(" + message + ");"
				}
				same := m.equal(m.unboxed(self, t), m.unboxed(named("$other"), t), t)
				return "return " + infix(loose("$other?.type === $self.type"), "&&", same).text + ";"
			},
		}
	})
}
