package state

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/tactus-netcode/tactus/internal/tests/golden"
)

// Between them these types hold every shape of blob.
type (
	tile struct {
		Kind uint8
		HP   int16
		seen bool
		Wet  bool
	}
	chest struct {
		Name  string `tactus:"len=16"`
		Slots [24]int32
		Notes [2]string `tactus:"len=16"`
		Loot  []uint16  `tactus:"len=4096"`
		Opens time.Duration
		Lid   float32 `tactus:"angle"`
	}
	level struct {
		Ground []uint8            `tactus:"len=65536"`
		Rows   [][]uint8          `tactus:"len=256"`
		Tiles  []tile             `tactus:"len=65536"`
		Path   []vector           `tactus:"len=65536,step=0.5"`
		Queue  []int              `tactus:"len=65536"`
		Log    []string           `tactus:"len=4096"`
		Scores map[int32]int      `tactus:"len=4096"`
		Chests map[string]chest   `tactus:"len=4096"`
		Flags  map[uint8]struct{} `tactus:"len=256"`
		Turn   int
	}
)

var (
	levelType   = described[level](AsEntity)
	levelLayout = NewLayout(levelType, Viewed)
)

func series[T any](n int, item func(i int) T) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = item(i)
	}
	return s
}

func largeLevel() *level {
	d := seeded(1)
	ground := func(int) uint8 { return uint8(d(16)) }
	v := &level{
		Ground: series(65000, ground),
		Rows:   series(255, func(int) []uint8 { return series(256, ground) }),
		Tiles:  series(65536, func(int) tile { return tile{Kind: ground(0), HP: int16(d(100)), seen: true} }),
		Path:   series(4096, func(int) vector { return vector{float64(d(1000)) / 7, float64(d(1000)) / 7} }),
		Queue:  series(1000, func(int) int { return d(1000) }),
		Log:    series(1000, func(i int) string { return fmt.Sprint("line ", i) }),
		Scores: map[int32]int{},
		Chests: map[string]chest{},
	}
	for i := range 4000 {
		v.Scores[int32(2*i-4000)] = d(1000)
	}
	for i := range 100 {
		v.Chests[fmt.Sprint("treasure ", i)] = chest{Name: "oak", Slots: [24]int32{9: 1 << 20}, Loot: series(500, func(int) uint16 { return uint16(d(999)) })}
	}
	return v
}

// patched returns the delta between two records, having checked that it turns the one into the other.
func patched(t testing.TB, l *Layout, now, base Record) []byte {
	t.Helper()
	var w Writer
	l.WriteDelta(&w, now, base)
	got := l.NewRecord()
	got.Set(base)
	r := NewReader(w.Bytes())
	l.ReadDelta(&r, got)
	if err := r.Finish(); err != nil || !got.Equal(now) {
		t.Fatalf("the patch does not give the new record: %v", err)
	}
	return w.Bytes()
}

func TestAChangeCostsItsElements(t *testing.T) {
	cases := []struct {
		name   string
		bytes  int
		change func(v *level)
	}{
		{"edit", 8, func(v *level) { v.Ground[40000] = 99 }},
		{"append", 8, func(v *level) { v.Ground = append(v.Ground, 99) }},
		{"insert", 8, func(v *level) { v.Ground = slices.Insert(v.Ground, 30000, 99) }},
		{"remove", 10, func(v *level) { v.Ground = slices.Delete(v.Ground, 100, 20000) }},
		{"edit, insert and remove", 20, func(v *level) {
			v.Ground[7] = 99
			v.Ground = slices.Delete(slices.Insert(v.Ground, 3000, 99, 98), 50000, 50003)
		}},
		{"1000 edits", 3600, func(v *level) {
			for i := range 1000 {
				v.Ground[i*61] = 99
			}
		}},
		{"500 removals", 1200, func(v *level) {
			for i := range 500 {
				v.Ground = slices.Delete(v.Ground, i*100, i*100+1)
			}
		}},
		{"queue", 10, func(v *level) { v.Queue = append(v.Queue[1:], 5) }},
		{"queue, by more than half", 470, func(v *level) { v.Queue = append(v.Queue[600:], series(600, func(int) int { return 2 })...) }},
		{"queue of strings", 12, func(v *level) { v.Log = append(v.Log[2:], "new") }},
		{"tile of a row", 10, func(v *level) { v.Rows[100][100] = 99 }},
		{"scroll the rows", 10, func(v *level) { v.Rows = append(v.Rows[1:], []uint8{1}) }},
		{"field of a tile", 8, func(v *level) { v.Tiles[40000].Wet = true }},
		{"field that is not sent", 2, func(v *level) { v.Tiles[40000].seen = false }},
		{"less than a step", 2, func(v *level) { v.Path[9].X = math.Round(v.Path[9].X*2)/2 + 0.01 }},
		{"set, add and delete", 16, func(v *level) {
			v.Scores[-2000] = -1
			v.Scores[1] = 1
			delete(v.Scores, 3000)
		}},
		{"slice in a struct in a map", 12, func(v *level) { v.Chests["treasure 50"].Loot[250] = 1000 }},
		{"array in a struct in a map", 10, func(v *level) {
			c := v.Chests["treasure 50"]
			c.Slots[20] = 1
			v.Chests["treasure 50"] = c
		}},
		{"empty", 3, func(v *level) { v.Ground = nil }},
	}
	base := capture(t, levelLayout, *largeLevel())
	for _, c := range cases {
		v := largeLevel()
		c.change(v)
		if got := len(patched(t, levelLayout, capture(t, levelLayout, *v), base)); got > c.bytes {
			t.Errorf("%s: %d bytes, want at most %d", c.name, got, c.bytes)
		}
	}
}

func TestRepeatsDoNotMisleadAPatch(t *testing.T) {
	for seed := range uint64(20) {
		d := seeded(seed)
		v := level{Ground: make([]uint8, 60000)}
		for range 300 {
			v.Ground[d(len(v.Ground))] = 1
		}
		base := capture(t, levelLayout, v)
		for range 10 {
			v.Ground[d(len(v.Ground))] ^= 1
		}
		edited := capture(t, levelLayout, v)
		v.Ground = append(v.Ground[1+d(100):], 1)
		edits := len(patched(t, levelLayout, edited, base))
		shift := len(patched(t, levelLayout, capture(t, levelLayout, v), edited))
		// Without finding the shift, a patch would edit 600 tiles.
		if edits > 40 || shift > 150 {
			t.Errorf("seed %d: ten edits took %d bytes, and a shift %d", seed, edits, shift)
		}
	}
}

// mutate changes a little of v in place, as a game would, and keeps its slices and maps short.
func (d dice) mutate(t *Type, v reflect.Value) {
	fresh := func(t *Type) reflect.Value {
		item := reflect.New(t.goType).Elem()
		for range 3 {
			d.mutate(t, item)
		}
		return item
	}
	switch t.Kind {
	case Struct:
		for _, f := range t.Fields {
			if d(3) == 0 {
				d.mutate(f, v.FieldByName(f.goName))
			}
		}
	case Array:
		d.mutate(t.Elem, v.Index(d(t.Len)))
	case Slice:
		at := d(v.Len() + 1)
		switch choice := d(4); {
		case choice == 0 && at < v.Len():
			d.mutate(t.Elem, v.Index(at))
		case choice == 1 || v.Len() > 60:
			v.Set(reflect.AppendSlice(v.Slice(0, at), v.Slice(min(at+1+d(4), v.Len()), v.Len())))
		default:
			grown := reflect.AppendSlice(reflect.Zero(v.Type()), v.Slice(0, at))
			for range 1 + d(3) {
				grown = reflect.Append(grown, fresh(t.Elem))
			}
			v.Set(reflect.AppendSlice(grown, v.Slice(at, v.Len())))
		}
	case Map:
		if v.IsNil() {
			v.Set(reflect.MakeMap(v.Type()))
		}
		key := fresh(t.Key)
		item := reflect.New(t.Elem.goType).Elem()
		if old := v.MapIndex(key); old.IsValid() {
			item.Set(old)
		}
		d.mutate(t.Elem, item)
		if d(4) == 0 {
			item = reflect.Value{}
		}
		v.SetMapIndex(key, item)
	default:
		d.fill(t, v)
	}
}

// history returns the records of a level that changes in place, as a builder captures them.
func history(t testing.TB, l *Layout, seed uint64, ticks int, each func(live reflect.Value, r Record)) []Record {
	d := seeded(seed)
	live := reflect.New(levelType.goType).Elem()
	records := []Record{l.Zero()}
	frame := NewPool([]*Layout{l}, 0).Empty()
	var b Builder
	for range ticks {
		d.mutate(levelType, live)
		b.Begin(frame)
		if err := b.Add(0, 1, pointer(live)); err != nil {
			t.Fatal(err)
		}
		frame = b.End()
		records = append(records, frame.Tables[0].Row(0))
		each(live, frame.Tables[0].Row(0))
	}
	return records
}

func TestPatchesFollowAnyChange(t *testing.T) {
	for seed := range uint64(20) {
		form := []Form{Viewed, Exact}[seed%2]
		l := NewLayout(levelType, form)
		// The payload codec shares no code with blobs, so it says independently what should arrive.
		codec := newCodec(levelType, forms[form].precision, false)
		records := history(t, l, seed, 120, func(live reflect.Value, r Record) {
			want := reflect.New(levelType.goType).Elem()
			b, err := codec.Marshal(pointer(live))
			if err = cmp.Or(err, codec.Unmarshal(b, pointer(want))); err != nil {
				t.Fatal(err)
			}
			if got := load[level](l, r); !reflect.DeepEqual(got, want.Interface()) {
				t.Fatalf("seed %d: got %+v, want %+v", seed, got, want)
			}
			if !r.Equal(capture(t, l, live.Interface().(level))) {
				t.Fatalf("seed %d: a blob depends on the one before", seed)
			}
		})
		d := seeded(seed)
		for i, now := range records {
			whole := len(patched(t, l, now, l.Zero()))
			for _, base := range []int{max(i-1, 0), max(i-8, 0), d(len(records))} {
				// A field that has become empty costs 5 bits more than against zeros.
				if got := len(patched(t, l, now, records[base])); got > whole+16 {
					t.Fatalf("seed %d: a patch of %d bytes, where the whole has %d", seed, got, whole)
				}
			}
		}
	}
}

func TestABadElementKeepsTheLastValue(t *testing.T) {
	for want, spoil := range map[string]func(v *level){
		"field Path field Y is NaN":        func(v *level) { v.Path[4000].Y = math.NaN() },
		"field Queue is 1e+18":             func(v *level) { v.Queue[999] = 1e18 },
		"field Log is not valid UTF-8":     func(v *level) { v.Log[5] = "\xff" },
		"field Rows has 257 elements":      func(v *level) { v.Rows[3] = make([]uint8, 257) },
		"field Chests field Name has 17 b": func(v *level) { v.Chests["x"] = chest{Name: strings.Repeat("a", 17)} },
	} {
		v := largeLevel()
		last := capture(t, levelLayout, *v)
		spoil(v)
		now := levelLayout.NewRecord()
		err := levelLayout.Capture(now, unsafe.Pointer(v), last, new(Writer))
		if err == nil || !strings.Contains(err.Error(), want) || !now.Equal(last) {
			t.Errorf("want %q and the last record, got %v", want, err)
		}
	}
}

// levelTick returns a function that captures a level again, and the builder that does so.
func levelTick(t testing.TB, v *level) (func(), *Builder) {
	frame := NewPool([]*Layout{levelLayout}, 2).Empty().Retain()
	b := new(Builder)
	tick := func() {
		b.Begin(frame)
		if err := b.Add(0, 1, unsafe.Pointer(v)); err != nil {
			t.Fatal(err)
		}
		last := frame
		frame = b.End()
		last.Release()
	}
	tick()
	tick()
	return tick, b
}

func TestUnchangedBlobsAndRepeatedPatchesAllocateNothing(t *testing.T) {
	v := largeLevel()
	base := capture(t, levelLayout, *v)
	v.Rows[9][9] = 99
	now := capture(t, levelLayout, *v)
	tick, _ := levelTick(t, v)
	var w Writer
	allocs := testing.AllocsPerRun(5, func() {
		tick()
		w.Reset()
		levelLayout.WriteDelta(&w, now, base)
	})
	if allocs != 0 || len(w.blobs.patches.spans) != 1 || !bytes.Equal(w.Bytes(), patched(t, levelLayout, now, base)) {
		t.Errorf("%v allocations, %d patches made, and the last is %x", allocs, len(w.blobs.patches.spans), w.Bytes())
	}
}

func TestKeptCopiesGoWithTheirSlices(t *testing.T) {
	v := largeLevel()
	tick, b := levelTick(t, v)
	before := len(b.scratch.blobs.copies.byField)
	*v = level{}
	tick()
	tick()
	if after := len(b.scratch.blobs.copies.byField); before != 2 || after != 0 {
		t.Errorf("%d copies for the tiles and the path, and %d once they are gone", before, after)
	}
}

func TestReloadKeepsUnchangedSlices(t *testing.T) {
	v := level{Ground: []uint8{1}, Queue: []int{1}}
	held := capture(t, levelLayout, v)
	first := load[level](levelLayout, held)
	second := first
	v.Queue[0] = 2
	levelLayout.Reload(unsafe.Pointer(&second), capture(t, levelLayout, v), held)
	if &second.Ground[0] != &first.Ground[0] || first.Queue[0] != 1 || second.Queue[0] != 2 {
		t.Errorf("%+v became %+v", first, second)
	}
}

var hostileBase = level{Ground: make([]uint8, 65536), Queue: []int{1, 2, 3}, Scores: map[int32]int{1: 1, 5: 5}, Chests: map[string]chest{"a": {}}}

// hostilePatches returns deltas against hostileBase, by the errors that they must get.
func hostilePatches() [][2]string {
	runs := func(w *Writer, op, kept, n uint64) {
		w.Bits(op, opBits)
		w.Uint(kept)
		w.gamma(n)
	}
	var patches [][2]string
	add := func(want, field string, write func(w *Writer)) {
		var w Writer
		for _, f := range levelLayout.leaves {
			w.Bool(f.path == field)
			if f.path == field {
				w.Bool(true)
				write(&w)
				w.Bits(opEnd, opBits)
			}
		}
		patches = append(patches, [2]string{want, string(w.Bytes())})
	}
	add("past its end", "Queue", func(w *Writer) { runs(w, opRemove, 1, 3) })
	add("past its end", "Queue", func(w *Writer) { runs(w, opEdit, 3, 1) })
	add("past its end", "Queue", func(w *Writer) { runs(w, opInsert, 1<<50, 1) })
	add("cut short", "Queue", func(w *Writer) { runs(w, opInsert, 0, 1<<20) })
	add("65537 elements", "Ground", func(w *Writer) {
		runs(w, opInsert, 0, 1)
		w.Int(0)
	})
	for _, key := range []int64{1, 5, 6} {
		add("keys that do not rise", "Scores", func(w *Writer) {
			runs(w, opInsert, 1, 1)
			w.Int(key)
			w.Int(0)
		})
	}
	add("23 elements", "Chests", func(w *Writer) {
		runs(w, opEdit, 0, 1)
		w.Bits(0b110, 3) // the name is the same, and the slots have runs
		runs(w, opRemove, 0, 1)
		w.Bits(0, opBits+4)
	})
	return patches
}

func TestHostilePatchesAreRefused(t *testing.T) {
	for _, c := range hostilePatches() {
		r := NewReader([]byte(c[1]))
		levelLayout.ReadDelta(&r, capture(t, levelLayout, hostileBase))
		if err := r.Finish(); !refused(t, err) || !strings.Contains(err.Error(), c[0]) {
			t.Errorf("%x: got %v, want %q", c[1], err, c[0])
		}
	}
}

// TestPatchVectors writes what TypeScript must reproduce. Each delta is against one of those kept before it, or zeros.
func TestPatchVectors(t *testing.T) {
	v := &vectors{t: t, d: seeded(1)}
	v.add("type", levelType)
	for _, form := range []Form{Viewed, Exact} {
		l := NewLayout(levelType, form)
		records := history(t, l, uint64(form), 40, func(reflect.Value, Record) {})
		for i := 1; i < len(records); i++ {
			base := max(0, i-1-v.d(4))
			b := patched(t, l, records[i], records[base])
			vector := object{"form": form, "base": base, "hex": hex.EncodeToString(b), "keep": true}
			if i%20 == 0 {
				vector["value"] = loaded(levelType, l, records[i])
				vector["whole"] = hex.EncodeToString(patched(t, l, records[i], l.Zero()))
			}
			v.add("patch", vector)
		}
	}
	for _, c := range hostilePatches() {
		v.add("hostile", object{"hex": hex.EncodeToString([]byte(c[1])), "error": c[0]})
	}
	golden.Check(t, "../../testdata/patches.jsonl", v.Bytes())
}

func FuzzPatch(f *testing.F) {
	l := NewLayout(levelType, Exact)
	records := history(f, l, 1, 60, func(reflect.Value, Record) {})
	base := records[45]
	for _, now := range records[35:] {
		f.Add(patched(f, l, now, base))
	}
	// A client without the game's types holds blobs in another form.
	var foreign Type
	text, _ := json.Marshal(levelType)
	if err := json.Unmarshal(text, &foreign); err != nil {
		f.Fatal(err)
	}
	untyped := NewLayout(&foreign, Exact)
	untypedBase := untyped.NewRecord()
	r := NewReader(patched(f, l, base, l.Zero()))
	untyped.ReadDelta(&r, untypedBase)
	f.Fuzz(func(t *testing.T, b []byte) {
		for i, l := range []*Layout{l, untyped} {
			base := []Record{base, untypedBase}[i]
			got := l.NewRecord()
			got.Set(base)
			r := NewReader(b)
			l.ReadDelta(&r, got)
			if refused(t, r.Finish()) {
				continue
			}
			for slot, blob := range got.Blobs {
				if len(blob) > len(base.Blobs[slot])+32*len(b) {
					t.Fatalf("%d bytes made a blob of %d", len(b), len(blob))
				}
			}
			if l == untyped {
				patched(t, l, got, base)
				patched(t, l, base, got)
			} else {
				load[level](l, got)
			}
		}
	})
}

// BenchmarkBlobs measures each field of a large level by itself. Marshal is the cost of packing all of it.
func BenchmarkBlobs(b *testing.B) {
	large := reflect.ValueOf(largeLevel()).Elem()
	for _, name := range []string{"Ground", "Rows", "Tiles", "Path", "Log", "Scores", "Chests"} {
		v := new(level)
		field := reflect.ValueOf(v).Elem().FieldByName(name)
		field.Set(large.FieldByName(name))
		base := capture(b, levelLayout, *v)
		measure := func(what string, f func()) {
			b.Run(name+"/"+what, func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					f()
				}
			})
		}
		var w Writer
		codec := newCodec(levelType, declared, false)
		measure("marshal", func() {
			w.Reset()
			_ = codec.write(&w, unsafe.Pointer(v))
		})
		tick, _ := levelTick(b, v)
		measure("unchanged", tick)
		measure("load", func() { load[level](levelLayout, base) })
		now := base
		for d := seeded(1); now.Equal(base); now = capture(b, levelLayout, *v) {
			d.mutate(levelType.field(strings.ToLower(name)), field)
		}
		measure("diff", func() {
			w.Reset()
			w.blobWork().patches.makeRoom(maxCachedBytes)
			levelLayout.WriteDelta(&w, now, base)
		})
		patch := patched(b, levelLayout, now, base)
		got := levelLayout.NewRecord()
		measure("apply", func() {
			got.Set(base)
			r := NewReader(patch)
			levelLayout.ReadDelta(&r, got)
		})
	}
}
