package scenario

import (
	"errors"
	"slices"
	"testing"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/netsim"
)

func TestAMoveToNoNameGoesToTheDefaultZone(t *testing.T) {
	s := newStage(t)
	c := s.JoinWith("ada", usual, netsim.ClientOptions{Zone: "cave"})
	s.Run(sec)
	p := s.matches["cave"].players["ada"]
	p.Move(p.From())
	s.Run(2 * sec)
	if c.Replica().Zone() != "main" || c.Replica().Status() != tactus.Playing {
		t.Errorf("in %q, and %v: %v", c.Replica().Zone(), c.Replica().Status(), c.Replica().Err())
	}
}

func TestAKickedPlayerIsNotMoved(t *testing.T) {
	s := newStage(t)
	c := s.Join("ada", usual)
	s.Run(sec)
	s.players["ada"].Kick("cheating")
	s.players["ada"].Move("final")
	s.Run(2 * sec)
	wantClosed(t, c, "kicked", "cheating")
}

func TestAPlayerThatJoinKicksOrMovesIsSentNoState(t *testing.T) {
	for name, dismiss := range map[string]func(*tactus.Player){
		"kicked": func(p *tactus.Player) { p.Kick("not invited") },
		"moved":  func(p *tactus.Player) { p.Move("cave") },
	} {
		t.Run(name, func(t *testing.T) {
			s := newStageWith(t, tactus.Settings{}, netsim.Options{OnPacket: func(p netsim.Packet) {
				if containsAtAnyShift(p.Bytes, []byte("treasure")) {
					t.Error("the zone's state went to a player that it had turned away")
				}
			}})
			rocks.Spawn(s.zone, Rock{Name: "treasure"})
			s.onJoin = func(_ *tactus.Zone, p *tactus.Player) { dismiss(p) }
			c := s.Join("ada", usual)
			s.Run(2 * sec)
			wantHooks(t, s.match, "join ada", "leave ada")
			if r := c.Replica(); name == "kicked" {
				wantClosed(t, c, "kicked", "not invited")
			} else if r.Zone() != "cave" || r.Status() != tactus.Playing {
				t.Errorf("in %q, and %v", r.Zone(), r.Status())
			}
		})
	}
}

func TestEachMessageOfAJoinArrivesOrIsRefused(t *testing.T) {
	s := newStage(t)
	s.onJoin = func(_ *tactus.Zone, p *tactus.Player) {
		for n := range 1030 {
			if err := letter.SendTo(p, Note{N: n + 1}); errors.Is(err, tactus.ErrBacklog) != (n >= 1024) {
				t.Errorf("message %d: %v", n+1, err)
			}
		}
	}
	var heard []int
	missed := 0
	c := s.JoinWith("ada", usual, netsim.ClientOptions{Setup: func(r *tactus.Replica) {
		letter.On(r, func(n Note, _ tactus.Stamp[clock.Instant]) { heard = append(heard, n.N) })
		r.OnMissed(func() { missed++ })
	}})
	s.Run(2 * sec)
	if c.Replica().Err() != nil || missed != 0 || !slices.Equal(heard, upTo(1024)) {
		t.Errorf("heard %v, was told of a loss %d times, and closed with %v", heard, missed, c.Replica().Err())
	}
}

func TestAClientHearsThatAMoveOvertookItsMessage(t *testing.T) {
	for name, test := range map[string]struct {
		send   func(*tactus.Replica) error
		missed int
	}{
		"nothing":   {func(*tactus.Replica) error { return nil }, 0},
		"an intent": {func(r *tactus.Replica) error { return walkTo.Send(r, Note{}) }, 0},
		"a message": {func(r *tactus.Replica) error { return letter.Send(r, Note{}) }, 1},
	} {
		s := newStage(t)
		c := s.Join("ada", usual)
		s.Run(sec)
		missed := 0
		c.Replica().OnMissed(func() { missed++ })
		if err := letter.Send(c.Replica(), Note{}); err != nil {
			t.Fatal(err)
		}
		s.Run(50 * ms)
		_ = s.zone.Post(func(*tactus.Zone) { s.players["ada"].Move("cave") })
		if err := test.send(c.Replica()); err != nil {
			t.Fatal(err)
		}
		s.Run(2 * sec)
		if zone := c.Replica().Zone(); zone != "cave" || missed != test.missed {
			t.Errorf("%s: in %q after %d calls of OnMissed, want %d", name, zone, missed, test.missed)
		}
	}
}

func TestAClientThatEndsHearsOfItsUnacknowledgedMessage(t *testing.T) {
	for name, test := range map[string]struct {
		end    func(*stage, *netsim.Client)
		cut    bool
		missed int
	}{
		"closed between connections": {cut: true, missed: 1, end: func(s *stage, c *netsim.Client) {
			s.Run(15 * sec)
			c.Close()
		}},
		"closed before it notices the outage": {cut: true, missed: 1, end: func(_ *stage, c *netsim.Client) { c.Close() }},
		"given up":                            {cut: true, missed: 1, end: func(s *stage, _ *netsim.Client) { s.Run(150 * sec) }},
		"kicked":                              {missed: 1, end: func(s *stage, _ *netsim.Client) { s.players["ada"].Kick("no") }},
		"closed after the acknowledgement": {end: func(s *stage, c *netsim.Client) {
			s.Run(sec)
			c.Close()
		}},
		"reloaded": {cut: true, end: func(_ *stage, c *netsim.Client) { c.Reload() }},
	} {
		s := newStage(t)
		c := s.Join("ada", usual)
		s.Run(sec)
		r := c.Replica()
		missed := 0
		r.OnMissed(func() { missed++ })
		if test.cut {
			c.Link.Cut(300 * sec)
		}
		if err := letter.Send(r, Note{}); err != nil {
			t.Fatal(err)
		}
		test.end(s, c)
		s.Run(sec)
		if r.Status() != tactus.Closed || missed != test.missed {
			t.Errorf("%s: %v after %d calls of OnMissed, want %d", name, r.Status(), missed, test.missed)
		}
	}
}
