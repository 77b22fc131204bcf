package state

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"slices"
	"testing"
	"time"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/tests/golden"
)

type (
	object  = map[string]any
	vectors struct {
		bytes.Buffer
		t *testing.T
		d dice
	}
)

// These types have what a world step adds.
type (
	vectorPuck struct {
		X      float64  `tactus:"lerp,step=0.01,axis=x"`
		Y      float64  `tactus:"lerp,step=0.000001,axis=y"`
		Glow   float64  `tactus:"lerp"`
		Spin   float64  `tactus:"angle"`
		Size   float32  `tactus:"step=0.5"`
		Trail  []vector `tactus:"len=1,step=0.5"`
		Wait   time.Duration
		Holder ID
		Charge float64 `tactus:"step=0.1,owner"`
	}
	vectorPad struct {
		DX         int8    `tactus:"min=-100,max=100,fade=150ms"`
		Lean       vector  `tactus:"step=0.01,fade=100ms"`
		Pull       float64 `tactus:"fade=1s"`
		Run        bool    `tactus:"fade=50ms"`
		Say        string  `tactus:"len=16,fade=0s"`
		Gear       int8    `tactus:"hold"`
		Kick, Jump bool    `tactus:"press"`
	}
	vectorHit struct {
		By    ID
		Force float64
		Name  string        `tactus:"len=16"`
		Chain []ID          `tactus:"len=1"`
		Dealt map[int8]int8 `tactus:"len=1"`
	}
)

var puckType, padType, hitType = described[vectorPuck](AsEntity), described[vectorPad](AsInput), described[vectorHit](AsPayload)

// TestVectors writes what TypeScript must reproduce: each line is an object whose one key says what it is.
func TestVectors(t *testing.T) {
	v := &vectors{t: t, d: seeded(1)}
	v.add("schema", sampleSchema)
	for _, c := range badSchemas {
		v.add("badSchema", c[0])
	}
	v.payloads()
	v.deltas(Viewed)
	v.deltas(Exact)
	v.inputs()
	v.blends()
	v.add("puckSchema", (&Schema{
		Game:   "pucks",
		Kinds:  []Declaration{{Name: "puck", Type: puckType, Member: true}},
		Inputs: []Declaration{{Name: "pad", Type: padType, Kind: "puck"}},
		Events: []Declaration{{Name: "hit", Type: hitType}},
	}).JSON())
	v.snaps()
	v.members()
	v.nanos()
	v.minusZero()
	v.comparisons()
	v.likenesses()
	v.fades()
	v.presses()
	golden.Check(t, "../../testdata/state.jsonl", v.Bytes())
}

// add leaves out a vector that JSON cannot hold, as when a flipped bit has made a NaN.
func (v *vectors) add(what string, vector any) {
	var unsupported *json.UnsupportedValueError
	if err := json.NewEncoder(v).Encode(object{what: vector}); err != nil && !errors.As(err, &unsupported) {
		v.t.Fatal(err)
	}
}

func (v *vectors) payloads() {
	codec := NewCodec(letterType)
	unpack := func(b []byte) any {
		got := reflect.New(letterType.goType).Elem()
		if codec.Unmarshal(b, pointer(got)) != nil {
			return nil
		}
		return plain(letterType, got)
	}
	for i := range 24 {
		value := v.d.value(letterType)
		if i < 5 {
			value.FieldByName("Half").SetFloat(float64(i) - 2.5)
			value.FieldByName("Votes").Set(reflect.ValueOf(map[string]float32{texts[i]: 1, "\uff5e": 2, "🚀": 3}))
		}
		b, err := codec.Marshal(pointer(value))
		if err != nil {
			v.t.Fatal(err)
		}
		v.add("payload", object{"value": plain(letterType, value), "hex": hex.EncodeToString(b), "read": unpack(b)})
		for range 3 {
			bad := v.d.spoil(b)
			v.add("payload", object{"hex": hex.EncodeToString(bad), "read": unpack(bad)})
		}
	}
}

// deltas gives each frame as its tables' IDs and slots, and the last as objects too.
func (v *vectors) deltas(form Form) {
	w := newWorld(form)
	encoder := NewEncoder(w.layouts)
	snapshots := []*sent{w.nothing()}
	for i := range 20 {
		w.change(v.d)
		base := v.d(len(snapshots))
		now := Sight{Frame: w.capture()}
		tick := clock.Tick(i + 1)
		b := encoder.Encode(now, tick, snapshots[base].baseline())
		for n, b := range [][]byte{b, v.d.spoil(b), v.d.spoil(b[:min(len(b), 3)])} {
			vector := object{"form": form, "base": base, "tick": tick, "hex": hex.EncodeToString(b), "keep": n == 0}
			if next, err := snapshots[base].next(b, now, tick); err == nil {
				frame := next.held.Frame
				if n == 0 {
					snapshots = append(snapshots, next)
				}
				var tables []any
				var values []any
				for kind, table := range frame.Tables {
					tables = append(tables, [2]any{append([]ID{}, table.IDs...), append([]float64{}, table.nums...)})
					for row := range table.IDs {
						values = append(values, loaded(w.types[kind], table.Layout, table.Row(row)))
					}
				}
				vector["tables"] = tables
				if i%5 == 4 && n == 0 {
					vector["values"] = values
				}
			}
			v.add("delta", vector)
		}
	}
}

func loaded(t *Type, l *Layout, r Record) any {
	value := reflect.New(t.goType).Elem()
	l.Load(pointer(value), r)
	return plain(t, value)
}

// inputs gives a run of inputs, each packed against the one before.
func (v *vectors) inputs() {
	l := stickLayout
	last := l.NewRecord()
	for range 24 {
		value := v.d.value(stickType)
		record := capture(v.t, l, value.Interface().(stick))
		clamped, _ := l.Enforce(record)
		var w Writer
		l.WriteDelta(&w, record, last)
		vector := object{"value": plain(stickType, value), "clamped": clamped, "hex": hex.EncodeToString(w.Bytes()), "rises": l.Rises(record, last)}
		scratch := l.NewRecord()
		scratch.Set(record)
		l.Latch(scratch, last)
		vector["latched"] = loaded(stickType, l, scratch)
		l.Neutralise(scratch)
		vector["neutral"] = loaded(stickType, l, scratch)
		v.add("input", vector)
		last = record
	}
}

// blends rounds its results, since sines and fused products differ between hosts.
func (v *vectors) blends() {
	l := NewLayout(shipType, Exact)
	number := func() float64 { return float64(v.d(9)-4) * 0.75 }
	for i := range 12 {
		var pair [2]Record
		for j := range pair {
			spin := [][4]float64{{0, 0, 0, 1}, {0, 0.6, 0, -0.8}, {0.5, 0.5, -0.5, 0.5}}[v.d(3)]
			pair[j] = capture(v.t, l, ship{Pos: vector{number(), 1}, Vel: vector{number(), 2}, Aim: number(), Spin: spin, Heat: float32(number())})
		}
		a, b := pair[0], pair[1]
		if i%6 == 4 {
			b.Set(a)
			b.Nums[0] += 1.0 / 128
		}
		l.SetMark(b, MarkTeleports, uint64(i%6/5))
		after := func(change func(Record)) []float64 {
			r := l.NewRecord()
			r.Set(a)
			change(r)
			for i, n := range r.Nums {
				r.Nums[i] = math.Round(n*1e6)/1e6 + 0
			}
			return r.Nums
		}
		offset := make([]float64, l.nums)
		l.Absorb(offset, b, a)
		v.add("blend", object{
			"a": a.Nums, "b": b.Nums, "differs": l.Differs(a, b),
			"blended":      after(func(r Record) { l.Blend(r, b, 0.25) }),
			"extrapolated": after(func(r Record) { l.Extrapolate(r, b, 0.5, 0.125) }),
			"displaced":    after(func(r Record) { l.Displace(r, offset) }),
		})
	}
}

// snaps has values on the grid, a rounding error short of it, between its points, and too far out for it.
func (v *vectors) snaps() {
	l := NewLayout(puckType, MemberExact)
	point := 0.01 / (1 << gridHalvings)
	for _, x := range []float64{0, 0.3, 0.1 + 0.7, 1.0 / 3, 0.4 * point, 0.9 * point, 7.6 * point, 123456.789012345, 1e12} {
		for _, sign := range []float64{1, -1} {
			n := sign * x
			value := vectorPuck{X: n, Y: n, Glow: n, Spin: n, Size: 0.3, Trail: []vector{{X: n}}}
			given := plain(puckType, reflect.ValueOf(value))
			l.Snap(unsafe.Pointer(&value))
			v.add("snap", object{"given": given, "snapped": plain(puckType, reflect.ValueOf(value))})
		}
	}
}

// members gives a run of a member's states in both forms, each packed against the one before.
func (v *vectors) members() {
	number := func() float64 { return float64(v.d(4001)-2000) / 7 }
	for _, form := range []Form{MemberViewed, MemberExact} {
		l := NewLayout(puckType, form)
		last := l.Zero()
		for range 6 {
			wait := time.Duration(v.d(1e6)) * time.Microsecond
			value := vectorPuck{X: number(), Y: number(), Spin: number(), Size: float32(number()), Trail: []vector{{X: number()}}, Wait: wait, Charge: number()}
			record := capture(v.t, l, value)
			var w Writer
			l.WriteDelta(&w, record, last)
			v.add("member", object{
				"form": form, "value": plain(puckType, reflect.ValueOf(value)),
				"hex": hex.EncodeToString(w.Bytes()), "read": loaded(puckType, l, record),
			})
			last = record
		}
	}
}

// nanos gives what a time's milliseconds become when Go has stored them and read them again.
func (v *vectors) nanos() {
	l := NewLayout(puckType, Exact)
	slot := slices.Index(capture(v.t, l, vectorPuck{Wait: time.Millisecond}).Nums, 1)
	for _, millis := range []float64{0, 0.1 + 0.2, 1000.0 / 60, -1000.0 / 60, 0.0000004, -0.0000004, 0.9999996, 86_400_000.0000016, 4e11 + 1} {
		r := l.NewRecord()
		r.Nums[slot] = millis
		v.add("nanos", [2]float64{millis, capture(v.t, l, load[vectorPuck](l, r)).Nums[slot]})
	}
}

func (v *vectors) minusZero() {
	l := NewLayout(puckType, Exact)
	var w Writer
	l.WriteDelta(&w, capture(v.t, l, vectorPuck{Glow: math.Copysign(0, -1)}), l.Zero())
	v.add("minusZero", hex.EncodeToString(w.Bytes()))
}

var sampleIDs = []ID{0, 1, 2, FirstProvisionalID + 1, FirstProvisionalID + 2}

func (v *vectors) comparisons() {
	l := NewLayout(puckType, MemberExact)
	pucks := []vectorPuck{{X: 0.005}, {X: 3, Y: 4, Glow: 9}, {Glow: 1}, {Spin: 2 * math.Pi}, {Wait: time.Microsecond}, {Trail: []vector{{}}}}
	for _, id := range sampleIDs {
		pucks = append(pucks, vectorPuck{Holder: id})
	}
	for i, first := range pucks {
		for _, second := range pucks[i:] {
			a, b := capture(v.t, l, first), capture(v.t, l, second)
			teleports := v.d(5) / 4
			l.SetMark(b, MarkTeleports, uint64(teleports))
			v.add("comparison", object{
				"a": loaded(puckType, l, a), "b": loaded(puckType, l, b), "teleports": teleports,
				"differs": l.Differs(a, b), "distance": l.Distance(a, b),
			})
		}
	}
}

func (v *vectors) likenesses() {
	codec := NewCodec(hitType)
	hits := []vectorHit{{Force: 2}, {Name: "a"}, {Dealt: map[int8]int8{1: 1}}, {Dealt: map[int8]int8{1: 2}}, {Dealt: map[int8]int8{2: 1}}}
	for _, id := range sampleIDs {
		hits = append(hits, vectorHit{By: id}, vectorHit{Chain: []ID{id}})
	}
	var packed [][]byte
	for _, hit := range hits {
		b, err := codec.Marshal(unsafe.Pointer(&hit))
		if err != nil {
			v.t.Fatal(err)
		}
		packed = append(packed, b)
	}
	for _, a := range packed {
		alike := []bool{}
		for _, b := range packed {
			alike = append(alike, codec.Alike(a, b))
		}
		v.add("likeness", object{"hex": hex.EncodeToString(a), "alike": alike})
	}
}

func (v *vectors) fades() {
	l := NewLayout(padType, Input)
	pad := vectorPad{DX: -77, Lean: vector{0.33, -1}, Pull: 0.7, Run: true, Say: "hi", Gear: 2, Kick: true}
	for _, age := range []float64{1000.0 / 60, 49, 50, 99.9, 100, 149.5, 150, 2000} {
		r := capture(v.t, l, pad)
		given := loaded(padType, l, r)
		l.Fade(r, age)
		v.add("fade", object{"given": given, "age": age, "faded": loaded(padType, l, r)})
	}
}

// presses gives a run of ticks, each of which takes in some inputs and then applies the newest.
func (v *vectors) presses() {
	l := NewLayout(padType, Input)
	presses := NewPresses(l)
	newest := l.NewRecord()
	for tick := range 60 {
		taken := []any{}
		for range []int{0, 0, 1, 1, 1, 4, 40}[v.d(6+tick/50)] {
			newest = capture(v.t, l, vectorPad{Gear: int8(v.d(9)), Kick: v.d(2) == 0, Jump: v.d(4) == 0})
			presses.Take(newest)
			taken = append(taken, newest.Nums)
		}
		applied := l.NewRecord()
		applied.Set(newest)
		presses.Apply(applied)
		resets := tick%20 == 19
		if resets {
			presses.Reset(applied)
		}
		v.add("presses", object{"taken": taken, "applied": applied.Nums, "resets": resets})
	}
}
