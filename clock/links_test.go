package clock_test

import (
	"math"
	"math/rand/v2"
)

// A path gives the delay of a packet sent at a time, both in ms. A lost packet takes for ever.
type path func(at float64) float64

// A link makes the two paths of one run.
type link func(seed uint64) (up, down path)

var lost = math.Inf(1)

type model struct {
	rtt, jitter, loss, burst float64
	wander                   float64
	// Every so often the link holds packets for stall ms, or loses them for outage ms.
	every, stall, outage float64
}

var namedLinks = map[string]model{
	"lan":       {rtt: 1, jitter: 0.1},
	"broadband": {rtt: 30, jitter: 1, loss: 0.001},
	"wifi":      {rtt: 40, jitter: 5, loss: 0.01, every: 10e3, stall: 100},
	"mobile":    {rtt: 90, jitter: 12, loss: 0.02, burst: 3, wander: 30},
	"satellite": {rtt: 600, jitter: 10, loss: 0.01},
	"awful":     {rtt: 250, jitter: 40, loss: 0.1, burst: 5, every: 30e3, outage: 1000},
}

func (m model) link(seed uint64) (up, down path) { return m.path(seed, 1), m.path(seed, 2) }

func (m model) path(seed, direction uint64) path {
	random, events := rand.New(rand.NewPCG(seed, direction)), rand.New(rand.NewPCG(seed, 0))
	next, losing := m.every*events.Float64(), false
	return func(at float64) float64 {
		delay := m.rtt/2 + m.jitter*random.ExpFloat64()
		if m.wander > 0 {
			delay += m.wander / 4 * math.Sin(at/40e3*2*math.Pi)
		}
		switch roll := random.Float64(); {
		case m.burst == 0:
			losing = roll < m.loss
		case losing:
			losing = roll > 1/m.burst
		default:
			losing = roll < m.loss/m.burst/(1-m.loss)
		}
		for m.every > 0 && at > next+m.stall+m.outage {
			next += m.every * (0.5 + events.Float64())
		}
		if m.every > 0 && at > next {
			losing = losing || m.outage > 0
			delay += next + m.stall - at
		}
		if losing {
			return lost
		}
		return delay
	}
}

func constant(up, down float64) link {
	return func(uint64) (path, path) {
		return func(float64) float64 { return up }, func(float64) float64 { return down }
	}
}

// plus adds a delay to both paths of a link.
func plus(l link, extra path) link {
	return func(seed uint64) (path, path) {
		up, down := l(seed)
		return func(at float64) float64 { return up(at) + extra(at) },
			func(at float64) float64 { return down(at) + extra(at) }
	}
}

func during(from, to, delay float64) path {
	return func(at float64) float64 {
		if at >= from && at < to {
			return delay
		}
		return 0
	}
}

// held keeps every packet sent between two times until the second.
func held(from, to float64) path {
	return func(at float64) float64 { return during(from, to, to-at)(at) }
}

// bloat is a queue that a bulk transfer fills and drains in a sawtooth, for 20 s in every 40.
func bloat(at float64) float64 {
	if math.Mod(at, 40e3) < 20e3 {
		return 0
	}
	return 80 + 60*math.Mod(at, 4e3)/4e3
}
