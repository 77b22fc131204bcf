package scenario

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

func TestTheLastStateArrivesBeforeTheGoodbye(t *testing.T) {
	endings := map[string]func(*stage){
		"closed": func(s *stage) { s.zone.Close("over") },
		"kicked": func(s *stage) { s.players["ada"].Kick("over") },
	}
	for code, end := range endings {
		for _, when := range []string{"in a tick", "between ticks", "offline", "reloading"} {
			t.Run(code+" "+when, func(t *testing.T) {
				s := newStageWith(t, tactus.Settings{ViewRadius: 50}, netsim.Options{Seed: 1})
				s.Join("bob", usual)
				s.Run(sec)
				c := s.Join("ada", usual)
				s.Run(sec)
				finish := func(z *tactus.Zone) {
					level.Get(z).Scores = map[string]int{"ada": 3}
					rocks.Spawn(z, Rock{Name: "near"})
					rocks.Spawn(z, Rock{Name: "far", X: 1000})
					s.ship("ada").Presses = 9
					end(s)
				}
				switch when {
				case "in a tick":
					s.onTick = func(z *tactus.Zone) {
						s.onTick = nil
						finish(z)
					}
				case "between ticks":
					_ = s.zone.Post(finish)
				default:
					c.Link.Cut(15 * sec)
					_ = s.zone.Post(finish)
				}
				s.Run(12 * sec)
				if when == "reloading" {
					c.Reload()
				}
				s.Run(20 * sec)

				wantClosed(t, c, code, "over")
				var seen []string
				for _, r := range rocks.View(c.Replica()) {
					seen = append(seen, r.Name)
				}
				for _, ship := range ships.View(c.Replica()) {
					seen = append(seen, fmt.Sprintf("%d %q", ship.Presses, ship.Secret))
				}
				if got := fmt.Sprint(level.Get(c.Replica()).Scores, seen); got != `map[ada:3] [near 0 "" 9 "secret of ada"]` {
					t.Errorf("the client ends with %s", got)
				}
			})
		}
	}
}

func TestARefusedJoinLeavesNoEntity(t *testing.T) {
	var parked tactus.ID
	w, err := netsim.New(tactus.Rules{Game: game, Open: tactus.OnJoin(func(z *tactus.Zone, p *tactus.Player) error {
		rocks.Spawn(z, Rock{})
		ships.SetOwner(z, ships.Spawn(z, Ship{}), p)
		stick.Control(p, parked)
		return errors.New("no")
	})}, netsim.Options{})
	if err != nil {
		t.Fatal(err)
	}
	z := w.Zone("")
	parked = ships.Spawn(z, Ship{})
	c := w.Join("ada", usual)
	w.Run(sec)
	wantClosed(t, c, "refused", "no")
	if z.Stats().Entities != 1 || ships.Get(z, parked) == nil || ships.Owner(z, parked) != nil {
		t.Errorf("%d entities are left, and the one from before is %v", z.Stats().Entities, ships.Get(z, parked))
	}
}

func TestARadiusThatMakesNoSenseShowsNothing(t *testing.T) {
	for _, radius := range []float64{tactus.SeesNothing, -1e-9, math.Inf(-1), math.NaN()} {
		s := newStage(t)
		s.onJoin = func(_ *tactus.Zone, p *tactus.Player) { p.SetViewRadius(radius) }
		rock := rocks.Spawn(s.zone, Rock{})
		c, heard := s.Join("ada", usual), 0
		notes.On(c.Replica(), func(Note, tactus.Occurrence) { heard++ })
		s.Run(sec)
		notes.EmitAbout(s.zone, rock, Note{})
		_, seesRock := rocks.ViewOf(c.Replica(), rock)
		rocks.Despawn(s.zone, rock)
		s.Run(sec)
		if seesRock || heard != 0 || drawn(c).Secret != "secret of ada" {
			t.Errorf("radius %v: sees the rock: %v, heard %d, and has the ship %+v", radius, seesRock, heard, drawn(c))
		}
	}
}

func TestAReplyThatCannotTravelIsNoRefusal(t *testing.T) {
	s := newStage(t)
	s.faulty = true
	c := s.Join("ada", usual)
	buy.Handle(s.zone, func(*tactus.Player, Note) (Note, error) { return Note{Text: strings.Repeat("x", 40_001)}, nil })
	s.Run(sec)
	var outcome error
	buy.Send(c.Replica(), Note{}, func(_ Note, err error) { outcome = err })
	s.Run(sec)
	if !errors.Is(outcome, tactus.ErrOutcomeUnknown) || errors.Is(outcome, tactus.ErrRefused) || !strings.Contains(fmt.Sprint(s.Err()), "Text") {
		t.Errorf("the client got %v, and the game's fault is %v", outcome, s.Err())
	}
}

func TestRequestsWaitWhileTheirRepliesWouldNotFit(t *testing.T) {
	const asked = 300
	s := newStage(t)
	c := s.Join("ada", usual)
	buy.Handle(s.zone, func(_ *tactus.Player, n Note) (Note, error) {
		return Note{N: n.N, Text: strings.Repeat("x", 40_000)}, nil
	})
	s.Run(sec)
	c.Link.Set(netsim.Link{RTT: 80 * ms, DownLoss: 1})
	replies := 0
	for i := range asked {
		buy.Send(c.Replica(), Note{N: i}, func(n Note, err error) {
			if err != nil || n.N != replies {
				t.Fatalf("reply %d is to request %d: %v", replies, n.N, err)
			}
			replies++
		})
	}
	s.Run(3 * sec)
	if ran := s.zone.Stats().Requests; ran*40_000 > 4<<20 {
		t.Errorf("%d requests ran while no reply was read", ran)
	}
	c.Link.Set(usual)
	s.Run(60 * sec)
	if ran := s.zone.Stats().Requests; replies != asked || ran != asked {
		t.Errorf("%d requests ran, and %d replies came", ran, replies)
	}
}

func TestSendingToAPlayerWhoHasLeftFails(t *testing.T) {
	s := newStage(t)
	c := s.Join("ada", usual)
	s.Run(sec)
	c.Close()
	s.Run(sec)
	if err := letter.SendTo(s.players["ada"], Note{}); !errors.Is(err, tactus.ErrPlayerLeft) {
		t.Errorf("got %v", err)
	}
}

func TestAnEntityTooLargeToSendIsTheGamesError(t *testing.T) {
	type Book struct {
		Pages [33]string `tactus:"len=1048576"`
	}
	for _, early := range []bool{true, false} {
		g := tactus.NewGame("library")
		books := tactus.NewKind[Book](g, "book")
		w, err := netsim.New(tactus.Rules{Game: g, Open: tactus.OnJoin(func(*tactus.Zone, *tactus.Player) error { return nil })}, netsim.Options{})
		if err != nil {
			t.Fatal(err)
		}
		c, text := w.Join("ada", usual), strings.Repeat("x", 1<<20)
		if !early {
			w.Run(sec)
		}
		books.Spawn(w.Zone(""), Book{[33]string(slices.Repeat([]string{text}, 33))})
		w.Run(400 * ms)
		wantClosed(t, c, "failed", "too large to send")
		if !strings.Contains(fmt.Sprint(w.Err()), "split it") {
			t.Errorf("the game's fault is %v", w.Err())
		}
	}
}

func TestAZoneThatKicksAndClosesShowsTheStateBeforeAnyLeave(t *testing.T) {
	s := newStage(t)
	ada := s.Join("ada", usual)
	s.Join("bob", usual)
	s.Run(sec)
	s.onLeave = func(z *tactus.Zone, _ *tactus.Player) { level.Get(z).Jammed = true }
	_ = s.zone.Post(func(z *tactus.Zone) {
		s.players["bob"].Kick("you lost")
		z.Close("ada won")
	})
	s.Run(2 * sec)
	wantClosed(t, ada, "closed", "ada won")
	if level.Get(ada.Replica()).Jammed {
		t.Error("the last state has what Leave did")
	}
}
