package clock

import (
	"math"
	"time"
)

const (
	// maxSkew is the fastest that two clocks may drift apart: 500 ppm, whichever of them is taken as right.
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
// It works on the offset: network time less the local clock. No packet arrives before it is sent, so each packet
// from the server gives a lower bound on the offset (the floor), and each ping an upper bound (the ceiling), whatever
// the path. As in Cristian's algorithm, that interval bounds the error. It widens with age, by as much as the clocks
// may drift. A Kalman filter picks the likeliest offset inside it, assuming that the path is symmetric. A sample that
// contradicts the interval means that a clock has jumped, and the estimator starts again: a resync.
type Estimator struct {
	hasSample    bool
	bounded      bool // a round trip has given a ceiling since the last resync
	newestAnchor NetworkTime
	// Until there is a bound, the estimate is extrapolated from when the newest packet was sent and arrived.
	lastSent    NetworkTime
	lastArrived Instant

	sampledAt      Instant // when the newest sample arrived; floor and ceiling are as of then
	floor, ceiling float64 // ceiling counts only while bounded
	drift          driftFilter
	roundTrips     rttWindow

	resyncs    uint64
	resyncedAt Instant
	pings      int // since the start or the last resync, up to burstPings
	pingedAt   Instant
}

// Anchor records that a live snapshot or heartbeat, which left the server no earlier than t, arrived at the given
// instant. One that is no newer than the last is ignored.
func (e *Estimator) Anchor(t NetworkTime, at Instant) {
	if e.hasSample && t <= e.newestAnchor {
		return
	}
	e.newestAnchor = t
	floor := e.raiseFloor(t, at)
	if e.bounded {
		e.roundTrips.correctLateRead(floor, millis(at))
		e.constrainEstimate()
	}
}

// Exchange records an answered ping. One that was sent before the last resync is ignored.
func (e *Estimator) Exchange(x Exchange) {
	if x.Arrived < x.Sent || x.Held < 0 || e.resyncs > 0 && x.Sent < e.resyncedAt {
		return
	}
	resyncs := e.resyncs
	floor := e.raiseFloor(x.Received.Add(x.Held), x.Arrived)
	ceiling := millis(x.Received) - millis(x.Sent)
	// The ceiling was true when the ping left, and the clocks may have drifted since.
	agedCeiling := ceiling + maxSkew*math.Abs(millis(e.sampledAt.Sub(x.Sent)))
	if e.resyncs != resyncs || agedCeiling+2*timerSlack < floor {
		return // a clock stopped while this ping was in flight, so only the answer's floor is valid
	}
	if agedCeiling+2*timerSlack < e.floor {
		e.resync(x.Arrived)
		e.floor = floor
	}
	e.roundTrips.add(floor, ceiling, millis(x.Arrived))
	if !e.bounded {
		e.bounded = true
		e.ceiling = agedCeiling
		e.drift.restart()
	}
	e.ceiling = min(e.ceiling, agedCeiling)
	midway := (millis(x.Sent) + millis(x.Arrived)) / 2
	e.drift.update((floor+ceiling)/2, midway, max(0, ceiling-floor), e.roundTrips.jitter)
	e.constrainEstimate()
}

// Now returns the server's time at a local instant, and a bound on its error. It is not ok before the first sample.
// Until a round trip has been measured the error has no bound, and within is the longest Duration.
func (e *Estimator) Now(at Instant) (t NetworkTime, within time.Duration, ok bool) {
	if !e.hasSample {
		return 0, math.MaxInt64, false
	}
	if !e.bounded {
		// The round trip is still known after a resync, so half of it is added for the packet's way here.
		return e.lastSent.Add(at.Sub(e.lastArrived)).Add(duration(e.roundTrips.rtt / 2)), math.MaxInt64, true
	}
	offset := e.drift.offsetAt(millis(at))
	spread := max(offset-e.floor, e.ceiling-offset) + maxSkew*math.Abs(millis(at.Sub(e.sampledAt)))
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
	t, within, _ := e.Now(e.sampledAt)
	return EstimatorStats{
		Synchronised: e.bounded,
		Offset:       t.Sub(NetworkTime(e.sampledAt)),
		Bound:        within,
		RTT:          duration(e.roundTrips.rtt),
		Jitter:       duration(e.roundTrips.jitter),
		SkewPPM:      (1/(1+e.drift.slope) - 1) * 1e6,
		Resyncs:      e.resyncs,
	}
}

// raiseFloor takes in a packet from the server: it widens the interval for the time that has passed, raises the floor,
// and resyncs if that puts the floor above the ceiling. It returns the floor that this packet alone gives.
func (e *Estimator) raiseFloor(sent NetworkTime, arrived Instant) float64 {
	floor := millis(sent) - millis(arrived)
	if !e.hasSample {
		e.hasSample = true
		e.sampledAt = arrived
		e.floor = floor
	}
	drifted := maxSkew * millis(arrived.Sub(e.sampledAt))
	if drifted > 0 {
		e.sampledAt = arrived
		e.floor -= drifted
		e.ceiling += drifted
	}
	// A packet that arrived before the newest sample has a negative drift, which ages its floor instead.
	e.floor = max(e.floor, floor+min(drifted, 0))
	if e.bounded && e.floor > e.ceiling+2*timerSlack {
		e.resync(arrived)
	}
	e.lastSent = sent
	e.lastArrived = arrived
	return floor
}

func (e *Estimator) resync(at Instant) {
	e.bounded = false
	e.pings = 0
	e.resyncedAt = at
	e.resyncs++
}

// constrainEstimate moves the filter's offset back inside the interval, if it has left it.
func (e *Estimator) constrainEstimate() {
	at := millis(e.sampledAt)
	if offset := e.drift.offsetAt(at); offset < e.floor-timerSlack || offset > e.ceiling+timerSlack {
		e.drift.recentre(e.floor, e.ceiling, at)
	}
}
