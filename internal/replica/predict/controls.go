package predict

import (
	"slices"
	"time"
	"unsafe"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/state"
)

// defaultFade is the time constant with which a correction fades from the screen. After three, 5% of it is left.
const (
	defaultFade   = 80 * time.Millisecond
	fadeConstants = 3
)

// Controls are what the game has set: the value of each type of input, and how each kind's corrections fade. They
// outlive a session, as a held key does.
type Controls struct {
	byInput []control
	fades   []time.Duration // time constants, by kind
	bits    state.Writer
}

type control struct {
	value   state.Record
	scratch state.Record

	// A press is kept until the next tick, even if it is released before, with what the player aimed at and saw then.
	pressed    bool
	press      state.Record
	pressClaim protocol.ViewClaim
}

// NewControls returns the neutral value of each of a game's inputs.
func NewControls(g *game.Game) *Controls {
	c := &Controls{fades: slices.Repeat([]time.Duration{defaultFade}, len(g.Kinds()))}
	for _, in := range g.Inputs() {
		neutral := in.Layout.NewRecord()
		in.Layout.Neutralise(neutral)
		c.byInput = append(c.byInput, control{value: neutral, scratch: in.Layout.NewRecord(), press: in.Layout.NewRecord()})
	}
	return c
}

// SetFade says how long it takes for 95% of a kind's correction to fade.
func (c *Controls) SetFade(k *game.Kind, d time.Duration) {
	c.fades[k.Index()] = max(d, 0) / fadeConstants
}

// Set gives the value that the coming ticks sample, and what the player is looking at. An error changes nothing.
func (c *Controls) Set(in *game.Input, value unsafe.Pointer, claim protocol.ViewClaim) error {
	control := &c.byInput[in.Index()]
	if err := in.Layout.Capture(control.scratch, value, control.value, &c.bits); err != nil {
		return err
	}
	c.SetRecord(in, control.scratch, claim)
	return nil
}

// SetRecord is Set for a record, whose numbers must be finite and on their steps.
func (c *Controls) SetRecord(in *game.Input, record state.Record, claim protocol.ViewClaim) {
	control := &c.byInput[in.Index()]
	next := control.scratch
	next.Set(record)
	// This brings the numbers into their ranges. Only a server cares whether it had to.
	_, _ = in.Layout.Enforce(next)
	isPress := in.Layout.Rises(next, control.value)
	control.value.Set(next)
	if !isPress {
		return
	}
	if control.pressed {
		in.Layout.Latch(next, control.press)
	} else {
		control.pressClaim = claim
	}
	control.press.Set(next)
	control.pressed = true
}

// sample sets dst to one tick's input. It returns the claim to send with it, which for a press is that of its moment.
func (c *Controls) sample(in *game.Input, dst state.Record, claim protocol.ViewClaim) protocol.ViewClaim {
	control := &c.byInput[in.Index()]
	dst.Set(control.value)
	if !control.pressed {
		return claim
	}
	in.Layout.Latch(dst, control.press)
	control.pressed = false
	return control.pressClaim
}

// forgetPresses drops those that a tick has passed without sampling, so that they do not act much later.
func (c *Controls) forgetPresses() {
	for i := range c.byInput {
		c.byInput[i].pressed = false
	}
}
