package engine

import (
	"fmt"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// events holds what a zone has emitted since its last tick was projected.
type events struct {
	emitted  []emitted
	revision clock.Revision
}

// A Cause says where an event came from.
type Cause struct {
	Player *Player
	Entity state.ID
	View   View
}

type emitted struct {
	payload  *Payload
	value    unsafe.Pointer
	cause    Cause
	sequence clock.InputSequence
	about    *Kind   // if set, it goes only to those who see cause.Entity
	only     *Player // if set, it goes only to this player
	logged   logged
	// placed says that the entity has despawned at x, y, where no capture may ever have had it.
	placed bool
	x, y   float64
}

// A logged event is one on its way to a session.
type logged struct {
	payload  []byte
	kind     uint32
	sequence clock.InputSequence
	revision clock.Revision
	tick     clock.Tick
	time     clock.NetworkTime
}

// Emit records an event for everyone, and keeps value until the tick ends.
func (z *Zone) Emit(event *Payload, value unsafe.Pointer) {
	z.emit(emitted{payload: event, value: value})
}

// EmitTo records an event for one player.
func (z *Zone) EmitTo(p *Player, event *Payload, value unsafe.Pointer) {
	z.emit(emitted{payload: event, value: value, only: p})
}

// EmitAbout records an event for those who see an entity.
func (z *Zone) EmitAbout(id state.ID, event *Payload, value unsafe.Pointer) {
	// It may have been despawned in this tick, so the tables are searched whole.
	for _, k := range z.rules.Game.kinds {
		if z.tables[k.index].at(id) != nil {
			z.emit(emitted{payload: event, value: value, about: k, cause: Cause{Entity: id}})
		}
	}
}

func (z *Zone) emit(e emitted) {
	index := e.payload.in(z.rules.Game)
	payload, err := Pack(e.payload.Codec, e.value)
	if err != nil {
		z.badState("event", e.payload.Name, err)
		return
	}
	z.revision++
	e.logged = logged{payload: payload, kind: uint32(index), revision: z.revision}
	z.emitted = append(z.emitted, e)
}

// Pack packs an event or message, within the limit on its size.
func Pack(c *state.Codec, value unsafe.Pointer) ([]byte, error) {
	b, err := c.Marshal(value)
	if len(b) > MaxPayload {
		return nil, fmt.Errorf("it packs to %d bytes, and the limit is %d", len(b), MaxPayload)
	}
	return b, err
}

// Emitted yields the events of one type that this tick has emitted so far.
func (z *Zone) Emitted(event *Payload, yield func(Cause, unsafe.Pointer) bool) {
	for _, e := range z.emitted {
		if e.payload == event && !yield(e.cause, e.value) {
			return
		}
	}
}

// placeEvents notes where the entities that this tick's events are about have ended. The game's own rule of interest
// cannot be asked about one that has gone, so such a kind is left to what each session saw last.
func (z *Zone) placeEvents() {
	for i := range z.emitted {
		e := &z.emitted[i]
		if e.about == nil || e.about.viewed.Axes() < 2 || z.table(e.about).visible != nil {
			continue
		}
		if l, remains := e.about.viewed, z.table(e.about).at(e.cause.Entity).remains; remains != nil {
			record := l.NewRecord()
			e.placed = l.Capture(record, remains, l.Zero(), &z.scratch) == nil
			e.x, e.y = l.Position(record)
		}
	}
}

func (e *emitted) near(p *Player) bool {
	dx, dy := e.x-p.x, e.y-p.y
	return e.placed && p.seesAround() && float64(dx*dx)+float64(dy*dy) <= p.radius*p.radius
}

// concerns reports whether the session should get an event.
func (s *session) concerns(e *emitted) bool {
	if e.only != nil {
		return e.only == s.player
	}
	return e.about == nil || e.cause.Player == s.player || s.sees(e.about, e.cause.Entity) || e.near(s.player)
}

// collect queues the chosen of this tick's events.
func (s *session) collect(chosen func(*emitted) bool) {
	z := s.zone
	for i := range z.emitted {
		e := &z.emitted[i]
		if !chosen(e) {
			continue
		}
		l := e.logged
		if l.tick, l.time = z.tick, z.time; e.cause.Player == s.player {
			l.sequence = e.sequence
		}
		s.waiting.Push(l)
		s.waitingBytes += len(l.payload)
		for s.waiting.Len() > maxWaitingEvents || s.waitingBytes > maxWaitingBytes {
			s.waitingBytes -= len(s.waiting.Pop().payload)
			s.needsFullSync = true
		}
	}
}

func (l *logged) wire(h *header) wire.Event {
	return wire.Event{
		Type: l.kind, Payload: l.payload, Revision: l.revision, CauseSequence: l.sequence,
		AgeTicks: uint32(h.tick - l.tick), AgeNs: uint64(h.time.Sub(l.time)),
	}
}
