package snapshot

import (
	"math"
	"slices"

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
}

type mean struct{ sum, count float64 }

func (m mean) with(v float64) mean { return mean{sum: m.sum + v, count: m.count + 1} }

// value returns the mean, or 1 if that is no positive number.
func (m mean) value() float64 {
	if v := m.sum / m.count; v > 0 && v <= math.MaxFloat32 {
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
	r.speed = r.speeds.value()
	r.distance = r.distances.value()
	r.speeds = mean{}
	r.distances = mean{}
	r.candidates = r.candidates[:0]
}

// rank adds those of a table's entries that are worth sending. This loop is a large part of a crowd's cost, so it keeps
// all that it can in variables.
func (r *ranker) rank(t *table, index int, tick clock.Tick) {
	p := r.priority
	weight := 1.0
	if p.KindWeights != nil {
		weight = p.KindWeights[t.kind]
	}
	var positions state.Positions
	hasAxes := t.layout.HasAxes() && len(t.rows.IDs) > 0
	if hasAxes {
		positions = t.rows.Positions()
	}
	speeds := r.speeds
	distances := r.distances
	candidates := r.candidates
	near := nearShare * r.distance
	for _, slot := range t.byID {
		e := &t.entries[slot]
		if e.row < 0 || !t.isStale(slot) {
			e.waitingSince = 0
			continue
		}
		wrongBy := r.speed * cost(t, e, float64(int64(t.wait(e, tick))))
		distance := r.distance / 2
		if hasAxes {
			x, y := positions.At(e.row)
			if p.Located {
				distance = length(x-p.X, y-p.Y)
				distances = distances.with(distance)
			}
			if e.expected.exists {
				ticks := float64(min(int64(tick-e.expected.tick), state.MaxExtension))
				wrongBy += length(e.x+float64(e.vx)*ticks-x, e.y+float64(e.vy)*ticks-y)
			}
			if e.expected.moving {
				speeds = speeds.with(float64(e.speed))
			}
		}
		priority := weight * wrongBy / (distance + near)
		if len(p.EntityWeights) > 0 {
			if own, ok := p.EntityWeights[e.id]; ok {
				priority *= own
			}
		}
		rank := rankOf(priority)
		if e.expected.exists {
			rank += ranks
		}
		candidates = append(candidates, candidate{slot: slot, table: uint16(index), rank: rank})
	}
	r.speeds = speeds
	r.distances = distances
	r.candidates = candidates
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

// length does without the care of math.Hypot, which takes several times as long.
func length(x, y float64) float64 { return math.Sqrt(x*x + y*y) }

// sorted returns the candidates that the client lacks and those that it holds, each with the most urgent first.
func (r *ranker) sorted() (missing, held []candidate) {
	r.priority = nil
	var starts [2 * ranks]int32
	candidates := r.candidates
	for _, c := range candidates {
		starts[c.rank%(2*ranks)]++
	}
	var sum int32
	for rank, count := range &starts {
		starts[rank] = sum
		sum += count
	}
	firstHeld := starts[ranks]
	ordered := slices.Grow(r.ordered[:0], len(candidates))[:len(candidates)]
	for _, c := range candidates {
		start := &starts[c.rank%(2*ranks)]
		ordered[*start] = c
		*start++
	}
	r.ordered = ordered
	return r.ordered[:firstHeld], r.ordered[firstHeld:]
}
