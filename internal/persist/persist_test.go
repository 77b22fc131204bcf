package persist

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"os"
	"reflect"
	"runtime"
	"testing"
	"time"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
)

type (
	ref   uint64
	place struct{ X, Y float64 }
	item  struct {
		Name  string
		Count uint16
	}
	everything struct {
		place
		On     bool
		I      int
		I8     int8
		I16    int16
		I32    int32
		I64    int64
		U      uint
		U8     uint8
		U32    uint32
		F32    float32
		Target ref
		Left   time.Duration
		Until  clock.WallMillis
		Hand   item
		Grid   [2][2]int8
		Tiles  []byte
		Bag    []item
		None   []bool
		Empty  map[string]int
		Chests map[int16]map[string][]item
		Seen   map[ref]struct{}
	}
	sky struct{ Hour float64 }
)

func sample() everything {
	return everything{
		place: place{X: 0.1, Y: math.Inf(-1)}, On: true, I: -7, I8: math.MinInt8, I16: math.MinInt16, I32: math.MaxInt32,
		I64: math.MinInt64, U: 7, U8: 255, U32: math.MaxUint32, F32: 0.1, Target: math.MaxUint64, Left: -time.Second,
		Until: 1772442000000, Hand: item{"鍬 \"x\"", 1}, Grid: [2][2]int8{{1, -2}, {3, 4}}, Tiles: []byte{0, 255},
		Bag: []item{{"seed", math.MaxUint16}, {}}, Empty: map[string]int{},
		Chests: map[int16]map[string][]item{-1: {"a": {{"hat", 1}}, "b": nil, "c": {}}, 2: nil},
		Seen:   map[ref]struct{}{1: {}, 2: {}, 300: {}},
	}
}

func declare[T any](t testing.TB, migrations ...Migration) *Type {
	t.Helper()
	typ, err := Declare(reflect.TypeFor[T](), migrations...)
	if err != nil {
		t.Fatal(err)
	}
	return typ
}

func sampleSchema(t testing.TB) Schema {
	return Schema{
		Kinds:  map[string]*Type{"thing": declare[everything](t), "item": declare[item](t)},
		Shared: map[string]*Type{"sky": declare[sky](t)},
	}
}

func saveSample(w *Writer, s Schema, thing *everything) []byte {
	w.Begin(3, 301)
	w.Kind("thing", s.Kinds["thing"])
	w.Entity(300, unsafe.Pointer(thing))
	w.Kind("item", s.Kinds["item"])
	w.Entity(2, unsafe.Pointer(&item{"hat", 1}))
	w.Entity(1, unsafe.Pointer(&item{"key", 2}))
	w.Shared("sky", s.Shared["sky"], unsafe.Pointer(&sky{Hour: 6.5}))
	return w.End()
}

// The fixture is never regenerated: every release must open it.
func fixture(t testing.TB) []byte {
	data, err := os.ReadFile("testdata/layout1.bin")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestOpensLayout1(t *testing.T) {
	data := fixture(t)
	z, err := sampleSchema(t).Load(data)
	if err != nil {
		t.Fatal(err)
	}
	clear(data)
	if got := *(*everything)(z.Kinds["thing"][0].Value); !reflect.DeepEqual(got, sample()) {
		t.Errorf("got %+v", got)
	}
	items := z.Kinds["item"]
	if z.Version != 3 || z.NextID != 301 || len(items) != 2 || items[1].ID != 1 || *(*item)(items[1].Value) != (item{"key", 2}) ||
		(*sky)(z.Shared["sky"]).Hour != 6.5 {
		t.Errorf("got %+v", z)
	}
}

func TestBytesDependOnValuesAlone(t *testing.T) {
	var (
		w     Writer
		saves [][]byte
	)
	for range 30 {
		thing := sample()
		saves = append(saves, saveSample(&w, sampleSchema(t), &thing))
		clear(thing.Tiles)
		clear(thing.Chests)
	}
	w.Begin(0, 0)
	for _, data := range saves {
		if !bytes.Equal(data, fixture(t)) {
			t.Fatalf("wrote %x", data)
		}
	}
}

func TestJSONNeedsNoTypes(t *testing.T) {
	const want = `{"version":3,"next_id":301,"kinds":{"thing":[{"id":300,"value":{"X":0.1,"Y":"-Inf","On":true,"I":-7,` +
		`"I8":-128,"I16":-32768,"I32":2147483647,"I64":-9223372036854775808,"U":7,"U8":255,"U32":4294967295,"F32":0.1,` +
		`"Target":18446744073709551615,"Left":-1000000000,"Until":1772442000000,"Hand":{"Name":"鍬 \"x\"","Count":1},` +
		`"Grid":[[1,-2],[3,4]],"Tiles":[0,255],"Bag":[{"Name":"seed","Count":65535},{"Name":"","Count":0}],"None":null,` +
		`"Empty":{},"Chests":{"-1":{"a":[{"Name":"hat","Count":1}],"b":null,"c":[]},"2":null},"Seen":{"1":{},"2":{},"300":{}}}}],` +
		`"item":[{"id":2,"value":{"Name":"hat","Count":1}},{"id":1,"value":{"Name":"key","Count":2}}]},"shared":{"sky":{"Hour":6.5}}}`
	if got, err := JSON(fixture(t)); err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestKindsComeAndGo(t *testing.T) {
	z, err := Schema{
		Kinds:  map[string]*Type{"item": declare[item](t), "new": declare[item](t)},
		Shared: map[string]*Type{"new": declare[sky](t)},
	}.Load(fixture(t))
	if err != nil || len(z.Kinds["item"]) != 2 || len(z.Kinds["new"]) != 0 || *(*sky)(z.Shared["new"]) != (sky{}) ||
		!reflect.DeepEqual(z.Skipped, []string{`kind "thing"`, `state "sky"`}) {
		t.Errorf("got %+v, %v", z, err)
	}
}

func TestZoneIsNotAProfile(t *testing.T) {
	if _, _, err := declare[sky](t).LoadProfile(fixture(t)); !errors.Is(err, ErrMalformed) {
		t.Errorf("got %v", err)
	}
}

func TestIDsMustBeFreshAndDistinct(t *testing.T) {
	s := sampleSchema(t)
	for _, second := range []uint64{4, 5} {
		var w Writer
		w.Begin(0, 5)
		w.Kind("item", s.Kinds["item"])
		w.Entity(4, unsafe.Pointer(&item{}))
		w.Kind("thing", s.Kinds["thing"])
		w.Entity(second, unsafe.Pointer(&everything{}))
		if _, err := s.Load(w.End()); !errors.Is(err, ErrMalformed) {
			t.Errorf("IDs 4 and %d: %v", second, err)
		}
	}
}

func TestEachTruncationIsRefused(t *testing.T) {
	s, good := sampleSchema(t), fixture(t)
	for n := range good {
		_, loadErr := s.Load(good[:n])
		if _, err := JSON(good[:n]); !errors.Is(err, ErrMalformed) || !errors.Is(loadErr, ErrMalformed) {
			t.Fatalf("%d bytes: %v, %v", n, loadErr, err)
		}
	}
}

func TestForgedCountAllocatesLittle(t *testing.T) {
	s, good := sampleSchema(t), fixture(t)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for at := range good {
		for _, count := range []uint64{1 << 24, 1 << 40, math.MaxUint64} {
			checkAnyInput(t, s, append(binary.AppendUvarint(bytes.Clone(good[:at]), count), good[at+1:]...))
		}
	}
	runtime.ReadMemStats(&after)
	if each := (after.TotalAlloc - before.TotalAlloc) / uint64(3*len(good)); each > 64<<10 {
		t.Errorf("%d bytes allocated for each input of %d", each, len(good))
	}
}

func checkAnyInput(t *testing.T, s Schema, data []byte) {
	z, loadErr := s.Load(data)
	text, err := JSON(data)
	if err == nil && !json.Valid(text) || err != nil && loadErr == nil {
		t.Fatalf("%x loads with %v, and shows as %s, %v", data, loadErr, text, err)
	}
	if loadErr != nil {
		return
	}
	typ := s.Kinds["thing"]
	for _, e := range z.Kinds["thing"] {
		saved := typ.SaveProfile(0, e.Value)
		if again, _, err := typ.LoadProfile(saved); err != nil || !bytes.Equal(typ.SaveProfile(0, again), saved) {
			t.Fatalf("%x does not survive a second save: %v", data, err)
		}
	}
}

func FuzzLoad(f *testing.F) {
	s := sampleSchema(f)
	f.Add(fixture(f))
	f.Fuzz(func(t *testing.T, data []byte) { checkAnyInput(t, s, data) })
}
