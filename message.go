package tactus

import (
	"errors"
	"fmt"
	"reflect"
	"time"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/handle"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/zone"
)

// A Delivery is what a message promises.
type Delivery int

// The deliveries.
const (
	// Reliable messages arrive once and in order, across a reconnect too.
	Reliable Delivery = iota
	// Unreliable messages may be lost, and one that a newer one has overtaken is dropped.
	Unreliable
	// Intent is for wishes that replace each other, such as a place to walk to. The newest always arrives, without
	// waiting for earlier ones, and a stale one is dropped.
	Intent
)

// MessageOptions describe a type of message. The zero value is reliable, with no stamp.
type MessageOptions struct {
	Delivery Delivery
	// Stamped has each message carry a time. It is of little use on a reliable message, which after a loss may be
	// too old to act on, and holds up those behind it.
	Stamped bool
}

// A Message goes either way between a zone and a client, outside the ticks. It is handled on arrival.
type Message[T any] struct{ core *game.Payload }

// NewMessage declares a message.
func NewMessage[T any](g *Game, name string, o MessageOptions) *Message[T] {
	mode := [...]string{Reliable: state.Reliable, Unreliable: state.Unreliable, Intent: state.Intent}[o.Delivery]
	return &Message[T]{declared[*game.Payload]("message", name)(g.core().DeclareMessage(name, mode, o.Stamped, reflect.TypeFor[T](), nil))}
}

// A Stamp is the time that a message carries, on its receiver's clock: network time in a zone, and the local clock
// on a client. It is zero for a message with no stamp. A client's stamp is only its claim.
type Stamp[T clock.NetworkTime | clock.Instant] struct {
	At T
	// Age is how long ago that was.
	Age time.Duration
}

// SendTo sends a message from a zone to a player, stamped with the time of the tick. A reliable one arrives unless the
// player's session ends first, or SendTo fails: with [ErrBacklog], [ErrPlayerLeft], or for a value that cannot travel.
func (m *Message[T]) SendTo(p *Player, message T) error {
	return m.SendToAt(p, message, p.core().Now())
}

// SendToAt is SendTo with another stamp, which may be up to a second ahead.
func (m *Message[T]) SendToAt(p *Player, message T, at clock.NetworkTime) error {
	payload, err := pack(m.core, m.core.Codec, &message)
	if err != nil {
		return err
	}
	return p.core().Send(m.core, payload, at)
}

// Broadcast sends a message to every player and spectator of a zone. If it fails for some, the others get it all the same, and the
// error names those who do not.
func (m *Message[T]) Broadcast(z *Zone, message T) error {
	payload, err := pack(m.core, m.core.Codec, &message)
	if err != nil {
		return err
	}
	var failures []error
	for _, p := range z.core().Players() {
		if err := p.Send(m.core, payload, z.Now()); err != nil {
			failures = append(failures, fmt.Errorf("player %d: %w", p.ID(), err))
		}
	}
	return errors.Join(failures...)
}

// Handle installs a zone's handler for the message.
func (m *Message[T]) Handle(z *Zone, f func(from *Player, message T, stamp Stamp[clock.NetworkTime])) {
	z.core().Handle(m.core, func(in zone.Incoming) {
		f(handle.Cast[Player](in.From), unpack[T](m.core.Codec, in.Payload), Stamp[clock.NetworkTime]{At: in.Stamp, Age: in.Age})
	})
}

// AllowSpectators lets a zone's spectators send the message too. Otherwise theirs are dropped.
func (m *Message[T]) AllowSpectators(z *Zone) { z.core().AllowSpectators(m.core) }

// Send sends a message from a client to its zone, stamped with the present.
func (m *Message[T]) Send(r *Replica, message T) error { return m.SendAt(r, message, r.Now()) }

// SendAt is Send with another stamp, counted from [Replica.Now]. It may be up to a second ahead.
func (m *Message[T]) SendAt(r *Replica, message T, at clock.Instant) error {
	payload, err := pack(m.core, m.core.Codec, &message)
	if err != nil {
		return err
	}
	return r.core().Send(m.core, payload, at, nil)
}

// On adds a client's callback for the message.
func (m *Message[T]) On(r *Replica, f func(message T, stamp Stamp[clock.Instant])) (remove func()) {
	return r.core().OnMessage(m.core, func(payload []byte, at clock.Instant, age time.Duration) {
		var stamp Stamp[clock.Instant]
		if m.core.Stamped {
			stamp.At = at
			stamp.Age = age
		}
		f(unpack[T](m.core.Codec, payload), stamp)
	})
}

func pack[T any](p *game.Payload, c *state.Codec, v *T) ([]byte, error) {
	payload, err := protocol.Pack(c, unsafe.Pointer(v))
	if err != nil {
		return nil, fmt.Errorf("%q: %w", p.Name, err)
	}
	return payload, nil
}
