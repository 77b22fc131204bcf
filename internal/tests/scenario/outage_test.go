package scenario

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/netsim"
)

func TestAClientsAbandonedHelloDoesNotEvictItAfterALongOutage(t *testing.T) {
	seeds(t, 16, func(t *testing.T, seed uint64, r *rand.Rand) {
		s := newStageWith(t, tactus.Settings{CloseAfter: -1}, netsim.Options{Seed: seed})
		c := s.JoinWith("ada", usual, netsim.ClientOptions{FPS: 10, Transport: transports[seed%2]})
		s.Run(sec)
		outage := 41*sec + time.Duration(r.IntN(30_000))*ms
		c.Link.Cut(outage)
		s.Run(outage + 20*sec)
		if c.Replica().Status() != tactus.Playing {
			t.Errorf("after %v the client is %s: %v", outage, c.Replica().Status(), c.Replica().Err())
		}
	})
}

func TestDatagramsThatNeverLeaveAreCounted(t *testing.T) {
	s := newStageWith(t, tactus.Settings{Timeout: 60 * sec}, netsim.Options{})
	c := s.Join("ada", usual)
	up, down := 0, 0
	wave.Handle(s.zone, func(*tactus.Player, Note, tactus.Stamp[clock.NetworkTime]) { up++ })
	wave.On(c.Replica(), func(Note, tactus.Stamp[clock.Instant]) { down++ })
	s.Run(2 * sec)
	for range 200 {
		big := Note{Text: string(make([]byte, 1000))}
		_, _ = wave.Send(c.Replica(), big), wave.SendTo(s.players["ada"], big)
	}
	s.Run(2 * sec)
	dropped, skipped := int(c.Stats().DroppedDatagrams), int(s.zone.Stats().CongestedMessages)
	if dropped == 0 || up+dropped != 200 || skipped == 0 || down+skipped != 200 {
		t.Errorf("of 200 each way, %d arrived and %d were counted going up, and %d and %d going down", up, dropped, down, skipped)
	}
	c.Link.Cut(40 * sec)
	s.Run(40 * sec)
	if int(c.Stats().DroppedDatagrams) == dropped {
		t.Error("none was counted in an outage that outlasts the queue")
	}
}
