package scenario

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
	"github.com/tactus-netcode/tactus/stats"
)

// meanAges plays on, and returns the mean age with which a client draws the citizens of each group.
func (w *town) meanAges(c *netsim.Client, groupOf func(tactus.ID, Citizen) int) (ages [2]time.Duration) {
	var counts [2]time.Duration
	for range 20 {
		w.Run(110 * ms)
		for id, citizen := range w.citizens.View(c.Replica()) {
			age, _ := w.citizens.Age(c.Replica(), id)
			if group := groupOf(id, citizen); group >= 0 {
				ages[group] += age
				counts[group]++
			}
		}
	}
	return [2]time.Duration{ages[0] / counts[0], ages[1] / counts[1]}
}

func TestUnderABudgetWhatIsNearIsFreshAndWhatIsFarMovesSmoothly(t *testing.T) {
	const budget = 20_000
	w := newTown(t, tactus.Settings{BytesPerSecond: budget}, netsim.Options{}, 1000)
	ada := w.Join("ada", usual)
	w.Run(4 * sec)
	last := map[tactus.ID]Citizen{}
	longestMove := 0.0
	ada.OnFrame(func(r *tactus.Replica) {
		for id, c := range w.citizens.View(r) {
			if before, ok := last[id]; ok {
				longestMove = max(longestMove, math.Hypot(c.X-before.X, c.Y-before.Y))
			}
			last[id] = c
		}
	})
	before := ada.Stats().BytesIn
	start := w.Elapsed()
	ages := w.meanAges(ada, func(_ tactus.ID, c Citizen) int {
		return slices.Index([]bool{math.Hypot(c.X, c.Y) < 8, math.Hypot(c.X, c.Y) > 50}, true)
	})
	rate := float64(ada.Stats().BytesIn-before) / (w.Elapsed() - start).Seconds()
	// The fastest moves by 0.033 in a frame.
	if ages[0] > ages[1]/2 || ages[1] > 300*ms || longestMove > 0.1 || len(last) != 1000 || !near(rate, budget, 0.05*budget) {
		t.Errorf("near and far are %v old, the longest move in a frame was %.2f, and %.0f bytes came a second", ages, longestMove, rate)
	}
	client := ada.Stats()
	player := w.players["ada"].Stats()
	zone := w.zone.Stats()
	if client.Deferred < 500 || client.DeferredAge < 50*ms || player.Deferred < 500 || player.LongestWait < 200*ms ||
		!near(float64(player.BytesPerSecond), budget, 0.2*budget) || zone.DeferredTicks <= zone.DeferredEntities {
		t.Errorf("the client has %d deferred for %v, and the server says %+v", client.Deferred, client.DeferredAge, player)
	}
	if sent := w.citizens.BytesSent(w.zone); sent > zone.BytesOut || sent < zone.BytesOut*8/10 || w.notices.BytesSent(w.zone) > 0 {
		t.Errorf("%d of %d bytes were of citizens", sent, zone.BytesOut)
	}
}

func TestAWeightMakesAnEntityFresher(t *testing.T) {
	w := newTown(t, tactus.Settings{BytesPerSecond: 15_000}, netsim.Options{}, 1000)
	for id := range w.citizens.All(w.zone) {
		if id%10 == 0 {
			w.citizens.SetWeightOf(w.zone, id, 20)
		}
	}
	ada := w.Join("ada", usual)
	w.Run(4 * sec)
	if ages := w.meanAges(ada, func(id tactus.ID, _ Citizen) int { return int(min(id%10, 1)) }); ages[0] > ages[1]/3 {
		t.Errorf("with a weight and without, they are %v old", ages)
	}
}

func TestAKindsWeightSetsItsShareOfTheBudget(t *testing.T) {
	var shares [2]float64
	for i, weight := range []float64{0.1, 10} {
		w := newTown(t, tactus.Settings{BytesPerSecond: 15_000}, netsim.Options{}, 500)
		for range 200 {
			w.notices.Spawn(w.zone, Notice{})
		}
		w.onTick = func(z *tactus.Zone) {
			for _, n := range w.notices.All(z) {
				n.Weight = z.Rand().Float64()
			}
		}
		w.notices.SetWeight(w.zone, weight)
		w.Join("ada", usual)
		w.Run(6 * sec)
		shares[i] = float64(w.notices.BytesSent(w.zone)) / float64(w.zone.Stats().BytesOut)
	}
	if shares[1] < 2*shares[0] {
		t.Errorf("light and heavy, the notices took %.2f of the bytes", shares)
	}
}

func TestOnePlayerCanHaveABudgetOfItsOwn(t *testing.T) {
	w := newTown(t, tactus.Settings{}, netsim.Options{}, 500)
	ada := w.Join("ada", usual)
	bob := w.Join("bob", usual)
	w.Run(sec)
	w.players["ada"].SetBytesPerSecond(10_000)
	w.Run(2 * sec)
	if ada.Stats().Deferred == 0 || bob.Stats().Deferred > 0 {
		t.Errorf("ada has %d deferred, and bob %d", ada.Stats().Deferred, bob.Stats().Deferred)
	}
	w.players["ada"].SetBytesPerSecond(0)
	w.Run(3 * sec)
	if got, want := w.players["ada"].Stats(), w.players["bob"].Stats(); ada.Stats().Deferred > 0 || got.BytesPerSecond < want.BytesPerSecond*9/10 {
		t.Errorf("with no budget ada gets %+v, and bob %+v", got, want)
	}
}

func TestAFieldThatIsNoPositionDoesNotWaitLong(t *testing.T) {
	w := newTown(t, tactus.Settings{BytesPerSecond: 10_000}, netsim.Options{}, 1000)
	ada := w.Join("ada", usual)
	w.Run(5 * sec)
	farthest := w.citizens.Spawn(w.zone, Citizen{X: 70})
	w.Run(sec)
	w.citizens.Get(w.zone, farthest).Mood = 1
	if shown := w.RunUntil(300*ms, func() bool { c, _ := w.citizens.ViewOf(ada.Replica(), farthest); return c.Mood == 1 }); !shown {
		t.Error("the mood has not shown")
	}
}

func TestSeenAtGivesWhatAClientDrewOfEntitiesThatWaited(t *testing.T) {
	w := newTown(t, tactus.Settings{BytesPerSecond: 8000}, netsim.Options{Seed: 1}, 600)
	// The delay is long enough for the view never to run dry, when no snapshot would say what it drew.
	options := netsim.ClientOptions{}
	options.View.Delay = 200 * ms
	ada := w.JoinWith("ada", netsim.Link{RTT: 60 * ms, Jitter: 10 * ms, Loss: 0.1}, options)
	w.Run(5 * sec)
	var frames int
	ada.OnInput(func(r *tactus.Replica) {
		frames++
		id := tactus.ID(2 + frames*37%600)
		c, _ := w.citizens.ViewOf(r, id)
		_ = w.point.Set(r, Point{At: id, X: c.X, Y: c.Y})
	})
	var points, exact int
	var plainError float64
	w.onTick = func(z *tactus.Zone) {
		for cause, p := range w.pointed.Emitted(z) {
			points++
			for id, seen := range w.citizens.SeenAt(z, cause.View) {
				if id == p.At && math.Hypot(seen.X-p.X, seen.Y-p.Y) < 1e-4 {
					exact++
				}
			}
			for id, was := range w.citizens.SeenAt(z, tactus.ViewAt(z.TimeOf(cause.View))) {
				if id == p.At {
					plainError += math.Hypot(was.X-p.X, was.Y-p.Y)
				}
			}
		}
	}
	w.Run(10 * sec)
	if exact < points*99/100 || points < 250 || plainError/float64(points) < 0.05 {
		t.Errorf("%d of %d were exact; the truth of that time was %.3f away", exact, points, plainError/float64(points))
	}
}

func TestWithNoSettingASessionUsesItsLinkAndBuildsNoQueue(t *testing.T) {
	for _, transport := range transports {
		w := newTown(t, tactus.Settings{}, netsim.Options{Seed: 1}, 2000)
		link := netsim.Link{RTT: 60 * ms, Jitter: 3 * ms, Bandwidth: 50_000}
		ada := w.JoinWith("ada", link, netsim.ClientOptions{FPS: 30, Transport: transport})
		var delays []time.Duration
		ada.Replica().OnArrival(func(s stats.Snapshot) {
			now, _ := ada.ServerTime()
			delays = append(delays, now.Sub(s.Time))
		})
		for _, bandwidth := range []int{50_000, 25_000} {
			link.Bandwidth = bandwidth
			ada.Link.Set(link)
			w.Run(5 * sec)
			delays = nil
			before := ada.Stats().BytesIn
			w.Run(10 * sec)
			share := float64(ada.Stats().BytesIn-before) / 10 / float64(bandwidth)
			slices.Sort(delays)
			if slow := delays[len(delays)*9/10]; share < 0.55 || slow > 110*ms || len(delays) < 280 {
				t.Errorf("%s at %d: it used %.2f, and of %d snapshots a tenth took over %v", transport, bandwidth, share, len(delays), slow)
			}
		}
	}
}

func TestAViewThatFitsIsNeverDeferredOnAnyNamedLink(t *testing.T) {
	for _, name := range netsim.Names() {
		w := newTown(t, tactus.Settings{}, netsim.Options{Seed: 1}, 150)
		link, _ := netsim.Named(name)
		w.JoinWith("ada", link, netsim.ClientOptions{FPS: 30})
		w.Run(30 * sec)
		if got := w.zone.Stats(); got.PartialSnapshots > got.Snapshots/100 {
			t.Errorf("%s: %d of %d snapshots were partial", name, got.PartialSnapshots, got.Snapshots)
		}
	}
}

func TestTheMembersOfAWorldStepNeverWait(t *testing.T) {
	r := newRink(t, rinkRules{Settings: tactus.Settings{BytesPerSecond: 30_000}, drag: -1})
	for i := range 20 {
		r.pucks.Spawn(r.zone, Puck{X: 25 * float64(i-10), Y: -100, VX: 40, VY: float64(i)})
	}
	for range 1000 {
		r.zambonis.Spawn(r.zone, Puck{})
	}
	r.onTick = func(z *tactus.Zone) {
		for _, zamboni := range r.zambonis.All(z) {
			zamboni.X += z.Rand().Float64()
		}
	}
	ada := r.Join("ada", netsim.Link{RTT: 100 * ms, DownLoss: 0.1})
	r.Run(6 * sec)
	if s := ada.Stats(); s.Corrections > 0 || s.Deferred < 500 || s.Replays < 200 {
		t.Errorf("%d corrections in %d replays, with %d deferred", s.Corrections, s.Replays, s.Deferred)
	}
}

func TestAWeightMustBePositive(t *testing.T) {
	w := newTown(t, tactus.Settings{}, netsim.Options{}, 0)
	for _, weight := range []float64{0, -1, math.NaN(), math.Inf(1)} {
		func() {
			defer func() {
				if got, want := fmt.Sprint(recover()), fmt.Sprintf(`tactus: the weight %v for the kind "citizen" is not a positive number`, weight); got != want {
					t.Errorf("got %q", got)
				}
			}()
			w.citizens.SetWeight(w.zone, weight)
		}()
	}
}

func TestAHealthBarStaysInItsRangeWhileItsEntityWaits(t *testing.T) {
	w := newTown(t, tactus.Settings{BytesPerSecond: 16_000}, netsim.Options{}, 1000)
	w.onTick = func(z *tactus.Zone) {
		for _, c := range w.citizens.All(z) {
			if z.Rand().IntN(200) == 0 {
				c.Health = 100 - c.Health
			}
		}
	}
	ada := w.JoinWith("ada", usual, netsim.ClientOptions{FPS: 10})
	var low, high float64
	ada.OnFrame(func(r *tactus.Replica) {
		for _, c := range w.citizens.View(r) {
			low = min(low, c.Health)
			high = max(high, c.Health)
		}
	})
	w.Run(6 * sec)
	if low != 0 || high != 100 {
		t.Errorf("health is only ever 0 or 100, and was drawn from %.1f to %.1f", low, high)
	}
}
