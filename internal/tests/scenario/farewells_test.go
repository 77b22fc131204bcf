package scenario

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/netsim"
)

// A listener keeps what its client hears, across reloads too.
type listener struct {
	*netsim.Client
	events, letters []int
	missed          int
	afterClosing    bool
}

func (s *stage) listen(account string, l netsim.Link) *listener {
	c := new(listener)
	c.Client = s.JoinWith(account, l, netsim.ClientOptions{Setup: func(r *tactus.Replica) {
		closed := false
		r.OnStatus(func(status tactus.Status) { closed = status == tactus.Closed })
		r.OnMissed(func() { c.missed++ })
		notes.On(r, func(n Note, _ tactus.Occurrence) { c.events, c.afterClosing = append(c.events, n.N), closed })
		letter.On(r, func(n Note, _ tactus.Stamp[clock.Instant]) { c.letters = append(c.letters, n.N) })
	}})
	return c
}

func TestAClientHearsEverythingUpToItsDeparture(t *testing.T) {
	ends := map[string]func(*tactus.Zone, *tactus.Player){
		"closed":           func(z *tactus.Zone, _ *tactus.Player) { z.Close("over") },
		"kicked":           func(_ *tactus.Zone, p *tactus.Player) { p.Kick("over") },
		"kicked, and shut": func(z *tactus.Zone, p *tactus.Player) { p.Kick("over"); z.Close("") },
		"moved":            func(_ *tactus.Zone, p *tactus.Player) { p.Move("cave") },
		"moved, and shut":  func(z *tactus.Zone, p *tactus.Player) { p.Move("cave"); z.Close("") },
	}
	troubles := map[string]func(*netsim.Client){
		"on a lossy link": func(c *netsim.Client) { c.Link.Set(netsim.Link{RTT: 80 * ms, Loss: 0.2}) },
		"in a hidden tab": func(c *netsim.Client) { c.Hide(10 * sec) },
		"while offline":   func(c *netsim.Client) { c.Link.Cut(8 * sec); c.Link.Reset() },
		"while cut off":   func(c *netsim.Client) { c.Link.Cut(20 * sec) },
		"while reloading": func(c *netsim.Client) { c.Link.Cut(3 * sec); c.Reload() },
	}
	for how, end := range ends {
		for when, trouble := range troubles {
			t.Run(how+" "+when, func(t *testing.T) {
				s := newStage(t)
				c := s.listen("ada", usual)
				s.Run(sec)
				trouble(c.Client)
				n := 0
				s.onTick = func(z *tactus.Zone) {
					n++
					notes.Emit(z, Note{N: n})
					_ = letter.SendTo(s.players["ada"], Note{N: n})
					if n == 30 {
						end(z, s.players["ada"])
					}
				}
				s.Run(28 * sec)
				if want := upTo(30); !slices.Equal(c.events, want) || !slices.Equal(c.letters, want) || c.missed > 0 || c.afterClosing {
					t.Errorf("events %v, messages %v, told of a loss %d times, events after closing: %v", c.events, c.letters, c.missed, c.afterClosing)
				}
				if r := c.Replica(); how[:5] != "moved" {
					wantClosed(t, c.Client, how[:6], "over")
				} else if r.Zone() != "cave" || r.Status() != tactus.Playing {
					t.Errorf("in %q, and %v", r.Zone(), r.Status())
				}
				if s.matches["main"] != s.match || s.zone.Stats().Joins != 1 {
					t.Errorf("it joined anew: %v", s.matches["main"].hooks)
				}
			})
		}
	}
}

func TestTheLastEventsGoOnlyToThoseTheyAreFor(t *testing.T) {
	s := newStageWith(t, tactus.Settings{ViewRadius: 50}, netsim.Options{})
	far := rocks.Spawn(s.zone, Rock{X: 1000})
	ada, bob := s.listen("ada", usual), s.listen("bob", usual)
	s.Run(sec)
	s.onJoin = func(z *tactus.Zone, p *tactus.Player) {
		notes.Emit(z, Note{N: 1})
		notes.EmitTo(p, Note{N: 2})
		p.Kick("not invited")
	}
	cy := s.listen("cy", usual)
	s.Run(sec)
	s.onTick = func(z *tactus.Zone) {
		notes.EmitAbout(z, far, Note{N: 3})
		notes.EmitAbout(z, rocks.Spawn(z, Rock{X: 10}), Note{N: 4})
		notes.EmitTo(s.players["bob"], Note{N: 5})
		z.Close("over")
	}
	s.Run(sec)
	if got := fmt.Sprint(ada.events, bob.events, cy.events); got != "[1 4] [1 4 5] [2]" {
		t.Errorf("the three heard %s", got)
	}
}

func TestADepartureWithMoreEventsThanAreKeptSaysSo(t *testing.T) {
	s := newStage(t)
	c := s.listen("ada", usual)
	s.Run(sec)
	c.Link.Cut(20 * sec)
	n, text := 0, string(make([]byte, 40_000))
	// The session is sent nothing while its link is down, so these wait, and the oldest go.
	s.onTick = func(z *tactus.Zone) {
		n++
		if n > 400 {
			notes.Emit(z, Note{N: n, Text: text})
		}
		if n == 510 {
			z.Close("over")
		}
	}
	s.Run(40 * sec)
	wantClosed(t, c.Client, "closed", "over")
	if c.missed == 0 || !slices.Contains(c.events, 510) {
		t.Errorf("heard %v, and was told of a loss %d times", c.events, c.missed)
	}
	if got := s.zone.Stats().FullSyncs; got != 1 {
		t.Errorf("the zone counted %d full syncs", got)
	}
}

func TestAClientThatWasReplacedWhileOfflineDoesNotTakeItsPlayerBack(t *testing.T) {
	s := newStage(t)
	phone := s.Join("ada", usual)
	s.Run(sec)
	phone.Link.Cut(20 * sec)
	s.Run(12 * sec)
	laptop := s.Join("ada", usual)
	s.Run(20 * sec)
	wantClosed(t, phone, "replaced", "joined again")
	if laptop.Replica().Status() != tactus.Playing {
		t.Errorf("the newer client is %v: %v", laptop.Replica().Status(), laptop.Replica().Err())
	}
}

func TestAMoveSurvivesTheLossOfItsWelcome(t *testing.T) {
	for _, outage := range []time.Duration{0, 15 * sec} {
		s := newStage(t)
		c := s.listen("", usual)
		s.Run(sec)
		s.Zone("cave")
		cave := s.matches["cave"]
		cave.onJoin = func(_ *tactus.Zone, p *tactus.Player) {
			_ = letter.SendTo(p, Note{N: 1})
			c.Link.Cut(outage)
			c.Link.Reset()
		}
		s.players[""].Move("cave")
		s.Run(outage + 15*sec)
		if r := c.Replica(); r.Status() != tactus.Playing || s.Zone("cave").Stats().Joins != 1 || cave.players[""].From() != "main" || len(c.letters) != 1 {
			t.Errorf("after %v it is %v, with the messages %v and the hooks %v", outage, r.Status(), c.letters, cave.hooks)
		}
	}
}

func TestTheRuleOfInterestIsAskedOnlyAboutSeatedPlayers(t *testing.T) {
	s := newStage(t)
	type seat struct{ team string }
	seats := map[*tactus.Player]*seat{}
	rocks.VisibleIf(s.zone, func(p *tactus.Player, _ tactus.ID, r *Rock) bool { return r.Name == seats[p].team })
	red, blue := rocks.Spawn(s.zone, Rock{Name: "red"}), rocks.Spawn(s.zone, Rock{Name: "blue"})
	s.onJoin = func(_ *tactus.Zone, p *tactus.Player) {
		if p.Account() == "cy" {
			p.Kick("not invited")
		} else {
			seats[p] = &seat{"red"}
		}
	}
	s.onLeave = func(z *tactus.Zone, p *tactus.Player) {
		delete(seats, p)
		notes.EmitAbout(z, blue, Note{N: 3})
		notes.EmitAbout(z, red, Note{N: 4})
	}
	ada := s.listen("ada", usual)
	s.Run(sec)
	s.onTick = func(z *tactus.Zone) {
		notes.EmitAbout(z, blue, Note{N: 1})
		notes.EmitAbout(z, red, Note{N: 2})
		s.players["ada"].Kick("over")
		s.onTick = nil
	}
	s.Run(sec)
	wantClosed(t, ada.Client, "kicked", "over")
	if !slices.Equal(ada.events, []int{2, 4}) {
		t.Errorf("heard %v", ada.events)
	}
	cy := s.Join("cy", usual)
	s.Run(sec)
	wantClosed(t, cy, "kicked", "not invited")
}

func TestADepartureCountsNoRepairs(t *testing.T) {
	s := newStage(t)
	c := s.listen("ada", usual)
	s.onTick = func(z *tactus.Zone) { notes.Emit(z, Note{}) }
	s.Run(sec)
	s.players["ada"].Move("cave")
	s.Run(sec)
	if got := s.zone.Stats(); got.Repairs != 0 || c.Replica().Zone() != "cave" {
		t.Errorf("%d repairs on a link that loses nothing, and the client is in %q", got.Repairs, c.Replica().Zone())
	}
}
