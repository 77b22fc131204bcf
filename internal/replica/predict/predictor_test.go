package predict

import (
	"math"
	"slices"
	"testing"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/scene"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
)

func TestAReplayThatAgreesIsNoCorrection(t *testing.T) {
	r := newRig(t)
	start := r.Sequence()
	r.set(stick{DX: 1}, protocol.ViewClaim{})
	r.runInputs(5)
	r.answer(start+2, 2, 0)
	if r.predictedX() != 5 || r.counted.Corrections != 0 || r.Controlled().Entity != shipID {
		t.Errorf("entity %d is at %v after %d corrections", r.Controlled().Entity, r.predictedX(), r.counted.Corrections)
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
	r.view.current = r.snapshot(10, 0, false)
	r.answer(r.Sequence(), 0, 0)
	r.fire()
	r.wantHeard()
	predicted := r.Claims(shipID)
	if _, inputs, _ := r.batch(); predicted || len(inputs) != 1 {
		t.Errorf("the ship is predicted: %v, and the batch has %v", predicted, inputs)
	}
}

func TestEffectsShowOnceAndAreConfirmed(t *testing.T) {
	r := newRig(t)
	fired := r.fire()
	r.wantHeard("mine predicted", "shot")
	r.view.current = r.answer(fired-1, 0, 0)
	r.wantHeard()

	shots := make([]scene.Event, 2)
	for i := range shots {
		shots[i] = r.events.heard[0].Event
		shots[i].When = scene.Occurrence{Revision: clock.Revision(i + 1)}
		r.Expect(shots[i])
	}
	after := r.answer(fired, 0, fired)
	r.wantHeard("mine confirmed")
	if first, second := r.Confirm(shots[0]), r.Confirm(shots[1]); !first || second {
		t.Errorf("the server's shot was predicted: %v, and a second one: %v", first, second)
	}
	r.Withdraw(after.Tick + 100)
	if !r.Claims(mineID) {
		t.Error("the mine was handed over before the view had it")
	}
	r.view.current = after
	r.runFrame(0)
	if r.Claims(mineID) {
		t.Error("the mine was not handed over")
	}
	r.wantHeard()
}

func TestEffectsAreWithdrawnOnceTheyCanNoLongerHappen(t *testing.T) {
	r := newRig(t)
	fired := r.fire()
	r.runInputs(minTolerance)
	r.wantHeard("mine predicted", "shot")
	r.Withdraw(r.answer(fired+minTolerance-1, 0, 0).Tick)
	r.wantHeard()
	r.view.current = r.answer(fired+minTolerance, 0, 0)
	r.Withdraw(r.view.current.Tick)
	r.wantHeard("mine withdrawn", "shot withdrawn")
	if len(r.bodies.all) != 1 || r.counted.Withdrawn != 2 {
		t.Errorf("%d bodies are left, and %d withdrawals were counted", len(r.bodies.all), r.counted.Withdrawn)
	}
}

func TestAnEventWhoseFateIsLostIsNotWithdrawn(t *testing.T) {
	r := newRig(t)
	fired := r.fire()
	r.wantHeard("mine predicted", "shot")
	r.Forgive(r.tickOf[fired])
	r.Withdraw(r.tickOf[fired] + 100)
	r.wantHeard()
}

func TestStoppingWithdrawsTheSpawnsThatTheServerDidNotMake(t *testing.T) {
	r := newRig(t)
	r.fire()
	r.Stop(&r.view)
	r.Retire(&r.view, false)
	r.wantHeard("mine predicted", "shot", "mine withdrawn")
}

func TestAMalformedSnapshotIsAnError(t *testing.T) {
	for name, in := range map[string]*wire.Snapshot{
		"a spawn of no kind":         {Spawns: []wire.Spawn{{Entity: 5, Kind: 2}}},
		"a spawn with a client's ID": {Spawns: []wire.Spawn{{Entity: uint64(state.FirstProvisionalID)}}},
		"relayed inputs cut short":   {RelayedInputs: []byte{1}},
	} {
		r := newRig(t)
		if err := r.Rebase(r.snapshot(11, 0, false), in); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}
