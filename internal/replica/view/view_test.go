package view

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"
	"time"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/scene"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/playout"
	"github.com/tactus-netcode/tactus/stats"
)

type ship struct {
	X float64 `tactus:"lerp"`
}

const (
	tickTime  = 100 * time.Millisecond
	frameTime = 10 * time.Millisecond
)

var schedule = clock.NewSchedule(10)

// A rig is a view whose server and game are the test. A snapshot's ID is its tick, and a ship's X is that too.
type rig struct {
	*View
	ships         *game.Kind
	viewed, owned *state.Pool
	now           clock.Instant
	heard         []string
	// stopsAt is as far as a ship goes.
	stopsAt float64
}

func newRig(t *testing.T) *rig {
	g := game.New("rig")
	ships, err := g.DeclareKind("ship", "", reflect.TypeFor[ship]())
	if err != nil {
		t.Fatal(err)
	}
	g.Schema()
	return &rig{
		View:    New(g, playout.Options{Delay: 150 * time.Millisecond}, 0),
		ships:   ships,
		stopsAt: math.Inf(1),
		viewed:  state.NewPool(g.ViewedLayouts(), 16),
		owned:   state.NewPool(g.ExactLayouts(), 16),
	}
}

func (r *rig) snapshot(tick clock.Tick, ids ...state.ID) scene.DecodedSnapshot {
	var b state.Builder
	b.Begin(r.viewed.Empty())
	for _, id := range ids {
		_ = b.Add(0, id, unsafe.Pointer(&ship{X: min(float64(tick), r.stopsAt)}))
	}
	return scene.DecodedSnapshot{
		ID: clock.SnapshotID(tick), Tick: tick, Time: schedule.TimeOf(tick), Viewed: b.End(), Owned: r.owned.Empty().Retain(),
	}
}

func entryAt(tick clock.Tick) Entry {
	return Entry{Info: stats.Snapshot{ID: clock.SnapshotID(tick), Tick: tick, Time: schedule.TimeOf(tick)}}
}

// add gives the view a snapshot's state, which it must then keep alive by itself.
func (r *rig) add(s scene.DecodedSnapshot) {
	r.Add(r.now, s, 0, schedule)
	s.Release()
}

func (r *rig) receive(s scene.DecodedSnapshot) {
	r.Log(order.NoClock, entryAt(s.Tick))
	r.add(s)
}

// run draws frames for a while, and calls each after every one.
func (r *rig) run(d time.Duration, each ...func()) {
	for range d / frameTime {
		r.now = r.now.Add(frameTime)
		r.Draw(r.now, true)
		r.listen()
		for _, f := range each {
			f()
		}
	}
}

func (r *rig) listen() {
	for {
		report, ok := r.NextReport()
		if !ok {
			return
		}
		switch report.What {
		case EntryReached:
			r.heard = append(r.heard, fmt.Sprint("entry ", report.Entry.Info.ID))
		case EventsMissed:
			r.heard = append(r.heard, "missed")
		case EntitiesChanged:
			report.Changes.Each(r.ships, func(c scene.Change, pose scene.Pose) {
				r.heard = append(r.heard, fmt.Sprint(c.Why, " ", c.ID, " at ", xOf(pose)))
			})
		}
	}
}

func xOf(pose scene.Pose) float64 {
	var s ship
	pose.Load(unsafe.Pointer(&s))
	return s.X
}

func (r *rig) x(id state.ID) float64 {
	pose, ok := r.Pose(r.ships, id)
	if !ok {
		return math.NaN()
	}
	return xOf(pose)
}

// play sends one ship for each tick of a range, on time.
func (r *rig) play(from, to clock.Tick, each ...func()) {
	for tick := from; tick <= to; tick++ {
		r.receive(r.snapshot(tick, 1))
		r.run(tickTime, each...)
	}
}

func (r *rig) wantHeard(t *testing.T, want ...string) {
	t.Helper()
	if !slices.Equal(r.heard, want) {
		t.Errorf("heard %q, want %q", r.heard, want)
	}
	r.heard = nil
}

func TestAPoseLiesBetweenTheSnapshotsThatItsClaimNames(t *testing.T) {
	r := newRig(t)
	r.play(1, 10)
	r.play(11, 20, func() {
		want := float64(r.Frame().Time) / float64(tickTime)
		claim := r.Claim()
		claimed := float64(claim.From) + float64(claim.Fraction)/65536
		if !(math.Abs(r.x(1)-want) < 1e-6) || claim.To != claim.From+1 || math.Abs(claimed-want) > 1e-4 {
			t.Fatalf("at tick %v the ship is at %v, and the claim is %+v", want, r.x(1), claim)
		}
	})
}

func TestWithoutInterpolationTheNewestSnapshotIsDrawn(t *testing.T) {
	r := newRig(t)
	r.play(1, 5)
	r.receive(r.snapshot(6, 1))
	r.Draw(r.now, false)
	if r.x(1) != 6 {
		t.Errorf("the ship is at %v", r.x(1))
	}
}

func TestMotionRunsOnForAWhileAndRejoinsWithoutAJump(t *testing.T) {
	r := newRig(t)
	r.play(1, 10)
	r.run(time.Second)
	if want := 10 + float64(maxExtrapolation)/float64(tickTime); !(math.Abs(r.x(1)-want) < 1e-6) {
		t.Errorf("after a silence the ship is at %v, want %v", r.x(1), want)
	}

	// This ship stops just as the snapshots do, so it is drawn too far on.
	r = newRig(t)
	r.stopsAt = 10
	r.play(1, 10)
	r.run(3 * tickTime)
	last := r.x(1)
	for tick := clock.Tick(11); tick <= 13; tick++ {
		r.receive(r.snapshot(tick, 1))
	}
	r.play(14, 20, func() {
		// At full speed a ship moves by 0.1 in a frame.
		if moved := r.x(1) - last; !(math.Abs(moved) < 0.3) {
			t.Fatalf("the ship jumped by %v from %v", moved, last)
		}
		last = r.x(1)
	})
	if last != 10 {
		t.Errorf("the ship ended at %v", last)
	}
}

func TestAnEntityAppearsBeforeItsTicksEventsAndDisappearsAfterThem(t *testing.T) {
	r := newRig(t)
	r.receive(r.snapshot(1, 1, 2))
	second := r.snapshot(2, 3, 4)
	second.Entered = []uint64{4}
	second.Left = []uint64{2}
	r.receive(second)
	r.DrawFinal()
	r.listen()
	r.wantHeard(t,
		"entered 1 at 1", "entered 2 at 1", "entry 1",
		"spawned 3 at 2", "entered 4 at 2", "entry 2", "despawned 1 at 1", "left 2 at 1")
}

func TestTheLogWaitsForAGapAndTheStateDoesNot(t *testing.T) {
	r := newRig(t)
	r.play(1, 1)
	r.run(tickTime)
	r.play(3, 8)
	r.wantHeard(t, "entered 1 at 1", "entry 1")
	missing, _ := r.Missing(nil, order.NoClock, 0)
	if !(r.x(1) > 6) || r.Applied() != 1 || !slices.Equal(missing, []clock.SnapshotID{2}) {
		t.Errorf("the ship is at %v, %d is applied, and %v are missing", r.x(1), r.Applied(), missing)
	}
	repaired := r.Log(order.NoClock, entryAt(2))
	repeated := r.Log(order.NoClock, entryAt(3))
	if !repaired || repeated {
		t.Errorf("the repair is new: %v; the duplicate is new: %v", repaired, repeated)
	}
	r.FlushLog()
	r.listen()
	r.wantHeard(t, "entry 2", "entry 3", "entry 4", "entry 5", "entry 6", "entry 7", "entry 8")
}

func TestAFullSyncGivesUpAGapAndSaysSo(t *testing.T) {
	r := newRig(t)
	fullSync := entryAt(5)
	fullSync.FullSync = true
	r.Log(order.NoClock, entryAt(2))
	r.Log(order.NoClock, fullSync)
	r.FlushLog()
	r.listen()
	r.wantHeard(t, "entry 2", "missed", "entry 5")
}

func TestWhileFramesStopTheBufferIsBoundedAndKeepsWhoCrossed(t *testing.T) {
	r := newRig(t)
	r.add(r.snapshot(1, 1))
	r.run(frameTime)
	crossing := r.snapshot(2, 2)
	crossing.Entered = []uint64{2}
	crossing.Left = []uint64{1}
	r.add(crossing)
	for tick := clock.Tick(3); tick <= 1000; tick++ {
		r.add(r.snapshot(tick, 2))
	}
	if waiting := r.buffer.waiting.Len(); waiting != int(maxWaitingAge/tickTime)+1 {
		t.Errorf("%d snapshots wait", waiting)
	}
	r.DrawFinal()
	r.listen()
	r.wantHeard(t, "entered 1 at 1", "entered 2 at 960", "left 1 at 1")
	if r.x(2) != 1000 || len(r.buffer.passed) > 0 {
		t.Errorf("the ship is at %v, and %d old snapshots are held", r.x(2), len(r.buffer.passed))
	}
}
