package zone

import (
	"slices"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/zone/snapshot"
)

// interest is what one session may see.
type interest struct {
	// owned has the entities that the player owns, exact.
	owned *state.Frame
	// private stands in for the newest frame until the tick ends, if the view was captured between two ticks.
	private *state.Frame

	// partial says that some kind is not seen whole. Only then does rows have the visible slots of each table, which
	// at the end of a tick are the rows of the newest frame. With a private frame they are its rows.
	partial bool
	rows    state.Selection
	kinds   []seenKind
	// newestEntity was the zone's when all this was worked out.
	newestEntity state.ID
}

// A seenKind says which entities of one kind a player sees: all, or those of the rising IDs.
type seenKind struct {
	all bool
	ids []state.ID
}

func newInterest(g *game.Game) interest {
	return interest{
		owned: state.NewPool(g.ExactLayouts(), 16).Empty().Retain(),
		rows:  make(state.Selection, len(g.Kinds())),
		kinds: make([]seenKind, len(g.Kinds())),
	}
}

// sight has nil rows only for a player who sees everything, in a private frame too.
func (in *interest) sight(newest *state.Frame) state.Sight {
	sight := state.Sight{Frame: newest}
	if in.private != nil {
		sight.Frame = in.private
	}
	if in.partial {
		sight.Rows = in.rows
	}
	return sight
}

// setPrivate takes over a reference to a private frame, or nil.
func (in *interest) setPrivate(frame *state.Frame) {
	in.private.Release()
	in.private = frame
}

func (in *interest) sees(kind int, id state.ID) bool {
	if in.kinds[kind].all {
		return id <= in.newestEntity
	}
	_, found := slices.BinarySearch(in.kinds[kind].ids, id)
	return found
}

// viewOf returns what was last captured for a player.
func (z *Zone) viewOf(p *Player) snapshot.View {
	in := &p.session.interest
	return snapshot.View{Sight: in.sight(z.frames.newest), Owned: in.owned, NewestEntity: z.world.lastID, Priority: z.priorityFor(p)}
}

// updateInterest works out what a player may see of the frame that the tick has just ended with.
func (f *frames) updateInterest(e *env, w *world, p *Player) {
	p.session.interest.setPrivate(nil)
	f.captureOwned(e, p)
	f.findVisible(w, p)
}

// findVisible works out which entities a player may see at this moment. It runs the game's own rules of interest.
func (f *frames) findVisible(w *world, p *Player) {
	if e := p.centralEntity(); e != nil {
		p.area.centre(f.positionAt(w, e.kind.Index(), e.slot))
	}
	in := &p.session.interest
	in.newestEntity = w.lastID
	in.partial = false
	for kind := range w.tables {
		in.kinds[kind].all = p.seesAll(&w.tables[kind])
		in.partial = in.partial || !in.kinds[kind].all
	}
	for kind := range w.tables {
		t := &w.tables[kind]
		seen := &in.kinds[kind]
		if in.partial {
			in.rows[kind] = f.visibleSlots(in.rows[kind], kind, t, p)
		}
		seen.ids = seen.ids[:0]
		if !seen.all {
			seen.ids = t.idsAt(seen.ids, in.rows[kind])
		}
	}
}

// visibleSlots returns the slots of the entities of one kind that a player may see, rising, in the memory of old.
func (f *frames) visibleSlots(old []int32, kind int, t *table, p *Player) []int32 {
	slots := old[:0]
	radius := p.area.radiusFor(t)
	switch {
	case radius == 0:
		slots = t.appendLiveSlots(slots)
	case radius > 0 && p.area.located:
		slots = f.near(slots, kind, t, &p.area, radius*leaveFactor)
		slots = f.dropNotEntered(slots, kind, p, radius)
	}
	if t.visible != nil {
		slots = t.keepVisible(slots, p)
	}
	return f.addOwned(slots, p.owned.ofKind(kind))
}

// dropNotEntered removes the entities that are beyond the radius, unless they were in view before.
func (f *frames) dropNotEntered(slots []int32, kind int, p *Player, radius float64) []int32 {
	ids := p.world.tables[kind].ids
	before := p.session.interest.kinds[kind].ids
	next, kept := 0, 0
	for _, slot := range slots {
		id := ids[slot]
		for next < len(before) && before[next] < id {
			next++
		}
		if next < len(before) && before[next] == id {
			next++
		} else if x, y := f.positionAt(p.world, kind, slot); !p.area.contains(x, y, radius) {
			continue
		}
		slots[kept] = slot
		kept++
	}
	return slots[:kept]
}

// keepVisible removes the entities that the game's own rule hides from a player.
func (t *table) keepVisible(slots []int32, p *Player) []int32 {
	kept := slots[:0]
	for _, slot := range slots {
		e := t.entities[slot]
		if e.value != nil && t.visible(p, e.id, e.value) {
			kept = append(kept, slot)
		}
	}
	return kept
}

// addOwned adds the slots of a player's own entities, which it always sees.
func (f *frames) addOwned(slots []int32, owned []*entity) []int32 {
	missing := f.slots[:0]
	for _, e := range owned {
		if _, found := slices.BinarySearch(slots, e.slot); !found {
			missing = append(missing, e.slot)
		}
	}
	f.slots = missing
	return merge(slots, missing, func(a, b int32) bool { return a < b })
}

// merge adds the elements of one sorted slice to another, whose memory it does not share.
func merge[T any](into, from []T, less func(a, b T) bool) []T {
	i := len(into)
	j := len(from)
	into = append(into, from...)
	for j > 0 {
		if i > 0 && less(from[j-1], into[i-1]) {
			into[i+j-1] = into[i-1]
			i--
		} else {
			into[i+j-1] = from[j-1]
			j--
		}
	}
	return into
}

// captureOwned makes the next frame of a player's own entities.
func (f *frames) captureOwned(e *env, p *Player) {
	in := &p.session.interest
	last := in.owned
	f.builder.Begin(last)
	for _, owned := range p.owned.all() {
		var control uint64
		if owned == p.body {
			control = uint64(p.input.Index()) + 1
		}
		err := f.builder.Add(owned.kind.Index(), owned.id, owned.value, owned.teleports, control)
		if err != nil {
			reportBadEntity(e, owned, err)
		}
	}
	in.owned = f.builder.End()
	last.Release()
}

// sees reports whether a player sees an entity now or, for one that has just gone, did in its last snapshot.
func (p *Player) sees(e *entity) bool {
	kind := e.kind.Index()
	if p.seesAll(&p.world.tables[kind]) || p.session.interest.sees(kind, e.id) {
		return true
	}
	if e.value != nil {
		return false
	}
	last, ok := p.session.stream.LastSight()
	return ok && last.Sees(kind, e.id)
}
