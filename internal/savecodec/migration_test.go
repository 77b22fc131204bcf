package savecodec

import (
	"testing"
	"unsafe"
)

type (
	wallet struct{ Gold, Gems int }
	hero1  struct{ Gold, Gems, Level int }
	hero2  struct {
		Wallet wallet
		Level  int
	}
)

// toHero2 shows in the level how often it has run.
var toHero2 = Migrate(func(old hero1) hero2 { return hero2{wallet{old.Gold, old.Gems}, old.Level * 10} })

// undated returns a profile as a release that wrote no history saved it.
func undated[T any](t *testing.T, value T) []byte {
	var w Writer
	w.Begin(0, 0, nil)
	w.Shared(profileName, declare[T](t), unsafe.Pointer(&value))
	return append(w.buf, sectionEnd)
}

func TestASaveOfAnyReleaseEntersTheChainWhereItBelongs(t *testing.T) {
	type grown struct {
		Wallet wallet
		Level  int
		Title  string
	}
	type hero3 struct {
		Cents int
		Rank  string
	}
	chain := Migrate(func(old grown) hero3 { return hero3{old.Wallet.Gold * 100, old.Title + "!"} },
		Migrate(func(old hero1) grown { return grown{Wallet: wallet{old.Gold, old.Gems}, Title: "veteran"} }))
	for _, test := range []struct {
		saves [][]byte
		want  hero3
	}{
		{[][]byte{saveOf(t, gold{5}), undated(t, gold{5})}, hero3{500, "veteran!"}},
		{[][]byte{saveOf(t, hero1{Gold: 5}), undated(t, hero1{Gold: 5})}, hero3{500, "veteran!"}},
		{[][]byte{saveOf(t, hero2{Wallet: wallet{Gold: 5}}, toHero2), undated(t, hero2{Wallet: wallet{Gold: 5}})}, hero3{500, "!"}},
		{[][]byte{saveOf(t, grown{Title: "king"}), undated(t, grown{Title: "king"})}, hero3{0, "king!"}},
		{[][]byte{saveOf(t, hero3{1, "a"}), undated(t, hero3{1, "a"})}, hero3{1, "a"}},
	} {
		for _, data := range test.saves {
			warns(t, finds(t, &data, test.want, chain), "")
			finds(t, &data, test.want, chain)
		}
	}
}

func TestTheNarrowestOldStructTakesAnEarlySave(t *testing.T) {
	fromWallet := Migrate(func(old wallet) hero2 { return hero2{old, 1} })
	loadsAs(t, gold{5}, hero2{wallet{Gold: 5}, 1}, toHero2, fromWallet)
}

func TestAmbiguousSavesAreRefused(t *testing.T) {
	other := Migrate(func(struct{ Gold, Silver int }) hero2 { return hero2{} })
	refuses[hero2](t, saveOf(t, gold{5}), ErrAmbiguous, "hero1", toHero2, other)
	refuses[hero2](t, saveOf(t, struct{ Gold string }{"5"}), ErrChangedType, "hero1.Gold", toHero2)

	// Only a history tells a save from before Gems from one that has been through the migration.
	type later struct{ Gold, Fame int }
	merge := Migrate(func(old wallet) later { return later{Gold: 100*old.Gold + old.Gems} })
	refuses[later](t, undated(t, gold{5}), ErrAmbiguous, "wallet", merge)
	before, after := saveOf(t, gold{5}), saveOf(t, gold{5}, Migrate(func(wallet) gold { return gold{} }))
	finds(t, &before, later{Gold: 500}, merge)
	finds(t, &after, later{Gold: 5}, merge)
}

func TestAFieldThatWasNeverSavedMakesNoSaveAmbiguous(t *testing.T) {
	type hoard struct {
		Gold int
		Loot int `tactus:"-"`
	}
	data := undated(t, gold{5})
	finds(t, &data, hoard{Gold: 5}, Migrate(func(wallet) hoard { return hoard{} }))
}

func TestWhatAnOldStructDoesNotCoverIsKept(t *testing.T) {
	type (
		saved struct {
			Gold         int
			Title, Motto string
			Hand         item
		}
		old struct {
			Gold int
			Hand named
		}
		current struct {
			Cents         int
			Title, Weapon string
		}
		rest struct {
			Motto string
			Hand  item
		}
	)
	data := saveOf(t, saved{5, "king", "onward", item{"axe", 2}})
	overwrite := Migrate(func(old) current { return current{Title: "novice"} })
	refuses[current](t, data, ErrAmbiguous, "current.Title is in the save", overwrite)
	warning := finds(t, &data, current{500, "king", "axe"}, Migrate(func(o old) current { return current{Cents: o.Gold * 100, Weapon: o.Hand.Name} }))
	warns(t, warning, `field Hand.Count of state "profile", field Motto of state "profile"`)
	finds(t, &data, rest{"onward", item{Count: 2}})
}

func TestAMigrationRunsEvenIfTheCurrentStructHoldsMoreOfTheSave(t *testing.T) {
	type current struct{ Gold, Gems, Rank int }
	migration := Migrate(func(old struct{ Silver int }) current { return current{Rank: old.Silver} })
	loadsAs(t, struct{ Gold, Gems, Silver int }{5, 7, 1}, current{5, 7, 1}, migration)
}

func TestAForgottenMigrationCanBeGivenLater(t *testing.T) {
	data := saveOf(t, hero1{500, 7, 2})
	finds(t, &data, hero2{Level: 2})
	warns(t, finds(t, &data, hero2{wallet{500, 7}, 20}, toHero2), "")
}

func TestARollBackRunsNoMigrationTwice(t *testing.T) {
	for _, start := range []hero1{{500, 7, 2}, {0, 0, 2}} {
		data, want := saveOf(t, start), hero2{wallet{start.Gold, start.Gems}, 20}
		finds(t, &data, want, toHero2)
		play(t, &data, func(v *hero1) { v.Gold += 10 })
		warns(t, finds(t, &data, want, toHero2), `field Gold of state "profile"`)
		finds(t, &data, want, toHero2)
		finds(t, &data, hero1{Gold: 10, Level: 20})
	}
}

func TestAnEntitySpawnedDuringARollBackIsMigrated(t *testing.T) {
	older := Schema{Kinds: map[string]*Type{"hero": declare[gold](t)}}
	newer := Schema{Kinds: map[string]*Type{
		"hero": declare[wallet](t, Migrate(func(old gold) wallet { return wallet{old.Gold * 100, 1} })),
	}}
	data := emptyZone()
	visit(t, &data, newer, func(z *Zone) { spawn(z, "hero", unsafe.Pointer(&wallet{3, 9})) })
	visit(t, &data, older, func(z *Zone) { spawn(z, "hero", unsafe.Pointer(&gold{4})) })
	visit(t, &data, older, func(*Zone) {})
	for range 2 {
		visit(t, &data, newer, func(z *Zone) {
			for i, want := range []wallet{{3, 9}, {400, 1}} {
				if got := *(*wallet)(z.Kinds["hero"][i].Value); got != want {
					t.Errorf("entity %d is %+v, want %+v", i+1, got, want)
				}
			}
		})
	}
}

func TestAGameMayReturnToAStructThatItLeft(t *testing.T) {
	there := func(old gold) box[int] { return box[int]{old.Gold + 1} }
	back := func(old box[int]) gold { return gold{old.V * 10} }
	for _, keepsOldMigrations := range []bool{true, false} {
		second, third := Migrate(back), Migrate(there)
		if keepsOldMigrations {
			second = Migrate(back, Migrate(there))
			third = Migrate(there, second)
		}
		data := saveOf(t, gold{1})
		finds(t, &data, box[int]{2}, Migrate(there))
		finds(t, &data, gold{20}, second)
		finds(t, &data, box[int]{21}, third)
	}
	dormant := saveOf(t, gold{1})
	finds(t, &dormant, box[int]{21}, Migrate(there, Migrate(back, Migrate(there))))
}

// Saves hold fingerprints, so a change here would run every game's migrations again.
func TestFingerprintsNeverChange(t *testing.T) {
	type reordered struct {
		Level  int64
		Wallet struct{ Gems, Gold int }
	}
	const want = 0x96e3ea83f138161e
	for _, typ := range []*Type{declare[hero2](t), declare[reordered](t)} {
		if got := typ.current.fingerprint; got != want {
			t.Errorf("%v has the fingerprint %#x", typ.current, got)
		}
	}
}
