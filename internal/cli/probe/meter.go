// Package probe measures a client's link, says in words what is wrong, and records the link as a trace. It is the
// logic of `tactus probe`. The browser's panel does the same, in files of the same names.
//
// Times are in milliseconds, as in TypeScript, so that both give the same numbers.
package probe

import (
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/replica"
	"github.com/tactus-netcode/tactus/internal/wire"
)

const (
	// pingSpacing keeps the meter's pings and the replica's together under the server's limit of 50 a second.
	pingSpacing = 24
	// reach is how many samples back an answer or a late snapshot is looked for, and the most that one gap adds.
	reach = 1024
	// maxDelay bounds a sample that a clock's jump has spoiled.
	maxDelay = 60_000
	// maxSamples are kept each way, which is over four hours at 30 Hz. Then the older half goes.
	maxSamples = 500_000
	// maxFrames are kept, likewise.
	maxFrames = 1 << 14
)

// A sample is the fate of one packet.
type sample struct {
	id      uint64  // of a ping or a snapshot; zero for a heartbeat, and once its session is over
	at      float64 // when it was sent, on the client's clock
	arrived bool
	delay   float64
	trip    float64 // of a ping: the round trip, less the time that the server held it
	lag     float64 // how long the server held a ping, or how long after its tick's time it sent anything else
}

type frame struct{ at, length float64 }

// A Meter follows the packets of one client. The zero value is ready to use.
//
// Down, each snapshot and heartbeat says when it left. Up, the meter puts a ping in each packet that the client sends
// anyway. Inputs would not do: each packet repeats those before it, so a lost one looks like one that was overtaken.
type Meter struct {
	ups, downs []sample
	frames     []frame

	pings             uint32
	pingedAt, heardAt float64
	newestID          clock.SnapshotID
	newestTick        clock.Tick
}

func millis[T ~int64](d T) float64 { return float64(d) / float64(time.Millisecond) }

func keep[T any](list []T, most int, next T) []T {
	if len(list) >= most {
		list = slices.Delete(list, 0, most/2)
	}
	return append(list, next)
}

func awaited(list []sample, id uint64) *sample {
	for i := len(list) - 1; i >= max(0, len(list)-reach); i-- {
		if list[i].id == id && !list[i].arrived {
			return &list[i]
		}
	}
	return nil
}

// Frame notes a frame that began at a time, this long after the one before.
func (m *Meter) Frame(at, length float64) { m.frames = keep(m.frames, maxFrames, frame{at, length}) }

// Updating notes an envelope that is about to leave, and may add a ping to it.
func (m *Meter) Updating(at float64, out *wire.ClientEnvelope, c clock.EstimatorStats) {
	if !c.Synchronised {
		return
	}
	if !out.HasPing && at-m.pingedAt >= pingSpacing {
		m.pings++
		out.Ping, out.HasPing = wire.Ping{PingID: replica.FirstToolPing + m.pings%(1<<16), ClockOffsetUs: c.Offset.Microseconds()}, true
	}
	if out.HasPing {
		m.pingedAt, m.ups = at, keep(m.ups, maxSamples, sample{id: uint64(out.Ping.PingID), at: at})
	}
}

// Received notes an envelope that the replica has handled.
func (m *Meter) Received(at float64, in *wire.ServerEnvelope, c clock.EstimatorStats) {
	m.heardAt = at
	if in.HasWelcome && !in.Welcome.Resumed {
		m.newestID = 0
		m.newestTick = 0
		for _, list := range [][]sample{m.ups, m.downs} {
			for i := max(0, len(list)-reach); i < len(list); i++ {
				list[i].id = 0
			}
		}
	}
	if !c.Synchronised {
		// Nothing can be timed, and what goes by meanwhile is not lost.
		m.newestID = 0
		return
	}
	offset := millis(c.Offset)
	for _, pong := range in.Pongs {
		if s := awaited(m.ups, uint64(pong.PingID)); s != nil {
			received := millis(wire.JoinTime(pong.ReceivedAtNetworkTimeMs, pong.ReceivedAtNetworkTimeNs)) - offset
			s.arrived, s.delay, s.lag = true, bounded(received-s.at), float64(pong.HeldUs)/1000
			s.trip = bounded(at - s.at - s.lag)
		}
	}
	if s := &in.StateSnapshot; in.HasStateSnapshot && s.SnapshotID != 0 && s.HasAnchor {
		m.down(at, offset, s.SnapshotID, &s.Anchor)
	} else if in.HasHeartbeat && in.Heartbeat.Anchor.ServerTickID > m.newestTick {
		m.down(at, offset, 0, &in.Heartbeat.Anchor)
	}
}

func bounded(delay float64) float64 { return max(0, min(delay, maxDelay)) }

func (m *Meter) down(at, offset float64, id clock.SnapshotID, a *wire.Anchor) {
	// The server's own lateness is not the link's.
	lag := float64(a.ServerLagMs)
	delay := bounded(at + offset - millis(wire.JoinTime(a.NetworkTimeMs, a.NetworkTimeNs)) - lag)
	next := sample{id: uint64(id), at: at - delay, arrived: true, delay: delay, lag: lag}
	m.newestTick = max(m.newestTick, a.ServerTickID)
	if id != 0 && id <= m.newestID {
		if s := awaited(m.downs, next.id); s != nil {
			*s = next
		}
		return
	}
	if id != 0 && m.newestID != 0 {
		from, missing := m.downs[len(m.downs)-1].at, min(uint64(id-m.newestID)-1, reach)
		for i := range missing {
			m.downs = keep(m.downs, maxSamples, sample{id: next.id - missing + i, at: from + (next.at-from)*float64(i+1)/float64(missing+1)})
		}
	}
	m.newestID, m.downs = max(m.newestID, id), keep(m.downs, maxSamples, next)
}
