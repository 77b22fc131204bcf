// Package engine holds the machines behind the typed API: the zone and its sessions on a server, and the replica on
// a client.
//
// It is pure. A driver passes in the time and the packets that arrived, takes packets out through [Conn], and asks
// for the next deadline. No method is safe for concurrent use, unless it says so.
package engine

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/tactus-netcode/tactus/internal/savecodec"
	"github.com/tactus-netcode/tactus/internal/state"
)

// A Game is a set of declarations. It freezes when it is first used, and is then safe for concurrent use.
type Game struct {
	name     string
	kinds    []*Kind
	inputs   []*Input
	events   []*Payload
	messages []*Payload
	profile  *Profile
	dropped  []string // the saved kinds and shared states that it gives up

	once          sync.Once
	schema, hash  string
	viewed, exact []*state.Layout // by kind
}

// A Declared is what kinds, inputs, events and messages have in common.
type Declared struct {
	state.Declaration
	game  *Game
	index int
}

func (d *Declared) declared() *Declared { return d }

// in returns d's index, having made sure that it means the same to a zone or replica of game g.
func (d *Declared) in(g *Game) int {
	if d.game != g {
		panic(fmt.Sprintf("tactus: %q was declared for the game %q, and is used with another", d.Name, d.game.name))
	}
	return d.index
}

// A Kind is a type of entity, or a shared state.
type Kind struct {
	Declared
	viewed, exact *state.Layout
	motion        func(*Step, unsafe.Pointer) bool
	saved         *savecodec.Type // nil unless it is persistent
}

// An Input is a type of input, with the step function that applies it to an entity.
type Input struct {
	Declared
	kind   *Kind
	layout *state.Layout
	step   func(s *Step, entity, input unsafe.Pointer) // nil on a client that has only the schema
}

// Layout returns the layout of the input's records.
func (in *Input) Layout() *state.Layout { return in.layout }

// A Payload is a type of event or message.
type Payload struct {
	Declared
	Codec, ReplyCodec *state.Codec
}

// NewGame returns a game with no declarations.
func NewGame(name string) *Game { return &Game{name: name} }

// Name returns the game's name.
func (g *Game) Name() string { return g.name }

// Inputs returns the game's inputs.
func (g *Game) Inputs() []*Input { return g.inputs }

// Messages returns the game's messages and requests, in the order of its schema.
func (g *Game) Messages() []*Payload { return g.messages }

// DeclareKind adds a kind of entity or, with the mode [state.Shared], a shared state.
func (g *Game) DeclareKind(name, mode string, t reflect.Type) (*Kind, error) {
	use := state.AsEntity
	if mode == state.Shared {
		use = state.AsShared
	}
	d, err := describe(g, g.kinds, name, t, use)
	if err != nil {
		return nil, err
	}
	d.Mode = mode
	k := g.addKind(d)
	if k.viewed.Axes() == 1 {
		g.kinds = g.kinds[:len(g.kinds)-1]
		return nil, errors.New("a position needs both axis=x and axis=y")
	}
	return k, nil
}

// SetMotion gives a kind that has just been declared the function that moves each of its entities every tick.
func (k *Kind) SetMotion(move func(*Step, unsafe.Pointer) bool) {
	k.Mode, k.motion = state.Moving, move
}

// DeclareInput adds an input that steps entities of a kind.
func (g *Game) DeclareInput(name string, t reflect.Type, k *Kind, step func(s *Step, entity, input unsafe.Pointer)) (*Input, error) {
	d, err := describe(g, g.inputs, name, t, state.AsInput)
	if err != nil {
		return nil, err
	}
	k.in(g)
	d.Kind = k.Name
	in := g.addInput(d, k)
	in.step = step
	return in, nil
}

// DeclareEvent adds an event.
func (g *Game) DeclareEvent(name string, t reflect.Type) (*Payload, error) {
	d, err := describe(g, g.events, name, t, state.AsPayload)
	if err != nil {
		return nil, err
	}
	return g.addPayload(&g.events, d), nil
}

// DeclareMessage adds a message. Only a request has a reply.
func (g *Game) DeclareMessage(name, mode string, stamped bool, t, reply reflect.Type) (*Payload, error) {
	d, err := describe(g, g.messages, name, t, state.AsPayload)
	if err == nil && reply != nil {
		d.Reply, err = state.Describe(reply, state.AsPayload)
	}
	if err != nil {
		return nil, err
	}
	d.Mode, d.Stamped = mode, stamped
	return g.addPayload(&g.messages, d), nil
}

var errFrozen = errors.New("the game is already in use: declare everything first")

type declarer interface{ declared() *Declared }

func describe[T declarer](g *Game, siblings []T, name string, t reflect.Type, use state.Use) (d state.Declaration, err error) {
	switch {
	case g.schema != "":
		return d, errFrozen
	case name == "":
		return d, errors.New("it needs a name")
	case slices.ContainsFunc(siblings, func(s T) bool { return s.declared().Name == name }):
		return d, errors.New("the name is taken")
	case len(siblings) == state.MaxDeclarations:
		return d, fmt.Errorf("a game has at most %d of these", state.MaxDeclarations)
	}
	d.Name = name
	d.Type, err = state.Describe(t, use)
	return d, err
}

func (g *Game) addKind(d state.Declaration) *Kind {
	k := &Kind{
		Declared: Declared{Declaration: d, game: g, index: len(g.kinds)},
		viewed:   state.NewLayout(d.Type, state.Viewed),
		exact:    state.NewLayout(d.Type, state.Exact),
	}
	g.kinds = append(g.kinds, k)
	return k
}

func (g *Game) addInput(d state.Declaration, k *Kind) *Input {
	in := &Input{
		Declared: Declared{Declaration: d, game: g, index: len(g.inputs)},
		kind:     k,
		layout:   state.NewLayout(d.Type, state.Input),
	}
	g.inputs = append(g.inputs, in)
	return in
}

func (g *Game) addPayload(list *[]*Payload, d state.Declaration) *Payload {
	p := &Payload{Declared: Declared{Declaration: d, game: g, index: len(*list)}, Codec: state.NewCodec(d.Type)}
	if d.Reply != nil {
		p.ReplyCodec = state.NewCodec(d.Reply)
	}
	*list = append(*list, p)
	return p
}

// Schema freezes the game, and returns its schema as JSON.
func (g *Game) Schema() string {
	g.once.Do(func() {
		// Sorting keeps the order in which a program's variables are initialised off the wire.
		s := state.Schema{
			Game: g.name, Kinds: sorted(g.kinds), Inputs: sorted(g.inputs), Events: sorted(g.events), Messages: sorted(g.messages),
		}
		g.freeze(s.JSON())
	})
	return g.schema
}

func (g *Game) freeze(schema string) {
	g.schema, g.hash = schema, state.Hash(schema)
	for _, k := range g.kinds {
		g.viewed, g.exact = append(g.viewed, k.viewed), append(g.exact, k.exact)
	}
}

func sorted[T declarer](list []T) []state.Declaration {
	slices.SortFunc(list, func(a, b T) int { return cmp.Compare(a.declared().Name, b.declared().Name) })
	declarations := make([]state.Declaration, len(list))
	for i, d := range list {
		d.declared().index, declarations[i] = i, d.declared().Declaration
	}
	return declarations
}

// gameOf builds a game from a server's schema, for a client that has none of its Go types.
func gameOf(schema string) (*Game, error) {
	s, err := state.ParseSchema(schema)
	if err != nil {
		return nil, err
	}
	g := NewGame(s.Game)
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
	g.once.Do(func() { g.freeze(schema) })
	return g, nil
}
