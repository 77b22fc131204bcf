// Package game holds what a game declares: its kinds, inputs, events, messages and profile, the schema that they make,
// and the [Step] that its step functions are given. A zone and a replica both build on it.
package game

import (
	"cmp"
	"reflect"
	"slices"
	"sync"

	"github.com/tactus-netcode/tactus/internal/state"
)

// A Game is a set of declarations. It freezes when it is first used, and is then safe for concurrent use. The lists
// that it returns are in the order of its schema, and must not be changed.
type Game struct {
	name     string
	kinds    []*Kind
	inputs   []*Input
	events   []*Payload
	messages []*Payload
	data     []*Payload
	queues   []*Queue
	claims   reflect.Type
	profile  *Profile
	world    func(*Step) // the world step, or nil
	dropped  []string    // the saved kinds and shared states that it gives up

	stepsHash string

	once          sync.Once
	fingerprints  *state.Fingerprints
	schema, hash  string
	viewed, exact []*state.Layout // by kind
	members       []*Kind
}

// New returns a game with no declarations.
func New(name string) *Game { return &Game{name: name} }

// FromSchema builds a game from a server's schema, for a client that has none of its Go types.
func FromSchema(schema string) (*Game, error) {
	s, err := state.ParseSchema(schema)
	if err != nil {
		return nil, err
	}
	g := New(s.Game)
	for _, d := range s.Kinds {
		g.addKind(d)
	}
	for _, d := range s.Inputs {
		g.addInput(d, g.kinds[state.Index(s.Kinds, d.Kind)])
	}
	for _, d := range s.Events {
		g.addPayload(&g.events, d)
	}
	for _, d := range s.Messages {
		g.addPayload(&g.messages, d)
	}
	for _, d := range s.Data {
		g.addPayload(&g.data, d)
	}
	for _, d := range s.Queues {
		g.addQueue(d)
	}
	g.once.Do(func() { g.freeze(s, schema) })
	return g, nil
}

// Name returns the game's name.
func (g *Game) Name() string { return g.name }

// Kinds returns the kinds of entity and the shared states.
func (g *Game) Kinds() []*Kind { return g.kinds }

// Inputs returns the inputs.
func (g *Game) Inputs() []*Input { return g.inputs }

// Events returns the events.
func (g *Game) Events() []*Payload { return g.events }

// Messages returns the messages and requests.
func (g *Game) Messages() []*Payload { return g.messages }

// Schema freezes the game, and returns its schema as JSON.
func (g *Game) Schema() string {
	g.once.Do(func() {
		// Sorting keeps the order in which a program's variables are initialised off the wire.
		s := state.Schema{
			Game: g.name, Kinds: sorted(g.kinds), Inputs: sorted(g.inputs), Events: sorted(g.events), Messages: sorted(g.messages),
			Data: sorted(g.data), Queues: sorted(g.queues),
		}
		g.freeze(&s, s.JSON())
	})
	return g.schema
}

// Hash returns the hash of a frozen game's schema.
func (g *Game) Hash() string { return g.hash }

// Fingerprints returns those of a frozen game's declarations.
func (g *Game) Fingerprints() *state.Fingerprints { return g.fingerprints }

// ViewedLayouts returns, for each kind of a frozen game, the layout that every viewer is sent.
func (g *Game) ViewedLayouts() []*state.Layout { return g.viewed }

// ExactLayouts returns, for each kind of a frozen game, the layout that an entity's owner is sent.
func (g *Game) ExactLayouts() []*state.Layout { return g.exact }

func (g *Game) frozen() bool { return g.schema != "" }

func (g *Game) freeze(s *state.Schema, schema string) {
	g.fingerprints = s.Fingerprints()
	g.schema = schema
	g.hash = state.Hash(schema)
	for _, k := range g.kinds {
		g.viewed = append(g.viewed, k.Viewed)
		g.exact = append(g.exact, k.Exact)
		if k.Member {
			g.members = append(g.members, k)
		}
	}
}

// sorted puts a list in the order of its names, and numbers it anew.
func sorted[T declarer](list []T) []state.Declaration {
	slices.SortFunc(list, func(a, b T) int { return cmp.Compare(a.declared().Name, b.declared().Name) })
	declarations := make([]state.Declaration, len(list))
	for i, d := range list {
		d.declared().index = i
		declarations[i] = d.declared().Declaration
	}
	return declarations
}
