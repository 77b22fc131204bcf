package state

import (
	"encoding/hex"
	"slices"
	"testing"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/tests/golden"
)

// TestVectorsOfSamples writes runs of whole and partial tables, with the samples that they give and what is drawn from those.
func TestVectorsOfSamples(t *testing.T) {
	v := &vectors{t: t, d: seeded(2)}
	v.add("schema", sampleSchema)
	v.samples(Viewed)
	v.samples(Exact)
	golden.Check(t, "../../testdata/samples.jsonl", v.Bytes())
}

func (v *vectors) samples(form Form) {
	f := &flight{t: v.t, d: v.d, layouts: []*Layout{NewLayout(rockType, form), NewLayout(shipType, form)}}
	decoder := NewDecoder(f.layouts)
	// Parcel 1 holds a rock, and parcel 2 a ship.
	decoder.Parcel = func(number uint64, l *Layout) (Record, bool) {
		return f.record(slices.Index(f.layouts, l), 1, 0), number == uint64(slices.Index(f.layouts, l))+1
	}
	v.add("parcels", object{"form": form, "nums": [][]float64{f.record(0, 1, 0).Nums, f.record(1, 1, 0).Nums}})
	orders := []*Orders{NewOrders(f.layouts[0]), NewOrders(f.layouts[1])}
	held := []Held{{Frame: NewPool(f.layouts, 4).Empty()}}
	tick := clock.Tick(0)
	for range 40 {
		base := max(0, len(held)-1-v.d(3))
		carried := len(held) - 1
		if v.d(8) == 0 {
			carried = base
		}
		var w Writer
		for kind := range f.layouts {
			f.writeTable(&w, kind, tick, held[base], orders[kind])
		}
		b := w.Bytes()
		if len(held)%17 == 0 {
			b = nil
		}
		for n, b := range [][]byte{b, v.d.spoil(b), v.d.spoil(b[:min(len(b), 4)])} {
			vector := object{"form": form, "tick": tick, "base": base, "carried": carried, "hex": hex.EncodeToString(b), "keep": n == 0}
			frame, err := decoder.Decode(b, tick, held[base], held[carried])
			if n == 0 && err != nil {
				v.t.Fatal(err)
			}
			if err == nil {
				next := Held{Frame: frame, Tick: tick}
				vector["read"] = object{
					"rows": heldRows(next), "meanAge": next.MeanAge(),
					"entered": append([]ID{}, decoder.Entered...), "kindBits": decoder.KindBits,
				}
				if n == 0 {
					held = append(held, next)
				}
			}
			v.add("delta", vector)
		}
		tick += []clock.Tick{1, 1, 1, 1, 2, 3, 9, MaxExtension + 6}[v.d(8)]
	}
}

// heldRows gives each entity as its ID, its sample's tick, the ticks of its fade, its age, its velocity by slot if it is
// moving, and the record that is drawn.
func heldRows(h Held) []any {
	rows := []any{}
	drawn := h.Show()
	for kind := range h.Frame.Tables {
		table := &h.Frame.Tables[kind]
		for row, id := range table.IDs {
			var s Sample
			var fade Fade
			table.loadSample(&s, row, h.Tick)
			if table.held.partial {
				fade = table.fade(row)
			}
			var velocity []float64
			if s.Moving {
				for _, f := range table.Layout.floats {
					velocity = append(velocity, s.Velocity[f.slot])
				}
			}
			age, _ := h.Age(kind, id)
			rows = append(rows, []any{id, s.Tick, fade.Ticks, age, velocity, drawn.Tables[kind].Row(row).Nums})
		}
	}
	return rows
}

// A flight has three rocks and two ships on curved paths, and lists any of them in any way that a table can.
type flight struct {
	t       *testing.T
	d       dice
	layouts []*Layout
}

func (f *flight) record(kind int, id ID, tick clock.Tick) Record {
	// Products are of integers, so that no host fuses one with a sum.
	curve := func(speed, bend int) float64 { return float64(speed*int(id)*int(tick)+bend*int(tick*tick%97)) / 70 }
	l := f.layouts[kind]
	r := l.NewRecord()
	var err error
	if kind == 0 {
		value := rock{X: curve(90, 5), Y: curve(0, int(id)-1), Mass: curve(int(id)%2*35, 0)}
		err = l.Capture(r, unsafe.Pointer(&value), l.Zero(), new(Writer))
	} else {
		value := ship{
			Pos: vector{curve(-3, 1), 4}, Aim: curve(9, 1), Spin: [4]float64{0, curve(0, 1) / 2, 0, 1},
			Heat: float32(curve(1, 0)), Fuel: float32(curve(-2, 0)), HP: int16(tick / 50),
		}
		err = l.Capture(r, unsafe.Pointer(&value), l.Zero(), new(Writer))
	}
	if err != nil {
		f.t.Fatal(err)
	}
	l.SetMark(r, MarkTeleports, uint64(tick+40*clock.Tick(id))/200)
	return r
}

func (f *flight) writeTable(w *Writer, kind int, tick clock.Tick, base Held, orders *Orders) {
	if f.d(10) == 0 {
		w.Bool(false)
		return
	}
	l := f.layouts[kind]
	ids := [][]ID{{1, 2, 5}, {3, 4}}[kind]
	lists := TableWriter{Writer: w, Partial: f.d(4) > 0}
	if lists.Partial {
		lists.GapOrder = uint(f.d(3))
	}
	orders.Adapt()
	lists.Begin(l, orders)
	for _, id := range ids {
		if f.d(12) == 0 {
			lists.Remove(id)
		}
	}
	lists.BeginUpdates()
	old := &base.Frame.Tables[kind]
	for _, id := range ids {
		place, isHeld := slices.BinarySearch(old.IDs, id)
		next, _ := slices.BinarySearch(old.IDs, id+1)
		switch how := f.d(20); {
		case how < 7:
		case how == 7 && lists.Partial:
			lists.New(id, next, false, uint64(kind)+1)
		case how == 8 || !isHeld:
			lists.New(id, next, f.d(2) == 0, 0)
			l.WriteDelta(w, f.record(kind, id, tick), l.Zero())
		default:
			lists.Known(id, place, how == 9)
			var s Sample
			old.loadSample(&s, place, base.Tick)
			l.WriteUpdate(w, new(f.record(kind, id, tick)), &s, tick, orders)
		}
	}
	lists.End()
}
