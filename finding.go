package tactus

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/protocol"
)

// JoinData is what a client says about itself as it joins, such as a nickname. It is within the bounds of its tags, and
// is otherwise only the client's word. What the server knows is in [Claims].
type JoinData[T any] struct{ core *game.Payload }

// NewJoinData declares the game's one type of join data.
func NewJoinData[T any](g *Game) *JoinData[T] {
	return &JoinData[T]{declareData[T](g, game.JoinData)}
}

// A JoinValue is join data for a client's options. The zero value is none.
type JoinValue struct{ inner protocol.Data }

// With returns a value for a client's options. One that is out of bounds is an error when the client dials.
func (j *JoinData[T]) With(value T) JoinValue { return JoinValue{dataOf(j.core, &value)} }

// Of returns a player's. A field that its client left out is zero, or as near to that as its range allows.
func (j *JoinData[T]) Of(p *Player) T { return unpack[T](j.core.Codec, p.core().JoinData(j.core)) }

// Params say what sort of zone to open, such as its mode and its map. They come from whoever has it opened, which for a
// room may be any client, and last for that run of the zone.
type Params[T any] struct{ core *game.Payload }

// NewParams declares the game's one type of parameters.
func NewParams[T any](g *Game) *Params[T] { return &Params[T]{declareData[T](g, game.Params)} }

// A ParamsValue is parameters for a client's options, a [Destination] or a queue. The zero value is none.
type ParamsValue struct{ inner protocol.Data }

// With returns a value to open a zone with. One that is out of bounds is an error where it is used.
func (p *Params[T]) With(value T) ParamsValue { return ParamsValue{dataOf(p.core, &value)} }

// Of returns a zone's, from its Open on. A field that was left out is zero, or as near to that as its range allows.
func (p *Params[T]) Of(z *Zone) T { return unpack[T](p.core.Codec, z.core().Params(p.core)) }

// An Opener says who has had a zone opened.
type Opener string

// The openers.
const (
	OpenedByName       Opener = "name"        // a client named it
	OpenedByCreateRoom Opener = "create_room" // a client asked for a new room
	OpenedByQuickMatch Opener = "quick_match"
	OpenedByQueue      Opener = "queue"
	OpenedByMove       Opener = "move"
	OpenedByServer     Opener = "server" // by Server.CreateRoom, or by a test
)

// OpenedBy returns who has had the zone opened, and so whose its [Params] are.
func (z *Zone) OpenedBy() Opener { return Opener(z.core().OpenedBy()) }

// Claims are what the server has learnt from a player's token, such as a rank. No client can write or read them. T is
// any type that package encoding/json can carry, and takes its fields from a JSON Web Token by their json tags.
type Claims[T any] struct{}

// NewClaims declares the game's one type of claims.
func NewClaims[T any](g *Game) *Claims[T] {
	t := reflect.TypeFor[T]()
	return declared[*Claims[T]]("claims", t.String())(new(Claims[T]), g.core().DeclareClaims(t))
}

// Set gives the claims of the token that a server's Authenticate is checking. Call it there, with that context.
func (*Claims[T]) Set(ctx context.Context, claims T) { game.SetClaims(ctx, claims) }

// Of returns a player's, as they were when it joined. They follow it on a move. They are zero if none were set.
func (*Claims[T]) Of(p *Player) (claims T) {
	if text := p.core().Identity().Claims; text != nil {
		_ = json.Unmarshal(text, &claims) // the text was made from a T
	}
	return claims
}

func declareData[T any](g *Game, name string) *game.Payload {
	t := reflect.TypeFor[T]()
	return declared[*game.Payload](name, t.String())(g.core().DeclareData(name, t))
}

func dataOf[T any](declared *game.Payload, value *T) protocol.Data {
	v, err := declared.Codec.ValueOf(unsafe.Pointer(value))
	if err != nil {
		return protocol.Data{Err: fmt.Errorf("the %s: %w", declared.Name, err)}
	}
	return protocol.NewData(declared.Name, v.JSON)
}
