package scenario

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

func TestCrossingTheViewIsToldApartFromSpawning(t *testing.T) {
	s := newStageWith(t, tactus.Settings{ViewRadius: 50}, netsim.Options{Seed: 2})
	c := s.Join("ada", netsim.Link{RTT: 150 * ms, Loss: 0.2})
	s.Run(3 * sec)
	changes := changesOf(rocks, c.Replica())
	passing := rocks.Spawn(s.zone, Rock{X: -100, VX: 100})
	s.Run(3 * sec)
	rocks.Despawn(s.zone, passing)
	nearby := rocks.Spawn(s.zone, Rock{X: 10})
	s.Run(sec)
	rocks.Despawn(s.zone, nearby)
	s.Run(2 * sec)
	if want := []tactus.Why{tactus.Entered, tactus.Left, tactus.Spawned, tactus.Despawned}; !slices.Equal(*changes, want) {
		t.Errorf("got %v, want %v", *changes, want)
	}
}

func TestMoreCrossingsThanASnapshotCanNameAreCounted(t *testing.T) {
	for _, count := range []int{4000, 5000} {
		s := newStageWith(t, tactus.Settings{ViewRadius: 50}, netsim.Options{})
		for range count {
			rocks.Spawn(s.zone, Rock{X: 500})
		}
		c := s.Join("ada", usual)
		s.Run(sec)
		s.players["ada"].LookAt(500, 0)
		s.Run(2 * sec)
		seen := len(maps.Collect(rocks.View(c.Replica())))
		overflows := s.zone.Stats().CrossingOverflows
		if seen != count || (overflows > 0) != (count > 4096) {
			t.Errorf("%d of %d rocks are seen, after %d overflows", seen, count, overflows)
		}
	}
}

func TestTheGamesOwnRuleDecidesWhatIsSeen(t *testing.T) {
	s := newStage(t)
	rocks.VisibleIf(s.zone, func(p *tactus.Player, _ tactus.ID, r *Rock) bool { return r.Name == p.Account() })
	ships.VisibleIf(s.zone, func(*tactus.Player, tactus.ID, *Ship) bool { return false })
	hers, _ := rocks.Spawn(s.zone, Rock{Name: "ada"}), rocks.Spawn(s.zone, Rock{Name: "bob"})
	ada, bob := s.Join("ada", usual), s.Join("bob", usual)
	heard := map[*netsim.Client][]int{}
	for _, c := range []*netsim.Client{ada, bob} {
		notes.On(c.Replica(), func(n Note, _ tactus.Occurrence) { heard[c] = append(heard[c], n.N) })
		shots.On(c.Replica(), func(Shot, tactus.Occurrence) { heard[c] = append(heard[c], 0) })
	}
	s.Run(2 * sec)
	if got := maps.Collect(rocks.View(ada.Replica())); len(got) != 1 || got[hers].Name != "ada" {
		t.Errorf("ada sees %v", got)
	}
	if got := maps.Collect(ships.View(ada.Replica())); len(got) != 1 || drawn(ada).Secret != "secret of ada" {
		t.Errorf("ada sees the ships %v, and should see her own alone", got)
	}
	notes.EmitAbout(s.zone, hers, Note{N: 1})
	rocks.Despawn(s.zone, hers)
	notes.EmitTo(s.players["bob"], Note{N: 2})
	notes.Emit(s.zone, Note{N: 3})
	s.Run(sec)
	tap(ada, Stick{Fire: true})
	s.Run(sec)
	if !slices.Equal(heard[ada], []int{1, 3, 0}) || !slices.Equal(heard[bob], []int{2, 3}) {
		t.Errorf("ada heard %v, and bob %v", heard[ada], heard[bob])
	}
}

func TestASpectatorLooksWhereItIsTold(t *testing.T) {
	s := newStageWith(t, tactus.Settings{ViewRadius: 50}, netsim.Options{})
	far := rocks.Spawn(s.zone, Rock{X: 1000})
	c := s.Join("ada", usual)
	s.Run(sec)
	sees := func() bool {
		s.Run(sec)
		_, ok := rocks.ViewOf(c.Replica(), far)
		return ok
	}
	p := s.players["ada"]
	p.LookAt(990, 0)
	if !sees() {
		t.Error("the rock is not seen from beside it")
	}
	p.Follow()
	if sees() {
		t.Error("the rock is seen from the ship")
	}
	p.SetViewRadius(0)
	if !sees() {
		t.Error("the rock is not seen with no radius")
	}
}

func TestViewersGetNoOwnerFieldsAndOwnersGetExactOnes(t *testing.T) {
	s := newStage(t)
	ada, bob := s.Join("ada", usual), s.Join("bob", usual)
	card := ships.Spawn(s.zone, Ship{X: 1.23456, Secret: "ace"})
	s.Run(sec)
	ships.SetOwner(s.zone, card, s.players["ada"])
	s.Run(sec)
	hers, _ := ships.ViewOf(ada.Replica(), card)
	his, _ := ships.ViewOf(bob.Replica(), card)
	if hers != (Ship{X: 1.23456, Secret: "ace"}) || his != (Ship{X: 1.23}) {
		t.Errorf("the owner sees %+v, and the other %+v", hers, his)
	}
}

func TestABudgetTooSmallForEveryTickSkipsSomeAndLeavesNoGap(t *testing.T) {
	const budget = 4000
	s := newStageWith(t, tactus.Settings{BytesPerSecond: budget}, netsim.Options{})
	for i := range 1000 {
		rocks.Spawn(s.zone, Rock{VX: float64(50 + i)})
	}
	c := s.Join("ada", usual)
	s.Run(5 * sec)
	before := c.Stats()
	s.Run(10 * sec)
	after := c.Stats()
	if rate := float64(after.BytesIn-before.BytesIn) / 10; rate > 1.1*budget || rate < 0.9*budget {
		t.Errorf("%g bytes a second", rate)
	}
	if after.Repairs > 0 || s.zone.Stats().BudgetSkips < 100 || c.Report().BadFrames > 0.01 {
		t.Errorf("%d repairs, %d skips; %v", after.Repairs, s.zone.Stats().BudgetSkips, c.Report())
	}
}

func TestAnEventAboutAnEntityThatHasGoneReachesThoseNearWhereItEnded(t *testing.T) {
	s := newStageWith(t, tactus.Settings{ViewRadius: 50}, netsim.Options{})
	c := s.Join("ada", usual)
	var heard []int
	notes.On(c.Replica(), func(n Note, _ tactus.Occurrence) { heard = append(heard, n.N) })
	incoming := rocks.Spawn(s.zone, Rock{X: 500})
	s.Run(sec)
	rocks.Get(s.zone, incoming).X = 10
	for n, id := range []tactus.ID{incoming, rocks.Spawn(s.zone, Rock{X: 10}), rocks.Spawn(s.zone, Rock{X: 51})} {
		rocks.Despawn(s.zone, id)
		notes.EmitAbout(s.zone, id, Note{N: n + 1})
	}
	s.Run(sec)
	if !slices.Equal(heard, []int{1, 2}) {
		t.Errorf("heard %v, want the two that ended inside the radius", heard)
	}
}

func TestCrossingTheViewIsToldApartAcrossAReconnect(t *testing.T) {
	for name, interrupt := range map[string]func(*netsim.Client){
		"a new address": func(c *netsim.Client) { c.Link.Reset() },
		"a cut of 15 s": func(c *netsim.Client) { c.Link.Cut(15 * sec) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newStageWith(t, tactus.Settings{ViewRadius: 50}, netsim.Options{})
			going, coming, dying := rocks.Spawn(s.zone, Rock{}), rocks.Spawn(s.zone, Rock{X: 500}), rocks.Spawn(s.zone, Rock{})
			c := s.Join("ada", usual)
			s.Run(2 * sec)
			got := map[tactus.ID]tactus.Why{}
			rocks.OnChange(c.Replica(), func(c tactus.Change, _ Rock) { got[c.ID] = c.Why })
			interrupt(c)
			rocks.Get(s.zone, going).X, rocks.Get(s.zone, coming).X = 500, 0
			rocks.Despawn(s.zone, dying)
			born := rocks.Spawn(s.zone, Rock{})
			s.Run(25 * sec)
			want := map[tactus.ID]tactus.Why{going: tactus.Left, coming: tactus.Entered, dying: tactus.Despawned, born: tactus.Spawned}
			if !maps.Equal(got, want) || c.Stats().Reconnects != 1 {
				t.Errorf("got %v, want %v, after %d reconnects", got, want, c.Stats().Reconnects)
			}
		})
	}
}

func TestAHiddenTabTellsCrossingFromSpawning(t *testing.T) {
	s := newStageWith(t, tactus.Settings{ViewRadius: 50}, netsim.Options{})
	s.onTick = func(z *tactus.Zone) { level.Get(z).Gate++ }
	coming, going := rocks.Spawn(s.zone, Rock{X: 100}), rocks.Spawn(s.zone, Rock{})
	back, doomed := rocks.Spawn(s.zone, Rock{}), rocks.Spawn(s.zone, Rock{})
	c := s.Join("ada", usual)
	s.Run(2 * sec)
	got := map[tactus.ID]tactus.Why{}
	rocks.OnChange(c.Replica(), func(c tactus.Change, _ Rock) { got[c.ID] += c.Why })
	c.Hide(10 * sec)
	s.Run(sec)
	rocks.Get(s.zone, coming).X, rocks.Get(s.zone, going).X, rocks.Get(s.zone, back).X = 0, 100, 100
	born := rocks.Spawn(s.zone, Rock{})
	s.Run(sec)
	rocks.Get(s.zone, back).X = 0
	s.Run(sec)
	rocks.Despawn(s.zone, back)
	rocks.Despawn(s.zone, doomed)
	s.Run(9 * sec)
	want := map[tactus.ID]tactus.Why{
		coming: tactus.Entered, going: tactus.Left, born: tactus.Spawned, back: tactus.Despawned, doomed: tactus.Despawned,
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
