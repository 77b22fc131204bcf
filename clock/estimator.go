package clock

import (
	"math"
	"time"
)

const (
	// maxSkew is how fast two clocks may part: 500 ppm, whichever of them is taken as right.
	maxSkew = 501e-6
	// timerSlack, in ms, allows for a local clock that is rounded to whole milliseconds.
	timerSlack = 1.01

	// longAgo is before any reading of a clock, yet safe to subtract from.
	longAgo Instant = math.MinInt64 / 2

	burstPings   = 8
	burstSpacing = 50 * time.Millisecond
	pingSpacing  = 250 * time.Millisecond
)

// An Exchange is one ping and its answer.
type Exchange struct {
	// Sent is when the ping left, and Arrived when the answer came.
	Sent, Arrived Instant
	// Received is when the ping reached the server.
	Received NetworkTime
	// Held is how long the server kept the ping before it answered, rounded down.
	Held time.Duration
}

// EstimatorStats is what an [Estimator] knows as of its newest sample.
type EstimatorStats struct {
	// Synchronised is true once a round trip has bounded the error. A resync clears it until the next one.
	Synchronised bool
	// Offset is network time less the local clock, and Bound is the most by which it can be wrong.
	Offset, Bound time.Duration
	// RTT is the fastest recent round trip, and Jitter is how much longer a typical one takes.
	RTT, Jitter time.Duration
	// SkewPPM is how much faster the local clock runs than the server's, in parts per million.
	SkewPPM float64
	// Resyncs counts the samples that fell outside the bound, as after a laptop's sleep.
	Resyncs uint64
}

// An Estimator says what time it is on the server, and how sure it is. The zero value is ready to use, and serves
// one epoch.
//
// No packet arrives before it is sent. So each packet from the server puts a floor under the offset between the
// clocks, and each ping puts a ceiling over it, whatever the path. The bound is that interval, widened as the clocks
// may drift. The estimate is the likeliest point in it, were the path symmetric.
type Estimator struct {
	heard, bounded bool
	newestAnchor   NetworkTime
	// Until there is a bound, the estimate runs on from the newest packet: it left at sent and came at arrived.
	sent    NetworkTime
	arrived Instant

	at             Instant // of the newest sample, when floor and ceiling held
	floor, ceiling float64 // ceiling counts only while bounded
	drift          drift
	trips          trips

	resyncs    uint64
	resyncedAt Instant
	pings      int // since the start or the last resync, up to burstPings
	pingedAt   Instant
}

// Anchor records that a live snapshot or heartbeat, which left the server no earlier than t, arrived at the given
// instant. One that is no newer than the last is ignored.
func (e *Estimator) Anchor(t NetworkTime, at Instant) {
	if e.heard && t <= e.newestAnchor {
		return
	}
	e.newestAnchor = t
	floor := e.hear(t, at)
	if e.bounded {
		e.trips.overtake(floor, millis(at))
		e.confine()
	}
}

// Exchange records an answered ping. One that was sent before the last resync is ignored.
func (e *Estimator) Exchange(x Exchange) {
	if x.Arrived < x.Sent || x.Held < 0 || e.resyncs > 0 && x.Sent < e.resyncedAt {
		return
	}
	resyncs := e.resyncs
	floor, ceiling := e.hear(x.Received.Add(x.Held), x.Arrived), millis(x.Received)-millis(x.Sent)
	aged := ceiling + maxSkew*math.Abs(millis(e.at.Sub(x.Sent)))
	if e.resyncs != resyncs || aged+2*timerSlack < floor {
		return // a clock stopped while this ping was out, so only its answer holds
	}
	if aged+2*timerSlack < e.floor {
		e.resync(x.Arrived)
		e.floor = floor
	}
	e.trips.add(floor, ceiling, millis(x.Arrived))
	if !e.bounded {
		e.bounded = true
		e.ceiling = aged
		e.drift.restart()
	}
	e.ceiling = min(e.ceiling, aged)
	midway := (millis(x.Sent) + millis(x.Arrived)) / 2
	e.drift.measure((floor+ceiling)/2, midway, max(0, ceiling-floor), e.trips.jitter)
	e.confine()
}

// Now returns the server's time at a local instant, and a bound on its error. It is not ok before the first sample.
// Until a round trip has been measured the error has no bound, and within is the longest Duration.
func (e *Estimator) Now(at Instant) (t NetworkTime, within time.Duration, ok bool) {
	if !e.heard {
		return 0, math.MaxInt64, false
	}
	if !e.bounded {
		// After a resync the path is still known, though the time is not.
		return e.sent.Add(at.Sub(e.arrived)).Add(duration(e.trips.rtt / 2)), math.MaxInt64, true
	}
	offset := e.drift.offsetAt(millis(at))
	spread := max(offset-e.floor, e.ceiling-offset) + maxSkew*math.Abs(millis(at.Sub(e.at)))
	return NetworkTime(at).Add(duration(offset)), duration(spread + timerSlack), true
}

// NextPing returns when the next ping is due: at once, then in a quick burst, then four times a second. A resync
// starts a new burst. A ping may leave later than this, to share a packet.
func (e *Estimator) NextPing() Instant {
	switch {
	case e.pings == 0:
		return longAgo
	case e.pings < burstPings:
		return e.pingedAt.Add(burstSpacing)
	}
	return e.pingedAt.Add(pingSpacing)
}

// Pinged records that a ping left.
func (e *Estimator) Pinged(at Instant) {
	e.pings = min(e.pings+1, burstPings)
	e.pingedAt = at
}

// Stats returns the estimator's readings.
func (e *Estimator) Stats() EstimatorStats {
	t, within, _ := e.Now(e.at)
	return EstimatorStats{
		Synchronised: e.bounded,
		Offset:       t.Sub(NetworkTime(e.at)),
		Bound:        within,
		RTT:          duration(e.trips.rtt),
		Jitter:       duration(e.trips.jitter),
		SkewPPM:      (1/(1+e.drift.slope) - 1) * 1e6,
		Resyncs:      e.resyncs,
	}
}

// hear takes in a packet from the server, and returns the floor that it puts under the offset.
func (e *Estimator) hear(sent NetworkTime, arrived Instant) float64 {
	floor := millis(sent) - millis(arrived)
	if !e.heard {
		e.heard = true
		e.at = arrived
		e.floor = floor
	}
	drifted := maxSkew * millis(arrived.Sub(e.at))
	if drifted > 0 {
		e.at = arrived
		e.floor -= drifted
		e.ceiling += drifted
	}
	e.floor = max(e.floor, floor+min(drifted, 0))
	if e.bounded && e.floor > e.ceiling+2*timerSlack {
		e.resync(arrived)
	}
	e.sent = sent
	e.arrived = arrived
	return floor
}

func (e *Estimator) resync(at Instant) {
	e.bounded = false
	e.pings = 0
	e.resyncedAt = at
	e.resyncs++
}

// confine overrules an estimate that the interval has shown to be impossible.
func (e *Estimator) confine() {
	at := millis(e.at)
	if offset := e.drift.offsetAt(at); offset < e.floor-timerSlack || offset > e.ceiling+timerSlack {
		e.drift.place(e.floor, e.ceiling, at)
	}
}
