package zone

import (
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/zone/snapshot"
)

// An eventLog holds what has been emitted since the last tick ended.
type eventLog struct {
	events []event
	// worldSpawns are the members that the world step has spawned.
	worldSpawns []snapshot.Spawn

	revision clock.Revision
	scratch  state.Writer
}

// A Cause says where an event came from.
type Cause struct {
	Player *Player
	Entity state.ID
	View   View
}

type event struct {
	declared *game.Payload
	value    unsafe.Pointer
	cause    Cause
	// stepTick is that of the step or motion which emitted it, or zero. inWorld says that this was the world step.
	stepTick clock.Tick
	inWorld  bool
	// With about it goes to those who see aboutID, which is of that kind. With only it goes to that player.
	about   *game.Kind
	aboutID state.ID
	only    *Player

	payload  []byte
	revision clock.Revision
	// located says that the entity has despawned at x, y, where no frame may ever have had it.
	located bool
	x, y    float64
}

// add packs an event, and keeps its value until the tick ends. One that cannot travel is reported instead.
func (l *eventLog) add(e *env, ev event) {
	ev.declared.MustBeIn(e.rules.Game)
	payload, err := protocol.Pack(ev.declared.Codec, ev.value)
	if err != nil {
		e.badState("event", ev.declared.Name, err)
		return
	}
	l.revision++
	ev.payload = payload
	ev.revision = l.revision
	l.events = append(l.events, ev)
}

func (l *eventLog) clear() {
	clear(l.events)
	l.events = l.events[:0]
	l.worldSpawns = l.worldSpawns[:0]
}

// locate notes where the entities that the events are about have despawned. The game's own rule of interest cannot be
// asked about one that has gone, so a kind that has such a rule is left to what each player saw last.
func (l *eventLog) locate(w *world) {
	for i := range l.events {
		ev := &l.events[i]
		if ev.about == nil || ev.about.Viewed.Axes() < 2 || w.table(ev.about).visible != nil {
			continue
		}
		lastValue := w.table(ev.about).search(ev.aboutID).lastValue
		if lastValue == nil {
			continue
		}
		layout := ev.about.Viewed
		record := layout.NewRecord()
		err := layout.Capture(record, lastValue, layout.Zero(), &l.scratch)
		ev.located = err == nil
		ev.x, ev.y = layout.Position(record)
	}
}

// Emit records an event for everyone.
func (z *Zone) Emit(declared *game.Payload, value unsafe.Pointer) {
	z.events.add(&z.env, event{declared: declared, value: value})
}

// EmitAbout records an event for those who see an entity, which this tick may have despawned.
func (z *Zone) EmitAbout(id state.ID, declared *game.Payload, value unsafe.Pointer) {
	if k := z.world.kindOf(id); k != nil {
		z.events.add(&z.env, event{declared: declared, value: value, about: k, aboutID: id, cause: Cause{Entity: id}})
	}
}

// Emitted yields the events of one type that this tick has emitted so far.
func (z *Zone) Emitted(declared *game.Payload, yield func(Cause, unsafe.Pointer) bool) {
	for _, ev := range z.events.events {
		if ev.declared == declared && !yield(ev.cause, ev.value) {
			return
		}
	}
}

// queueEvents gives a player's stream those of the events that concern the player. One that has been sent no state,
// because Join turned it away, hears only what is meant for it alone.
func (z *Zone) queueEvents(p *Player) {
	if len(z.events.events) == 0 && len(z.events.worldSpawns) == 0 {
		return
	}
	_, hasView := p.session.stream.LastSight()
	for _, spawn := range z.events.worldSpawns {
		if hasView && z.sees(p, z.world.game.Kinds()[spawn.Kind], spawn.Entity) {
			p.session.stream.AddSpawn(spawn)
		}
	}
	for i := range z.events.events {
		ev := &z.events.events[i]
		if ev.only == p || hasView && ev.only == nil && z.concerns(ev, p) {
			p.session.stream.AddEvent(ev.forPlayer(p, &z.env.ticker))
		}
	}
}

func (z *Zone) concerns(ev *event, p *Player) bool {
	isOwn := ev.cause.Player == p && ev.cause.Entity == ev.aboutID
	return ev.about == nil || isOwn || z.sees(p, ev.about, ev.aboutID) || ev.located && p.area.contains(ev.x, ev.y)
}

func (ev *event) forPlayer(p *Player, t *ticker) snapshot.Event {
	out := snapshot.Event{Type: uint32(ev.declared.Index()), Payload: ev.payload, Revision: ev.revision, Tick: t.tick, Time: t.time}
	if ev.inWorld || ev.cause.Player == p {
		out.StepTick = ev.stepTick
	}
	return out
}
