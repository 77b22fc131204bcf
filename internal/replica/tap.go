package replica

import (
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// A Tap lets a tool watch a replica. Any function may be nil. An envelope lasts for the call, and may hold secrets.
type Tap struct {
	Sampled func(sequence clock.InputSequence, tick clock.Tick)
	// Updating sees each envelope of inputs, receipt and ping before it leaves. It may add a ping where there is
	// none. The replica ignores the answer to one whose ID is [FirstToolPing] or more.
	Updating func(*wire.ClientEnvelope)
	// Received sees each envelope of the current world once it has been handled, and a split one when it is whole.
	Received func(*wire.ServerEnvelope)
}

// FirstToolPing is above the IDs of a replica's own pings.
const FirstToolPing = 1 << 14

// AddTap installs a tool's tap.
func (r *Replica) AddTap(t Tap) { r.taps = append(r.taps, t) }

// InputSequence returns that of the newest input sampled.
func (r *Replica) InputSequence() clock.InputSequence {
	if r.world == nil {
		return 0
	}
	return r.world.sequence
}

// SetDroppedCaptureLines takes that reading from the driver, which owns the capture.
func (r *Replica) SetDroppedCaptureLines(n uint64) { r.stats.DroppedCaptureLines = n }

// CountDroppedDatagrams counts what the driver's connection has just declined to send.
func (r *Replica) CountDroppedDatagrams(n uint64) { r.stats.DroppedDatagrams += n }

func (r *Replica) tapSampled(sequence clock.InputSequence, tick clock.Tick) {
	for _, t := range r.taps {
		if t.Sampled != nil {
			t.Sampled(sequence, tick)
		}
	}
}

func (r *Replica) tapUpdating() {
	for _, t := range r.taps {
		if t.Updating != nil {
			t.Updating(&r.out)
		}
	}
}

func (r *Replica) tapReceived() {
	for _, t := range r.taps {
		if t.Received != nil {
			t.Received(&r.in)
		}
	}
}
