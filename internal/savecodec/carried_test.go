package savecodec

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unsafe"
)

// play loads a profile as a T, changes it and saves it again. It returns the warning.
func play[T any](t *testing.T, data *[]byte, change func(*T), migrations ...Migration) string {
	t.Helper()
	typ := declare[T](t, migrations...)
	p, err := typ.LoadProfile(0, *data)
	if err != nil {
		t.Fatal(err)
	}
	if change != nil {
		change((*T)(p.Value))
	}
	*data = typ.SaveProfile(0, p)
	return p.Carried.String()
}

// finds is play for a game that only looks.
func finds[T any](t *testing.T, data *[]byte, want T, migrations ...Migration) string {
	t.Helper()
	return play(t, data, func(got *T) {
		t.Helper()
		if !reflect.DeepEqual(*got, want) {
			t.Errorf("got %+v, want %+v", *got, want)
		}
	}, migrations...)
}

func refuses[T any](t *testing.T, data []byte, want error, words string, migrations ...Migration) {
	t.Helper()
	_, err := declare[T](t, migrations...).LoadProfile(0, data)
	if !errors.Is(err, want) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want %v with %q", err, want, words)
	}
}

func warns(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("the warning is %q, want %q", got, want)
	}
}

type named struct{ Name string }

func TestEveryTypeIsCarried(t *testing.T) {
	data := saveOf(t, sample())
	play[struct{}](t, &data, nil)
	play[struct{ Hand named }](t, &data, nil)
	warns(t, finds(t, &data, sample()), "")
}

func TestAFieldThatBecameTransientIsCarriedUntilDropped(t *testing.T) {
	type (
		transient struct {
			Name  string
			Count uint16 `tactus:"transient"`
		}
		dropped struct {
			Name  string
			Count uint16 `tactus:"transient,dropped=Count"`
		}
	)
	data := saveOf(t, item{"hat", 2})
	warns(t, play(t, &data, func(v *transient) { v.Count = 9 }), `field Count of state "profile"`)
	finds(t, &data, item{"hat", 2})
	warns(t, play[dropped](t, &data, nil), "")
	finds(t, &data, item{Name: "hat"})
}

func TestCarriedDataFollowsAKeyAndARenamedStruct(t *testing.T) {
	type stall struct{ Sign item }
	type later struct {
		Shops map[int]struct {
			Board named `tactus:"was=Sign"`
		} `tactus:"was=V"`
	}
	data := saveOf(t, box[map[int8]stall]{map[int8]stall{-1: {item{"a", 1}}, 2: {item{"b", 2}}, 3: {item{"c", 3}}}})
	warning := play(t, &data, func(v *later) {
		v.Shops[-5] = v.Shops[9]
		delete(v.Shops, 2)
	})
	warns(t, warning, `field Shops[].Board.Count of state "profile"`)
	finds(t, &data, box[map[int]stall]{map[int]stall{-5: {}, -1: {item{"a", 1}}, 3: {item{"c", 3}}}})
}

func TestANewEntryDoesNotInheritFromADeletedOne(t *testing.T) {
	typ := declare[box[map[int]named]](t)
	p, err := typ.LoadProfile(0, saveOf(t, box[map[int]item]{map[int]item{1: {"sword", 7}}}))
	if err != nil {
		t.Fatal(err)
	}
	slots := (*box[map[int]named])(p.Value).V
	delete(slots, 1)
	typ.SaveProfile(0, p)
	slots[1] = named{"apple"}
	data := typ.SaveProfile(0, p)
	finds(t, &data, box[map[int]item]{map[int]item{1: {Name: "apple"}}})
}

func TestDataInElementsThatMayMoveIsRefused(t *testing.T) {
	const words = `.V[].Count is in the save`
	refuses[box[[]named]](t, saveOf(t, box[[]item]{[]item{{}, {"a", 1}}}), ErrCannotCarry, words)
	refuses[box[[2]named]](t, saveOf(t, box[[2]item]{[2]item{{"a", 1}}}), ErrCannotCarry, `dropped=Count`)
	refuses[box[[]map[int]named]](t, saveOf(t, box[[]map[int]item]{[]map[int]item{{1: {"a", 1}}}}), ErrCannotCarry, ".V[][].Count")
	rekey := Migrate(func(box[map[int]named]) sky { return sky{} })
	refuses[sky](t, saveOf(t, box[map[int]item]{map[int]item{1: {"a", 1}}}), ErrCannotCarry, words, rekey)
	// A field that is zero in every element holds nothing to lose.
	loadsAs(t, box[[]item]{[]item{{Name: "a"}}}, box[[]named]{[]named{{"a"}}})
}

type (
	gold  struct{ Gold int }
	coins struct {
		Coins int `tactus:"was=Gold"`
	}
	money struct {
		Money int `tactus:"was=Coins,was=Gold"`
	}
)

func TestARenamingSurvivesARollBack(t *testing.T) {
	data := saveOf(t, gold{500})
	finds(t, &data, coins{500})
	warns(t, play(t, &data, func(v *gold) { v.Gold += 10 }), "")
	finds(t, &data, money{510})
	finds(t, &data, coins{510})
}

func TestAForgottenRenamingCanBeDeclaredLater(t *testing.T) {
	type untagged struct{ Coins int }
	data := saveOf(t, gold{500})
	finds(t, &data, untagged{})
	earned := data
	warns(t, finds(t, &data, coins{500}), "")

	play(t, &earned, func(v *untagged) { v.Coins = 10 })
	warns(t, finds(t, &earned, coins{10}), `field Gold of state "profile"`)
	finds(t, &earned, coins{510}, Migrate(func(old struct{ Gold, Coins int }) coins { return coins{old.Gold + old.Coins} }))
}

func TestAReusedNameIsNotTakenForTheOldField(t *testing.T) {
	type reused struct {
		Gold  int
		Coins int `tactus:"was=Gold"`
	}
	data := saveOf(t, reused{Gold: 3})
	refuses[gold](t, data, ErrAmbiguous, `"Gold" was renamed to "Coins"`)
	finds(t, &data, coins{})
	finds(t, &data, reused{Gold: 3})
}

// visit loads a zone, changes it and saves it again.
func visit(t *testing.T, data *[]byte, s Schema, change func(*Zone)) {
	t.Helper()
	z, err := s.Load(*data)
	if err != nil {
		t.Fatal(err)
	}
	change(z)
	*data = resave(s, z)
}

func spawn(z *Zone, kind string, value unsafe.Pointer) uint64 {
	z.Kinds[kind] = append(z.Kinds[kind], Entity{ID: z.NextID, Value: value})
	z.NextID++
	return z.NextID - 1
}

func emptyZone() []byte { return resave(Schema{}, &Zone{NextID: 1}) }

// goldSchema has a kind and a shared state of one name.
func goldSchema(t *testing.T, name string, former ...string) Schema {
	typ := declare[gold](t)
	typ.Rename(former...)
	return Schema{Kinds: map[string]*Type{name: typ}, Shared: map[string]*Type{name: typ}}
}

func TestSectionsAreCarriedRenamedAndDropped(t *testing.T) {
	data := emptyZone()
	holds := func(name string, entities int) func(*Zone) {
		return func(z *Zone) {
			t.Helper()
			warns(t, z.Carried.String(), "")
			rows := z.Kinds[name]
			if len(rows) != entities || (*gold)(rows[0].Value).Gold != 100 || (*gold)(z.Shared[name]).Gold != 7 {
				t.Errorf("%s has %+v", name, z)
			}
			if id := z.Controllers.Find(name, "ada"); id != 1 {
				t.Errorf("ada last controlled %d", id)
			}
		}
	}
	visit(t, &data, goldSchema(t, "chest"), func(z *Zone) {
		z.Controllers.Set("chest", "ada", spawn(z, "chest", unsafe.Pointer(&gold{100})))
		(*gold)(z.Shared["chest"]).Gold = 7
	})
	visit(t, &data, goldSchema(t, "box"), func(z *Zone) {
		warns(t, z.Carried.String(), `kind "chest", state "chest"`)
		spawn(z, "box", unsafe.Pointer(&gold{5}))
	})
	visit(t, &data, goldSchema(t, "box", "chest"), holds("box", 2))
	visit(t, &data, goldSchema(t, "chest"), holds("chest", 2))
	visit(t, &data, goldSchema(t, "crate", "box", "chest"), holds("crate", 2))
	visit(t, &data, Schema{Dropped: []string{"crate"}}, func(z *Zone) { warns(t, z.Carried.String(), "") })
	if text, _ := JSON(data); string(text) != `{"version":0,"next_id":3,"kinds":{},"shared":{}}` {
		t.Errorf("after the drop: %s", text)
	}
}

func TestControllersGrowWithEntitiesAndNotAccounts(t *testing.T) {
	var c Controllers
	c.Set("hero", "ada", 1)
	for id := uint64(2); id < 10_000; id++ {
		c.Set("hero", fmt.Sprint("player", id), id)
		c.Sweep(func(_ string, other uint64) bool { return other != 1 && other != id })
	}
	if len(c.entities) > 2*minSweep || c.Find("hero", "ada") != 1 {
		t.Errorf("%d controllers, and ada's entity is %d", len(c.entities), c.Find("hero", "ada"))
	}
}
