package scenario

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

func randomLink(r *rand.Rand) netsim.Link {
	return netsim.Link{
		RTT: time.Duration(r.IntN(400)) * ms, Jitter: time.Duration(r.IntN(40)) * ms,
		Loss: 0.3 * r.Float64(), Burst: float64(r.IntN(4)), Duplicate: 0.1 * r.Float64(),
	}
}

// churn spawns, moves and despawns rocks, and emits numbered notes, for as long as *on.
func churn(on *bool, emitted *int, crowd int) func(*tactus.Zone) {
	return func(z *tactus.Zone) {
		r := z.Rand()
		for id, rock := range rocks.All(z) {
			if !*on {
				rock.VX = 0
			} else if r.IntN(200) == 0 {
				rocks.Despawn(z, id)
			}
		}
		for *on && rocks.Len(z) < crowd {
			rocks.Spawn(z, Rock{X: 1000*r.Float64() - 500, Y: 200 * r.Float64(), VX: 200*r.Float64() - 100, Name: fmt.Sprint(r.IntN(99))})
		}
		for *on && r.IntN(3) == 0 {
			*emitted++
			notes.Emit(z, Note{N: *emitted})
			level.Get(z).Scores = map[string]int{"notes": *emitted, "half": *emitted / 2}
		}
	}
}

func wander(c *netsim.Client, r *rand.Rand, on *bool) {
	var in Stick
	c.OnFrame(func(replica *tactus.Replica) {
		if r.IntN(20) == 0 {
			in = Stick{DX: int8(r.IntN(3) - 1), DY: int8(r.IntN(3) - 1), Aim: r.Float64(), Throw: r.IntN(4) == 0}
		}
		if !*on {
			in = Stick{}
		}
		set(replica, in)
	})
}

// sameAsServer compares what a client draws with what the server has within a radius of its ship.
func sameAsServer(s *stage, c *netsim.Client, account string, radius float64) error {
	r, me := c.Replica(), s.ship(account)
	inSight := func(x, y float64) (yes, unsure bool) {
		d := (x-me.X)*(x-me.X) + (y-me.Y)*(y-me.Y)
		inMargin := d > radius*radius-radius && d < radius*radius*leaveFactor*leaveFactor+radius
		return radius == 0 || d <= radius*radius, radius != 0 && inMargin
	}
	seen := maps.Collect(rocks.View(r))
	for id, want := range rocks.All(s.zone) {
		got, ok := seen[id]
		delete(seen, id)
		if yes, unsure := inSight(want.X, want.Y); !unsure && ok != yes {
			return fmt.Errorf("rock %d at %v: drawn %v, in sight %v", id, want, ok, yes)
		}
		if ok && (!near(got.X, want.X, 0.0051) || !near(got.Y, want.Y, 0.0051) || got.Name != want.Name) {
			return fmt.Errorf("rock %d is drawn as %v, and is %v", id, got, want)
		}
	}
	for id, want := range ships.All(s.zone) {
		got, ok := ships.ViewOf(r, id)
		if yes, unsure := inSight(want.X, want.Y); !unsure && ok != yes || ok && !near(got.X, want.X, 0.0051) {
			return fmt.Errorf("ship %d is drawn as %v (%v), and is %v", id, got, ok, want)
		}
	}
	switch mine := drawn(c); {
	case len(seen) > 0 || len(maps.Collect(bolts.View(r))) > 0:
		return fmt.Errorf("drawn, and not on the server: %v %v", seen, maps.Collect(bolts.View(r)))
	case mine != *me:
		return fmt.Errorf("own ship is drawn as %v, and is exactly %v", mine, me)
	case !maps.Equal(level.Get(r).Scores, level.Get(s.zone).Scores):
		return fmt.Errorf("scores are %v, want %v", level.Get(r).Scores, level.Get(s.zone).Scores)
	}
	return nil
}

func upTo(n int) (all []int) {
	for i := range n {
		all = append(all, i+1)
	}
	return all
}

func seeds(t *testing.T, n uint64, story func(t *testing.T, seed uint64, r *rand.Rand)) {
	for seed := range n * uint64(*effort) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { story(t, seed, rand.New(rand.NewPCG(seed, 1))) })
	}
}

func TestClientsConvergeAndEventsFireOnceInOrder(t *testing.T) {
	seeds(t, 24, func(t *testing.T, seed uint64, r *rand.Rand) {
		rate := []int{10, 30, 60, 128}[seed%4]
		s := newStageWith(t, tactus.Settings{Rate: rate}, netsim.Options{Seed: seed})
		accounts, heard := []string{"ada", "bob", "cy"}, make([][]int, 3)
		var clients []*netsim.Client
		var on bool
		for i, account := range accounts {
			c := s.JoinWith(account, usual, netsim.ClientOptions{Transport: transports[i/2%2], Setup: func(r *tactus.Replica) {
				notes.On(r, func(n Note, _ tactus.Occurrence) { heard[i] = append(heard[i], n.N) })
				r.OnMissed(func() { t.Errorf("%s missed events", account) })
			}})
			wander(c, r, &on)
			clients = append(clients, c)
		}
		s.Run(sec)
		emitted := 0
		on, s.onTick = true, churn(&on, &emitted, []int{5, 30, 400}[seed/4%3]*10/rate+1)
		for range 3 {
			for _, c := range clients {
				c.Link.Set(randomLink(r))
			}
			s.Run(2 * sec)
		}
		on = false
		s.Run(sec)
		for _, c := range clients {
			c.Link.Set(usual)
		}
		s.Run(12 * sec)
		for i, c := range clients {
			if err := sameAsServer(s, c, accounts[i], 0); err != nil {
				t.Errorf("%s: %v", accounts[i], err)
			}
			if !slices.Equal(heard[i], upTo(emitted)) || emitted == 0 {
				t.Errorf("%s heard %v, want 1 to %d", accounts[i], heard[i], emitted)
			}
			if n := c.Report().BackwardFrames; n > 0 {
				t.Errorf("%s: render time went back %d times", accounts[i], n)
			}
		}
	})
}

func TestRequestsTakeEffectOnceThroughCutsAndReloads(t *testing.T) {
	seeds(t, 16, func(t *testing.T, seed uint64, r *rand.Rand) {
		const radius = 150
		var s *stage
		clients := map[string]*netsim.Client{}
		s = newStageWith(t, tactus.Settings{ViewRadius: radius}, netsim.Options{Seed: seed, OnPacket: spy(t, clients, &s, radius)})
		bought := map[string][]int{}
		buy.Handle(s.zone, func(p *tactus.Player, n Note) (Note, error) {
			bought[p.Account()] = append(bought[p.Account()], n.N)
			return Note{N: -n.N}, nil
		})
		accounts, heard, asked, on, emitted := []string{"ada", "bob", "cy"}, map[string][]int{}, map[string]int{}, false, 0
		for i, account := range accounts {
			c := s.JoinWith(account, usual, netsim.ClientOptions{Transport: transports[i/2%2], Setup: func(r *tactus.Replica) {
				notes.On(r, func(n Note, _ tactus.Occurrence) { heard[account] = append(heard[account], n.N) })
				r.OnMissed(func() { t.Errorf("%s missed events", account) })
			}})
			c.OnFrame(func(replica *tactus.Replica) {
				if on && r.IntN(10) == 0 && replica.Status() != tactus.Connecting {
					asked[account]++
					n := asked[account]
					buy.Send(replica, Note{N: n}, func(reply Note, err error) {
						if err != nil || reply.N != -n {
							t.Errorf("%s: request %d got %v, %v", account, n, reply, err)
						}
					})
				}
			})
			wander(c, r, &on)
			clients[account] = c
		}
		s.Run(sec)
		on, s.onTick = true, churn(&on, &emitted, 30)
		for range 24 {
			c := clients[accounts[r.IntN(3)]]
			switch r.IntN(4) {
			case 0:
				c.Link.Cut(time.Duration(r.IntN(2000)) * ms)
			case 1:
				c.Reload()
			case 2:
				c.Link.Reset()
			default:
				c.Link.Set(netsim.Link{RTT: time.Duration(r.IntN(300)) * ms, Jitter: 10 * ms, Loss: 0.15 * r.Float64()})
			}
			s.Run(time.Duration(r.IntN(1000)) * ms)
		}
		on = false
		for _, account := range accounts {
			clients[account].Link.Set(usual)
		}
		s.Run(20 * sec)
		for _, account := range accounts {
			if !slices.Equal(bought[account], upTo(asked[account])) || asked[account] == 0 {
				t.Errorf("%s: requests %v took effect, want 1 to %d", account, bought[account], asked[account])
			}
			if !slices.Equal(heard[account], upTo(emitted)) {
				t.Errorf("%s heard %v, want 1 to %d", account, heard[account], emitted)
			}
			if err := sameAsServer(s, clients[account], account, radius); err != nil {
				t.Errorf("%s: %v", account, err)
			}
		}
		if joins := s.zone.Stats().Joins; joins != 3 {
			t.Errorf("%d joins, want the first three only: %v", joins, s.hooks)
		}
	})
}

func TestTheSameSeedGivesTheSameBytes(t *testing.T) {
	digest := func(seed uint64) []byte {
		sum := sha256.New()
		s := newStageWith(t, tactus.Settings{ViewRadius: 200}, netsim.Options{Seed: seed, OnPacket: func(p netsim.Packet) { sum.Write(p.Bytes) }})
		on, emitted, r := true, 0, rand.New(rand.NewPCG(7, 7))
		s.onTick = churn(&on, &emitted, 40)
		for _, name := range []string{"wifi", "mobile", "awful"} {
			l, _ := netsim.Named(name)
			wander(s.Join(name, l), r, &on)
		}
		s.Run(5 * sec)
		return sum.Sum(nil)
	}
	if !bytes.Equal(digest(1), digest(1)) {
		t.Error("one seed gave two runs")
	}
	if bytes.Equal(digest(1), digest(2)) {
		t.Error("two seeds gave one run")
	}
}
