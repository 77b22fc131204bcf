package main

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/playout"
)

const (
	rate     = 30 // ticks a second
	interval = time.Second / rate
	speed    = math.Pi / 2 // of the lighthouse's beam, in radians a second

	// maxSnapshots bounds the history while no frames are drawn. The oldest go first.
	maxSnapshots = 64
)

// A snapshot is the game's only packet.
type snapshot struct {
	Time  clock.NetworkTime
	Angle float64
}

// simulate is the whole game.
func simulate(t clock.NetworkTime) snapshot {
	return snapshot{t, math.Mod(speed*time.Duration(t).Seconds(), 2*math.Pi)}
}

// A viewer turns packets that come unevenly into motion that does not.
type viewer struct {
	server  clock.Estimator
	render  *playout.Clock
	history []snapshot // oldest first
}

func newViewer() *viewer { return &viewer{render: playout.NewClock(playout.Options{})} }

func (v *viewer) receive(packet []byte, at clock.Instant) error {
	var s snapshot
	if _, err := binary.Decode(packet, binary.BigEndian, &s); err != nil {
		return fmt.Errorf("a packet of %d bytes is no snapshot: %w", len(packet), err)
	}
	if n := len(v.history); n > 0 && s.Time <= v.history[n-1].Time {
		return nil
	}
	v.server.Anchor(s.Time, at)
	v.render.Arrive(playout.Arrival{Time: s.Time, At: at, Interval: interval})
	v.history = append(v.history, s)
	v.history = slices.Delete(v.history, 0, max(0, len(v.history)-maxSnapshots))
	return nil
}

// draw returns the beam's angle in the frame that begins now.
func (v *viewer) draw(now clock.Instant) (angle float64, ok bool) {
	frame, ok := v.render.Advance(now)
	if !ok {
		return 0, false
	}
	for len(v.history) > 2 && v.history[1].Time <= frame.Time {
		v.history = slices.Delete(v.history, 0, 1)
	}
	a := v.history[0]
	if len(v.history) == 1 || frame.Time < a.Time {
		return a.Angle, true
	}
	// While the clock waits for data the fraction passes 1, and the beam turns on for a moment.
	b := v.history[1]
	elapsed := frame.Time.Sub(a.Time) + min(frame.Waited, 250*time.Millisecond)
	return playout.LerpAngle(a.Angle, b.Angle, float64(elapsed)/float64(b.Time.Sub(a.Time))), true
}
