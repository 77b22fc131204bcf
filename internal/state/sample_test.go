package state

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"
	"unsafe"

	"pgregory.net/rapid"

	"github.com/tactus-netcode/tactus/clock"
)

// Between them these types hold every kind of field.
type (
	vector struct{ X, Y float64 }
	ship   struct {
		Pos     vector     `tactus:"lerp,step=0.01,vel=Vel"`
		Vel     vector     `tactus:"step=0.25"`
		Aim     float64    `tactus:"angle"`
		Spin    [4]float64 `tactus:"quat"`
		Heat    float32    `tactus:"lerp"`
		Fuel    float32    `tactus:"step=0.1"`
		HP      int16
		Alive   bool
		Name    string              `tactus:"len=16"`
		Cargo   map[string][]uint16 `tactus:"len=3"`
		Ammo    int                 `tactus:"owner"`
		ReadyAt clock.NetworkTime   `tactus:"owner"`
		Orders  []string            `tactus:"owner,len=2"`
	}
	rock struct {
		X    float64 `tactus:"lerp,step=0.5,axis=x"`
		Y    float64 `tactus:"lerp,step=0.5,axis=y"`
		Mass float64
	}
	stick struct {
		DX     int8    `tactus:"min=-1,max=1"`
		Pull   float32 `tactus:"min=-0.1,max=0.1"`
		Zoom   float64 `tactus:"step=0.25,min=-0.1,max=2.1"`
		Weapon uint8   `tactus:"min=1,max=3"`
		Aim    float64 `tactus:"angle,hold"`
		Fire   bool    `tactus:"press"`
		Say    string  `tactus:"len=16"`
		Picks  []ID    `tactus:"len=2,hold"`
	}
	letter struct {
		Text  string `tactus:"len=16"`
		Wait  time.Duration
		Sent  clock.WallMillis
		Size  uint32
		Drift int32
		Half  float64 `tactus:"step=1"`
		Grid  [2][2]bool
		Route []vector            `tactus:"len=2,step=0.5"`
		Votes map[string]float32  `tactus:"len=4"`
		Seats map[int64]struct{}  `tactus:"len=4"`
		Rows  map[uint8][]float64 `tactus:"len=2"`
	}
)

var (
	shipType, rockType    = described[ship](AsEntity), described[rock](AsEntity)
	stickType, letterType = described[stick](AsInput), described[letter](AsPayload)
	sampleSchema          = (&Schema{
		Game:   "sample",
		Kinds:  []Declaration{{Name: "rock", Type: rockType}, {Name: "ship", Type: shipType}},
		Inputs: []Declaration{{Name: "stick", Type: stickType, Kind: "ship"}},
		Messages: []Declaration{
			{Name: "letter", Mode: Request, Type: letterType, Reply: letterType},
		},
	}).JSON()
)

func described[T any](use Use) *Type {
	t, err := Describe(reflect.TypeFor[T](), use)
	if err != nil {
		panic(err)
	}
	return t
}

// A dice returns a number from 0 up to n, from rapid or from a seed.
type dice func(n int) int

func drawn(t *rapid.T) dice { return func(n int) int { return rapid.IntRange(0, n-1).Draw(t, "n") } }

func seeded(seed uint64) dice { return rand.New(rand.NewPCG(seed, 0)).IntN }

// The last two sort one way as UTF-8, and the other as UTF-16.
var texts = []string{"", "a", "b", "ab", "\ufeffbom", "größe", "\x00", "__proto__", "\uff5e", "🚀"}

// fill sets v to a value that can travel, but that is not rounded and need not keep to a min or max.
func (d dice) fill(t *Type, v reflect.Value) {
	switch t.Kind {
	case Bool:
		v.SetBool(d(2) == 1)
	case String:
		v.SetString(texts[d(len(texts))])
	case Float:
		v.SetFloat(float64(d(4001)-2000) / []float64{8, 200, 7001, 1e-6}[d(4)])
	case Int:
		n := []int64{0, 1, -1, 2, 1 << 13, -1 << 14, 1<<31 - 1, -1 << 31, 1 << 32, MaxSteps - 1, -MaxSteps}[d(11)] + int64(d(2))
		if t.Step != 0 && max(n, -n) > 1<<40 {
			// A time of years is exact only in whole milliseconds.
			n = n / 10_000 * 1e6
		} else if t.Step != 0 {
			n *= 1000
		}
		if v.CanInt() {
			v.SetInt(n)
		} else {
			v.SetUint(uint64(max(n, -n)))
		}
	case Struct:
		for _, f := range t.Fields {
			d.fill(f, v.FieldByName(f.goName))
		}
	case Map:
		v.Set(reflect.MakeMap(v.Type()))
		for range d(t.Len + 1) {
			key, elem := reflect.New(t.Key.goType).Elem(), reflect.New(t.Elem.goType).Elem()
			d.fill(t.Key, key)
			d.fill(t.Elem, elem)
			v.SetMapIndex(key, elem)
		}
	default:
		if t.Kind == Slice {
			v.SetZero()
			n := d(t.Len + 1)
			v.Grow(n)
			v.SetLen(n)
		}
		for i := range v.Len() {
			d.fill(t.Elem, v.Index(i))
		}
	}
}

func (d dice) value(t *Type) reflect.Value {
	v := reflect.New(t.goType).Elem()
	d.fill(t, v)
	return v
}

// spoil returns a copy of b with a bit flipped, cut short or made longer.
func (d dice) spoil(b []byte) []byte {
	b = slices.Clone(b)
	switch n := d(8); {
	case n == 0 || len(b) == 0:
		return append(b, byte(d(256)))
	case n == 1:
		return b[:d(len(b))]
	}
	b[d(len(b))] ^= 1 << d(8)
	return b
}

func pointer(v reflect.Value) unsafe.Pointer { return v.Addr().UnsafePointer() }

func capture[T any](t testing.TB, l *Layout, v T) Record {
	t.Helper()
	r := l.NewRecord()
	if err := l.Capture(r, unsafe.Pointer(&v), l.Zero(), new(Writer)); err != nil {
		t.Fatal(err)
	}
	return r
}

func load[T any](l *Layout, r Record) (v T) {
	l.Load(unsafe.Pointer(&v), r)
	return v
}

// plain turns a value into what a TypeScript game would hold, as JSON. A map becomes {"$map": its entries}, in
// falling order so that TypeScript has to sort them.
func plain(t *Type, v reflect.Value) any {
	switch t.Kind {
	case Bool, String:
		return v.Interface()
	case Struct:
		fields := map[string]any{}
		for _, f := range t.Fields {
			fields[f.Name] = plain(f, v.FieldByName(f.goName))
		}
		return fields
	case Map:
		entries := [][2]any{}
		for key, elem := range v.Seq2() {
			entries = append(entries, [2]any{plain(t.Key, key), plain(t.Elem, elem)})
		}
		slices.SortFunc(entries, func(a, b [2]any) int { return slices.Compare(fmt.Append(nil, b[0]), fmt.Append(nil, a[0])) })
		return map[string]any{"$map": entries}
	case Array, Slice:
		items := []any{}
		for i := range v.Len() {
			items = append(items, plain(t.Elem, v.Index(i)))
		}
		return items
	}
	if t.Kind == Int && t.Step != 0 {
		return float64(v.Int()/1000) / 1000
	}
	return v.Convert(reflect.TypeFor[float64]()).Float()
}

// A world is live entities that change at random, and the frames captured from them.
type world struct {
	types   []*Type
	live    [2][]resident
	lastID  ID
	layouts []*Layout
	frames  []*Frame // the empty one first
}

type resident struct {
	id    ID
	value reflect.Value
	jumps uint64
}

func newWorld(form Form) *world {
	w := &world{types: []*Type{rockType, shipType}, layouts: []*Layout{NewLayout(rockType, form), NewLayout(shipType, form)}}
	w.frames = []*Frame{NewPool(w.layouts, 4).Empty()}
	return w
}

func (w *world) change(d dice) {
	for range d(5) {
		kind := d(2)
		t, live := w.types[kind], w.live[kind]
		switch n := d(7); {
		case n < 2 || len(live) == 0:
			w.lastID += ID([]int64{1, 2, 1 << 33}[d(3)])
			w.live[kind] = append(live, resident{id: w.lastID, value: d.value(t)})
		case n == 2:
			i := d(len(live))
			w.live[kind] = slices.Delete(live, i, i+1)
		case n == 3:
			live[d(len(live))].jumps++
		default:
			f := t.Fields[d(len(t.Fields))]
			d.fill(f, live[d(len(live))].value.FieldByName(f.goName))
		}
	}
}

func (w *world) capture() *Frame {
	var b Builder
	b.Begin(w.frames[len(w.frames)-1])
	for kind, live := range w.live {
		for _, e := range live {
			if err := b.Add(kind, e.id, pointer(e.value), e.jumps); err != nil {
				panic(err)
			}
		}
	}
	w.frames = append(w.frames, b.End())
	return w.frames[len(w.frames)-1]
}

// sight shows all of a frame, or some rows at random.
func (d dice) sight(f *Frame) Sight {
	if d(3) == 0 {
		return Sight{Frame: f}
	}
	rows := make(Selection, len(f.Tables))
	for kind := range f.Tables {
		for row := range f.Tables[kind].IDs {
			if d(3) > 0 {
				rows[kind] = append(rows[kind], int32(row))
			}
		}
	}
	return Sight{Frame: f, Rows: rows}
}

// A sent is one snapshot of whole tables, as the server has it and as the client does.
type sent struct {
	sight  Sight
	tick   clock.Tick
	before *sent
	held   Held
	lastID ID
}

// nothing is the baseline of a first snapshot.
func (w *world) nothing() *sent {
	return &sent{sight: Sight{Frame: w.frames[0]}, held: Held{Frame: NewPool(w.layouts, 4).Empty()}}
}

func (s *sent) baseline() *Baseline {
	b := &Baseline{Sight: s.sight, Tick: s.tick}
	if s.before != nil {
		b.Before = s.before.sight
		b.BeforeTick = s.before.tick
	}
	return b
}

// next decodes a delta against s.
func (s *sent) next(b []byte, now Sight, tick clock.Tick) (*sent, error) {
	frame, err := NewDecoder(s.sight.Frame.pool.layouts).Decode(b, tick, s.held, s.held)
	return &sent{sight: now, tick: tick, before: s, held: Held{Frame: frame, Tick: tick}}, err
}

// delta packs a sight against one that is at rest.
func delta(now, base Sight) []byte {
	return NewEncoder(now.Frame.pool.layouts).EncodeAlone(now, 2, &Baseline{Sight: base, Tick: 1})
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-3 }
