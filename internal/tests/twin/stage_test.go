package twin

import (
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/linkspec"
)

// A stage is a rig of its own for one episode, on a clean link.
type stage struct {
	*testing.T
	*rig
	match
}

func newStage(t *testing.T) *stage {
	t.Helper()
	s := &stage{T: t}
	// A slow game keeps the recording small.
	rules := tactus.Rules{Game: game, Open: s.open, Settings: tactus.Settings{Rate: 10}}
	var err error
	s.rig, err = newRig(rules, shipsCast, linkspec.Link{RTT: 60 * ms}, 1)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// run lets time pass, with ten frames a second.
func (s *stage) run(d time.Duration) {
	for end := s.now.Add(d); s.now < end; {
		s.step()
		if s.now.Sub(0)%(100*ms) == 0 {
			s.frame()
		}
	}
}

// ask makes a request. The error that it returns is set once the outcome is known.
func (s *stage) ask(n int) *error {
	outcome := new(error)
	s.call(func() {
		ask.Send(s.replica(), Note{N: n}, func(reply Note, err error) {
			*outcome = err
			s.noteOutcome(reply, err)
		})
	}, "send", "ask", n)
	return outcome
}

// wantPlaying checks that the client is being answered on a transport, and that the zone has only its player.
func (s *stage) wantPlaying(transport string, fallbacks uint64) {
	s.Helper()
	replies := s.seen["reply"]
	s.ask(1)
	s.run(300 * ms)
	s.readings()
	got := s.core.Stats()
	if s.seen["reply"] == replies || !s.core.Synchronised() || got.Transport != transport || got.Fallbacks != fallbacks {
		s.Errorf("at %v the client is %s on %s after %d fallbacks", s.now.Sub(0), s.core.Status(), got.Transport, got.Fallbacks)
	}
	if players := s.zone.Stats().Players; players != 1 {
		s.Errorf("the zone has %d players", players)
	}
}

func (s *stage) wantEnded(code string) {
	s.Helper()
	if why := s.core.Ended(); why == nil || why.Code != code {
		s.Errorf("at %v the client is %s with %+v, want the code %s", s.now.Sub(0), s.core.Status(), why, code)
	}
}
