package zone

import (
	"slices"

	"github.com/tactus-netcode/tactus/internal/state"
)

// maxUnindexed bounds the entities of a kind that a search reads one by one, because they may have spawned or moved
// since the grid was built. Past it the grid is built again.
const maxUnindexed = 512

// A kindGrid indexes one table. Its rows are the table's slots.
type kindGrid struct {
	state.Grid
	source gridSource
}

// A gridSource says what a grid was built from.
type gridSource uint8

const (
	outdated gridSource = iota
	fromNewestFrame
	fromLiveEntities
)

// mayHaveMoved are the entities of a table that the game's code has been handed since the grid was built, and so may have moved.
type mayHaveMoved struct {
	entities []*entity
	// any says that there are too many to list, or that a tick is running.
	any bool
}

func (m *mayHaveMoved) note(e *entity) {
	if m.any || e.mayHaveMoved {
		return
	}
	e.mayHaveMoved = true
	m.entities = append(m.entities, e)
	m.any = len(m.entities) > maxUnindexed
}

func (m *mayHaveMoved) clear() {
	for _, e := range m.entities {
		e.mayHaveMoved = false
	}
	clear(m.entities)
	*m = mayHaveMoved{entities: m.entities[:0]}
}

// meanRadius returns that of the players who have one. With none it is the radius that the next to join will have, or
// zero.
func meanRadius(e *env, players []*Player) float64 {
	var sum, count float64
	for _, p := range players {
		if p.area.radius > 0 {
			sum += p.area.radius
			count++
		}
	}
	if count == 0 {
		return max(validRadius(e.rules.ViewRadius), 0)
	}
	return sum / count
}

// index builds the grids that the newest frame lacks. Each is made for the usual radius of its kind.
func (f *frames) index(w *world, meanRadius float64) {
	mean := area{radius: meanRadius}
	for kind := range f.grids {
		g := &f.grids[kind]
		radius := mean.radiusFor(&w.tables[kind])
		switch {
		case g.source == fromNewestFrame:
		case radius > 0:
			g.Build(&f.newest.Tables[kind], radius*leaveFactor)
			g.source = fromNewestFrame
		default:
			g.source = outdated
		}
	}
}

// near returns the slots of the live entities within a radius of an area's centre, rising, in the memory of old.
func (f *frames) near(old []int32, kind int, t *table, a *area, radius float64) []int32 {
	g := &f.grids[kind]
	if f.endingTick && g.source == fromNewestFrame {
		return g.Near(old[:0], a.x, a.y, radius)
	}
	if g.source == outdated || t.moves.any || len(t.entities)-g.Len() > maxUnindexed {
		f.indexLive(g, t, radius)
	}
	slots := g.Near(old[:0], a.x, a.y, radius)
	for _, e := range t.moves.entities {
		slots = append(slots, e.slot)
	}
	for _, e := range t.entities[g.Len():] {
		slots = append(slots, e.slot)
	}
	slices.Sort(slots)
	return f.keepWithin(slices.Compact(slots), t, a, radius)
}

// keepWithin removes the entities that have despawned, or are not within a radius at this moment. In a large world few
// of them are in the CPU's cache, so each step is a short loop of its own, in which the reads overlap.
func (f *frames) keepWithin(slots []int32, t *table, a *area, radius float64) []int32 {
	slots = slices.DeleteFunc(slots, func(slot int32) bool { return t.entities[slot].value == nil })
	f.positions = f.positions[:0]
	for _, slot := range slots {
		e := t.entities[slot]
		x, y := e.kind.Viewed.ExactPosition(e.value)
		f.positions = append(f.positions, [2]float64{x, y})
	}
	kept := slots[:0]
	for i, slot := range slots {
		e := t.entities[slot]
		x, y, ok := e.kind.Viewed.RoundPosition(f.positions[i][0], f.positions[i][1])
		if !ok {
			x, y = f.positionOf(e)
		}
		if a.contains(x, y, radius) {
			kept = append(kept, slot)
		}
	}
	return kept
}

// indexLive builds a grid between two ticks. It reads only positions, which costs far less than a frame.
func (f *frames) indexLive(g *kindGrid, t *table, radius float64) {
	g.Reset()
	for _, e := range t.entities {
		g.Add(f.positionOf(e))
	}
	g.Index(radius)
	g.source = fromLiveEntities
	t.moves.clear()
}

// positionAt is positionOf for a slot of a table, which is cheaper while the newest frame has the answer.
func (f *frames) positionAt(w *world, kind int, slot int32) (x, y float64) {
	if f.endingTick {
		return f.newest.Tables[kind].Position(int(slot))
	}
	return f.positionOf(w.tables[kind].entities[slot])
}

// positionOf returns where viewers would see an entity whose kind has axes, or where it despawned.
func (f *frames) positionOf(e *entity) (x, y float64) {
	value := e.value
	if value == nil {
		value = e.lastValue
	}
	layout := e.kind.Viewed
	x, y, ok := layout.PositionOf(value)
	if ok {
		return x, y
	}
	// An axis that cannot travel keeps its last value. Capturing the entity reports it.
	last, existed := f.newest.Tables[e.kind.Index()].Find(e.id)
	if !existed {
		last = layout.Zero()
	}
	record := layout.NewRecord()
	_ = layout.Capture(record, value, last, new(state.Writer))
	return layout.Position(record)
}
