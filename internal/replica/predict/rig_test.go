package predict

import (
	"fmt"
	"reflect"
	"slices"
	"testing"
	"time"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/scene"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/stats"
)

type (
	point struct {
		X float64 `tactus:"lerp"`
	}
	stick struct {
		DX   float64
		Fire bool `tactus:"press"`
	}
)

const (
	shipID state.ID = 1
	mineID state.ID = 2

	frameTime = 10 * time.Millisecond
)

var schedule = clock.NewSchedule(10)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A rig is a predictor whose server and game are the test. Its ship moves by DX each tick, and firing emits a shot and
// spawns a mine.
type rig struct {
	*Predictor
	t            *testing.T
	ships, mines *game.Kind
	stick        *game.Input
	shot         *game.Payload

	controls *Controls
	frame    Frame
	counted  stats.Client

	view   fakeView
	tickOf map[clock.InputSequence]clock.Tick
	heard  []string
}

// A fakeView draws one snapshot as it is.
type fakeView struct{ current scene.DecodedSnapshot }

func (v *fakeView) Current() scene.DecodedSnapshot { return v.current }

func (v *fakeView) Pose(k *game.Kind, id state.ID) (scene.Pose, bool) {
	if !v.current.Exists() {
		return scene.Pose{}, false
	}
	record, ok := v.current.Viewed.Tables[k.Index()].Find(id)
	return scene.Pose{Layout: k.Viewed, Record: record}, ok
}

// newRig returns one whose ship is at zero, and has run one neutral input.
func newRig(t *testing.T) *rig {
	g := game.New("rig")
	r := &rig{t: t, tickOf: map[clock.InputSequence]clock.Tick{}}
	r.mines = must(g.DeclareKind("mine", "", reflect.TypeFor[point]()))
	r.ships = must(g.DeclareKind("ship", "", reflect.TypeFor[point]()))
	r.shot = must(g.DeclareEvent("shot", reflect.TypeFor[point]()))
	r.stick = must(g.DeclareInput("stick", reflect.TypeFor[stick](), r.ships, func(step *game.Step, entity, input unsafe.Pointer) {
		ship := (*point)(entity)
		in := (*stick)(input)
		ship.X += in.DX
		if in.Fire {
			step.Emit(r.shot, entity)
			step.Spawn(r.mines, unsafe.Pointer(&point{X: ship.X}))
		}
	}))
	g.Schema()
	r.Predictor = New(g, 0, schedule, clock.LeadOptions{}, &r.counted)
	r.controls = NewControls(g)
	r.frame = Frame{
		Server:  schedule.TimeOf(10),
		Link:    clock.EstimatorStats{Synchronised: true, RTT: 200 * time.Millisecond},
		Playing: true,
		Predict: true,
	}
	r.rebase(r.snapshot(10, 0, false), &wire.Snapshot{})
	r.runInputs(1)
	r.runFrame(0)
	return r
}

// snapshot has the player's ship at x and perhaps its mine.
func (r *rig) snapshot(tick clock.Tick, x float64, hasMine bool) scene.DecodedSnapshot {
	var viewed, owned state.Builder
	viewed.Begin(state.NewPool(r.game.ViewedLayouts(), 0).Empty())
	owned.Begin(state.NewPool(r.game.ExactLayouts(), 0).Empty())
	value := unsafe.Pointer(&point{X: x})
	if hasMine {
		_ = viewed.Add(r.mines.Index(), mineID, value)
		_ = owned.Add(r.mines.Index(), mineID, value)
	}
	_ = viewed.Add(r.ships.Index(), shipID, value)
	_ = owned.Add(r.ships.Index(), shipID, value, []uint64{state.MarkControl: 1}...)
	return scene.DecodedSnapshot{Tick: tick, Time: schedule.TimeOf(tick), Viewed: viewed.End(), Owned: owned.End()}
}

func (r *rig) rebase(s scene.DecodedSnapshot, in *wire.Snapshot) {
	if err := r.Rebase(s, in); err != nil {
		r.t.Fatal(err)
	}
}

// answer gives the predictor the server's state after an input, and has it replay at once. Unless minedBy is zero, the
// state has the mine that the input of that sequence spawned.
func (r *rig) answer(acked clock.InputSequence, x float64, minedBy clock.InputSequence) scene.DecodedSnapshot {
	s := r.snapshot(r.tickOf[acked], x, minedBy != 0)
	in := &wire.Snapshot{Inputs: wire.InputReport{AcknowledgedSequence: acked}}
	if minedBy != 0 {
		in.Spawns = []wire.Spawn{{Entity: uint64(mineID), Kind: uint32(r.mines.Index()), AgeTicks: uint32(acked - minedBy)}}
	}
	r.Acknowledge(r.frame.Now, &in.Inputs)
	r.rebase(s, in)
	r.runFrame(0)
	return s
}

func (r *rig) set(value stick, claim protocol.ViewClaim) {
	if err := r.controls.Set(r.stick, unsafe.Pointer(&value), claim); err != nil {
		r.t.Fatal(err)
	}
}

// fire runs one input that fires, and returns its sequence.
func (r *rig) fire() clock.InputSequence {
	r.set(stick{Fire: true}, protocol.ViewClaim{})
	r.set(stick{}, protocol.ViewClaim{})
	r.runInputs(1)
	return r.Sequence()
}

func (r *rig) runInputs(n clock.InputSequence) {
	for last := r.Sequence() + n; r.Sequence() < last; {
		r.runFrame(frameTime)
	}
}

func (r *rig) runFrame(elapsed time.Duration) {
	r.frame.Now = r.frame.Now.Add(elapsed)
	r.frame.Server = r.frame.Server.Add(elapsed)
	if _, err := r.Advance(&r.frame, r.controls, &r.view); err != nil || r.frame.Now.Sub(0) > time.Minute {
		r.t.Fatalf("after %v: %v", r.frame.Now.Sub(0), err)
	}
	for input, ok := r.NextSampled(); ok; input, ok = r.NextSampled() {
		r.tickOf[input.Sequence] = input.Tick
	}
	r.Draw(elapsed, r.controls, &r.view)
	r.listen()
	r.Retire(&r.view, true)
	r.listen()
}

func (r *rig) listen() {
	for {
		report, ok := r.NextReport()
		if !ok {
			return
		}
		switch report.What {
		case Corrected:
		case EventPredicted:
			r.heard = append(r.heard, "shot")
		case EventWithdrawn:
			r.heard = append(r.heard, "shot withdrawn")
		case EntityChanged:
			if report.Kind == r.mines {
				r.heard = append(r.heard, fmt.Sprint("mine ", report.Change.Why))
			}
		}
	}
}

func (r *rig) wantHeard(want ...string) {
	r.t.Helper()
	r.listen()
	if !slices.Equal(r.heard, want) {
		r.t.Errorf("heard %q, want %q", r.heard, want)
	}
	r.heard = nil
}

// predictedX is the ship's place after the newest tick.
func (r *rig) predictedX() float64 { return (*point)(r.simulation.self.value).X }

func (r *rig) drawnX() float64 {
	pose, _ := r.Pose(r.ships, shipID, scene.Pose{}, false)
	var ship point
	pose.Load(unsafe.Pointer(&ship))
	return ship.X
}

// batch decodes what the predictor would send.
func (r *rig) batch() (first clock.InputSequence, inputs []stick, claims []protocol.ViewClaim) {
	var b wire.InputBatch
	r.WriteBatch(&b)
	bits := state.NewReader(b.Inputs)
	entry := protocol.InputEntry{Tick: b.FirstTick - 1, Record: r.stick.Layout.NewRecord()}
	inputs = make([]stick, b.Count)
	for i := range inputs {
		entry.ReadNext(&bits, r.stick.Layout)
		r.stick.Layout.Load(unsafe.Pointer(&inputs[i]), entry.Record)
		claims = append(claims, entry.View)
	}
	return b.FirstSequence, inputs, claims
}
