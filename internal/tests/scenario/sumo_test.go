package scenario

import (
	"math"
	"testing"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

// The sumo has a view radius and a persistent member. Its stories take a world step through all that can befall a session.

const wrestlerSpeed = 60.0

type (
	Wrestler struct {
		X      float64 `tactus:"lerp,step=0.05,axis=x"`
		Y      float64 `tactus:"lerp,step=0.05,axis=y"`
		Walked float64
		Stomps int
	}
	Salt struct {
		X    float64 `tactus:"lerp,step=0.05,axis=x"`
		Y    float64 `tactus:"lerp,step=0.05,axis=y"`
		Left float64
	}
	Shove struct {
		DX float64 `tactus:"min=-1,max=1,step=0.125"`
	}
	Stomp struct {
		Lane, N int
	}
)

type sumo struct {
	*netsim.World
	wrestlers *tactus.Kind[Wrestler]
	salt      *tactus.Kind[Salt]
	shove     *tactus.Input[Shove]
	stomps    *tactus.Event[Stomp]

	lanes   int
	players map[string]*tactus.Player
	// happened counts the server's events.
	happened map[Stomp]int
}

func newSumo(t *testing.T, viewRadius float64) *sumo {
	g := tactus.NewGame("sumo")
	s := &sumo{players: map[string]*tactus.Player{}, happened: map[Stomp]int{}}
	s.wrestlers = tactus.NewKind[Wrestler](g, "wrestler").Persist()
	s.salt = tactus.NewKind[Salt](g, "salt")
	s.shove = tactus.NewInput[Wrestler, Shove](g, "shove", s.wrestlers, nil)
	s.stomps = tactus.NewEvent[Stomp](g, "stomp")
	tactus.NewWorldStep(g, s.step, s.wrestlers, s.salt)
	rules := tactus.Rules{
		Game:     g,
		Settings: tactus.Settings{Rate: 60, ViewRadius: viewRadius},
		Open:     func(*tactus.Zone) tactus.Match { return sumoMatch{s} },
	}
	var err error
	s.World, err = netsim.New(rules, netsim.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// step has a wrestler stomp and throw salt for every 20 that it walks.
func (s *sumo) step(step *tactus.Step) {
	for id, w := range s.wrestlers.All(step) {
		stride := wrestlerSpeed * s.shove.Of(step, id).DX * step.DT()
		w.X += stride
		w.Walked += math.Abs(stride)
		if int(w.Walked/20) > w.Stomps {
			w.Stomps++
			s.stomps.EmitAbout(step, id, Stomp{Lane: int(math.Round(w.Y)), N: w.Stomps})
			s.salt.Spawn(step, Salt{X: w.X, Y: w.Y, Left: 0.5})
		}
	}
	for id, salt := range s.salt.All(step) {
		salt.Y += wrestlerSpeed * step.DT()
		salt.Left -= step.DT()
		if salt.Left <= 0 {
			s.salt.Despawn(step, id)
		}
	}
}

type sumoMatch struct{ *sumo }

func (m sumoMatch) Join(_ *tactus.Zone, p *tactus.Player) error {
	m.lanes++
	m.players[p.Account()] = p
	m.shove.Control(p, m.wrestlers.Avatar(p, Wrestler{Y: float64(m.lanes)}))
	return nil
}

func (m sumoMatch) Tick(z *tactus.Zone) {
	for _, stomp := range m.stomps.Emitted(z) {
		m.happened[stomp]++
	}
}

// A spectacle is what one client's game has heard and drawn.
type spectacle struct {
	heard, withdrawn map[Stomp]int
	// fastest is the most that a wrestler moved between two frames, in its steady strides.
	fastest float64
}

func (s *sumo) walk(account string, dx float64) (*netsim.Client, *spectacle) {
	seen := &spectacle{heard: map[Stomp]int{}, withdrawn: map[Stomp]int{}}
	drawnAt := map[tactus.ID]float64{}
	c := s.JoinWith(account, far, netsim.ClientOptions{Setup: func(r *tactus.Replica) {
		// A page that is reloaded cannot know what the last one had predicted.
		clear(seen.heard)
		clear(drawnAt)
		s.stomps.On(r, func(stomp Stomp, _ tactus.Occurrence) { seen.heard[stomp]++ })
		s.stomps.OnWithdrawn(r, func(stomp Stomp, _ tactus.Occurrence) { seen.withdrawn[stomp]++ })
		s.wrestlers.OnChange(r, func(c tactus.Change, _ Wrestler) { delete(drawnAt, c.ID) })
	}})
	c.OnFrame(func(r *tactus.Replica) {
		_ = s.shove.Set(r, Shove{DX: dx})
		for id, w := range s.wrestlers.View(r) {
			if before, ok := drawnAt[id]; ok {
				seen.fastest = max(seen.fastest, math.Abs(w.X-before)/(wrestlerSpeed/60))
			}
			drawnAt[id] = w.X
		}
	})
	return c, seen
}

// checkStomps fails unless each stomp that stands did happen, and was heard once.
func (s *sumo) checkStomps(t *testing.T, seen *spectacle) {
	t.Helper()
	if len(seen.heard) < 8 || s.Err() != nil {
		t.Errorf("%d stomps were heard: %v", len(seen.heard), s.Err())
	}
	for stomp, n := range seen.heard {
		if standing := n - seen.withdrawn[stomp]; standing > s.happened[stomp] {
			t.Errorf("%+v stands %d times, and happened %d times", stomp, standing, s.happened[stomp])
		}
	}
}

func TestAWorldStepOutlastsWhatBefallsASession(t *testing.T) {
	for _, c := range []struct {
		name   string
		befall func(*sumo, *netsim.Client)
		// fastest allows for the correction after a gap in the inputs, or for the jump to a closed zone's last state.
		fastest float64
	}{
		{"a reconnect", func(_ *sumo, ada *netsim.Client) { ada.Link.Reset() }, 3},
		{"a reload", func(_ *sumo, ada *netsim.Client) { ada.Reload() }, 3},
		{"a move", func(s *sumo, _ *netsim.Client) { s.players["ada"].Move("other") }, 2},
		{"slower ticks", func(s *sumo, _ *netsim.Client) { _ = s.Zone("").SetRate(20) }, 1.5},
		{"faster ticks", func(s *sumo, _ *netsim.Client) { _ = s.Zone("").SetRate(120) }, 1.5},
		{"the zone's end", func(s *sumo, _ *netsim.Client) { s.Zone("").Close("over") }, 11},
	} {
		t.Run(c.name, func(t *testing.T) {
			// The waits spread it over the time between two stomps.
			for wait := 3 * sec; wait < 3*sec+333*ms; wait += 67 * ms {
				s := newSumo(t, 200)
				ada, adaSaw := s.walk("ada", 1)
				_, bobSaw := s.walk("bob", 0.25)
				s.Run(2 * sec)
				adaSaw.fastest = 0
				bobSaw.fastest = 0
				s.Run(wait - sec)
				c.befall(s, ada)
				s.Run(4 * sec)
				if fastest := max(adaSaw.fastest, bobSaw.fastest); fastest > c.fastest {
					t.Errorf("after %v: a wrestler moved %.1f strides in a frame", wait, fastest)
				}
				// That settles the predictions that are still open.
				s.Zone("").Close("over")
				s.Zone("other").Close("over")
				s.Run(sec)
				s.checkStomps(t, adaSaw)
				s.checkStomps(t, bobSaw)
			}
		})
	}
}

func TestAnEventIsNotWithdrawnBecauseItsMemberLeftTheView(t *testing.T) {
	for radius := 240.0; radius < 260; radius += 4 {
		s := newSumo(t, radius)
		s.walk("ada", 1)
		_, bobSaw := s.walk("bob", 0)
		s.Run(8 * sec)
		s.checkStomps(t, bobSaw)
		if len(bobSaw.withdrawn) > 0 || len(bobSaw.heard) >= len(s.happened) {
			t.Errorf("radius %v: of %d stomps %d were heard, and %v withdrawn", radius, len(s.happened), len(bobSaw.heard), bobSaw.withdrawn)
		}
	}
}
