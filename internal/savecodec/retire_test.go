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
