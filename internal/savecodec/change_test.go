package savecodec

import (
	"errors"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
)

func reload[New, Old any](t *testing.T, old Old, migrations ...Migration) (loaded New, err error) {
	t.Helper()
	p, err := declare[New](t, migrations...).LoadProfile(0, saveOf(t, old))
	if err != nil {
		return loaded, err
	}
	return *(*New)(p.Value), nil
}

func saveOf[T any](t *testing.T, value T, migrations ...Migration) []byte {
	t.Helper()
	return declare[T](t, migrations...).SaveProfile(0, Profile{Value: unsafe.Pointer(&value)})
}

func loadsAs[Old, New any](t *testing.T, old Old, want New, migrations ...Migration) {
	t.Helper()
	if got, err := reload[New](t, old, migrations...); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

type box[T any] struct{ V T }

func TestFieldsComeGoAndMove(t *testing.T) {
	type stack struct {
		_           struct{} `tactus:"dropped=Name"`
		Count, Worn uint16
	}
	type later struct {
		Added string
		Bag   []stack
		X     float64
	}
	loadsAs(t, sample(), later{Bag: []stack{{Count: 65535}, {}}, X: 0.1})
}

func TestEveryFieldIsSavedUnlessTransient(t *testing.T) {
	type ship struct {
		HP      int        `tactus:"owner,min=0"`
		Dash    clock.Tick `tactus:"lerp, transient"`
		Cache   *int       `tactus:"-,transient"`
		Loot    int        `tactus:"-"`
		secrets map[string]struct{ pin int }
		scratch func() `tactus:"transient"`
	}
	secrets := map[string]struct{ pin int }{"safe": {5}}
	loadsAs(t, ship{HP: 1, Dash: 2, Cache: new(3), Loot: 4, secrets: secrets, scratch: func() {}}, ship{HP: 1, Loot: 4, secrets: secrets})
}

func TestRenamedFields(t *testing.T) {
	type chain struct {
		A int
		B int `tactus:"was=A"`
		C int `tactus:"owner,was=B,was=First"`
	}
	loadsAs(t, struct{ A, B int }{1, 2}, chain{B: 1, C: 2})
	loadsAs(t, struct{ First int }{1}, chain{C: 1})
	loadsAs(t, chain{1, 2, 3}, chain{1, 2, 3})
}

func TestWideningLoads(t *testing.T) {
	loadsAs(t, box[int8]{-3}, box[int64]{-3})
	loadsAs(t, box[uint32]{1 << 31}, box[int64]{1 << 31})
	loadsAs(t, box[float32]{0.1}, box[float64]{float64(float32(0.1))})
	loadsAs(t, box[[2]byte]{[2]byte{1, 200}}, box[[3]int16]{[3]int16{1, 200}})
	loadsAs(t, box[[1]string]{[1]string{"a"}}, box[[]string]{[]string{"a"}})
	loadsAs(t, box[map[int8]uint8]{map[int8]uint8{-1: 2}}, box[map[int]ref]{map[int]ref{-1: 2}})
}

func refusesChange[Old, New any](t *testing.T, want string) {
	t.Helper()
	if _, err := reload[box[New]](t, box[Old]{}); !errors.Is(err, ErrChangedType) || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestChangedTypeIsNamed(t *testing.T) {
	refusesChange[int64, int32](t, ".V was saved as int64 and is now int32")
	refusesChange[int8, uint64](t, ".V was")
	refusesChange[uint64, int64](t, ".V was")
	refusesChange[int, float64](t, ".V was")
	refusesChange[float64, float32](t, ".V was")
	refusesChange[int64, time.Duration](t, "is now time.Duration")
	refusesChange[clock.WallMillis, ref](t, "saved as clock.WallMillis")
	refusesChange[[3]int, [2]int](t, "saved as [3]int64")
	refusesChange[[]int, [2]int](t, "saved as []int64")
	refusesChange[map[string]int, map[int]int](t, ".V[key] was")
	refusesChange[[]item, []struct{ Count string }](t, ".V[].Count was saved as uint16")
}

func TestMigrations(t *testing.T) {
	type (
		first  struct{ HP string }
		second struct{ X, Y float64 }
		ship   struct {
			HP  int
			Pos place
		}
	)
	migrations := []Migration{
		Migrate(func(old first) ship { return ship{HP: len(old.HP[1:]) + 1} }),
		Migrate(func(old second) ship { return ship{Pos: place(old)} }),
	}
	loadsAs(t, first{"♥"}, ship{HP: 3}, migrations...)
	loadsAs(t, struct{ HP, Gone string }{HP: "ab"}, ship{HP: 2}, migrations...)
	// This save fits the current struct too, as zeros.
	loadsAs(t, second{1, 2}, ship{Pos: place{1, 2}}, migrations...)
	loadsAs(t, struct{ HP int }{5}, ship{HP: 5}, migrations...)
	loadsAs(t, ship{5, place{1, 2}}, ship{5, place{1, 2}}, migrations...)

	if _, err := reload[ship](t, first{}, migrations...); err == nil || !strings.Contains(err.Error(), "first panicked") {
		t.Errorf("a migration that panics: %v", err)
	}
	if _, err := Declare(reflect.TypeFor[sky](), migrations...); err == nil {
		t.Error("another type's migration was accepted")
	}
}

// A migration whose old struct shares no field with a save would turn it into zeros.
func TestUnrelatedMigrationDoesNotHideAChangedType(t *testing.T) {
	type ship struct{ HP, Fuel int }
	unrelated := Migrate(func(struct{ Life string }) ship { return ship{} })
	if _, err := reload[ship](t, struct{ HP, Fuel float64 }{1, 2}, unrelated); !errors.Is(err, ErrChangedType) {
		t.Errorf("got %v", err)
	}
}

func TestDeclareNamesTheFieldThatCannotBeSaved(t *testing.T) {
	type tree struct{ Kids []tree }
	for want, value := range map[string]any{
		".V cannot be saved: a clock.Tick":              box[clock.Tick]{},
		".V[][].V cannot be saved: a clock.NetworkT":    box[map[string][]box[clock.NetworkTime]]{},
		".V[key] cannot be saved: a clock.Instant":      box[map[clock.Instant]int]{},
		".Tick cannot be saved: a clock.Tick":           struct{ clock.Tick }{},
		".V cannot be saved: *int":                      box[*int]{},
		".V cannot be saved: interface":                 box[any]{},
		".V cannot be saved: a map's key":               box[map[float64]int]{},
		".V[] cannot be saved: time.Time has no export": box[[]time.Time]{},
		".Time cannot be saved":                         struct{ time.Time }{},
		".Kids[] cannot be saved":                       tree{},
		".cache cannot be saved: *int":                  struct{ cache *int }{},
		".lock cannot be saved: sync.Mutex":             new(struct{ lock sync.Mutex }),
		".Hook cannot be saved: func()": struct {
			Hook func() `tactus:"-"`
		}{},
		".A cannot be saved: a tag says dropped=A": struct {
			A int `tactus:"dropped=A"`
		}{},
		"not a struct": 7,
		".X cannot be saved: embedding": struct {
			place
			X int
		}{},
		".B cannot be saved: A also says was=Z": struct {
			A, B int `tactus:"was=Z"`
		}{},
	} {
		if _, err := Declare(reflect.Indirect(reflect.ValueOf(value)).Type()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
