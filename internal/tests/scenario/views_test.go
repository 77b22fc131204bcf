package scenario

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

// rocksSeen plays for a second, and returns the rocks that a client then draws.
func (s *stage) rocksSeen(c *netsim.Client) []tactus.ID {
	s.Run(sec)
	return slices.Sorted(maps.Keys(maps.Collect(rocks.View(c.Replica()))))
}

func (s *stage) wantRocks(t *testing.T, c *netsim.Client, when string, want ...tactus.ID) {
	t.Helper()
	if got := s.rocksSeen(c); !slices.Equal(got, want) {
		t.Errorf("%s it sees the rocks %v, want %v", when, got, want)
	}
}

func TestAnEntityEntersAtTheRadiusAndLeavesBeyondIt(t *testing.T) {
	s := newStageWith(t, tactus.Settings{ViewRadius: 100}, netsim.Options{})
	id := rocks.Spawn(s.zone, Rock{X: 101})
	rock := rocks.Get(s.zone, id)
	c := s.Join("ada", usual)
	s.wantRocks(t, c, "just outside")
	changes := changesOf(rocks, c.Replica())
	s.onTick = func(z *tactus.Zone) { rock.X = 100 + 4*math.Sin(float64(z.Tick())/2) }
	s.Run(10 * sec)
	s.onTick = nil
	rock.X = 105.01
	s.wantRocks(t, c, "beyond the margin")
	rock.X = 100.01
	s.wantRocks(t, c, "back in the margin")
	if want := []tactus.Why{tactus.Entered, tactus.Left}; !slices.Equal(*changes, want) {
		t.Errorf("got %v, want %v", *changes, want)
	}
}

func TestWhatKeepsASecretHasNoMargin(t *testing.T) {
	s := newStageWith(t, tactus.Settings{ViewRadius: 100}, netsim.Options{})
	rocks.VisibleIf(s.zone, func(_ *tactus.Player, _ tactus.ID, r *Rock) bool { return r.X <= 50 })
	here, there := rocks.Spawn(s.zone, Rock{}), rocks.Spawn(s.zone, Rock{X: 50})
	c := s.Join("ada", usual)
	s.wantRocks(t, c, "at first", here, there)
	rocks.Get(s.zone, there).X = 50.01
	s.wantRocks(t, c, "past the rule's edge", here)
	s.players["ada"].SetViewRadius(tactus.SeesNothing)
	s.wantRocks(t, c, "blinded")
}

func TestAViewFollowsAnyEntityThatItsPlayerMaySee(t *testing.T) {
	s := newStageWith(t, tactus.Settings{ViewRadius: 50}, netsim.Options{})
	rocks.VisibleIf(s.zone, func(_ *tactus.Player, _ tactus.ID, r *Rock) bool { return r.Name != "cloaked" })
	home, bus := rocks.Spawn(s.zone, Rock{}), rocks.Spawn(s.zone, Rock{X: 1000})
	first, second := rocks.Spawn(s.zone, Rock{X: 1010}), rocks.Spawn(s.zone, Rock{X: 2010})
	s.onJoin = func(_ *tactus.Zone, p *tactus.Player) { p.FollowEntity(bus) }
	c := s.Join("ada", usual)
	s.wantRocks(t, c, "on the bus", bus, first)
	p := s.players["ada"]
	if p.FollowEntity(0) || p.FollowEntity(bolts.Spawn(s.zone, Bolt{Life: 5})) {
		t.Error("it follows what has no position")
	}
	rocks.Get(s.zone, bus).X = 2000
	s.wantRocks(t, c, "at the next stop", bus, second)
	*rocks.Get(s.zone, bus) = Rock{X: 1000, Name: "cloaked"}
	s.wantRocks(t, c, "while the bus is hidden", home)
	rocks.Get(s.zone, bus).Name = ""
	s.wantRocks(t, c, "once it shows again", bus, first)
	p.LookAt(2000, 0)
	s.wantRocks(t, c, "after LookAt", second)
	p.FollowEntity(bus)
	p.Follow()
	s.wantRocks(t, c, "after Follow", home)
	p.FollowEntity(bus)
	s.wantRocks(t, c, "back on the bus", bus, first)
	rocks.Despawn(s.zone, bus)
	s.wantRocks(t, c, "once the bus is gone", home)

	p.Release()
	p.FollowEntity(second)
	s.wantRocks(t, c, "as a spectator", second)
	rocks.Despawn(s.zone, second)
	wreck := rocks.Spawn(s.zone, Rock{X: 2020})
	s.wantRocks(t, c, "with nothing left to follow", wreck)
}

func TestAKindHasARadiusOfItsOwn(t *testing.T) {
	s := newStageWith(t, tactus.Settings{ViewRadius: 50}, netsim.Options{})
	nearby, far, farthest := rocks.Spawn(s.zone, Rock{X: 5}), rocks.Spawn(s.zone, Rock{X: 400}), rocks.Spawn(s.zone, Rock{X: 900})
	ships.Spawn(s.zone, Ship{X: 400})
	rocks.SetViewRadius(s.zone, 500)
	c := s.Join("ada", usual)
	s.wantRocks(t, c, "within 500", nearby, far)
	if got := maps.Collect(ships.View(c.Replica())); len(got) != 1 {
		t.Errorf("it sees the ships %v, and should see its own alone", got)
	}
	rocks.SetViewRadius(s.zone, 0)
	s.wantRocks(t, c, "with no limit", nearby, far, farthest)
	s.players["ada"].SetViewRadius(tactus.SeesNothing)
	s.wantRocks(t, c, "blinded")
	s.players["ada"].SetViewRadius(0)
	rocks.SetViewRadius(s.zone, 10)
	s.wantRocks(t, c, "within 10", nearby)

	defer func() {
		if recover() == nil {
			t.Error("a kind with no axes took a radius")
		}
	}()
	bolts.SetViewRadius(s.zone, 10)
}

func TestALastStateIsOfItsMomentAndTellsLeavingFromDespawning(t *testing.T) {
	for name, end := range map[string]func(*tactus.Zone, *tactus.Player){
		"kicked": func(_ *tactus.Zone, p *tactus.Player) { p.Kick("") },
		"closed": func(z *tactus.Zone, _ *tactus.Player) { z.Close("") },
	} {
		t.Run(name, func(t *testing.T) {
			s := newStageWith(t, tactus.Settings{ViewRadius: 50}, netsim.Options{})
			rocks.VisibleIf(s.zone, func(_ *tactus.Player, _ tactus.ID, r *Rock) bool { return r.Name != "cloaked" })
			going, hiding, dying := rocks.Spawn(s.zone, Rock{}), rocks.Spawn(s.zone, Rock{}), rocks.Spawn(s.zone, Rock{})
			coming := rocks.Spawn(s.zone, Rock{X: 500})
			kept := rocks.Get(s.zone, coming)
			c := s.Join("ada", usual)
			s.Run(2 * sec)
			got := map[tactus.ID]tactus.Why{}
			rocks.OnChange(c.Replica(), func(c tactus.Change, _ Rock) { got[c.ID] = c.Why })
			var born tactus.ID
			s.onTick = func(z *tactus.Zone) {
				s.onTick = nil
				kept.X = 0
				rocks.Get(z, going).X = 500
				rocks.Get(z, hiding).Name = "cloaked"
				rocks.Despawn(z, dying)
				born = rocks.Spawn(z, Rock{})
				end(z, s.players["ada"])
			}
			s.Run(2 * sec)
			want := map[tactus.ID]tactus.Why{
				going: tactus.Left, hiding: tactus.Left, dying: tactus.Despawned, coming: tactus.Entered, born: tactus.Spawned,
			}
			if !maps.Equal(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
		})
	}
}
