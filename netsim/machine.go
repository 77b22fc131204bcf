package netsim

import (
	"cmp"
	"math"
	"math/rand/v2"
	"time"

	"github.com/tactus-netcode/tactus/clock"
)

// hiddenTimerInterval is how often a hidden tab's timers fire, at worst.
const hiddenTimerInterval = time.Minute

// A machine is a client's own clock and display. Unless it says local, an instant is the world's.
type machine struct {
	origin     clock.Instant // the local clock when the world began
	skew       float64
	resolution time.Duration

	firstFrame clock.Instant
	period     float64 // nanoseconds
	nextFrame  int64

	hiddenUntil, stalledUntil clock.Instant
	timerFiredAt              clock.Instant
}

func newMachine(now clock.Instant, random *rand.Rand, o ClientOptions) machine {
	m := machine{
		origin:     clock.Instant(time.Second + time.Duration(random.Int64N(int64(time.Hour)))),
		skew:       o.SkewPPM / 1e6,
		resolution: max(o.TimerResolution, 1),
		period:     1e9 / cmp.Or(o.FPS, 60),
	}
	m.firstFrame = now.Add(time.Duration(random.Float64() * m.period))
	return m
}

func (m *machine) localAt(at clock.Instant) clock.Instant {
	exact := m.origin + at + clock.Instant(float64(at)*m.skew)
	return exact - exact%clock.Instant(m.resolution)
}

// timerAt returns when a timer fires that is set for a local instant.
func (m *machine) timerAt(now, local clock.Instant) clock.Instant {
	if local == clock.Never {
		return local
	}
	at := now
	if local > m.localAt(now) {
		resolution := clock.Instant(m.resolution)
		local = (local + resolution - 1) / resolution * resolution
		at = max(at, clock.Instant(float64(local-m.origin)/(1+m.skew)))
		// The division may have rounded down.
		for m.localAt(at) < local {
			at++
		}
	}
	return max(at, min(m.hiddenUntil, m.timerFiredAt.Add(hiddenTimerInterval)))
}

func (m *machine) frameAt() clock.Instant {
	return m.firstFrame.Add(time.Duration(float64(m.nextFrame) * m.period))
}

// skipFrames drops those before an instant; the display keeps its phase.
func (m *machine) skipFrames(until clock.Instant) {
	m.nextFrame = max(m.nextFrame, int64(math.Ceil(float64(until.Sub(m.firstFrame))/m.period)))
}

// Hide stops the client's frames for a while and throttles its timers, as in a hidden tab. Packets still reach it.
func (c *Client) Hide(d time.Duration) {
	c.machine.hiddenUntil = c.w.now.Add(d)
	c.machine.timerFiredAt = c.w.now
	c.machine.skipFrames(c.machine.hiddenUntil)
	c.meter.keys.skipTo(c.machine.hiddenUntil)
}

// Stall blocks the client for a while, as a long frame or a breakpoint does. It then reads what has arrived, late.
func (c *Client) Stall(d time.Duration) {
	c.machine.stalledUntil = max(c.machine.stalledUntil, c.w.now.Add(d))
	c.machine.skipFrames(c.machine.stalledUntil)
}

// Sleep suspends the client's machine for a while: its clock stops, and its link is cut.
func (c *Client) Sleep(d time.Duration) {
	c.Stall(d)
	c.Link.Cut(d)
	c.meter.keys.skipTo(c.w.now.Add(d))
	c.machine.origin = c.machine.origin.Add(-d)
}
