package snapshot

import (
	"math"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/state"
)

// An entity's priority is how wrongly the client draws it, over its distance, times the game's weights. That is about
// the angle by which it is off. What is not a matter of position counts as so many ticks of the view's mean speed, so
// nothing depends on the game's units.
const (
	// Each tick of waiting adds ageCost, and its square ageSquaredCost, so that even what is drawn rightly is sent in the end.
	ageCost        = 0.02
	ageSquaredCost = 0.002
	// stepCost is added for each tick in which a field that is no float has been wrong.
	stepCost = 2
	// missingCost is that of an entity which the client lacks. It keeps the near ones first until the far have waited long.
	missingCost = 8
	// Entities within nearShare of the mean distance count as about equally near.
	nearShare = 0.1
)

// A Priority says what matters to one player.
type Priority struct {
	// X and Y are the centre of its view, if it is Located.
	X, Y    float64
	Located bool
	// KindWeights is by kind, or nil if all are 1. EntityWeights multiply those.
	KindWeights   []float64
	EntityWeights map[state.ID]float64
	// BytesPerSecond is the budget for its snapshots, or zero for none.
	BytesPerSecond int
}

// A ranker puts the entities that are worth sending in order.
type ranker struct {
	priority *Priority
	// speed and distance are the view's means, as of the last snapshot.
	speed, distance   float64
	speeds, distances mean

	candidates, ordered []candidate
	starts              [2*ranks + 1]int32
}

type mean struct{ sum, count float64 }

func (m *mean) add(v float64) {
	m.sum += v
	m.count++
}

// take returns the mean, or 1 if that is no positive number, and starts again.
func (m *mean) take() float64 {
	v := m.sum / m.count
	*m = mean{}
	if v > 0 && v <= math.MaxFloat32 {
		return v
	}
	return 1
}

type candidate struct {
	slot  int32
	table uint16
	// rank is raised by ranks for an entity that the client holds.
	rank uint16
}

// A rank is a priority's exponent and the first two bits after it, counted from the highest. So priorities within a fifth
// of each other may come in either order, and sorting takes one pass.
const (
	rankShift = 21
	ranks     = 1 << (31 - rankShift)
)

func rankOf(priority float64) uint16 {
	return ranks - 1 - uint16(math.Float32bits(float32(priority))>>rankShift&(ranks-1))
}

func (r *ranker) begin(v *View) {
	r.priority = &v.Priority
	r.speed = r.speeds.take()
	r.distance = r.distances.take()
	r.candidates = r.candidates[:0]
}

// rank adds those of a table's entries that are worth sending.
func (r *ranker) rank(t *table, index int, tick clock.Tick) {
	weight := 1.0
	if r.priority.KindWeights != nil {
		weight = r.priority.KindWeights[t.kind]
	}
	hasAxes := t.layout.HasAxes()
	for _, slot := range t.byID {
		e := &t.entries[slot]
		if e.row < 0 || !t.isStale(slot) {
			e.waitingSince = 0
			continue
		}
		wrongBy := r.speed * cost(t, e, float64(int64(t.wait(e, tick))))
		distance := r.distance / 2
		if hasAxes {
			var offBy float64
			offBy, distance = r.measure(t, e, tick)
			wrongBy += offBy
		}
		priority := weight * wrongBy / (distance + nearShare*r.distance)
		if len(r.priority.EntityWeights) > 0 {
			if own, ok := r.priority.EntityWeights[e.id]; ok {
				priority *= own
			}
		}
		rank := rankOf(priority)
		if e.expected.exists {
			rank += ranks
		}
		r.candidates = append(r.candidates, candidate{slot: slot, table: uint16(index), rank: rank})
	}
}

// cost returns what counts besides an entry's position, in ticks.
func cost(t *table, e *entry, age float64) float64 {
	ticks := age * (ageCost + age*ageSquaredCost)
	if !e.expected.exists {
		return ticks + missingCost
	}
	if _, steppedIn := t.rows.Changes(int(e.row)); t.serial == 0 || steppedIn > e.expected.serial {
		ticks += stepCost * age
	}
	return ticks
}

// measure returns how far from the truth the client will draw an entry, and how far it is from the centre of the view.
func (r *ranker) measure(t *table, e *entry, tick clock.Tick) (offBy, distance float64) {
	x, y := t.rows.Position(int(e.row))
	distance = r.distance / 2
	if r.priority.Located {
		distance = length(x-r.priority.X, y-r.priority.Y)
		r.distances.add(distance)
	}
	if !e.expected.exists {
		return 0, distance
	}
	vx := float64(e.vx)
	vy := float64(e.vy)
	if e.expected.moving {
		r.speeds.add(length(vx, vy))
	}
	ticks := float64(min(int64(tick-e.expected.tick), state.MaxExtension))
	return length(e.x+vx*ticks-x, e.y+vy*ticks-y), distance
}

// length does without the care of math.Hypot, which takes several times as long.
func length(x, y float64) float64 { return math.Sqrt(x*x + y*y) }

// sorted returns the candidates that the client lacks and those that it holds, each with the most urgent first.
func (r *ranker) sorted() (missing, held []candidate) {
	r.priority = nil
	clear(r.starts[:])
	for _, c := range r.candidates {
		r.starts[c.rank+1]++
	}
	for i := range 2 * ranks {
		r.starts[i+1] += r.starts[i]
	}
	firstHeld := r.starts[ranks]
	r.ordered = append(r.ordered[:0], r.candidates...)
	for _, c := range r.candidates {
		r.ordered[r.starts[c.rank]] = c
		r.starts[c.rank]++
	}
	return r.ordered[:firstHeld], r.ordered[firstHeld:]
}
