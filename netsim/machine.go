package netsim

import (
	"cmp"
	"math"
	"time"

	"github.com/tactus-netcode/tactus/clock"
)

// throttle is how often a hidden tab's timers fire, at worst.
const throttle = time.Minute

// A machine is a client's own clock and display. Unless it says local, an instant is the world's.
type machine struct {
	world      *World
	origin     clock.Instant // the local clock when the world began
	skew       float64
	resolution time.Duration

	firstFrame clock.Instant
	period     float64 // nanoseconds
	frames     int64   // the number of the next one

	hiddenUntil, stalledUntil clock.Instant
	timedAt                   clock.Instant // when a timer last fired
}

func newMachine(w *World, o ClientOptions) machine {
	m := machine{
		world: w, origin: clock.Instant(time.Second + time.Duration(w.rand.Int64N(int64(time.Hour)))),
		skew: o.SkewPPM / 1e6, resolution: max(o.TimerResolution, 1), period: 1e9 / cmp.Or(o.FPS, 60),
	}
	m.firstFrame = w.now.Add(time.Duration(w.rand.Float64() * m.period))
	return m
}

func (m *machine) local() clock.Instant { return m.localAt(m.world.now) }

func (m *machine) localAt(at clock.Instant) clock.Instant {
	exact := m.origin + at + clock.Instant(float64(at)*m.skew)
	return exact - exact%clock.Instant(m.resolution)
}

// timerAt returns when a timer fires that is set for a local instant.
func (m *machine) timerAt(local clock.Instant) clock.Instant {
	if local == clock.Never {
		return local
	}
	at := m.world.now
	if local > m.local() {
		resolution := clock.Instant(m.resolution)
		local = (local + resolution - 1) / resolution * resolution
		for at = max(at, clock.Instant(float64(local-m.origin)/(1+m.skew))); m.localAt(at) < local; {
			at++
		}
	}
	return max(at, min(m.hiddenUntil, m.timedAt.Add(throttle)))
}

func (m *machine) frameAt() clock.Instant {
	return m.firstFrame.Add(time.Duration(float64(m.frames) * m.period))
}

// takeFrame reports whether a frame is due.
func (m *machine) takeFrame() bool {
	if m.world.now < m.frameAt() {
		return false
	}
	m.frames++
	return true
}

// skipFrames drops those before an instant; the display keeps its phase.
func (m *machine) skipFrames(until clock.Instant) {
	m.frames = max(m.frames, int64(math.Ceil(float64(until.Sub(m.firstFrame))/m.period)))
}

// Hide stops the client's frames for a while and throttles its timers, as in a hidden tab. Packets still reach it.
func (c *Client) Hide(d time.Duration) {
	c.hiddenUntil = c.w.now.Add(d)
	c.timedAt = c.w.now
	c.skipFrames(c.hiddenUntil)
}

// Stall blocks the client for a while, as a long frame or a breakpoint does. It then reads what has arrived, late.
func (c *Client) Stall(d time.Duration) {
	c.stalledUntil = max(c.stalledUntil, c.w.now.Add(d))
	c.skipFrames(c.stalledUntil)
}

// Sleep suspends the client's machine for a while: its clock stops, and its link is cut.
func (c *Client) Sleep(d time.Duration) {
	c.Stall(d)
	c.Link.Cut(d)
	c.origin = c.origin.Add(-d)
}
