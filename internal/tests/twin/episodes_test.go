package twin

import (
	"errors"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/replica"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// An episode checks what the Go client does in one situation. Its recording holds the TypeScript client to the same.
type episode struct {
	name string
	play func(*stage)
}

var episodes = []episode{
	{"WebTransport carries nothing", fallsBack(nothing)},
	{"WebTransport carries only up", fallsBack(func(up, _ bool) bool { return up })},
	{"WebTransport carries only its stream", fallsBack(onlyStream)},
	{"WebTransport carries no datagrams up", fallsBack(func(up, reliable bool) bool { return reliable || !up })},
	{"WebTransport carries no datagrams down", fallsBack(func(up, reliable bool) bool { return reliable || up })},
	{"WebTransport stops carrying", stopsCarrying},
	{"each WebTransport connection soon stops carrying", soonStopsCarrying},
	{"WebTransport breaks at once", breaksAtOnce},
	{"a short outage", keepsWebTransport(3 * time.Second)},
	{"an outage past the timeout", keepsWebTransport(12 * time.Second)},
	{"a slow answer", slowAnswer},
	{"a refusal for a timeout", refusedForTimeout},
	{"a server that is unavailable for a while", unavailableForAWhile},
	{"a server that stays unavailable", staysUnavailable},
	{"hellos", hellosAreMarked},
	{"closing between connections", closesBetweenConnections},
	{"closing before the first welcome", closesBeforeWelcome},
	{"inputs set in OnInput", setsInputsInOnInput},
	{"closing in OnInput", closesInOnInput},
	{"an unknown outcome", unknownOutcome},
	{"another account", anotherAccount},
	{"another account during a move", anotherAccountDuringMove},
	{"a renewed token during a move", renewedTokenDuringMove},
	{"another token late in a move", anotherTokenLateInMove},
	{"a release adds declarations", releaseAddsDeclarations},
	{"a move leads to another release", moveLeadsToAnotherRelease},
	{"a release changes the steps", releaseChangesSteps},
	{"the zone closes", showsLastState(func(z *tactus.Zone, _ *tactus.Player) { z.Close("over") }, protocol.CodeClosed)},
	{"a kick", showsLastState(func(_ *tactus.Zone, p *tactus.Player) { p.Kick("out") }, protocol.CodeKicked)},
}

func nothing(_, _ bool) bool           { return false }
func onlyStream(_, reliable bool) bool { return reliable }

func fallsBack(carries func(up, reliable bool) bool) func(*stage) {
	return func(s *stage) {
		s.carries = carries
		s.run(3 * time.Second)
		s.wantPlaying("websocket", 1)
		if s.seen["enter"] != 1 {
			s.Errorf("the client had %d sessions", s.seen["enter"])
		}
		s.carries = nil
		s.drop()
		s.run(time.Second)
		s.wantPlaying("webtransport", 1)
	}
}

func stopsCarrying(s *stage) {
	s.run(time.Second)
	s.carries = nothing
	s.run(5500 * ms)
	s.wantPlaying("websocket", 1)
	if s.core.PlayerID() != 1 {
		s.Errorf("the client came back as player %d", s.core.PlayerID())
	}
}

func soonStopsCarrying(s *stage) {
	s.carries = func(bool, bool) bool { return s.dial == nil && s.now < s.dialledAt.Add(time.Second) }
	s.run(8 * time.Second)
	s.wantPlaying("websocket", 1)
}

func breaksAtOnce(s *stage) {
	s.carries = nothing
	s.run(200 * ms)
	s.drop()
	s.run(time.Second)
	s.wantPlaying("websocket", 1)
}

func keepsWebTransport(outage time.Duration) func(*stage) {
	return func(s *stage) {
		s.run(time.Second)
		s.cut(outage)
		s.run(outage + 3*time.Second)
		s.wantPlaying("webtransport", 0)
	}
}

// slowAnswer has the server say that it has the hello, and then take its time.
func slowAnswer(s *stage) {
	s.answer = func(c *conn, _ *wire.Hello) bool {
		serverEnd{c}.SendReliable(nil)
		return true
	}
	s.run(5 * time.Second)
	s.admit(s.conn, &s.hellos[0])
	s.run(time.Second)
	s.wantPlaying("webtransport", 0)
}

func refusedForTimeout(s *stage) {
	s.answer = func(c *conn, _ *wire.Hello) bool {
		protocol.Refuse(serverEnd{c}, &wire.Goodbye{Code: protocol.CodeTimeout, Retry: true})
		return true
	}
	s.run(time.Second)
	s.wantEnded(protocol.CodeTimeout)
	if len(s.hellos) != 1 {
		s.Errorf("it said hello %d times", len(s.hellos))
	}
}

func unavailable(c *conn, _ *wire.Hello) bool {
	protocol.Refuse(serverEnd{c}, &wire.Goodbye{Code: protocol.CodeUnavailable, Retry: true})
	return true
}

func unavailableForAWhile(s *stage) {
	s.answer = unavailable
	s.run(8 * time.Second)
	s.answer = nil
	s.run(4 * time.Second)
	s.wantPlaying("webtransport", 0)
	if slices.ContainsFunc(s.hellos, func(h wire.Hello) bool { return h.Reconnecting }) {
		s.Error("a hello of the first join says that it is reconnecting")
	}
}

func staysUnavailable(s *stage) {
	s.answer = unavailable
	s.run(19 * time.Second)
	s.wantEnded(protocol.CodeUnavailable)
	if len(s.hellos) > 20 {
		s.Errorf("it tried %d times", len(s.hellos))
	}
}

func hellosAreMarked(s *stage) {
	s.run(500 * ms)
	s.drop()
	s.run(time.Second)
	s.reload()
	s.run(500 * ms)
	s.move()
	s.run(time.Second)
	type mark struct {
		client       uint64
		attempt      uint32
		reconnecting bool
	}
	var got []mark
	for _, h := range s.hellos {
		got = append(got, mark{h.ClientID, h.Attempt, h.Reconnecting})
	}
	if want := []mark{{2, 1, false}, {2, 2, true}, {3, 3, false}, {3, 4, true}}; !slices.Equal(got, want) {
		s.Errorf("the hellos are %v, want %v", got, want)
	}
}

func closesBetweenConnections(s *stage) {
	s.run(500 * ms)
	s.drop()
	last := s.close()
	if last == nil || !last.Leave || !last.HasResume || last.Token != "" || last.Attempt != 2 {
		s.Errorf("the last hello is %+v", last)
	}
}

func closesBeforeWelcome(s *stage) {
	s.run(dialTime + 10*ms)
	last := s.close()
	s.run(500 * ms)
	if got := s.zone.Stats(); last != nil || got.Joins != 1 || got.Players != 0 {
		s.Errorf("%d of %d players stay, and the last hello is %+v", got.Players, got.Joins, last)
	}
}

func unknownOutcome(s *stage) {
	s.onServer(func(z *tactus.Zone) {
		ask.Handle(z, func(*tactus.Player, Note) (Note, error) { return Note{X: math.NaN()}, nil })
	})
	s.run(500 * ms)
	outcome := s.ask(1)
	s.run(500 * ms)
	if !errors.Is(*outcome, tactus.ErrOutcomeUnknown) || errors.Is(*outcome, tactus.ErrRefused) {
		s.Errorf("a request whose reply cannot travel ended with %v", *outcome)
	}
}

// askers notes the account of each request that the zone handles.
func (s *stage) askers() *[]string {
	accounts := new([]string)
	s.onServer(func(z *tactus.Zone) {
		ask.Handle(z, func(p *tactus.Player, n Note) (Note, error) {
			*accounts = append(*accounts, p.Account())
			return n, nil
		})
	})
	return accounts
}

func anotherAccount(s *stage) {
	askers := s.askers()
	for _, change := range []func(){func() {}, s.reload} {
		s.account = "ada"
		s.reload()
		s.run(time.Second)
		s.drop()
		outcome := s.ask(1)
		s.account = "bob"
		change()
		s.run(time.Second)
		if len(*askers) > 0 || !errors.Is(*outcome, tactus.ErrOutcomeUnknown) || s.core.Status() != replica.StatusPlaying {
			s.Errorf("ada's request was handled for %q and ended with %v; the client is %s", *askers, *outcome, s.core.Status())
		}
	}
}

func (s *stage) move() {
	s.onServer(func(z *tactus.Zone) {
		for p := range z.Players() {
			p.Move("main")
		}
	})
}

// askDuringMove makes a request as ada between two zones. It returns the accounts that the request is handled for.
func (s *stage) askDuringMove() *[]string {
	askers := s.askers()
	s.account = "ada"
	s.run(500 * ms)
	s.move()
	s.run(50 * ms)
	if s.core.Status() != replica.StatusReconnecting {
		s.Fatalf("the client is %s", s.core.Status())
	}
	s.ask(1)
	return askers
}

func anotherAccountDuringMove(s *stage) {
	askers := s.askDuringMove()
	s.account = "bob"
	s.reload()
	s.run(time.Second)
	if len(*askers) > 0 || s.seen["missed"] != 1 {
		s.Errorf("ada's request was handled for %q, and the client was told of %d losses", *askers, s.seen["missed"])
	}
}

// renewedTokenDuringMove changes the token as a renewal would. The client cannot tell that from another account's.
func renewedTokenDuringMove(s *stage) {
	askers := s.askDuringMove()
	s.account = "bob"
	s.run(time.Second)
	if !slices.Equal(*askers, []string{"ada"}) {
		s.Errorf("ada's request was handled for %q", *askers)
	}
}

func anotherTokenLateInMove(s *stage) {
	askers := s.askDuringMove()
	s.account = "bob"
	s.cut(200 * ms)
	s.run(2 * time.Second)
	if len(*askers) > 0 || s.seen["failed"] != 1 || s.core.Status() != replica.StatusPlaying {
		s.Errorf("ada's request was handled for %q, and the game was told %v", *askers, s.seen)
	}
}

// showsLastState ends the session while the view is behind, and a shot is predicted that the server will not run.
func showsLastState(end func(*tactus.Zone, *tactus.Player), code string) func(*stage) {
	return func(s *stage) {
		s.run(2 * time.Second)
		s.carries = func(up, _ bool) bool { return !up }
		input := Stick{DX: 1, Fire: true}
		s.call(func() { _ = stick.Set(s.replica(), input) }, "input", plain(input))
		s.run(200 * ms)
		var mine tactus.ID
		s.onServer(func(z *tactus.Zone) {
			level.Get(z).Speed = 99
			mine = mines.Spawn(z, Mote{X: 1})
			bells.Emit(z, Note{N: -1})
			for p := range z.Players() {
				ships.Get(z, p.Entity()).X = 42
				end(z, p)
			}
		})
		for _, wait := range []time.Duration{50 * ms, time.Second} {
			s.run(wait)
			s.wantEnded(code)
			r := s.replica()
			ship := maps.Collect(ships.View(r))[r.Entity()]
			_, hasMine := maps.Collect(mines.View(r))[mine]
			if level.Get(r).Speed != 99 || ship.X != 42 || !hasMine || len(view(r, bolts)) > 0 {
				s.Errorf("the view has the level %v, the ship %v, mines %v and bolts %v", level.Get(r), ship, view(r, mines), view(r, bolts))
			}
		}
		if s.seen["spawned"] != 1 || s.seen["withdrawn"] != 1 || s.seen["unshot"] != 1 {
			s.Errorf("the game was told %v", s.seen)
		}
	}
}
