package state

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"testing"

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
	for i := range 20 {
		w.change(v.d)
		base := v.d(len(w.frames))
		b := delta(Sight{Frame: w.capture()}, Sight{Frame: w.frames[base]})
		for n, b := range [][]byte{b, v.d.spoil(b), v.d.spoil(b[:min(len(b), 3)])} {
			vector := object{"form": form, "base": base, "hex": hex.EncodeToString(b), "keep": n == 0}
			if frame, err := ReadDelta(b, w.frames[base]); err == nil {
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
