package predict

import (
	"unsafe"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/state"
)

// Controls are what the game last set each type of input to. They outlive a session, as a held key does.
type Controls struct {
	byInput []control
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
	c := new(Controls)
	for _, in := range g.Inputs() {
		neutral := in.Layout.NewRecord()
		in.Layout.Neutralise(neutral)
		c.byInput = append(c.byInput, control{value: neutral, scratch: in.Layout.NewRecord(), press: in.Layout.NewRecord()})
	}
	return c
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
