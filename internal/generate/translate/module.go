// Package translate writes Go functions as TypeScript that computes the same, bit for bit, and refuses those for which it
// cannot. It works on the syntax tree, which keeps loops and names, and writes only what its starting points reach.
//
// A Go value is held as follows. The folder runtime has the helpers.
//
//	bool, string, floats         the same; a float32 is rounded after each operation
//	integers of 8 to 32 bits     a number, wrapped after each operation
//	int, uint                    a number, which throws beyond 2^53
//	int64, uint64                a bigint
//	struct, array                an object or array, copied when used as a value and assigned in place
//	pointer to one of those      the object itself
//	any other pointer            a Pointer
//	slice, map, interface        a Slice, a Map, a Boxed
//	several results              an array
package translate

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/tactus-netcode/tactus/internal/generate/declared"
	"github.com/tactus-netcode/tactus/internal/generate/source"
	"github.com/tactus-netcode/tactus/internal/generate/writes"
)

// A Translator makes modules from one program.
type Translator struct {
	program *source.Program
	graph   *writes.Graph
}

// New returns a translator of a program.
func New(program *source.Program) *Translator {
	return &Translator{program: program, graph: writes.Analyse(program)}
}

// Functions translates plain functions of the root package, and exports them under their Go names in an object called
// functions. They take and return values as the package comment says. An error may be a [source.Refusal].
func (t *Translator) Functions(names ...string) (out *Module, err error) {
	defer catchRefusal(&err)
	m := t.newModule()
	exported := m.names.take("functions")
	var members []string
	for _, name := range names {
		f, ok := t.program.Root.Types.Scope().Lookup(name).(*types.Func)
		if !ok || f.Signature().TypeParams().Len() > 0 {
			return nil, fmt.Errorf("package %s has no plain function %s", t.program.Root.Types.Name(), name)
		}
		m.at = f.Pos()
		members = append(members, property(name)+": "+m.instance(f, nil).name)
	}
	m.finish()
	m.export(entrySection, exported, fmt.Sprintf("export const %s = %s;", exported, enclose("{", members, "}")))
	return m.render(), nil
}

// A module is the TypeScript that is being written.
type module struct {
	*Translator
	info  *types.Info
	game  *declared.Game // nil for plain functions
	names names
	// subject is the one step whose reach is being checked, or nil in the module that is written.
	subject *declared.Declaration
	items   []*item

	// at is the Go that is being translated, and chain the references that led there.
	at    token.Pos
	chain []link

	ids        typeutil.Map
	context    *types.Context
	instances  map[instanceKey]*instance
	globals    map[*types.Var]string
	constants  map[*types.Const]*exportedConstant
	derived    map[derivedKey]string
	wire       wireTypes
	interfaces interfaces
	hazards    hazards
	// bodies holds the functions that have been translated.
	bodies map[ast.Node]bool
	// checks are run at the end, when all that can be called is known.
	checks []func()
}

func (t *Translator) newModule() *module {
	return &module{
		Translator: t,
		info:       t.program.Info,
		names:      newNames(),
		context:    types.NewContext(),
		instances:  map[instanceKey]*instance{},
		globals:    map[*types.Var]string{},
		constants:  map[*types.Const]*exportedConstant{},
		derived:    map[derivedKey]string{},
		wire:       wireTypes{travels: map[int]bool{}, state: map[int]bool{}, notes: map[fieldKey]string{}},
		hazards:    hazards{dynamic: map[int]*effects{}, addressed: map[location]bool{}},
		bodies:     map[ast.Node]bool{},
		interfaces: interfaces{dispatchers: map[string]*effects{}},
	}
}

// id numbers a type. Identical types have one number.
func (m *module) id(t types.Type) int {
	if m.ids.At(t) == nil {
		m.ids.Set(t, m.ids.Len()+1)
	}
	return m.ids.At(t).(int)
}

type derivedKey struct {
	purpose string
	id      int
}

// derive returns the name of a declaration that serves a type, and has it written the first time.
func (m *module) derive(purpose string, t types.Type, s section, write func(name string) string, choices ...string) string {
	key := derivedKey{purpose, m.id(t)}
	if m.derived[key] == "" {
		name := m.names.take(choices...)
		m.derived[key] = name
		it := m.add(s, name)
		it.text = write(name)
	}
	return m.derived[key]
}

// add reserves a declaration's place in the module.
func (m *module) add(s section, name string) *item {
	it := &item{name: name, section: s}
	m.items = append(m.items, it)
	return it
}

func (m *module) export(s section, name, text string) *item {
	it := m.add(s, name)
	it.text = text
	it.exported = true
	return it
}

// later runs a check at the end, as if from here.
func (m *module) later(check func()) {
	at := m.at
	chain := slices.Clone(m.chain)
	m.checks = append(m.checks, func() {
		m.at = at
		m.chain = chain
		check()
	})
}

func (m *module) finish() {
	m.settleInterfaces()
	for _, check := range m.checks {
		check()
	}
}
