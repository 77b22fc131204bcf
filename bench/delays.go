package main

import (
	"sync"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/bench/internal/probe"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/handle"
	"github.com/tactus-netcode/tactus/internal/host/realtime"
	"github.com/tactus-netcode/tactus/internal/replica"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// instantOrigin is the zero of the clients' instants, on the clock that they share with the server.
var instantOrigin = probe.Now() - float64(realtime.Now())/1e6

func sharedTime(at clock.Instant) float64 { return instantOrigin + float64(at)/1e6 }

// A timing is when one client drew and sampled, on the shared clock. It holds none of the client's estimates, which
// rest on the server's stamps and would hide an error in those.
type timing struct {
	zone   string
	frames int
	// behind adds up each frame's time less the network time that it drew, in milliseconds.
	behind float64
	// inputs are those that the server has run.
	inputs []timedInput
}

type timedInput struct {
	sequence  clock.InputSequence
	sampledAt float64
	due, ran  clock.Tick
}

// A delayMeter keeps one client's timing.
type delayMeter struct {
	mu     sync.Mutex
	timing timing
	// waiting holds the inputs that the server has not acknowledged, oldest first.
	waiting []timedInput
}

// watch starts to follow a client, and returns what that must call after each frame.
func (m *delayMeter) watch(r *tactus.Replica) (frame func()) {
	handle.Cast[replica.Replica](r).AddTap(replica.Tap{
		Sampled: func(sequence clock.InputSequence, tick clock.Tick) { m.sampled(sequence, tick, sharedTime(r.Now())) },
		Received: func(in *wire.ServerEnvelope) {
			if s := &in.StateSnapshot; in.HasStateSnapshot && s.HasInputs {
				m.acknowledged(s.Inputs.AcknowledgedSequence, s.Anchor.ServerTickID)
			}
		},
	})
	return func() {
		if drawn, ok := r.RenderTime(); ok {
			m.mu.Lock()
			defer m.mu.Unlock()
			m.timing.zone = r.Zone()
			m.timing.frames++
			m.timing.behind += sharedTime(r.Now()) - float64(drawn)/1e6
		}
	}
}

func (m *delayMeter) sampled(sequence clock.InputSequence, tick clock.Tick, at float64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.waiting = append(m.waiting, timedInput{sequence: sequence, sampledAt: at, due: tick, ran: tick})
}

// acknowledged hears how far the inputs had run by the end of a tick. An input ran in its own tick, unless a snapshot
// shows that it had not, so a lost snapshot makes none late.
func (m *delayMeter) acknowledged(upTo clock.InputSequence, tick clock.Tick) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for len(m.waiting) > 0 && m.waiting[0].sequence <= upTo {
		m.timing.inputs = append(m.timing.inputs, m.waiting[0])
		m.waiting = m.waiting[1:]
	}
	for i := range m.waiting {
		m.waiting[i].ran = max(m.waiting[i].ran, tick+1)
	}
}

// take returns the timing since it was last called.
func (m *delayMeter) take() *timing {
	m.mu.Lock()
	defer m.mu.Unlock()
	taken := m.timing
	m.timing = timing{}
	return &taken
}

// delays are means over a window, and then over clients.
type delays struct {
	ViewMs, InputMs float64
	LatePercent     float64 // of the inputs, those that did not run in their own tick
}

// delaysOf sets the clients' timings against the server's. It returns nil unless the clients are Tactus's.
func delaysOf(clients []reading, zones map[string]*probe.Zone) *delays {
	var sum delays
	measured := 0.0
	for _, client := range clients {
		if client.timing == nil || zones[client.timing.zone] == nil {
			continue
		}
		if d, ok := client.timing.against(zones[client.timing.zone]); ok {
			sum.ViewMs += d.ViewMs
			sum.InputMs += d.InputMs
			sum.LatePercent += d.LatePercent
			measured++
		}
	}
	if measured == 0 {
		return nil
	}
	return &delays{ViewMs: sum.ViewMs / measured, InputMs: sum.InputMs / measured, LatePercent: sum.LatePercent / measured}
}

// against leaves out the inputs that ran outside the zone's report. It is not ok if that leaves none.
func (t *timing) against(zone *probe.Zone) (d delays, ok bool) {
	ranAt := map[clock.Tick]float64{}
	for _, tick := range zone.Ticks {
		ranAt[clock.Tick(tick.Number)] = tick.At
	}
	var inputs, late, waited float64
	for _, input := range t.inputs {
		at, inWindow := ranAt[input.ran]
		if !inWindow {
			continue
		}
		inputs++
		waited += at - input.sampledAt
		if input.ran > input.due {
			late++
		}
	}
	return delays{ViewMs: t.behind/float64(t.frames) - zone.Start, InputMs: waited / inputs, LatePercent: 100 * late / inputs}, inputs > 0
}
