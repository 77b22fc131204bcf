package state

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"pgregory.net/rapid"

	"github.com/tactus-netcode/tactus/clock"
)

// shown returns the records in sight, without using the code that walks a sight.
func shown(s Sight) map[ID]string {
	records := map[ID]string{}
	for kind := range s.Frame.Tables {
		for row, id := range s.Frame.Tables[kind].IDs {
			if s.Sees(kind, id) {
				records[id] = fmt.Sprintf("%v %q", s.Frame.Tables[kind].Row(row).Nums, s.Frame.Tables[kind].Row(row).Blobs)
			}
		}
	}
	return records
}

func TestDeltaAgainstAnyBaselineGivesWhatIsInSight(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := drawn(t)
		w := newWorld(Form(d(2)))
		snapshots := []*sent{w.nothing()}
		shared := NewEncoder(w.layouts)
		for tick := range clock.Tick(8) {
			w.change(d)
			frame := w.capture()
			earlier := len(snapshots)
			// Several viewers share each frame, and so the encoder's memory of it.
			for range 3 {
				now := d.sight(frame)
				if d(4) == 0 {
					now = now.Compact()
				}
				base := snapshots[d(earlier)]
				b := slices.Clone(shared.Encode(now, tick+1, base.baseline()))
				if alone := shared.EncodeAlone(now, tick+1, base.baseline()); !bytes.Equal(alone, b) {
					t.Fatalf("the encoder wrote %x for many viewers, and %x for one", b, alone)
				}
				got, err := base.next(b, now, tick+1)
				if err != nil {
					t.Fatal(err)
				}
				if want := shown(now); !maps.Equal(shown(Sight{Frame: got.held.Frame}), want) {
					t.Fatalf("got  %v\nwant %v", shown(Sight{Frame: got.held.Frame}), want)
				}
				if now.Same(base.sight) && len(b) > 0 {
					t.Fatalf("a sight that is the same has a delta of %x", b)
				}
				if !now.Frame.private && !base.sight.Frame.private {
					checkCrossings(t, now, base.sight, base.lastID)
				}
				got.lastID = w.lastID
				snapshots = append(snapshots, got)
			}
		}
	})
}

func TestSteadyMotionCostsAFewBits(t *testing.T) {
	w := newWorld(Viewed)
	rocks := make([]rock, 100)
	for i := range rocks {
		w.live[0] = append(w.live[0], resident{id: ID(i + 1), value: reflect.ValueOf(&rocks[i]).Elem()})
	}
	encoder := NewEncoder(w.layouts)
	last := w.nothing()
	var b []byte
	for tick := range clock.Tick(10) {
		for i := range rocks {
			rocks[i].X += float64(i + 1)
			rocks[i].Y -= 1000
		}
		now := Sight{Frame: w.capture()}
		b = encoder.Encode(now, tick+1, last.baseline())
		var err error
		if last, err = last.next(b, now, tick+1); err != nil {
			t.Fatal(err)
		}
	}
	// One bit names the rock, one has each of its three floats on course, and one says that nothing else has changed.
	if bits := 8 * len(b) / len(rocks); bits != 5 {
		t.Errorf("a rock takes %d bits", bits)
	}
}

func checkCrossings(t *rapid.T, now, base Sight, lastOld ID) {
	got, want := map[ID]bool{}, map[ID]bool{}
	now.Crossings(base, lastOld, func(id ID, entered bool) { got[id] = entered })
	for kind := range now.Frame.Tables {
		for _, id := range now.Frame.Tables[kind].IDs {
			if _, existed := base.Frame.Tables[kind].Find(id); existed && now.Sees(kind, id) != base.Sees(kind, id) {
				want[id] = now.Sees(kind, id)
			}
		}
	}
	if !maps.Equal(got, want) {
		t.Fatalf("crossings are %v, want %v", got, want)
	}
}

func TestEncoderServesMoreBaselinesThanItShares(t *testing.T) {
	w := newWorld(Viewed)
	for d := seeded(1); len(w.frames) < 3*maxCaches; w.capture() {
		w.change(d)
	}
	shared := NewEncoder(w.layouts)
	now := Sight{Frame: w.capture()}
	for i, base := range w.frames {
		if !bytes.Equal(shared.Encode(now, 2, &Baseline{Sight: Sight{Frame: base}, Tick: 1}), delta(now, Sight{Frame: base})) {
			t.Errorf("the delta against frame %d differs", i)
		}
	}
	if len(shared.caches) != maxCaches {
		t.Errorf("it keeps %d baselines", len(shared.caches))
	}
}

func TestExactRecordKeepsEveryField(t *testing.T) {
	l := NewLayout(shipType, Exact)
	rapid.Check(t, func(rt *rapid.T) {
		want := drawn(rt).value(shipType).Interface().(ship)
		if got := load[ship](l, capture(t, l, want)); !reflect.DeepEqual(got, want) {
			rt.Fatalf("got  %+v\nwant %+v", got, want)
		}
	})
}

func TestOwnerFieldsLeaveNoTraceInViewedBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d, w := drawn(t), newWorld(Viewed)
		v := d.value(shipType)
		w.live[1] = []resident{{id: 1, value: v}}
		first := w.capture()
		other, s := d.value(shipType).Interface().(ship), v.Addr().Interface().(*ship)
		s.Ammo, s.ReadyAt, s.Orders = other.Ammo, other.ReadyAt, other.Orders
		if w.capture() != first {
			t.Fatal("a change to owner fields made a new viewed frame")
		}
		twin := newWorld(Viewed)
		twin.live = w.live
		a, b := delta(Sight{Frame: first}, Sight{Frame: w.frames[0]}), delta(Sight{Frame: twin.capture()}, Sight{Frame: twin.frames[0]})
		if !bytes.Equal(a, b) {
			t.Fatalf("other owner fields turned %x into %x", a, b)
		}
	})
}

func TestFieldThatCannotTravelKeepsItsLastValue(t *testing.T) {
	l := NewLayout(shipType, Viewed)
	last, now := capture(t, l, ship{Pos: vector{1, 2}, Name: "ada"}), l.NewRecord()
	err := l.Capture(now, unsafe.Pointer(&ship{Pos: vector{5, math.NaN()}, Name: "\xff"}), last, new(Writer))
	if got := load[ship](l, now); got.Pos != (vector{5, 2}) || got.Name != "ada" || !strings.Contains(fmt.Sprint(err), "Pos.Y") {
		t.Errorf("got %+v and %v", got, err)
	}
}

func TestDeltaThatContradictsItsBaselineIsRefused(t *testing.T) {
	w := newWorld(Viewed)
	w.live[0] = []resident{{id: 2, value: reflect.ValueOf(&rock{}).Elem()}}
	first := Sight{Frame: w.capture()}
	base, err := w.nothing().next(delta(first, Sight{Frame: w.frames[0]}), first, 1)
	if err != nil {
		t.Fatal(err)
	}
	for cause, write := range map[string]func(*TableWriter){
		"too large":          func(lists *TableWriter) { lists.New(FirstProvisionalID, 0, false, 0) },
		"past the end":       func(lists *TableWriter) { lists.Known(3, 1, false) },
		"which has not come": func(lists *TableWriter) { lists.New(3, 1, false, 1) },
		"over 53 bits":       func(lists *TableWriter) { lists.Bits(0, 56) },
	} {
		lists := TableWriter{Writer: new(Writer), Partial: true}
		lists.Begin(w.layouts[0], NewOrders(w.layouts[0]))
		lists.BeginUpdates()
		write(&lists)
		lists.End()
		if _, err := base.next(lists.Bytes(), first, 2); !errors.Is(err, ErrMalformed) || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

// steadyTick returns a tick that moves, captures and indexes some rocks, and encodes them for two viewers.
func steadyTick(n int) func() {
	pool := NewPool([]*Layout{NewLayout(rockType, Viewed)}, 4)
	rocks, last := make([]rock, n), pool.Empty().Retain()
	var (
		builder Builder
		tick    clock.Tick
		grid    Grid
	)
	encoder := NewEncoder(pool.layouts)
	rows, lastRows := Selection{nil}, Selection{nil}
	return func() {
		builder.Begin(last)
		for i := range rocks {
			rocks[i].X, rocks[i].Y = math.Mod(rocks[i].X+1, 2), float64(i)
			_ = builder.Add(0, ID(i+1), unsafe.Pointer(&rocks[i]), 0)
		}
		now := builder.End()
		grid.Build(&now.Tables[0], 50)
		rows[0] = grid.Near(rows[0][:0], 0, 0, 50)
		tick++
		encoder.Encode(Sight{Frame: now}, tick+1, &Baseline{Sight: Sight{Frame: last}, Tick: tick})
		encoder.Encode(Sight{now, rows}, tick+1, &Baseline{Sight: Sight{last, lastRows}, Tick: tick})
		last.Release()
		last, rows, lastRows = now, lastRows, rows
	}
}

func TestSteadyTickAllocatesNothing(t *testing.T) {
	tick := steadyTick(200)
	for range 5 {
		tick()
	}
	if n := testing.AllocsPerRun(20, tick); n != 0 {
		t.Errorf("%v allocations a tick", n)
	}
}

func BenchmarkCaptureAndEncode1000(b *testing.B) {
	for tick := steadyTick(1000); b.Loop(); {
		tick()
	}
}
