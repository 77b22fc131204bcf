package findtest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

// A story is ten players who are moved about at random, between outages, reloads and restarts.
type story struct {
	*world
	rand    *rand.Rand
	gold    map[string]int
	clients [10]*netsim.Client
}

func (s *story) checkGold(z *tactus.Zone, p *tactus.Player) error {
	if z.Name() == "dark" {
		return errors.New("too dark")
	}
	equal(s.t, "the gold of "+p.Account(), purses.Get(p).Gold, s.gold[p.Account()])
	return nil
}

func (s *story) moveSome(z *tactus.Zone) {
	if z.Name() == "cave" {
		z.SetSeats(2)
	}
	players := slices.Collect(z.Players())
	if z.Name() != "cave" && len(players) > z.Seats() {
		s.t.Errorf("%s has %d players for %d seats", z.Name(), len(players), z.Seats())
	}
	for _, p := range players {
		if s.rand.IntN(100) == 0 {
			purses.Get(p).Gold++
			s.gold[p.Account()]++
			to := []string{"cave", "dark", "main", duel.Zone(), trios.Zone(), ""}[s.rand.IntN(6)]
			_ = z.Move(tactus.Destination{Zone: to, NewRoom: to == ""}, players[:1+s.rand.IntN(min(len(players), 3))]...)
		}
	}
	if s.rand.IntN(3000) == 0 {
		z.Restart("again")
	}
}

func (s *story) troubleOne() {
	i := s.rand.IntN(len(s.clients))
	switch c := s.clients[i]; {
	case c == nil || c.Replica().Status() == tactus.Closed:
		ways := []netsim.ClientOptions{{}, forDuel, forTrios, {QuickMatch: true, Params: setups.With(Setup{Seats: 3})}}
		s.clients[i] = s.join(fmt.Sprint("p", i), ways[s.rand.IntN(len(ways))])
	case s.rand.IntN(4) == 0:
		c.Link.Cut(time.Duration(s.rand.IntN(12_000)) * ms)
	case s.rand.IntN(3) == 0:
		c.Reload()
	case s.rand.IntN(5) == 0:
		c.Close()
	}
}

func TestNoStoryOverfillsAZoneLosesGoldOrLeavesAnythingStuck(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			s := story{rand: rand.New(rand.NewPCG(seed, 1)), gold: map[string]int{}}
			s.world = newWorld(t, func(_ *tactus.Rules, o *netsim.Options) { o.Seed = seed + 1 })
			s.SetStoreDelay(time.Duration(s.rand.IntN(400)) * ms)
			s.onJoin = s.checkGold
			s.onTick = s.moveSome
			for range 150 {
				s.troubleOne()
				s.Run(time.Duration(s.rand.IntN(600)) * ms)
			}
			s.onTick = nil
			s.Run(40 * sec)
			for i, c := range s.clients {
				if status := c.Replica().Status(); status == tactus.Reconnecting || status == tactus.Connecting {
					t.Errorf("p%d is still %s", i, status)
				}
				c.Close()
			}
			s.Run(200 * sec)
			equal(t, "the zones that are still open", len(s.Zones()), 0)
		})
	}
}
