package scenario

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/netsim"
)

func wantHooks(t *testing.T, m *match, want ...string) {
	t.Helper()
	if !slices.Equal(m.hooks, want) {
		t.Errorf("the hooks were %q, want %q", m.hooks, want)
	}
}

func wantClosed(t *testing.T, c *netsim.Client, code, reason string) {
	t.Helper()
	if gotCode, gotReason := closeCode(c); gotCode != code || !strings.Contains(gotReason, reason) {
		t.Errorf("closed with %q, %q; want %q, %q", gotCode, gotReason, code, reason)
	}
}

func TestASessionOutlivesItsConnection(t *testing.T) {
	for name, interrupt := range map[string]func(*netsim.Client){
		"a cut of 5 s":     func(c *netsim.Client) { c.Link.Cut(5 * sec) },
		"a cut of 20 s":    func(c *netsim.Client) { c.Link.Cut(20 * sec) },
		"a new address":    func(c *netsim.Client) { c.Link.Reset() },
		"a reload":         (*netsim.Client).Reload,
		"a reload offline": func(c *netsim.Client) { c.Link.Cut(5 * sec); c.Reload() },
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			var heard []int
			c := s.JoinWith("", usual, netsim.ClientOptions{Setup: func(r *tactus.Replica) {
				notes.On(r, func(n Note, _ tactus.Occurrence) { heard = append(heard, n.N) })
			}})
			emitted, bought := 0, 0
			buy.Handle(s.zone, func(*tactus.Player, Note) (Note, error) { bought++; return Note{}, nil })
			s.Run(sec)
			s.onTick = func(z *tactus.Zone) { emitted++; notes.Emit(z, Note{N: emitted}) }
			s.Run(sec)
			player, entity := c.Replica().PlayerID(), c.Replica().Entity()
			// The request reaches the server, and its reply does not reach the client.
			buy.Send(c.Replica(), Note{}, nil)
			s.Run(50 * ms)
			interrupt(c)
			s.Run(30 * sec)
			s.onTick = nil
			set(c.Replica(), Stick{DX: 1})
			s.Run(sec)
			if r := c.Replica(); r.PlayerID() != player || r.Entity() != entity || r.Status() != tactus.Playing || s.ship("").X < speed/2 {
				t.Errorf("player %d, entity %d, %v, at %g", r.PlayerID(), r.Entity(), r.Status(), s.ship("").X)
			}
			if bought != 1 || !slices.Equal(heard, upTo(emitted)) {
				t.Errorf("bought %d times; heard %d of %d", bought, len(heard), emitted)
			}
		})
	}
}

func TestTheGameHearsOfEachJoinDropReturnAndLeave(t *testing.T) {
	s := newStageWith(t, tactus.Settings{CloseAfter: 5 * sec}, netsim.Options{})
	c := s.Join("ada", usual)
	var statuses []tactus.Status
	c.Replica().OnStatus(func(s tactus.Status) { statuses = append(statuses, s) })
	s.Run(sec)
	c.Link.Cut(12 * sec)
	s.Run(11 * sec)
	if s.players["ada"].Connected() {
		t.Error("still connected after 11 s of silence")
	}
	s.Run(10 * sec)
	c.Close()
	s.Run(sec)
	if ships.Len(s.zone) != 0 || len(s.Zones()) != 1 {
		t.Errorf("%d ships, in the zones %v", ships.Len(s.zone), s.Zones())
	}
	s.Run(5 * sec)
	wantHooks(t, s.match, "join ada", "drop ada", "return ada", "leave ada", "close")
	if want := []tactus.Status{tactus.Playing, tactus.Reconnecting, tactus.Playing, tactus.Closed}; !slices.Equal(statuses, want) || len(s.Zones()) > 0 {
		t.Errorf("the client was %v, and the zones are %v", statuses, s.Zones())
	}
}

func TestPastItsTimeASessionStartsAfreshAndSaysSo(t *testing.T) {
	for name, interrupt := range map[string]func(*stage, *netsim.Client){
		"a long cut": func(_ *stage, c *netsim.Client) { c.Link.Cut(45 * sec) },
		"a crash":    func(s *stage, _ *netsim.Client) { s.Crash("") },
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			c := s.Join("ada", usual)
			s.Run(20 * sec)
			missed, entered, changes := 0, 0, changesOf(ships, c.Replica())
			c.Replica().OnMissed(func() { missed++ })
			c.Replica().OnEnter(func() { entered++ })
			var outcome error
			interrupt(s, c)
			buy.Send(c.Replica(), Note{}, func(_ Note, err error) { outcome = err })
			s.Run(60 * sec)
			if missed != 1 || entered != 1 || !errors.Is(outcome, tactus.ErrOutcomeUnknown) || s.Zone("").Stats().Requests > 0 {
				t.Errorf("missed %d, entered %d, and the request ended with %v", missed, entered, outcome)
			}
			truth, _ := c.ServerTime()
			render, _ := c.Replica().RenderTime()
			if delay := truth.Sub(render); delay < 0 || delay > 200*ms || !slices.Equal(*changes, []tactus.Why{tactus.Left, tactus.Entered}) {
				t.Errorf("the view is %v behind, and its ships were %v", delay, *changes)
			}
		})
	}
}

func TestAClientGivesUpOnADeadServer(t *testing.T) {
	s := newStage(t)
	c := s.Join("ada", usual)
	s.Run(sec)
	c.Link.Cut(time.Hour)
	s.Run(3 * time.Minute)
	wantClosed(t, c, "timeout", "nothing came from the server")
}

func TestJoinsAreRefusedWithAReason(t *testing.T) {
	s := newStageWith(t, tactus.Settings{MaxPlayers: 1}, netsim.Options{})
	banned := s.Join("banned", usual)
	s.Run(sec)
	ada := s.Join("ada", usual)
	s.Run(sec)
	late := s.Join("bob", usual)
	s.Run(sec)
	wantClosed(t, banned, "refused", "you are banned")
	wantClosed(t, late, "full", "takes 1 player")
	s.players["ada"].Kick("too good")
	s.Run(sec)
	wantClosed(t, ada, "kicked", "too good")
	wantHooks(t, s.match, "join ada", "leave ada")
	if _, ok := banned.Replica().ServerTime(); ok || s.zone.Stats().RefusedJoins != 2 {
		t.Errorf("a refused client has a time: %v; %d refusals were counted", ok, s.zone.Stats().RefusedJoins)
	}
}

func TestAnAccountThatJoinsAgainTakesItsPlayerOver(t *testing.T) {
	s := newStage(t)
	first := s.Join("ada", usual)
	set(first.Replica(), Stick{DX: 1})
	s.Run(2 * sec)
	second := s.Join("ada", usual)
	set(second.Replica(), Stick{DY: 1})
	s.Run(2 * sec)
	wantClosed(t, first, "replaced", "joined again")
	wantHooks(t, s.match, "join ada")
	if ship := drawn(second); ship.X < speed || ship.Y < speed {
		t.Errorf("the second client has %+v", ship)
	}
}

func TestAPanicEndsOneZoneOnly(t *testing.T) {
	for name, arm := range map[string]func(*stage, *netsim.Client){
		"in a tick": func(s *stage, _ *netsim.Client) { s.onTick = func(*tactus.Zone) { panic("boom") } },
		"in a post": func(s *stage, _ *netsim.Client) { _ = s.zone.Post(func(*tactus.Zone) { panic("boom") }) },
		"in a join": func(s *stage, _ *netsim.Client) {
			s.onJoin = func(*tactus.Zone, *tactus.Player) { panic("boom") }
			s.Join("cy", usual)
		},
		"in a handler": func(s *stage, c *netsim.Client) {
			buy.Handle(s.zone, func(*tactus.Player, Note) (Note, error) { panic("boom") })
			buy.Send(c.Replica(), Note{}, nil)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			s.faulty = true
			other := s.Zone("other")
			ada, bob := s.Join("ada", usual), s.JoinWith("bob", usual, netsim.ClientOptions{Zone: "other"})
			s.Run(sec)
			arm(s, ada)
			s.Run(2 * sec)
			wantClosed(t, ada, "failed", "error in the game's code")
			if err := s.Err(); err == nil || !strings.Contains(err.Error(), "boom") || !strings.Contains(err.Error(), "sessions_test.go") {
				t.Errorf("the log has %v", err)
			}
			if bob.Replica().Status() != tactus.Playing || other.Stats().Ticks != 90 {
				t.Errorf("the other zone ran %d ticks, and its player is %v", other.Stats().Ticks, bob.Replica().Status())
			}
		})
	}
}

func TestADrainingZoneFinishesItsMatch(t *testing.T) {
	s := newStage(t)
	ada := s.Join("ada", usual)
	s.Run(sec)
	s.World.Drain("")
	bob := s.Join("bob", usual)
	s.Run(5 * sec)
	if ada.Replica().Status() != tactus.Playing {
		t.Errorf("ada is %v", ada.Replica().Status())
	}
	wantClosed(t, bob, "shutdown", "shutting down")
	s.zone.Close("ada won")
	s.Run(sec)
	wantClosed(t, ada, "closed", "ada won")
	wantHooks(t, s.match, "join ada", "drain", "leave ada", "close")
}

func TestAPlayerMovesToAnotherZoneByItself(t *testing.T) {
	for name, cut := range map[string]time.Duration{"connected": 0, "while its link is down": 15 * sec} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			c := s.Join("ada", usual)
			buy.Handle(s.zone, func(p *tactus.Player, _ Note) (Note, error) {
				p.Move("cave")
				c.Link.Cut(cut)
				return Note{N: 7}, nil
			})
			set(c.Replica(), Stick{DX: 1})
			s.Run(10 * sec)
			var reply Note
			var outcome error
			buy.Send(c.Replica(), Note{}, func(n Note, err error) { reply, outcome = n, err })
			s.Run(cut + 8*sec)
			p := s.matches["cave"].players["ada"]
			if r := c.Replica(); r.Zone() != "cave" || r.Status() != tactus.Playing || p.From() != "main" || drawn(c).X < speed || drawn(c).X > 9*speed {
				t.Errorf("in %q from %q, %v, at %g", r.Zone(), p.From(), r.Status(), drawn(c).X)
			}
			if outcome != nil || reply.N != 7 {
				t.Errorf("the request that moved it got %v, %v", reply, outcome)
			}
			wantHooks(t, s.match, "join ada", "leave ada")
		})
	}
}

func TestAClientThatStopsReadingHarmsNobodyAndMissesNothingThatWasSent(t *testing.T) {
	s := newStage(t)
	rocks.Spawn(s.zone, Rock{VX: 100})
	deaf, fine := s.Join("ada", usual), s.Join("bob", usual)
	sent, refused, arrived := 0, 0, 0
	letter.On(deaf.Replica(), func(n Note, _ tactus.Stamp[clock.Instant]) {
		if n.N != arrived {
			t.Fatalf("message %d came in place of %d", n.N, arrived)
		}
		arrived++
	})
	s.Run(2 * sec)
	// It goes on sending, so only its receipts show that something is wrong.
	deaf.Link.Set(netsim.Link{RTT: 80 * ms, DownLoss: 1})
	s.onTick = func(z *tactus.Zone) {
		for range 10 {
			switch err := letter.SendTo(s.players["ada"], Note{N: sent}); {
			case err == nil:
				sent++
			case errors.Is(err, tactus.ErrBacklog):
				refused++
			default:
				t.Error(err)
			}
		}
	}
	s.Run(8 * sec)
	if got := s.zone.Stats(); sent != 1024 || got.RefusedMessages != uint64(refused) || got.Ticks != 300 || fine.Report().BadFrames > 0 {
		t.Errorf("sent %d, and %d were refused: %+v; the other: %v", sent, refused, got, fine.Report())
	}
	s.onTick = nil
	deaf.Link.Set(usual)
	s.Run(15 * sec)
	if arrived != sent || deaf.Replica().Status() != tactus.Playing || s.zone.Stats().Joins != 2 {
		t.Errorf("%d of %d arrived, and the client is %v", arrived, sent, deaf.Replica().Status())
	}
}

func TestARoomIsJoinedByItsCodeAsPeopleTypeIt(t *testing.T) {
	s := newStage(t)
	host := s.JoinWith("ada", usual, netsim.ClientOptions{CreateRoom: true})
	s.Run(sec)
	code := host.Replica().Zone()
	guest := s.JoinWith("bob", usual, netsim.ClientOptions{Zone: " " + strings.ToLower(code[:3]) + "-" + code[3:]})
	lost := s.JoinWith("cy", usual, netsim.ClientOptions{Zone: "2AAAAA"})
	s.Run(sec)
	host.Reload()
	s.Run(sec)
	wantHooks(t, s.matches[code], "join ada", "join bob", "drop ada", "return ada")
	wantClosed(t, lost, "no_zone", "no room with the code 2AAAAA")
	if guest.Replica().Zone() != code || len(s.Zones()) != 2 {
		t.Errorf("the guest is in %q, of %v", guest.Replica().Zone(), s.Zones())
	}
}

func TestAReplyIsNotPushedOutByLaterMessages(t *testing.T) {
	s := newStage(t)
	c := s.Join("ada", usual)
	s.Run(sec)
	buy.Handle(s.zone, func(p *tactus.Player, _ Note) (Note, error) {
		c.Link.Reset()
		_ = s.zone.Post(func(*tactus.Zone) {
			for range 2000 {
				_ = letter.SendTo(p, Note{})
			}
		})
		return Note{}, nil
	})
	outcome := errors.New("no reply")
	buy.Send(c.Replica(), Note{}, func(_ Note, err error) { outcome = err })
	s.Run(5 * sec)
	if outcome != nil || s.zone.Stats().Requests != 1 {
		t.Errorf("the request ran %d times, and ended with %v", s.zone.Stats().Requests, outcome)
	}
}

func TestEventsBeyondWhatASessionKeepsAreReportedMissed(t *testing.T) {
	s := newStage(t)
	c := s.Join("ada", usual)
	missed, heard := 0, 0
	c.Replica().OnMissed(func() { missed++ })
	notes.On(c.Replica(), func(Note, tactus.Occurrence) { heard++ })
	s.Run(sec)
	for range 5000 {
		notes.Emit(s.zone, Note{})
	}
	s.Run(3 * sec)
	if missed != 1 || heard != 4096 {
		t.Errorf("heard %d, and was told %d times", heard, missed)
	}
}
