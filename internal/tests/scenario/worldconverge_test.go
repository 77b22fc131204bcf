package scenario

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

// checkSprites keeps what a game would from OnChange, and fails in a frame whose view has other entities.
func checkSprites[T any](t *testing.T, c *netsim.Client, kind *tactus.Kind[T]) {
	sprites := map[tactus.ID]bool{}
	kind.OnChange(c.Replica(), func(change tactus.Change, _ T) {
		appears := slices.Contains([]tactus.Why{tactus.Spawned, tactus.Entered, tactus.Predicted, tactus.Confirmed}, change.Why)
		if sprites[change.ID] == appears || change.Why == tactus.Confirmed && !sprites[change.Was] {
			t.Fatalf("%+v, with the sprites %v", change, sprites)
		}
		delete(sprites, change.Was)
		delete(sprites, change.ID)
		if appears {
			sprites[change.ID] = true
		}
	})
	c.OnFrame(func(r *tactus.Replica) {
		drawn := 0
		for id := range kind.View(r) {
			drawn++
			if _, ok := kind.ViewOf(r, id); !ok || !sprites[id] {
				t.Fatalf("entity %d is drawn, and ViewOf has it: %v; the sprites are %v", id, ok, sprites)
			}
		}
		if drawn != len(sprites) {
			t.Fatalf("%d entities are drawn, and the sprites are %v", drawn, sprites)
		}
	})
}

// balance counts each call that was heard, less those withdrawn, less those of the server. A dart's ID and place are
// left out, since a prediction has its own.
func balance(d *diary, server []Call) map[Call]int {
	counts := map[Call]int{}
	add := func(calls []Call, n int) {
		for _, c := range calls {
			counts[Call{What: c.What, By: c.By, N: c.N}] += n
		}
	}
	add(d.heard, 1)
	add(d.withdrawn, -1)
	add(server, -1)
	maps.DeleteFunc(counts, func(_ Call, n int) bool { return n == 0 })
	return counts
}

func sameEntities[T any](r *rink, c *netsim.Client, kind *tactus.Kind[T], body func(T) Puck) error {
	drawn := maps.Collect(kind.View(c.Replica()))
	if len(drawn) != kind.Len(r.zone) {
		return fmt.Errorf("%d are drawn, of %d", len(drawn), kind.Len(r.zone))
	}
	for id, want := range kind.All(r.zone) {
		got := body(drawn[id])
		if !near(got.X, body(*want).X, 1e-9) || !near(got.Y, body(*want).Y, 1e-9) || got.VX != 0 || got.VY != 0 {
			return fmt.Errorf("entity %d is drawn as %v, and is %v", id, got, body(*want))
		}
	}
	return nil
}

func randomKeys(random *rand.Rand) Keys {
	return Keys{DX: 2*random.Float64() - 1, DY: 2*random.Float64() - 1, Throw: random.IntN(3) == 0}
}

// meddle is a Tick hook that no client can predict.
func (r *rink) meddle(z *tactus.Zone) {
	random := z.Rand()
	place := func() Puck { return Puck{X: 300*random.Float64() - 150, Y: 150 * random.Float64()} }
	for id, p := range r.pucks.All(z) {
		switch random.IntN(400) {
		case 0:
			r.pucks.Despawn(z, id)
		case 1:
			p.VY += 100
		}
	}
	if r.pucks.Len(z) < 6 && random.IntN(20) == 0 {
		r.pucks.Spawn(z, place())
	}
	for _, account := range slices.Sorted(maps.Keys(r.players)) {
		if p := r.players[account]; random.IntN(600) == 0 {
			r.skaters.Despawn(z, p.Entity())
			r.keys.Control(p, r.skaters.Spawn(z, Skater{Puck: place()}))
		}
	}
	for bot := range z.Bots() {
		if random.IntN(20) == 0 {
			_ = r.keys.SetFor(bot, randomKeys(random))
		}
	}
}

func TestARandomWorldStepConvergesWithEachEventOnce(t *testing.T) {
	seeds(t, 16, func(t *testing.T, seed uint64, random *rand.Rand) {
		r := newRink(t, rinkRules{
			Settings: tactus.Settings{Rate: []int{20, 30, 60, 128}[seed%4], InputDelay: random.IntN(2) * random.IntN(6)},
			seed:     seed, drag: 1 + 2*random.Float64(), dartLife: random.IntN(40) - 9, wraps: random.IntN(2) == 0, ownSteps: random.IntN(2) == 0,
		})
		var playing bool
		clients := make([]*netsim.Client, 3)
		diaries := make([]*diary, 3)
		for i := range clients {
			c, d := r.joinWithDiary(fmt.Sprint("player ", i), usual)
			clients[i] = c
			diaries[i] = d
			checkSprites(t, c, r.skaters)
			checkSprites(t, c, r.pucks)
			checkSprites(t, c, r.darts)
			c.OnFrame(func(replica *tactus.Replica) {
				if _, ok := r.skaters.ViewOf(replica, replica.Entity()); !ok && replica.Entity() != 0 {
					t.Fatalf("the player's entity %d is not drawn", replica.Entity())
				}
				if !playing {
					r.press(c, Keys{})
				} else if random.IntN(10) == 0 {
					r.press(c, randomKeys(random))
				}
			})
		}
		r.Run(2 * sec)
		bot := r.zone.AddBot()
		r.keys.Control(bot, r.skaters.Spawn(r.zone, Skater{}))
		r.onTick = r.meddle
		playing = true
		for range 8 {
			c := clients[random.IntN(len(clients))]
			c.Link.Set(randomLink(random))
			pause := time.Duration(random.IntN(1500)) * ms
			switch random.IntN(6) {
			case 0:
				c.Hide(pause)
			case 1:
				c.Link.Cut(pause)
			case 2:
				c.Link.Reset()
			case 3:
				c.Replica().SetPrediction(random.IntN(2) == 0)
			}
			r.Run(2 * sec)
		}
		playing = false
		r.onTick = nil
		bot.Kick("")
		for _, c := range clients {
			c.Link.Set(usual)
		}
		r.Run(20 * sec)

		for i, c := range clients {
			for _, err := range []error{
				sameEntities(r, c, r.skaters, func(s Skater) Puck { return s.Puck }),
				sameEntities(r, c, r.pucks, func(p Puck) Puck { return p }),
				sameEntities(r, c, r.darts, func(d Dart) Puck { return d.Puck }),
			} {
				if err != nil {
					t.Errorf("player %d: %v", i, err)
				}
			}
			if got, want := *r.board.Get(c.Replica()), *r.board.Get(r.zone); got != want || !c.Stats().Quiet {
				t.Errorf("player %d: the board is drawn as %v, and is %v; quiet: %v", i, got, want, c.Stats().Quiet)
			}
			if wrong := balance(diaries[i], r.called); len(wrong) > 0 || len(r.called) < 20 {
				t.Errorf("player %d heard these too often or too seldom, of %d: %v", i, len(r.called), wrong)
			}
		}
	})
}
