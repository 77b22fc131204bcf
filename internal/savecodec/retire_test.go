package savecodec

import (
	"strings"
	"testing"
	"unsafe"
)

// Three releases of a purse. The second counts gold in cents, and the third has retired that migration.
type (
	purse1 struct{ Gold int }
	purse2 struct{ Gold, Gems int }
	purse3 struct{ Gold, Gems, Level int }
)

var toCents = Migrate(func(old purse1) purse2 { return purse2{Gold: 100 * old.Gold} })

func TestARollBackOverARetiredMigrationDoesNotRunIt(t *testing.T) {
	made := saveOf(t, purse3{500, 3, 2})
	finds(t, &made, purse2{500, 3}, toCents)
	finds(t, &made, purse3{500, 3, 2})

	migrated := saveOf(t, purse1{5})
	finds(t, &migrated, purse2{Gold: 500}, toCents)
	finds(t, &migrated, purse3{Gold: 500})
	finds(t, &migrated, purse2{Gold: 500}, toCents)
}

func TestTheRetiringReleaseMayRenameAField(t *testing.T) {
	data := saveOf(t, struct {
		Gold   int
		Jewels int `tactus:"was=Gems"`
	}{500, 3})
	finds(t, &data, purse2{500, 3}, toCents)
}

func TestTheRetiringReleaseMayHaveAMigrationOfItsOwn(t *testing.T) {
	type ranked struct{ Gold, Rank int }
	double := Migrate(func(old purse2) ranked { return ranked{Gold: 2 * old.Gold} })
	data := saveOf(t, ranked{500, 1}, double)
	finds(t, &data, purse2{Gold: 500}, toCents)
	finds(t, &data, ranked{500, 1}, double)
}

func TestARollBackRunsNoPartOfARetiredChain(t *testing.T) {
	chain := Migrate(func(old purse2) purse3 { return purse3{Gold: 2 * old.Gold} }, toCents)
	data := saveOf(t, struct{ Gold, Gems, Level, Fame int }{500, 3, 2, 1})
	finds(t, &data, purse3{500, 3, 2}, chain)
}

func TestAMigrationRetiredTooSoonCanBeGivenAgain(t *testing.T) {
	again := Migrate(func(old purse1) purse3 { return purse3{Gold: 100 * old.Gold} })
	for _, data := range [][]byte{saveOf(t, purse1{5}), saveOf(t, purse3{Gold: 500})} {
		finds(t, &data, purse3{Gold: 500}, again)
	}
}

func TestEntitiesSpawnedAfterARetirementAreNotMigrated(t *testing.T) {
	type (
		first  struct{ Gold, Silver int }
		second struct{ Gold, Gems int }
	)
	merge := Migrate(func(old first) second { return second{Gold: 100*old.Gold + old.Silver} })
	one := Schema{Kinds: map[string]*Type{"purse": declare[first](t)}}
	two := Schema{Kinds: map[string]*Type{"purse": declare[second](t, merge)}}
	three := Schema{Kinds: map[string]*Type{"purse": declare[purse3](t)}}

	data := emptyZone()
	visit(t, &data, two, func(z *Zone) { spawn(z, "purse", unsafe.Pointer(&second{Gold: 300})) })
	// This roll-back leaves silver to be carried, so the section has every field of the old struct from here on.
	visit(t, &data, one, func(z *Zone) {
		(*first)(z.Kinds["purse"][0].Value).Silver = 7
		spawn(z, "purse", unsafe.Pointer(&first{4, 1}))
	})
	visit(t, &data, two, func(*Zone) {})
	visit(t, &data, three, func(z *Zone) { spawn(z, "purse", unsafe.Pointer(&purse3{Gold: 500})) })
	visit(t, &data, two, func(z *Zone) {
		for i, want := range []int{300, 401, 500} {
			if got := (*second)(z.Kinds["purse"][i].Value).Gold; got != want {
				t.Errorf("entity %d has %d gold, want %d", i+1, got, want)
			}
		}
	})
}

func TestASaveFromEitherSideOfAMigrationIsRefused(t *testing.T) {
	const cause = "a later release that retired"
	// Level was removed before the migration, or else Gems after it.
	type leveled struct{ Gold, Level int }
	data := saveOf(t, leveled{5, 2})
	refuses[purse2](t, data, ErrAmbiguous, cause, toCents)
	// Both remedies work.
	loadsAs(t, leveled{5, 2}, purse2{Gold: 500}, Migrate(func(old leveled) purse2 { return purse2{Gold: 100 * old.Gold} }))
	loadsAs(t, leveled{5, 2}, purse2{Gold: 5})

	// The old struct leaves out Gems, or else Level was removed after the migration.
	refuses[purse3](t, saveOf(t, purse2{5, 7}), ErrAmbiguous, cause, Migrate(func(purse1) purse3 { return purse3{} }))
	// The migration adds no field that would mark its saves.
	refuses[purse1](t, data, ErrAmbiguous, cause, Migrate(func(purse2) purse1 { return purse1{} }))
	// Level is the one that the migration reads, or else a new field of that name.
	refuses[purse2](t, saveOf(t, purse3{5, 7, 2}), ErrAmbiguous, cause, Migrate(func(leveled) purse2 { return purse2{} }))
}

func TestADroppedFieldShowsThatASaveIsOlder(t *testing.T) {
	type current struct {
		Gold int `tactus:"dropped=Level"`
		Gems int
	}
	migration := Migrate(func(old purse1) current { return current{Gold: 100 * old.Gold} })
	loadsAs(t, struct{ Gold, Level int }{5, 2}, current{Gold: 500}, migration)
	refuses[current](t, saveOf(t, purse3{5, 7, 2}), ErrAmbiguous, "retired", migration)
}

func TestAMigrationThatKeepsItsFieldsIsRefused(t *testing.T) {
	type (
		cents     int
		reordered struct {
			Gems int64
			Gold cents
			Lit  bool `tactus:"transient"`
		}
	)
	same := Migrate(func(purse2) purse2 { return purse2{} })
	for _, m := range []Migration{
		same,
		Migrate(func(reordered) purse2 { return purse2{} }),
		Migrate(func(purse2) purse3 { return purse3{} }, same),
	} {
		if _, err := Declare(m.to, m); err == nil || !strings.Contains(err.Error(), "rename a field") {
			t.Errorf("from %v to %v: got %v", m.from, m.to, err)
		}
	}
}

func TestAGameThatWentBackToItsOldFieldsDoesNotMigrateAgain(t *testing.T) {
	const cause = "a later release that retired"
	type dropsGems struct {
		Gold int `tactus:"dropped=Gems"`
	}
	refuses[purse2](t, saveOf(t, dropsGems{500}), ErrAmbiguous, cause, toCents)
	// It may go back to just some of them, and inside a list.
	type leveled struct{ Gold, Level int }
	fromLeveled := Migrate(func(old leveled) purse2 { return purse2{Gold: 100 * old.Gold} })
	refuses[purse2](t, saveOf(t, dropsGems{500}), ErrAmbiguous, cause, fromLeveled)
	inLists := Migrate(func(old box[[]purse1]) box[[]purse2] { return box[[]purse2]{[]purse2{{Gold: 100 * old.V[0].Gold}}} })
	refuses[box[[]purse2]](t, saveOf(t, box[[]dropsGems]{[]dropsGems{{500}}}), ErrAmbiguous, cause, inLists)
	// A migration that changes none of the fields that it keeps may run.
	loadsAs(t, dropsGems{500}, purse2{500, 1}, Migrate(func(old purse1) purse2 { return purse2{old.Gold, 1} }))
	// If Gems is an old name that has come back, the old struct says so.
	loadsAs(t, dropsGems{5}, purse2{Gold: 500}, Migrate(func(old dropsGems) purse2 { return purse2{Gold: 100 * old.Gold} }))

	// A migration back looks the same as a roll-back over one, unless its chain keeps the migration that it reverses.
	sellGems := func(old purse2) purse1 { return purse1{old.Gold + old.Gems} }
	refuses[purse2](t, saveOf(t, purse1{503}, Migrate(sellGems)), ErrAmbiguous, cause, toCents)
	data := saveOf(t, purse2{500, 3}, toCents)
	refuses[purse1](t, data, ErrAmbiguous, "its earlier migrations", Migrate(sellGems))
	finds(t, &data, purse1{503}, Migrate(sellGems, toCents))
	finds(t, &data, purse2{Gold: 503}, toCents)
	finds(t, &data, purse1{503}, Migrate(sellGems, toCents))
}

func TestAnOldSaveWithTodaysFieldsIsNotLoadedUnmigrated(t *testing.T) {
	const cause = "may be from before the migration"
	merge := func(old purse2) purse1 { return purse1{100*old.Gold + old.Gems} }
	oldest := saveOf(t, purse1{5})
	refuses[purse1](t, oldest, ErrAmbiguous, cause, Migrate(merge))
	// The same goes for the fields of a struct in the middle of a chain.
	refuses[box[int]](t, oldest, ErrAmbiguous, cause, Migrate(func(old purse1) box[int] { return box[int]{old.Gold} }, Migrate(merge)))

	// There is nothing to decide if the migration would change nothing, or the save has a note of it.
	loadsAs(t, purse1{5}, purse1{5}, Migrate(func(old purse2) purse1 { return purse1{old.Gold + 10*old.Gems} }))
	noted := saveOf(t, purse1{500}, Migrate(merge))
	finds(t, &noted, purse1{500}, Migrate(merge))
	released := undated(t, purse1{500})
	finds(t, &released, purse1{500}, Migrate(merge))

	// The remedy.
	chain := Migrate(merge, Migrate(func(old purse1) purse2 { return purse2{Gold: old.Gold} }))
	finds(t, &oldest, purse1{500}, chain)
	finds(t, &oldest, purse1{500}, chain)
	finds(t, &noted, purse1{500}, chain)
}

func TestANewMigrationFromAStructThatCameBackIsNotSkipped(t *testing.T) {
	back := Migrate(func(old purse2) purse1 { return purse1{old.Gold + old.Gems} }, toCents)
	double := func(old purse1) purse3 { return purse3{Gold: 2 * old.Gold} }
	data := saveOf(t, purse1{500}, back)
	finds(t, &data, purse1{500})
	refuses[purse3](t, data, ErrAmbiguous, "its earlier migrations", Migrate(double))
	for range 2 {
		finds(t, &data, purse3{Gold: 1000}, Migrate(double, back))
		finds(t, &data, purse1{1000}, back)
	}
}
