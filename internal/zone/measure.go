package zone

import (
	"math"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/budget"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// maxWaitingPings bounds the pings that wait for one tick.
const maxWaitingPings = 16

// pings wait for the next snapshot or heartbeat, and their answers ride with it.
type pings struct {
	waiting []arrivedPing
	rate    budget.Bucket
	// clockOffset is what the client last claimed network time less its own clock to be.
	clockOffset time.Duration
}

type arrivedPing struct {
	id uint32
	at clock.Instant
}

func (p *pings) receive(e *env, at clock.Instant, ping *wire.Ping) {
	accepted := len(p.waiting) < maxWaitingPings && p.rate.Spend(pingRate, at, 1)
	if !accepted {
		e.stats.LimitedPings++
		return
	}
	p.waiting = append(p.waiting, arrivedPing{id: ping.PingID, at: at})
	const most = math.MaxInt64 / int64(time.Microsecond)
	p.clockOffset = time.Duration(max(-most, min(ping.ClockOffsetUs, most))) * time.Microsecond
}

// answer adds a pong for each to an envelope. It says how long the ping waited, which is no part of the round trip.
func (p *pings) answer(t *ticker, out *wire.ServerEnvelope) {
	for _, ping := range p.waiting {
		pong := wire.Pong{PingID: ping.id, HeldUs: uint32(min(t.now.Sub(ping.at), time.Hour) / time.Microsecond)}
		pong.ReceivedAtNetworkTimeMs, pong.ReceivedAtNetworkTimeNs = wire.SplitTime(t.networkTime(ping.at))
		out.Pongs = append(out.Pongs, pong)
	}
	p.forget()
}

func (p *pings) forget() { p.waiting = p.waiting[:0] }

// roundTrip is the time from a snapshot to its receipt, smoothed as TCP does.
type roundTrip struct{ mean, deviation time.Duration }

func (r *roundTrip) add(sample time.Duration) {
	if r.mean == 0 {
		r.mean = sample
		r.deviation = sample / 2
	}
	r.deviation += ((sample - r.mean).Abs() - r.deviation) / 8
	r.mean += (sample - r.mean) / 8
}
