package clock

import "slices"

const (
	tripWindow = 9
	// An anchor read within readTogether ms of an answer, though it left readLate ms after it, shows that the answer
	// lay unread.
	readTogether = 49.95
	readLate     = 99.95
)

// trips summarises the newest round trips, in ms. It takes their least and their median, so that the few answers
// that a stalled thread reads late move neither.
type trips struct {
	rtt, jitter float64

	window   [tripWindow]float64
	n, index int
	// The newest exchange: what it said of the offset, and when it arrived.
	floor, ceiling, at float64
}

func (t *trips) add(floor, ceiling, at float64) {
	t.floor = floor
	t.ceiling = ceiling
	t.at = at
	t.index = (t.index + 1) % tripWindow
	t.n = min(t.n+1, tripWindow)
	t.set(ceiling - floor)
}

// overtake lets an anchor stand in for the newest answer's way back, if that answer was read late.
func (t *trips) overtake(floor, at float64) {
	if at-t.at < readTogether && floor-t.floor > readLate {
		t.set(t.ceiling - floor)
	}
}

func (t *trips) set(rtt float64) {
	t.window[t.index] = max(0, rtt)
	var sorted [tripWindow]float64
	for i := range t.n {
		sorted[i] = t.window[(t.index+tripWindow-i)%tripWindow]
	}
	slices.Sort(sorted[:t.n])
	t.rtt, t.jitter = sorted[0], sorted[(t.n-1)/2]-sorted[0]
}
