package clock

import "slices"

const (
	rttSamples = 9
	// If a snapshot is read within readTogether ms of a ping's answer, and yet took readLate ms less on its way, the
	// answer lay unread while the client was stalled.
	readTogether = 49.95
	readLate     = 99.95
)

// An rttWindow summarises the newest round trips, in ms. The RTT is their minimum, and the jitter is their median less
// that, so the few answers that a stalled thread reads late move neither.
type rttWindow struct {
	rtt, jitter float64

	samples      [rttSamples]float64
	count, index int
	// The newest exchange: its bounds on the clock offset, which are a round trip apart, and when it arrived.
	floor, ceiling, arrivedAt float64
}

func (w *rttWindow) add(floor, ceiling, at float64) {
	w.floor = floor
	w.ceiling = ceiling
	w.arrivedAt = at
	w.index = (w.index + 1) % rttSamples
	w.count = min(w.count+1, rttSamples)
	w.setNewest(ceiling - floor)
}

// correctLateRead takes in the floor of a snapshot or heartbeat. If that shows that the newest answer was read late, it
// measures that round trip again, with this packet as the way back.
func (w *rttWindow) correctLateRead(floor, at float64) {
	if at-w.arrivedAt < readTogether && floor-w.floor > readLate {
		w.setNewest(w.ceiling - floor)
	}
}

// setNewest stores the newest round trip, and recomputes the summary.
func (w *rttWindow) setNewest(rtt float64) {
	w.samples[w.index] = max(0, rtt)
	var sorted [rttSamples]float64
	for i := range w.count {
		sorted[i] = w.samples[(w.index+rttSamples-i)%rttSamples]
	}
	slices.Sort(sorted[:w.count])
	w.rtt = sorted[0]
	w.jitter = sorted[(w.count-1)/2] - sorted[0]
}
