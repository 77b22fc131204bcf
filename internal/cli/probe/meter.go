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
	// lookBack is how many samples back an answer or a late snapshot is looked for, and the most that one gap adds.
	lookBack = 1024
	// maxDelay bounds a sample that a clock's jump has spoiled.
	maxDelay = 60_000
	// maxSamples are kept each way, which is over four hours at 30 Hz. Then the older half goes.
	maxSamples = 500_000
	// maxFrames bounds the frames that are kept, in the same way.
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
	newestTime        float64 // the network time of newestTick
	tickInterval      float64 // as the newest two anchors show it
}

func millis[T ~int64](d T) float64 { return float64(d) / float64(time.Millisecond) }

// appendBounded appends to a list, and first drops its older half if it is full.
func appendBounded[T any](list []T, most int, next T) []T {
	if len(list) >= most {
		list = slices.Delete(list, 0, most/2)
	}
	return append(list, next)
}

// findAwaited returns the recent sample with an ID, if it has not arrived.
func findAwaited(list []sample, id uint64) *sample {
	for i := len(list) - 1; i >= max(0, len(list)-lookBack); i-- {
		if list[i].id == id && !list[i].arrived {
			return &list[i]
		}
	}
	return nil
}

// Frame notes a frame that began at a time, this long after the one before.
func (m *Meter) Frame(at, length float64) {
	m.frames = appendBounded(m.frames, maxFrames, frame{at, length})
}

// Updating notes an envelope that is about to leave, and may add a ping to it.
func (m *Meter) Updating(at float64, out *wire.ClientEnvelope, c clock.EstimatorStats) {
	if !c.Synchronised {
		return
	}
	if !out.HasPing && at-m.pingedAt >= pingSpacing {
		m.pings++
		out.Ping = wire.Ping{PingID: replica.FirstToolPing + m.pings%(1<<16), ClockOffsetUs: c.Offset.Microseconds()}
		out.HasPing = true
	}
	if out.HasPing {
		m.pingedAt = at
		m.ups = appendBounded(m.ups, maxSamples, sample{id: uint64(out.Ping.PingID), at: at})
	}
}

// Received notes an envelope that the replica has handled.
func (m *Meter) Received(at float64, in *wire.ServerEnvelope, c clock.EstimatorStats) {
	m.heardAt = at
	if in.HasWelcome && !in.Welcome.Resumed {
		m.newestID = 0
		m.newestTick = 0
		for _, list := range [][]sample{m.ups, m.downs} {
			for i := max(0, len(list)-lookBack); i < len(list); i++ {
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
		if s := findAwaited(m.ups, uint64(pong.PingID)); s != nil {
			received := millis(wire.JoinTime(pong.ReceivedAtNetworkTimeMs, pong.ReceivedAtNetworkTimeNs)) - offset
			s.arrived = true
			s.delay = clampDelay(received - s.at)
			s.lag = float64(pong.HeldUs) / 1000
			s.trip = clampDelay(at - s.at - s.lag)
		}
	}
	if s := &in.StateSnapshot; in.HasStateSnapshot && s.SnapshotID != 0 && s.HasAnchor {
		m.addDown(at, offset, s.SnapshotID, &s.Anchor)
	} else if in.HasHeartbeat && in.Heartbeat.Anchor.ServerTickID > m.newestTick {
		m.addDown(at, offset, 0, &in.Heartbeat.Anchor)
	}
}

func clampDelay(delay float64) float64 { return max(0, min(delay, maxDelay)) }

// addDown notes a snapshot or, with the ID zero, a heartbeat.
func (m *Meter) addDown(at, offset float64, id clock.SnapshotID, a *wire.Anchor) {
	// The server's own lateness is not the link's.
	lag := float64(a.ServerLagMs)
	tickTime := millis(wire.JoinTime(a.NetworkTimeMs, a.NetworkTimeNs))
	delay := clampDelay(at + offset - tickTime - lag)
	next := sample{id: uint64(id), at: at - delay, arrived: true, delay: delay, lag: lag}
	m.noteTick(a.ServerTickID, tickTime)
	if id != 0 && id <= m.newestID {
		if s := findAwaited(m.downs, next.id); s != nil {
			*s = next
		}
		return
	}
	if id != 0 && m.newestID != 0 {
		// The snapshots in a gap are taken to have left at even intervals.
		from := m.downs[len(m.downs)-1].at
		missing := min(uint64(id-m.newestID)-1, lookBack)
		for i := range missing {
			sentAt := from + (next.at-from)*float64(i+1)/float64(missing+1)
			m.downs = appendBounded(m.downs, maxSamples, sample{id: next.id - missing + i, at: sentAt})
		}
	}
	m.newestID = max(m.newestID, id)
	m.downs = appendBounded(m.downs, maxSamples, next)
}

func (m *Meter) noteTick(tick clock.Tick, at float64) {
	if tick <= m.newestTick {
		return
	}
	if m.newestTick != 0 {
		m.tickInterval = (at - m.newestTime) / float64(tick-m.newestTick)
	}
	m.newestTick = tick
	m.newestTime = at
}
