package predict

import (
	"math"
	"slices"
	"testing"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/protocol"
)

func TestAReplayThatAgreesIsNoCorrection(t *testing.T) {
	r := newRig(t)
	start := r.Sequence()
	r.set(stick{DX: 1}, protocol.ViewClaim{})
	r.runInputs(5)
	r.answer(start+2, 2, 0)
	if r.predictedX() != 5 || r.counted.Corrections != 0 || r.Controlled() != shipID {
		t.Errorf("entity %d is at %v after %d corrections", r.Controlled(), r.predictedX(), r.counted.Corrections)
	}
}

func TestACorrectionIsReplayedAtOnceAndFadesOnScreen(t *testing.T) {
	r := newRig(t)
	start := r.Sequence()
	r.set(stick{DX: 1}, protocol.ViewClaim{})
	r.runInputs(5)
	r.set(stick{}, protocol.ViewClaim{})
	before := r.drawnX()
	r.answer(start+2, 12, 0)
	if r.predictedX() != 15 || r.counted.Corrections != 1 || math.Abs(r.drawnX()-before) > 1e-9 {
		t.Errorf("the ship is at %v after %d corrections, and is drawn at %v after %v", r.predictedX(), r.counted.Corrections, r.drawnX(), before)
	}
	r.runInputs(10)
	if math.Abs(r.drawnX()-15) > 0.01 {
		t.Errorf("a second later it is drawn at %v", r.drawnX())
	}
}

func TestInputsAreRepeatedUntilAcknowledged(t *testing.T) {
	r := newRig(t)
	start := r.Sequence()
	for dx := range 3 {
		r.set(stick{DX: float64(dx + 1)}, protocol.ViewClaim{})
		r.runInputs(1)
	}
	r.answer(start+1, 1, 0)
	if first, inputs, _ := r.batch(); first != start+2 || !slices.Equal(inputs, []stick{{DX: 2}, {DX: 3}}) {
		t.Errorf("the batch has %v from %d", inputs, first)
	}
	r.answer(start+3, 6, 0)
	if _, inputs, _ := r.batch(); len(inputs) > 0 {
		t.Errorf("the batch still has %v", inputs)
	}
}

func TestAPressBetweenTicksIsSentOnceWithWhatThePlayerSaw(t *testing.T) {
	r := newRig(t)
	r.answer(r.Sequence(), 0, 0)
	seen := protocol.ViewClaim{From: 7, To: 8, Fraction: 5}
	r.frame.Claim = protocol.ViewClaim{From: 9, To: 9}
	r.set(stick{Fire: true}, seen)
	r.set(stick{}, r.frame.Claim)
	r.runInputs(2)
	_, inputs, claims := r.batch()
	if !slices.Equal(inputs, []stick{{Fire: true}, {}}) || !slices.Equal(claims, []protocol.ViewClaim{seen, r.frame.Claim}) {
		t.Errorf("the batch has %v, with the claims %v", inputs, claims)
	}
}

func TestPredictionAndTheQueueStopAtTheHorizon(t *testing.T) {
	const horizon = horizonSeconds * 10
	r := newRig(t)
	r.answer(r.Sequence(), 0, 0)
	r.set(stick{DX: 1}, protocol.ViewClaim{})
	r.runInputs(3 * horizon)
	if kept := r.inputs.entries.Len(); r.predictedX() != horizon || kept != horizon+1 {
		t.Errorf("the ship is at %v, and %d inputs are kept", r.predictedX(), kept)
	}
}

func TestWithPredictionOffInputsAreOnlySent(t *testing.T) {
	r := newRig(t)
	r.frame.Predict = false
	r.answer(r.Sequence(), 0, 0)
	r.fire()
	r.wantHeard()
	_, predicted := r.Pose(shipID)
	if _, inputs, _ := r.batch(); predicted || len(inputs) != 1 {
		t.Errorf("the ship is predicted: %v, and the batch has %v", predicted, inputs)
	}
}

func TestEffectsShowOnceAndAreConfirmed(t *testing.T) {
	r := newRig(t)
	fired := r.fire()
	r.wantHeard("shot", "mine predicted")
	before := r.answer(fired-1, 0, 0)
	r.wantHeard()

	after := r.answer(fired, 0, fired)
	r.wantHeard("mine confirmed")
	first := r.ConfirmEvent(r.shot, fired)
	second := r.ConfirmEvent(r.shot, fired)
	if !first || second {
		t.Errorf("the server's shot was predicted: %v, and a second one: %v", first, second)
	}
	r.WithdrawEvents(fired)

	r.HandOver(before)
	if _, drawn := r.SpawnPose(r.mines, mineID); !drawn {
		t.Error("the mine was handed over before the view had it")
	}
	r.HandOver(after)
	if r.IsSpawn(mineID) {
		t.Error("the mine was not handed over")
	}
	r.wantHeard()
}

func TestEffectsThatDidNotHappenAreWithdrawn(t *testing.T) {
	for name, refute := range map[string]func(*rig, clock.InputSequence){
		"the server ran the input otherwise": func(r *rig, fired clock.InputSequence) {
			r.WithdrawEvents(fired)
			r.answer(fired, 0, 0)
		},
		"the input was lost with its connection": func(r *rig, fired clock.InputSequence) { r.Restart(fired - 1) },
		"the session is over": func(r *rig, fired clock.InputSequence) {
			r.WithdrawEvents(fired)
			r.Stop()
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			fired := r.fire()
			r.WithdrawEvents(fired - 1)
			r.wantHeard("shot", "mine predicted")
			refute(r, fired)
			r.wantHeard("shot withdrawn", "mine withdrawn")
			if _, drawn := r.SpawnPose(r.mines, firstProvisionalID+1); drawn || r.counted.Withdrawn != 2 {
				t.Errorf("the mine is drawn: %v, and %d withdrawals were counted", drawn, r.counted.Withdrawn)
			}
		})
	}
}
