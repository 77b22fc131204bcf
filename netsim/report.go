package netsim

import (
	"fmt"
	"math"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/engine"
)

// warmUp is how long after a client is added its report starts.
const warmUp = 5 * time.Second

// A Report is what a client's player went through, measured against the simulator's own truth. It starts 5 s after
// the client was added, or at [Client.ResetReport].
type Report struct {
	Frames int
	// BadFrames is the share of frames whose render time moved by under 0.85 or over 1.15 of real time.
	BadFrames float64
	// BackwardFrames counts those whose render time went back.
	BackwardFrames int
	// ViewDelay is how far the render time was behind the server, on average.
	ViewDelay time.Duration

	Inputs int
	// LateInputs is the share of inputs that did not run in their own tick.
	LateInputs float64
	// InputDelay is the mean time from sampling an input to its step on the server.
	InputDelay time.Duration

	// ClockErrorP99 is the 99th percentile of the error in the client's idea of the server's time, to within 1%.
	ClockErrorP99 time.Duration
	// ClockBoundHeld is the share of frames in which that error was inside the bound that the client gave.
	ClockBoundHeld float64

	// Resets are of the render clock, Snaps of the pacer, and Corrections of the prediction.
	Resets, Snaps, Corrections uint64
}

// String gives the report in one line.
func (r Report) String() string {
	return fmt.Sprintf("view delay %v, %.2f%% of %d frames bad; input delay %v, %.2f%% of %d late; clock error p99 %v, bound held %.2f%%; %d resets, %d snaps, %d corrections",
		r.ViewDelay.Round(10*time.Microsecond), 100*r.BadFrames, r.Frames, r.InputDelay.Round(10*time.Microsecond), 100*r.LateInputs, r.Inputs,
		r.ClockErrorP99.Round(10*time.Microsecond), 100*r.ClockBoundHeld, r.Resets, r.Snaps, r.Corrections)
}

// A meter keeps sums only, so its memory does not grow with the run.
type meter struct {
	from clock.Instant
	sums
	last struct {
		world                      *clock.Estimator // tells one world from the next
		at                         clock.Instant
		render                     clock.NetworkTime
		resets, snaps, corrections uint64
	}
	sampledAt [4096]clock.Instant // by sequence, wrapping round
	truth     *zone
}

type sums struct {
	frames, bad, backward, held int
	viewDelay, inputDelay       float64
	inputs, ran, late           int
	errors                      [errorBins]int
	resets, snaps, corrections  uint64
}

// Clock errors are counted in bins that each span 1%, from a microsecond up to minutes.
const (
	errorBins = 2000
	binRatio  = 1.01
)

func (m *meter) watch(c *Client) {
	m.last.world, m.last.corrections = nil, 0
	c.core.SetTap(engine.Tap{Sampled: func(sequence clock.InputSequence, _ clock.Tick) {
		m.sampledAt[int(sequence)%len(m.sampledAt)] = c.w.now
	}})
}

func (m *meter) input(now clock.Instant, sequence clock.InputSequence, ran, late bool) {
	sampled := m.sampledAt[int(sequence)%len(m.sampledAt)]
	if sampled < m.from {
		return
	}
	if m.inputs++; late || !ran {
		m.late++
	}
	if ran {
		m.ran++
		m.inputDelay += float64(now.Sub(sampled))
	}
}

// ServerTime returns the true network time of the client's zone. It is not ok until the client has been in one.
func (c *Client) ServerTime() (t clock.NetworkTime, ok bool) {
	if c.meter.truth == nil {
		return 0, false
	}
	return clock.NetworkTime(c.w.now.Sub(c.meter.truth.core.Start())), true
}

func (m *meter) frame(c *Client) {
	now, estimator := c.w.now, c.core.Estimator()
	if estimator != m.last.world {
		m.last.world, m.last.at, m.last.resets, m.last.snaps, m.truth = estimator, 0, 0, 0, c.conn.zone
	}
	render, drawn := c.core.RenderTime()
	truth, known := c.ServerTime()
	if !drawn || !known {
		return
	}
	s := c.core.Stats()
	if now >= m.from && m.last.at != 0 {
		m.frames++
		m.viewDelay += float64(truth.Sub(render))
		m.judge(render.Sub(m.last.render), now.Sub(m.last.at))
		estimate, within, _ := estimator.Now(c.local())
		m.clockError(estimate.Sub(truth).Abs(), within)
		m.resets += s.View.Resets - m.last.resets
		m.snaps += s.Pacer.Snaps - m.last.snaps
		m.corrections += s.Corrections - m.last.corrections
	}
	m.last.at, m.last.render = now, render
	m.last.resets, m.last.snaps, m.last.corrections = s.View.Resets, s.Pacer.Snaps, s.Corrections
}

func (s *sums) judge(moved, elapsed time.Duration) {
	if speed := float64(moved) / float64(elapsed); speed < 0.85 || speed > 1.15 {
		s.bad++
	}
	if moved < 0 {
		s.backward++
	}
}

func (s *sums) clockError(e, bound time.Duration) {
	if e <= bound {
		s.held++
	}
	bin := math.Ceil(math.Log(max(float64(e)/float64(time.Microsecond), 1)) / math.Log(binRatio))
	s.errors[min(int(bin), errorBins-1)]++
}

// ResetReport starts the client's report afresh from now.
func (c *Client) ResetReport() { c.meter.from, c.meter.sums = c.w.now, sums{} }

// Report returns what the client's player has gone through.
func (c *Client) Report() Report {
	s := &c.meter.sums
	mean := func(sum float64, n int) float64 { return sum / float64(max(n, 1)) }
	r := Report{
		Frames: s.frames, BadFrames: mean(float64(s.bad), s.frames), BackwardFrames: s.backward,
		ViewDelay: time.Duration(mean(s.viewDelay, s.frames)), ClockBoundHeld: mean(float64(s.held), s.frames),
		Inputs: s.inputs, LateInputs: mean(float64(s.late), s.inputs), InputDelay: time.Duration(mean(s.inputDelay, s.ran)),
		Resets: s.resets, Snaps: s.snaps, Corrections: s.corrections,
	}
	for bin, below := 0, 0; 100*below < 99*s.frames; bin++ {
		below += s.errors[bin]
		r.ClockErrorP99 = time.Duration(math.Pow(binRatio, float64(bin)) * float64(time.Microsecond))
	}
	return r
}
