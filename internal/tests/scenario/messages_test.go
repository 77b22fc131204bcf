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

var rough = netsim.Link{RTT: 80 * ms, Jitter: 30 * ms, Loss: 0.15, Duplicate: 0.1}

// exchange sends 200 numbered messages each way over a rough link that breaks once, and returns what arrived.
func exchange(t *testing.T, m *tactus.Message[Note]) (up, down []int) {
	s := newStage(t)
	c := s.Join("ada", usual)
	m.Handle(s.zone, func(_ *tactus.Player, n Note, _ tactus.Stamp[clock.NetworkTime]) { up = append(up, n.N) })
	m.On(c.Replica(), func(n Note, _ tactus.Stamp[clock.Instant]) { down = append(down, n.N) })
	s.Run(sec)
	c.Link.Set(rough)
	for n := 1; n <= 200; n++ {
		if err := errors.Join(m.Send(c.Replica(), Note{N: n}), m.Broadcast(s.zone, Note{N: n})); err != nil {
			t.Fatal(err)
		}
		s.Run(20 * ms)
		if n == 100 {
			c.Link.Reset()
		}
	}
	s.Run(10 * sec)
	return up, down
}

func strictlyRising(s []int) bool {
	return slices.IsSorted(s) && len(slices.Compact(slices.Clone(s))) == len(s)
}

func TestReliableMessagesArriveOnceAndInOrder(t *testing.T) {
	if up, down := exchange(t, letter); !slices.Equal(up, upTo(200)) || !slices.Equal(down, upTo(200)) {
		t.Errorf("up %v\ndown %v", up, down)
	}
}

func TestUnreliableMessagesAreNeverOvertaken(t *testing.T) {
	up, down := exchange(t, wave)
	for _, got := range [][]int{up, down} {
		if !strictlyRising(got) || len(got) < 30 || len(got) > 190 {
			t.Errorf("got %v", got)
		}
	}
}

func TestTheNewestIntentAlwaysArrivesAndStaleOnesDoNot(t *testing.T) {
	up, down := exchange(t, walkTo)
	for _, got := range [][]int{up, down} {
		if !strictlyRising(got) || got[len(got)-1] != 200 || len(got) == 200 {
			t.Errorf("got %v", got)
		}
	}
}

func TestAStampArrivesInTheReceiversOwnTime(t *testing.T) {
	s := newStage(t)
	c := s.JoinWith("ada", usual, netsim.ClientOptions{SkewPPM: 100})
	r := c.Replica()
	if err := wave.Send(r, Note{}); !errors.Is(err, tactus.ErrNotJoined) {
		t.Errorf("before joining: %v", err)
	}
	s.RunUntil(sec, func() bool { return r.Status() == tactus.Playing })
	if err := wave.Send(r, Note{}); !errors.Is(err, tactus.ErrNotSynchronised) {
		t.Errorf("before the first snapshot: %v", err)
	}
	var up []tactus.Stamp[clock.NetworkTime]
	var down []tactus.Stamp[clock.Instant]
	wave.Handle(s.zone, func(_ *tactus.Player, _ Note, at tactus.Stamp[clock.NetworkTime]) { up = append(up, at) })
	wave.On(r, func(_ Note, at tactus.Stamp[clock.Instant]) { down = append(down, at) })
	s.Run(5 * sec)
	frame := r.Now()
	s.RunUntil(sec, func() bool { return r.Now() > frame })
	local, p := r.Now(), s.players["ada"]
	network, _ := c.ServerTime()
	err := errors.Join(
		wave.SendAt(r, Note{}, local.Add(-sec)), wave.SendAt(r, Note{}, local.Add(2*sec)),
		wave.SendToAt(p, Note{}, network.Add(-sec)), wave.SendToAt(p, Note{}, network.Add(2*sec)),
	)
	s.Run(sec)
	if err != nil || len(up) != 1 || len(down) != 1 || s.zone.Stats().RefusedStamps != 1 || c.Stats().RefusedStamps != 1 {
		t.Fatalf("up %v, down %v, %v", up, down, err)
	}
	for name, off := range map[string]time.Duration{
		"the server's stamp": up[0].At.Sub(network) + sec, "its age": up[0].Age - 1040*ms,
		"the client's stamp": down[0].At.Sub(local) + sec, "that age": down[0].Age - 1040*ms,
		"the client's differential": c.Stats().Clock.Offset - time.Duration(int64(network)-int64(local)),
		"the server's differential": p.Stats().ClockOffset - c.Stats().Clock.Offset,
	} {
		if off.Abs() > 2*ms {
			t.Errorf("%s is off by %v", name, off)
		}
	}
}

func TestARequestGetsItsReplyOrItsError(t *testing.T) {
	s := newStage(t)
	c := s.Join("ada", usual)
	s.Run(sec)
	ask := func(n Note) (reply Note, err error) {
		err = errors.New("no answer")
		buy.Send(c.Replica(), n, func(r Note, e error) { reply, err = r, e })
		s.Run(sec)
		return reply, err
	}
	if _, err := ask(Note{}); !strings.Contains(err.Error(), `no handler for the request "buy"`) {
		t.Errorf("with no handler: %v", err)
	}
	buy.HandleLater(s.zone, func(_ *tactus.Player, n Note, reply func(Note, error)) {
		if n.N < 0 {
			reply(Note{}, errors.New("<b>no</b> credit"))
		}
		_ = s.zone.Post(func(*tactus.Zone) { reply(Note{N: n.N + 1}, nil) })
	})
	if reply, err := ask(Note{N: 1}); reply.N != 2 || err != nil {
		t.Errorf("got %v, %v", reply, err)
	}
	if _, err := ask(Note{N: -1}); err == nil || err.Error() != "<b>no</b> credit" {
		t.Errorf("got %v", err)
	}
	if _, err := ask(Note{Text: strings.Repeat("x", 40001)}); err == nil || !strings.Contains(err.Error(), "field Text has 40001 bytes") {
		t.Errorf("got %v", err)
	}
}

func TestAClientsBacklogIsBounded(t *testing.T) {
	s := newStage(t)
	c := s.Join("ada", usual)
	s.Run(sec)
	c.Link.Cut(2 * sec)
	sent, got := 0, 0
	letter.Handle(s.zone, func(*tactus.Player, Note, tactus.Stamp[clock.NetworkTime]) { got++ })
	for sent < 1e5 && !errors.Is(letter.Send(c.Replica(), Note{}), tactus.ErrBacklog) {
		sent++
	}
	s.Run(10 * sec)
	if sent != 1024 || got != sent {
		t.Errorf("%d were taken, and %d arrived", sent, got)
	}
}

func TestEveryClientDerivesTheSamePlayhead(t *testing.T) {
	s := newStage(t)
	early := s.Join("ada", netsim.Link{RTT: 20 * ms})
	s.Run(2 * sec)
	level.Get(s.zone).Intro = s.zone.Cutscene(3 * sec)
	playhead := func(c *netsim.Client) time.Duration {
		now, _ := c.Replica().ServerTime()
		at, _ := level.Get(c.Replica()).Intro.Playhead(now)
		return at
	}
	s.Run(sec)
	if (playhead(early) + 2*sec).Abs() > 20*ms {
		t.Errorf("the countdown is at %v", playhead(early))
	}
	s.Run(4 * sec)
	late := s.JoinWith("bob", netsim.Link{RTT: 300 * ms}, netsim.ClientOptions{SkewPPM: 200})
	s.Run(3 * sec)
	if (playhead(late)-5*sec).Abs() > 20*ms || (playhead(early)-5*sec).Abs() > 20*ms {
		t.Errorf("the playheads are at %v and %v", playhead(early), playhead(late))
	}
	if first := level.Get(s.zone).Intro; s.zone.Cutscene(0).SequenceID <= first.SequenceID {
		t.Error("a second run has the first one's ID")
	}
}

func TestALongCooldownIsCountedFromTheServersAnchor(t *testing.T) {
	start := time.Date(2031, 5, 1, 12, 0, 0, 0, time.UTC)
	s := newStageWith(t, tactus.Settings{}, netsim.Options{Start: start})
	level.Get(s.zone).Gate = s.zone.Wall().Add(time.Hour)
	c := s.Join("ada", usual)
	s.Run(10 * sec)
	now, ok := c.Replica().Wall()
	if left := level.Get(c.Replica()).Gate.Sub(now); !ok || (left-time.Hour+10*sec).Abs() > 20*ms || !s.zone.Wall().Time().Equal(start.Add(10*sec)) {
		t.Errorf("%v is left at %v", left, now.Time())
	}
}

func TestIntentsGoOnAfterAReload(t *testing.T) {
	s := newStage(t)
	c := s.Join("ada", usual)
	var got []int
	walkTo.Handle(s.zone, func(_ *tactus.Player, n Note, _ tactus.Stamp[clock.NetworkTime]) { got = append(got, n.N) })
	for n := 1; n <= 2; n++ {
		s.Run(sec)
		if err := walkTo.Send(c.Replica(), Note{N: n}); err != nil {
			t.Fatal(err)
		}
		s.Run(sec)
		c.Reload()
	}
	if !slices.Equal(got, upTo(2)) {
		t.Errorf("got %v", got)
	}
}

func TestAReliableMessageThatIsStampedAheadArrivesOrFails(t *testing.T) {
	for ahead, want := range map[time.Duration]int{500 * ms: 2, 3 * sec: 0} {
		s := newStage(t)
		c := s.Join("ada", usual)
		s.Run(sec)
		sent, arrived := 0, 0
		starts.Handle(s.zone, func(*tactus.Player, Note, tactus.Stamp[clock.NetworkTime]) { arrived++ })
		starts.On(c.Replica(), func(Note, tactus.Stamp[clock.Instant]) { arrived++ })
		down := starts.SendToAt(s.players["ada"], Note{}, s.zone.Now().Add(ahead))
		up := starts.SendAt(c.Replica(), Note{}, c.Replica().Now().Add(ahead))
		for _, err := range []error{down, up} {
			if err == nil {
				sent++
			}
		}
		s.Run(5 * sec)
		if sent != want || arrived != want {
			t.Errorf("%v ahead: %d were sent and %d arrived, want %d", ahead, sent, arrived, want)
		}
	}
}
