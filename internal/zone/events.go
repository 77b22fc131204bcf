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
	worldSpawns []worldSpawn
	index       eventIndex

	revision clock.Revision
}

type worldSpawn struct {
	snapshot.Spawn
	entity *entity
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
	// With about it goes to those who see that entity. With only it goes to that player.
	about *entity
	only  *Player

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
	clear(l.worldSpawns)
	l.worldSpawns = l.worldSpawns[:0]
}

// locate notes where the entities that the events are about have despawned. The game's own rule of interest cannot be
// asked about one that has gone, so a kind that has such a rule is left to what each player saw last.
func (l *eventLog) locate(w *world) {
	for i := range l.events {
		ev := &l.events[i]
		if ev.located || ev.about == nil || ev.about.value != nil {
			continue
		}
		if t := w.table(ev.about.kind); !t.hasAxes || t.visible != nil {
			continue
		}
		ev.x, ev.y, ev.located = ev.about.kind.Viewed.PositionOf(ev.about.lastValue)
	}
}

// Emit records an event for everyone.
func (z *Zone) Emit(declared *game.Payload, value unsafe.Pointer) {
	z.events.add(&z.env, event{declared: declared, value: value})
}

// EmitAbout records an event for those who see an entity, which this tick may have despawned.
func (z *Zone) EmitAbout(id state.ID, declared *game.Payload, value unsafe.Pointer) {
	if about := z.world.search(id); about != nil {
		z.events.add(&z.env, event{declared: declared, value: value, about: about, cause: Cause{Entity: id}})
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

func (l *eventLog) isEmpty() bool { return len(l.events) == 0 && len(l.worldSpawns) == 0 }

// prepare is called as a tick ends, before queueIndexed.
func (l *eventLog) prepare(w *world, meanRadius float64) {
	if !l.isEmpty() {
		l.locate(w)
		l.index.build(l, w, meanRadius)
	}
}

// queueIndexed gives a player's stream the events and spawns that concern the player.
func (l *eventLog) queueIndexed(p *Player) {
	if l.isEmpty() {
		return
	}
	_, hasView := p.session.stream.LastSight()
	for _, i := range l.index.spawnsFor(p) {
		l.worldSpawns[i].offer(p, hasView)
	}
	for _, i := range l.index.eventsFor(p) {
		l.events[i].offer(p, hasView)
	}
}

// queueSoFar is queueIndexed for one player who will not see the tick end.
func (l *eventLog) queueSoFar(p *Player) {
	l.locate(p.world)
	_, hasView := p.session.stream.LastSight()
	for i := range l.worldSpawns {
		l.worldSpawns[i].offer(p, hasView)
	}
	for i := range l.events {
		l.events[i].offer(p, hasView)
	}
}

func (s *worldSpawn) offer(p *Player, hasView bool) {
	if hasView && p.sees(s.entity) {
		p.session.stream.AddSpawn(s.Spawn)
	}
}

// offer queues the event if it concerns the player. One that has been sent no state, because Join turned it away,
// hears only what is meant for it alone.
func (ev *event) offer(p *Player, hasView bool) {
	if ev.only == p || hasView && ev.only == nil && ev.concerns(p) {
		p.session.stream.AddEvent(ev.forPlayer(p, &p.env.ticker))
	}
}

func (ev *event) concerns(p *Player) bool {
	if ev.about == nil {
		return true
	}
	isOwn := ev.cause.Player == p && ev.cause.Entity == ev.about.id
	return isOwn || p.sees(ev.about) || ev.located && p.area.contains(ev.x, ev.y, p.area.radiusFor(p.world.table(ev.about.kind)))
}

func (ev *event) forPlayer(p *Player, t *ticker) snapshot.Event {
	out := snapshot.Event{Type: uint32(ev.declared.Index()), Payload: ev.payload, Revision: ev.revision, Tick: t.tick, Time: t.time}
	if ev.inWorld || ev.cause.Player == p {
		out.StepTick = ev.stepTick
	}
	return out
}
