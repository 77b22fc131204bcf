package netsim

import (
	"fmt"
	"time"
)

// A Report is what a client's player went through, measured against the simulator's own truth. It starts 5 s after
// the client was added, or at [Client.ResetReport].
type Report struct {
	// Seed is the world's, and replays the run.
	Seed uint64

	// RTT is the link's median round trip, to within 1%, and Loss is the share of packets that it lost, either way.
	RTT  time.Duration
	Loss float64

	Frames int
	// BadFrames is the share of frames whose render time moved by under 0.85 or over 1.15 of real time.
	BadFrames float64
	// BackwardFrames counts those whose render time went back.
	BackwardFrames int
	// ViewDelay is how far the render time was behind the server, on average.
	ViewDelay time.Duration

	// Inputs counts those whose tick the server has reached.
	Inputs int
	// LateInputs is the share of them that did not run in their own tick, those that never ran included.
	LateInputs float64
	// InputDelay is the mean time from sampling an input to its step on the server.
	InputDelay time.Duration

	// KeyToOwnScreen is the mean time from a key, which may fall at any moment, to the first frame that shows its effect.
	// KeyToOtherScreen is the same for the screen of another player, whose link and settings are like this one's.
	KeyToOwnScreen, KeyToOtherScreen time.Duration

	// ClockErrorP99 is the 99th percentile of the error in the client's idea of the server's time, to within 1%.
	ClockErrorP99 time.Duration
	// ClockBoundHeld is the share of frames in which that error was inside the bound that the client gave.
	ClockBoundHeld float64

	// Resets are of the render clock, Snaps of the pacer, and Corrections of the prediction.
	Resets, Snaps, Corrections uint64
	// MeanCorrection and LargestCorrection are how far those moved their entities, in the game's units. For one kind's,
	// use its OnCorrection.
	MeanCorrection, LargestCorrection float64

	// Deferred is how many entities the newest snapshot had no room for, on average over the frames. DeferredAge is the
	// mean age of the samples that the moving ones were drawn from. [Client.BytesByKind] says what took the room.
	Deferred    float64
	DeferredAge time.Duration
}

// String gives the report in one line.
func (r Report) String() string {
	const digits = 10 * time.Microsecond
	return fmt.Sprintf("seed %d: view delay %v, %.2f%% of %d frames bad; input delay %v, %.2f%% of %d late; key to own screen %v, to another's %v; clock error p99 %v, bound held %.2f%%; %d resets, %d snaps, %d corrections (mean %.3g, largest %.3g); %.1f entities deferred, %v old",
		r.Seed, r.ViewDelay.Round(digits), 100*r.BadFrames, r.Frames, r.InputDelay.Round(digits), 100*r.LateInputs, r.Inputs,
		r.KeyToOwnScreen.Round(digits), r.KeyToOtherScreen.Round(digits),
		r.ClockErrorP99.Round(digits), 100*r.ClockBoundHeld, r.Resets, r.Snaps, r.Corrections,
		r.MeanCorrection, r.LargestCorrection, r.Deferred, r.DeferredAge.Round(digits))
}

// ResetReport starts the client's report afresh from now.
func (c *Client) ResetReport() {
	c.meter.from = c.w.now
	c.meter.sums = sums{}
	for i := range c.meter.kinds {
		c.meter.kinds[i].sum = 0
	}
	// An input that was sampled earlier is in none of the new sums.
	c.meter.forgetInputs()
	c.meter.keys.reset(c.w.now)
}

// Report returns what the client's player has gone through.
func (c *Client) Report() Report {
	c.meter.settle()
	s := &c.meter.sums
	mean := func(sum float64, n int) float64 { return sum / float64(max(n, 1)) }
	return Report{
		Seed: c.w.options.Seed, RTT: s.trips.percentile(50), Loss: mean(float64(s.lost), s.packets),
		Frames: s.frames, BadFrames: mean(float64(s.bad), s.frames), BackwardFrames: s.backward,
		ViewDelay: time.Duration(mean(s.viewDelay, s.frames)),
		Inputs:    s.inputs, LateInputs: mean(float64(s.inputs-s.punctual), s.inputs), InputDelay: time.Duration(mean(s.inputDelay, s.ran)),
		KeyToOwnScreen: c.meter.keys.own.mean(), KeyToOtherScreen: c.meter.keys.other.mean(),
		ClockErrorP99: s.errors.percentile(99), ClockBoundHeld: mean(float64(s.held), s.frames),
		Resets: s.resets, Snaps: s.snaps, Corrections: s.corrections,
		MeanCorrection: mean(s.correctionSum, int(s.corrections)), LargestCorrection: s.largestCorrection,
		Deferred: mean(float64(s.deferred), s.frames), DeferredAge: time.Duration(mean(s.deferredAge, s.aged)),
	}
}

// BytesByKind returns how much the client has received of each kind of entity and each shared state, by name, in the
// time that its report covers.
func (c *Client) BytesByKind() map[string]uint64 {
	byName := map[string]uint64{}
	for i, kind := range c.game.Kinds() {
		byName[kind.Name] = c.meter.kinds[i].sum
	}
	return byName
}
