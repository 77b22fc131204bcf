package replica

import (
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// A Tap lets a tool watch a replica. Any function may be nil. An envelope lasts for the call, and may hold secrets.
type Tap struct {
	// InputSet hears each time that the game sets an input.
	InputSet func()
	// Sampled hears of each input in the frame that samples it.
	Sampled func(sequence clock.InputSequence, tick clock.Tick)
	// Corrected hears of each correction, with how far it moved an entity.
	Corrected func(size float64)
	// Updating sees each envelope of inputs, receipt and ping before it leaves. It may add a ping where there is
	// none. The replica ignores the answer to one whose ID is [FirstToolPing] or more.
	Updating func(*wire.ClientEnvelope)
	// Received sees each envelope of the current session once it has been handled, and a split one when it is whole.
	Received func(*wire.ServerEnvelope)
}

// FirstToolPing is above the IDs of a replica's own pings.
const FirstToolPing = 1 << 14

// AddTap installs a tool's tap.
func (r *Replica) AddTap(t Tap) { r.taps = append(r.taps, t) }

type taps []Tap

func (all taps) inputSet() {
	for _, t := range all {
		if t.InputSet != nil {
			t.InputSet()
		}
	}
}

func (all taps) sampled(sequence clock.InputSequence, tick clock.Tick) {
	for _, t := range all {
		if t.Sampled != nil {
			t.Sampled(sequence, tick)
		}
	}
}

func (all taps) corrected(size float64) {
	for _, t := range all {
		if t.Corrected != nil {
			t.Corrected(size)
		}
	}
}

func (all taps) updating(out *wire.ClientEnvelope) {
	for _, t := range all {
		if t.Updating != nil {
			t.Updating(out)
		}
	}
}

func (all taps) received(in *wire.ServerEnvelope) {
	for _, t := range all {
		if t.Received != nil {
			t.Received(in)
		}
	}
}
