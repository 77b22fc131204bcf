package scenario

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

func TestAClientsAbandonedHelloDoesNotEvictItAfterALongOutage(t *testing.T) {
	seeds(t, 16, func(t *testing.T, seed uint64, r *rand.Rand) {
		s := newStageWith(t, tactus.Settings{CloseAfter: -1}, netsim.Options{Seed: seed})
		c := s.JoinWith("ada", usual, netsim.ClientOptions{FPS: 10, Transport: transports[seed%2]})
		s.Run(sec)
		outage := 41*sec + time.Duration(r.IntN(30_000))*ms
		c.Link.Cut(outage)
		if s.Run(outage + 20*sec); c.Replica().Status() != tactus.Playing {
			t.Errorf("after %v the client is %s: %v", outage, c.Replica().Status(), c.Replica().Err())
		}
	})
}
