package state

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"strings"
	"testing"
	"unsafe"

	"pgregory.net/rapid"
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
		sent, held := []Sight{{Frame: w.frames[0]}}, []*Frame{NewPool(w.layouts, 4).Empty()}
		lastIDs := []ID{0}
		var shared Encoder
		for range 8 {
			w.change(d)
			frame := w.capture()
			// Several viewers share each frame, and so the encoder's memory of it.
			for range 3 {
				now, base := d.sight(frame), d(len(sent))
				b := delta(now, sent[base])
				if got := shared.Encode(now, sent[base]); !bytes.Equal(got, b) {
					t.Fatalf("the shared encoder wrote %x, and the plain one %x", got, b)
				}
				got, err := ReadDelta(b, held[base])
				if err != nil {
					t.Fatal(err)
				}
				if want := shown(now); !maps.Equal(shown(Sight{Frame: got}), want) {
					t.Fatalf("got  %v\nwant %v", shown(Sight{Frame: got}), want)
				}
				if now.Same(sent[base]) && len(b) > 0 {
					t.Fatalf("a sight that is the same has a delta of %x", b)
				}
				checkCrossings(t, now, sent[base], lastIDs[base])
				sent, held, lastIDs = append(sent, now), append(held, got), append(lastIDs, w.lastID)
			}
		}
	})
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
	for d := seeded(1); len(w.frames) < 3*maxBaselines; w.capture() {
		w.change(d)
	}
	var shared Encoder
	now := Sight{Frame: w.capture()}
	for i, base := range w.frames {
		if !bytes.Equal(shared.Encode(now, Sight{Frame: base}), delta(now, Sight{Frame: base})) {
			t.Errorf("the delta against frame %d differs", i)
		}
	}
	if len(shared.baselines) != maxBaselines {
		t.Errorf("it keeps %d baselines", len(shared.baselines))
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
	base := w.capture()
	// A positive number is a gap, and a negative one a code. Four zero bits are also an unchanged rock.
	for cause, numbers := range map[string][]int64{
		"removes entity 1": {1, 0, -codeByID, 0}, "removes entity 2": {2, 0, -codeNext, 0, -codeByID, 0}, "removes entity 3": {3, 0, -codeByID, 0},
		"too large": {0, -codeByID, MaxSteps + 1, 0, -codeByID, 0}, "past the end": {0, -codeByID - 1}, "over 21 bits": {0, -1 << 21},
	} {
		var b Writer
		b.Bool(true)
		for _, n := range numbers {
			if n < 0 {
				b.gamma(uint64(-n))
			} else {
				b.Uint(uint64(n))
			}
		}
		b.Bool(false)
		if _, err := ReadDelta(b.Bytes(), base); !errors.Is(err, ErrMalformed) || !strings.Contains(err.Error(), cause) {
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
		encoder Encoder
		grid    Grid
	)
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
		encoder.Encode(Sight{Frame: now}, Sight{Frame: last})
		encoder.Encode(Sight{now, rows}, Sight{last, lastRows})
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
