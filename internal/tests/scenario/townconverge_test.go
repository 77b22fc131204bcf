package scenario

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

const spyName = "a spy's name"

// bustle changes the town in every way that it can, and rings numbered bells.
func (w *town) bustle(z *tactus.Zone, rung *int) {
	random := z.Rand()
	for id, c := range w.citizens.All(z) {
		switch random.IntN(1500) {
		case 0:
			w.citizens.Despawn(z, id)
		case 1:
			c.Mood++
		case 2:
			c.speed = float64(random.IntN(2)) * 5
		case 3:
			c.X = 60*random.Float64() - 30
			w.citizens.Teleport(z, id)
		}
	}
	if random.IntN(4) == 0 {
		c := stroller(random, 60*random.Float64()-30, 60*random.Float64()-30)
		c.Name = []string{"", "Ada", spyName}[random.IntN(3)]
		w.citizens.Spawn(z, c)
	}
	for id, n := range w.notices.All(z) {
		switch random.IntN(150) {
		case 0:
			w.notices.Despawn(z, id)
		case 1:
			n.Text = randomText(random, random.IntN(6000))
		case 2, 3, 4:
			n.Marks = append(n.Marks, random.IntN(1000))
			n.Weight = random.Float64()
		}
	}
	switch random.IntN(100) {
	case 0:
		w.notices.Spawn(z, Notice{Text: randomText(random, random.IntN(20_000))})
	case 1:
		w.charter.Get(z).Text = randomText(random, random.IntN(3000))
	}
	for random.IntN(4) == 0 {
		*rung++
		w.bells.Emit(z, Note{N: *rung})
	}
}

// sameAsServer compares what a client draws with the town at rest. Between the radius and a fifth more, either is right.
func (w *town) sameAsServer(c *netsim.Client, account string, radius float64) error {
	r := c.Replica()
	me := w.visitors.Get(w.zone, w.players[account].Entity())
	drawn := maps.Collect(w.citizens.View(r))
	for id, want := range w.citizens.All(w.zone) {
		got, ok := drawn[id]
		delete(drawn, id)
		distance := math.Hypot(want.X-me.X, want.Y-me.Y)
		switch {
		case !ok && want.Name != spyName && (radius == 0 || distance < radius-0.1), ok && radius != 0 && distance > 1.2*radius:
			return fmt.Errorf("citizen %d is %.1f away, and is drawn: %v", id, distance, ok)
		case ok && (!near(got.X, want.X, 0.0051) || !near(got.Y, want.Y, 0.0051) || got.Mood != want.Mood || got.Name != want.Name):
			return fmt.Errorf("citizen %d is drawn as %v, and is %v", id, got, want)
		}
	}
	notices := maps.Collect(w.notices.View(r))
	for id, want := range w.notices.All(w.zone) {
		if !reflect.DeepEqual(notices[id], *want) {
			return fmt.Errorf("notice %d differs", id)
		}
	}
	mine, _ := w.visitors.ViewOf(r, r.Entity())
	if len(drawn) > 0 || len(notices) != w.notices.Len(w.zone) || mine != *me || *w.charter.Get(r) != *w.charter.Get(w.zone) {
		return fmt.Errorf("%d citizens are drawn and gone, or the notices, the visitor or the charter differ", len(drawn))
	}
	return nil
}

func TestUnderBudgetsLossAndCutsEveryClientEndsWithTheServersState(t *testing.T) {
	seeds(t, 12, func(t *testing.T, seed uint64, random *rand.Rand) {
		accounts := []string{"ada", "bob", "cy"}
		clients := make([]*netsim.Client, len(accounts))
		radius := float64(random.IntN(2) * 25)
		settings := tactus.Settings{Rate: []int{10, 30, 60}[seed%3], ViewRadius: radius}
		w := newTown(t, settings, netsim.Options{Seed: seed, OnPacket: func(p netsim.Packet) {
			for i, account := range accounts {
				if !p.Up && (p.Client != clients[i] && containsAtAnyShift(p.Bytes, []byte("diary of "+account)) || i == 0 && containsAtAnyShift(p.Bytes, []byte(spyName))) {
					t.Fatal("a secret was sent")
				}
			}
		}}, 50+random.IntN(400))
		w.citizens.VisibleIf(w.zone, func(_ *tactus.Player, _ tactus.ID, c *Citizen) bool { return c.Name != spyName })
		heard := make([][]int, len(accounts))
		for i, account := range accounts {
			clients[i] = w.JoinWith(account, usual, netsim.ClientOptions{FPS: 20, Transport: transports[i/2], Setup: func(r *tactus.Replica) {
				w.bells.On(r, func(n Note, _ tactus.Occurrence) { heard[i] = append(heard[i], n.N) })
				r.OnMissed(func() { t.Errorf("%s missed events", account) })
			}})
		}
		checkSprites(t, clients[1], w.citizens)
		w.Run(sec)

		rung := 0
		w.onTick = func(z *tactus.Zone) { w.bustle(z, &rung) }
		for range 16 {
			i := random.IntN(len(clients))
			p := w.players[accounts[i]]
			link := randomLink(random)
			link.Bandwidth = random.IntN(2) * (15_000 + random.IntN(100_000))
			clients[i].Link.Set(link)
			p.SetBytesPerSecond(random.IntN(3) * random.IntN(15_000))
			switch random.IntN(8) {
			case 0:
				clients[i].Link.Cut(time.Duration(random.IntN(4000)) * ms)
			case 1:
				clients[i].Link.Reset()
			case 2:
				clients[i].Hide(2 * sec)
			case 3:
				clients[0].Reload()
			case 4:
				me := w.visitors.Get(w.zone, p.Entity())
				me.X = 40*random.Float64() - 20
				me.Diary = "diary of " + accounts[i] + randomText(random, random.IntN(5000))
			}
			w.Run(time.Duration(random.IntN(1500)) * ms)
		}
		w.onTick = nil
		w.resting = true
		for i, c := range clients {
			c.Link.Set(usual)
			w.players[accounts[i]].SetBytesPerSecond(12_000)
		}
		w.Run(25 * sec)

		for i, c := range clients {
			if err := w.sameAsServer(c, accounts[i], radius); err != nil {
				t.Errorf("%s: %v", accounts[i], err)
			}
			if !slices.Equal(heard[i], upTo(rung)) || !c.Stats().Quiet || c.Replica().Loaded() != 1 {
				t.Errorf("%s heard %d of %d bells; it is %s, and quiet: %v", accounts[i], len(heard[i]), rung, c.Replica().Status(), c.Stats().Quiet)
			}
		}
		if w.zone.Stats().PartialSnapshots == 0 {
			t.Error("nothing was deferred")
		}
	})
}
