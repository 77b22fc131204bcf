package matching

import (
	"math"
	"slices"
	"sort"
	"time"

	"github.com/tactus-netcode/tactus/internal/prefetch"
)

const none = -1

// A ladder has the tickets that are not used yet, linked in order of rating.
type ladder struct {
	rungs   []rung
	rungOf  []int32 // by ticket, and none once that is used
	players int
	keys    []uint64 // scratch
}

type rung struct {
	rating float64
	// delay is the round trip, in points of rating.
	delay  float32
	ticket int32
	// below and above are its neighbours. Those of a used rung lead, through other used ones, to one that is not.
	below, above int32
	size         int16
	used         bool
	// isAmongItsSize says that all the tickets within reach had its size as the pass began. Parties that cannot fill a team
	// alone are what piles up in a queue, and this spares each its search.
	isAmongItsSize bool
}

func (l *ladder) build(tickets []Ticket, rules *Rules) {
	// Plain integers sort several times as fast as structs. The index breaks a tie, which keeps the oldest together.
	l.keys = l.keys[:0]
	for i := range tickets {
		l.keys = append(l.keys, uint64(sortable(tickets[i].Rating))<<32|uint64(i))
	}
	slices.Sort(l.keys)
	l.rungs = l.rungs[:0]
	l.rungOf = slices.Grow(l.rungOf[:0], len(tickets))[:len(tickets)]
	l.players = 0
	perNanosecond := rules.RoundTripWeight / float64(time.Millisecond)
	for place, key := range l.keys {
		i := int32(uint32(key))
		t := &tickets[i]
		l.rungOf[i] = int32(place)
		l.players += t.Size
		l.rungs = append(l.rungs, rung{
			rating: t.Rating, delay: float32(float64(t.RoundTrip) * perNanosecond), ticket: i, size: int16(t.Size),
			below: int32(place) - 1, above: int32(place) + 1,
		})
	}
	if len(l.rungs) > 0 {
		l.rungs[len(l.rungs)-1].above = none
	}
	l.markRuns(rules.reach())
}

func (l *ladder) markRuns(reach int) {
	for start, end := 0, 0; start < len(l.rungs); start = end {
		for end < len(l.rungs) && l.rungs[end].size == l.rungs[start].size {
			end++
		}
		for i := start; i < end; i++ {
			l.rungs[i].isAmongItsSize = (start == 0 || i-start >= reach) && (end == len(l.rungs) || end-i > reach)
		}
	}
}

// sortable returns an integer that is in the same order as the rating, to seven digits.
func sortable(rating float64) uint32 {
	bits := math.Float32bits(float32(rating))
	if bits>>31 == 1 {
		return ^bits
	}
	return bits | 1<<31
}

// prefetchCount is how many tickets are fetched together.
const prefetchCount = 64

// prefetch loads the rungs around those of the next tickets, since a long ladder does not fit the processor's cache.
func (l *ladder) prefetch(first int) {
	count := int32(len(l.rungs))
	for _, i := range l.rungOf[first:min(first+prefetchCount, len(l.rungOf))] {
		prefetch.Slice(l.rungs[max(i-2, 0):min(i+3, count)])
	}
}

func (l *ladder) remove(i int32) {
	r := &l.rungs[i]
	r.used = true
	l.rungOf[r.ticket] = none
	l.players -= int(r.size)
	if r.below != none {
		l.rungs[r.below].above = r.above
	}
	if r.above != none {
		l.rungs[r.above].below = r.below
	}
}

// A walk goes outwards from a rating, to the nearest rung first.
type walk struct {
	rungs        []rung
	rating       float64
	below, above int32
}

func (l *ladder) walkFromRung(i int32) walk {
	r := &l.rungs[i]
	return walk{rungs: l.rungs, rating: r.rating, below: r.below, above: r.above}
}

func (l *ladder) walkFromRating(rating float64) walk {
	first := sort.Search(len(l.rungs), func(i int) bool { return l.rungs[i].rating >= rating })
	w := walk{rungs: l.rungs, rating: rating, below: int32(first) - 1, above: int32(first)}
	if first == len(l.rungs) {
		w.above = none
	}
	for w.below != none && l.rungs[w.below].used {
		w.below = l.rungs[w.below].below
	}
	for w.above != none && l.rungs[w.above].used {
		w.above = l.rungs[w.above].above
	}
	return w
}

// next returns none once there is no rung within a distance.
func (w *walk) next(within float64) int32 {
	down, up := math.MaxFloat64, math.MaxFloat64
	if w.below != none {
		down = w.rating - w.rungs[w.below].rating
	}
	if w.above != none {
		up = w.rungs[w.above].rating - w.rating
	}
	switch below, above := w.below, w.above; {
	case below != none && down <= up && down <= within:
		w.below = w.rungs[below].below
		return below
	case above != none && up <= within:
		w.above = w.rungs[above].above
		return above
	}
	return none
}
