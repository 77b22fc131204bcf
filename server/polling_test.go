package server

import (
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/prefetch"
	"github.com/tactus-netcode/tactus/internal/tests/await"
)

type pollableSocket struct {
	isPolled bool
	polls    int
	listings int
}

func (s *pollableSocket) SetPolled(polled bool) bool {
	s.isPolled = polled
	return true
}

func (s *pollableSocket) Poll(func([]byte, time.Duration)) { s.polls++ }

func (s *pollableSocket) ListMemory(*prefetch.Set) { s.listings++ }

// A pollingZone has one client.
type pollingZone struct {
	poller
	socket   pollableSocket
	seat     seat
	tick     clock.Tick
	interval time.Duration
}

func (z *pollingZone) run(ticks int, sends, isUrgent bool) {
	z.seat.rhythm.socket = &z.socket
	for range ticks {
		z.pollHalfway()
		z.poll()
		if sends {
			z.heard(&z.seat, z.tick, z.interval, isUrgent)
		}
		z.tick++
		z.plan(z.tick, z.interval)
	}
}

func TestAZonePollsOnlyAClientThatSendsSteadily(t *testing.T) {
	for name, stop := range map[string]func(*pollingZone){
		"it falls silent":    func(z *pollingZone) { z.run(silentTicks, false, false) },
		"it sends a request": func(z *pollingZone) { z.run(1, true, true) },
		"the ticks slow down": func(z *pollingZone) {
			z.interval = 100 * time.Millisecond
			z.run(1, false, false)
		},
	} {
		z := pollingZone{tick: 1, interval: time.Second / 30}
		z.run(steadyTicks-1, true, false)
		if z.socket.isPolled {
			t.Fatal("a newcomer is polled")
		}
		z.run(10, true, false)
		if !z.socket.isPolled || z.socket.polls == 0 {
			t.Fatal("a steady client is not polled")
		}
		stop(&z)
		polls := z.socket.polls
		z.run(5, true, false)
		if z.socket.isPolled || z.socket.polls > polls {
			t.Errorf("the client is still polled after %s", name)
		}
	}
}

func TestAClientThatSendsTwiceInATickIsReadTwiceAsOftenForAWhile(t *testing.T) {
	z := pollingZone{tick: 1, interval: time.Second / 30}
	z.run(2*steadyTicks, true, false)
	z.heard(&z.seat, z.tick, z.interval, false)
	z.run(1, true, false)
	for _, want := range []int{2 * jitterTicks, jitterTicks} {
		z.socket.polls = 0
		z.run(jitterTicks, true, false)
		if z.socket.polls != want {
			t.Errorf("it was read %d times in %d ticks, want %d", z.socket.polls, jitterTicks, want)
		}
	}
}

func TestAZoneKeepsTheMemoryOfThoseWhomItStillPolls(t *testing.T) {
	z := pollingZone{tick: 1, interval: time.Second / 30}
	z.run(2*steadyTicks, true, false)
	if z.socket.listings != 1 {
		t.Fatalf("a steady client was listed %d times", z.socket.listings)
	}
	var silent pollableSocket
	z.polled = append(z.polled, &seat{rhythm: rhythm{socket: &silent}})
	z.run(1, true, false)
	if z.socket.listings != 2 || silent.listings != 0 {
		t.Errorf("the client that stays was listed %d times, and the one that is let go %d", z.socket.listings, silent.listings)
	}
}

func TestAZoneWithSlowTicksPollsNobody(t *testing.T) {
	z := pollingZone{tick: 1, interval: time.Second / 10}
	z.run(10*steadyTicks, true, false)
	if z.socket.polls > 0 {
		t.Error("a request would have waited for a tick")
	}
}

// A witnessSocket notes the tick that its zone is at, when it is polled.
type witnessSocket struct {
	zone     *zoneRunner
	polledIn chan clock.Tick
}

func (*witnessSocket) SetPolled(bool) bool { return true }

func (*witnessSocket) ListMemory(*prefetch.Set) {}

func (s *witnessSocket) Poll(func([]byte, time.Duration)) {
	select {
	case s.polledIn <- s.zone.core.Tick():
	default:
	}
}

func runningZone(t *testing.T) *zoneRunner {
	admitAll := tactus.OnJoin(func(*tactus.Zone, *tactus.Player) error { return nil })
	s, err := New(tactus.Rules{Game: tactus.NewGame("polled"), Open: admitAll}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Shutdown(t.Context()) })
	code, err := s.CreateRoom()
	if err != nil {
		t.Fatal(err)
	}
	return s.find(code)
}

func TestARunningZonePollsBeforeItsNextTick(t *testing.T) {
	z := runningZone(t)
	socket := &witnessSocket{polledIn: make(chan clock.Tick, 1), zone: z}
	addedIn := make(chan clock.Tick, 1)
	z.inbox.addTask(func() {
		// It is not steady, so it is let go after one tick.
		z.poller.polled = append(z.poller.polled, &seat{rhythm: rhythm{socket: socket, steadySince: z.core.Tick()}})
		addedIn <- z.core.Tick()
	})
	await.Until(t, "the socket is polled", func() bool { return len(socket.polledIn) > 0 })
	if added, polled := <-addedIn, <-socket.polledIn; polled != added {
		t.Errorf("it was added in tick %d, and first polled after tick %d", added, polled)
	}
}

func TestARunningZonePollsAJitteryClientBetweenTwoTicks(t *testing.T) {
	z := runningZone(t)
	socket := &witnessSocket{polledIn: make(chan clock.Tick, 1), zone: z}
	// A zone that is behind has no time between its ticks, and then forgets the client.
	await.Until(t, "the socket is polled", func() bool {
		z.inbox.addTask(func() { z.poller.jittery = []*seat{{rhythm: rhythm{socket: socket}}} })
		return len(socket.polledIn) > 0
	})
}
