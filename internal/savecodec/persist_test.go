package savecodec

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"os"
	"reflect"
	"runtime"
	"slices"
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
		Version: 3,
		Kinds:   map[string]*Type{"thing": declare[everything](t), "item": declare[item](t)},
		Shared:  map[string]*Type{"sky": declare[sky](t)},
	}
}

func saveSample(w *Writer, s Schema, thing *everything) []byte {
	w.Begin(3, 301, nil)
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
	if z.Version != 3 || z.NextID != 301 || len(items) != 2 || items[0].ID != 1 || *(*item)(items[0].Value) != (item{"key", 2}) ||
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
	w.Begin(0, 0, nil)
	// The history comes after all that the fixture has.
	sections := bytes.TrimSuffix(fixture(t), []byte{sectionEnd})
	for _, data := range saves {
		if !bytes.HasPrefix(data, sections) || !bytes.Equal(data, saves[0]) {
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
	thing := sample()
	for _, data := range [][]byte{fixture(t), saveSample(new(Writer), sampleSchema(t), &thing)} {
		if got, err := JSON(data); err != nil || string(got) != want {
			t.Errorf("got %s, %v", got, err)
		}
	}
}

func TestKindsComeAndGo(t *testing.T) {
	z, err := Schema{
		Version: 3,
		Kinds:   map[string]*Type{"item": declare[item](t), "new": declare[item](t)},
		Shared:  map[string]*Type{"new": declare[sky](t)},
	}.Load(fixture(t))
	if err != nil || len(z.Kinds["item"]) != 2 || len(z.Kinds["new"]) != 0 || *(*sky)(z.Shared["new"]) != (sky{}) ||
		z.Carried.String() != `kind "thing", state "sky"` {
		t.Errorf("got %+v, %v", z, err)
	}
}

func TestZoneIsNotAProfile(t *testing.T) {
	if _, err := declare[sky](t).LoadProfile(3, fixture(t)); !errors.Is(err, ErrMalformed) {
		t.Errorf("got %v", err)
	}
}

func TestIDsMustBeFreshAndDistinct(t *testing.T) {
	s := sampleSchema(t)
	for _, second := range []uint64{4, 5} {
		var w Writer
		w.Begin(0, 5, nil)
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
	if each := (after.TotalAlloc - before.TotalAlloc) / uint64(3*len(good)); each > 128<<10 {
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
	saved := resave(s, z)
	again, err := s.Load(saved)
	if err != nil {
		t.Fatalf("%x does not load after a save: %v", data, err)
	}
	if !bytes.Equal(resave(s, again), saved) {
		t.Fatalf("%x does not survive a second save", data)
	}
}

// resave writes a loaded zone back.
func resave(s Schema, z *Zone) []byte {
	var w Writer
	w.Begin(s.Version, z.NextID, z.Carried)
	for _, name := range slices.Sorted(maps.Keys(s.Kinds)) {
		w.Kind(name, s.Kinds[name])
		for _, e := range z.Kinds[name] {
			w.Entity(e.ID, e.Value)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Shared)) {
		w.Shared(name, s.Shared[name], z.Shared[name])
	}
	w.Controllers(&z.Controllers)
	return w.End()
}

// changedSchema is a later release than sampleSchema, which renames, drops, carries and migrates.
func changedSchema(t testing.TB) Schema {
	type (
		thing struct {
			_      struct{}              `tactus:"dropped=Tiles"`
			Lit    bool                  `tactus:"was=On"`
			Size   int64                 `tactus:"was=I16,was=I32"`
			Held   struct{ Name string } `tactus:"was=Hand"`
			Chests map[int32]map[string][]item
			Stalls map[int16]struct{ Name string }
		}
		middle struct{ Title string }
		loot   struct {
			Label string
			Count uint32
		}
	)
	first := Migrate(func(old struct{ Name string }) middle { return middle{Title: old.Name} })
	s := Schema{Version: 3, Dropped: []string{"junk"}, Kinds: map[string]*Type{
		"thing": declare[thing](t),
		"loot":  declare[loot](t, Migrate(func(old middle) loot { return loot{Label: old.Title} }, first)),
	}}
	s.Kinds["loot"].Rename("item")
	return s
}

func FuzzLoad(f *testing.F) {
	old, changed := sampleSchema(f), changedSchema(f)
	z, err := changed.Load(fixture(f))
	if err != nil {
		f.Fatal(err)
	}
	z.Controllers.Set("loot", "ada", 2)
	var w Writer
	w.Begin(0, 2, nil)
	w.Kind("thing", declare[struct{ Stalls map[int8]item }](f))
	w.Entity(1, unsafe.Pointer(&map[int8]item{-1: {"hat", 2}, 3: {}}))
	f.Add(w.End())
	f.Add(fixture(f))
	f.Add(resave(changed, z))
	f.Fuzz(func(t *testing.T, data []byte) {
		checkAnyInput(t, old, data)
		checkAnyInput(t, changed, data)
	})
}
