package game

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/tactus-netcode/tactus/internal/savecodec"
	"github.com/tactus-netcode/tactus/internal/state"
)

var errFrozen = errors.New("the game is already in use: declare everything first")

// A Declared is what kinds, inputs, events and messages have in common.
type Declared struct {
	state.Declaration
	game  *Game
	index int
}

type declarer interface{ declared() *Declared }

func (d *Declared) declared() *Declared { return d }

// Index returns the declaration's place among those of its sort, which is also its number on the wire.
func (d *Declared) Index() int { return d.index }

// IndexIn is Index for a declaration that the game's code has passed in. It panics if that is another game's.
func (d *Declared) IndexIn(g *Game) int {
	d.MustBeIn(g)
	return d.index
}

// MustBeIn panics if the declaration is another game's.
func (d *Declared) MustBeIn(g *Game) {
	if d.game != g {
		panic(fmt.Sprintf("tactus: %q was declared for the game %q, and is used with another", d.Name, d.game.name))
	}
}

// NewValue returns a zero struct of the declared Go type.
func (d *Declared) NewValue() unsafe.Pointer { return reflect.New(d.Type.GoType()).UnsafePointer() }

// A Kind is a type of entity, or a shared state.
type Kind struct {
	Declared
	// Viewed is the layout that every viewer is sent, and Exact the one that an entity's owner is.
	Viewed, Exact *state.Layout
	// Motion moves an entity for one tick, and returns false to despawn it. It is nil unless the kind moves by itself.
	Motion func(s *Step, entity unsafe.Pointer) (alive bool)
	// Saved is nil unless the kind is persistent.
	Saved *savecodec.Type
}

// IsShared reports whether the kind is a shared state, of which a zone has exactly one entity.
func (k *Kind) IsShared() bool { return k.Mode == state.Shared }

func (k *Kind) layOut() {
	viewed, exact := k.Forms()
	k.Viewed = state.NewLayout(k.Type, viewed)
	k.Exact = state.NewLayout(k.Type, exact)
}

// An Input is a type of input, with the step function that applies it to an entity.
type Input struct {
	Declared
	// Target is the kind of entity that it steps.
	Target *Kind
	// Relayed is the layout in which other players get it, if its target is a member of the world step.
	Layout, Relayed *state.Layout
	// Step is nil on a client that has only the schema, and may be for a member of the world step.
	Step func(s *Step, entity, input unsafe.Pointer)
}

// A Payload is a type of event or message. Only a request has a ReplyCodec.
type Payload struct {
	Declared
	Codec, ReplyCodec *state.Codec
}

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
	if k.Viewed.Axes() == 1 {
		g.kinds = g.kinds[:len(g.kinds)-1]
		return nil, errors.New("a position needs both axis=x and axis=y")
	}
	return k, nil
}

// SetMotion gives a kind that has just been declared the function that moves each of its entities every tick.
func (k *Kind) SetMotion(move func(*Step, unsafe.Pointer) bool) {
	k.Mode = state.Moving
	k.Motion = move
}

// DeclareInput adds an input that steps entities of a kind.
func (g *Game) DeclareInput(name string, t reflect.Type, k *Kind, step func(s *Step, entity, input unsafe.Pointer)) (*Input, error) {
	d, err := describe(g, g.inputs, name, t, state.AsInput)
	if err != nil {
		return nil, err
	}
	k.MustBeIn(g)
	d.Kind = k.Name
	in := g.addInput(d, k)
	in.Step = step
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
	d.Mode = mode
	d.Stamped = stamped
	return g.addPayload(&g.messages, d), nil
}

// describe checks that a declaration may join its siblings, and that its struct can travel.
func describe[T declarer](g *Game, siblings []T, name string, t reflect.Type, use state.Use) (d state.Declaration, err error) {
	switch {
	case g.frozen():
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
	k := &Kind{Declared: Declared{Declaration: d, game: g, index: len(g.kinds)}}
	k.layOut()
	g.kinds = append(g.kinds, k)
	return k
}

func (g *Game) addInput(d state.Declaration, k *Kind) *Input {
	in := &Input{
		Declared: Declared{Declaration: d, game: g, index: len(g.inputs)},
		Target:   k,
		Layout:   state.NewLayout(d.Type, state.Input),
		Relayed:  state.NewLayout(d.Type, state.Relayed),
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
