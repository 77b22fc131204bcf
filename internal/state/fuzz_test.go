package state

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"testing"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
)

func refused(t *testing.T, err error) bool {
	if err != nil && !errors.Is(err, ErrMalformed) {
		t.Fatalf("an error that is not ErrMalformed: %v", err)
	}
	return err != nil
}

func FuzzEntityDelta(f *testing.F) {
	w, d := newWorld(Exact), seeded(1)
	encoder := NewEncoder(w.layouts)
	base := w.nothing()
	for tick := range clock.Tick(12) {
		w.change(d)
		now := Sight{Frame: w.capture()}
		b := slices.Clone(encoder.Encode(now, tick+1, base.baseline()))
		if tick >= 6 {
			f.Add(b)
			continue
		}
		var err error
		if base, err = base.next(b, now, tick+1); err != nil {
			f.Fatal(err)
		}
	}
	partial := TableWriter{Writer: new(Writer), Partial: true, GapOrder: 2}
	partial.Begin(w.layouts[0], NewOrders(w.layouts[0]))
	partial.Remove(1)
	partial.BeginUpdates()
	partial.End()
	f.Add(partial.Bytes())
	before := shown(Sight{Frame: base.held.Frame})
	f.Fuzz(func(t *testing.T, b []byte) {
		next, err := base.next(b, base.sight, 9)
		frame := next.held.Frame
		if !maps.Equal(shown(Sight{Frame: base.held.Frame}), before) {
			t.Fatal("the baseline changed")
		}
		if refused(t, err) {
			return
		}
		for kind, table := range frame.Tables {
			if !slices.IsSorted(table.IDs) || len(slices.Compact(slices.Clone(table.IDs))) != len(table.IDs) {
				t.Fatalf("the IDs do not rise: %v", table.IDs)
			}
			for row := range table.IDs {
				table.Layout.Load(reflect.New(w.types[kind].goType).UnsafePointer(), table.Row(row))
			}
		}
		next.held.Show().Release()
		frame.Release()
	})
}

func FuzzInputRecord(f *testing.F) {
	l := stickLayout
	for seed := range uint64(8) {
		var w Writer
		l.WriteDelta(&w, capture(f, l, seeded(seed).value(stickType).Interface().(stick)), l.Zero())
		f.Add(w.Bytes())
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		r, record := NewReader(b), l.NewRecord()
		l.ReadDelta(&r, record)
		if refused(t, r.Finish()) {
			return
		}
		if _, err := l.Enforce(record); err != nil {
			return
		}
		// The payload codec refuses whatever is outside a range or a bound, and so checks what a step would get.
		in := load[stick](l, record)
		if _, err := NewCodec(stickType).Marshal(unsafe.Pointer(&in)); err != nil {
			t.Fatalf("a step would get %+v: %v", in, err)
		}
	})
}

func FuzzPayload(f *testing.F) {
	codec := NewCodec(letterType)
	for seed := range uint64(8) {
		b, _ := codec.Marshal(pointer(seeded(seed).value(letterType)))
		f.Add(b)
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		var first, second letter
		bad := refused(t, codec.Unmarshal(b, unsafe.Pointer(&first)))
		if refused(t, codec.Unmarshal(b, nil)) != bad {
			t.Fatal("checking and unpacking disagree")
		}
		if bad {
			return
		}
		again, err := codec.Marshal(unsafe.Pointer(&first))
		if err = errors.Join(err, codec.Unmarshal(again, unsafe.Pointer(&second))); err != nil || !reflect.DeepEqual(first, second) {
			t.Fatalf("%+v came back as %+v: %v", first, second, err)
		}
	})
}

// FuzzSchema does with a parsed schema all that a client without the game's types does.
func FuzzSchema(f *testing.F) {
	f.Add(sampleSchema, []byte{0x21, 0xfe, 0x13, 0, 0, 0, 0})
	for _, c := range slices.Concat(badSchemas, unsafeSchemas) {
		f.Add(c[0], []byte{0xff, 1})
	}
	f.Fuzz(func(t *testing.T, text string, b []byte) {
		s, err := ParseSchema(text)
		if err != nil {
			return
		}
		Difference(text, sampleSchema)
		for _, d := range slices.Concat(s.Kinds, s.Inputs, s.Events, s.Messages) {
			refused(t, NewCodec(d.Type).Unmarshal(b, nil))
			if d.Reply != nil {
				refused(t, NewCodec(d.Reply).Unmarshal(b, nil))
			}
			for _, form := range []Form{Viewed, Exact, Input} {
				l := NewLayout(d.Type, form)
				if form != Input {
					nothing := Held{Frame: NewPool([]*Layout{l}, 0).Empty()}
					_, err := NewDecoder([]*Layout{l}).Decode(b, 1, nothing, nothing)
					refused(t, err)
				}
				r, record, offset := NewReader(b), l.NewRecord(), make([]float64, l.nums)
				l.ReadDelta(&r, record)
				if form == Input {
					l.Randomise(record, func() float64 { return 0.5 })
					l.Latch(record, l.Zero())
					l.WriteDelta(new(Writer), record, l.Zero())
					l.Neutralise(record)
					continue
				}
				l.Blend(record, l.Zero(), 0.5)
				l.Extrapolate(record, l.Zero(), 1, 1)
				l.Coast(record, 1)
				l.Differs(record, l.Zero())
				l.Absorb(offset, record, l.Zero())
				l.Displace(record, offset)
			}
		}
	})
}
