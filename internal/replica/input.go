package replica

import (
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/state"
)

// SetInput sets what the coming ticks will sample. After an error the input stays as it was.
func (r *Replica) SetInput(in *game.Input, value unsafe.Pointer) error {
	in.MustBeIn(r.game)
	r.taps.inputSet()
	return r.controls.Set(in, value, r.viewClaim())
}

// SetInputRecord is SetInput for a client that has no Go types. The record's numbers must be finite and on their steps.
func (r *Replica) SetInputRecord(in *game.Input, record state.Record) {
	in.MustBeIn(r.game)
	r.taps.inputSet()
	r.controls.SetRecord(in, record, r.viewClaim())
}

func (r *Replica) viewClaim() protocol.ViewClaim {
	if r.session == nil {
		return protocol.ViewClaim{}
	}
	return r.session.view.Claim()
}

// Controlled returns the entity that the player controls, which Pose has, or zero.
func (r *Replica) Controlled() state.ID {
	if r.session == nil {
		return 0
	}
	return r.session.controlled()
}

// Predicted returns the newest tick whose input the controlled entity is drawn with, or zero if it is not predicted.
func (r *Replica) Predicted() clock.Tick {
	if r.session == nil {
		return 0
	}
	return r.session.predictor.Predicted()
}
