package scenario

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
	"github.com/tactus-netcode/tactus/stats"
)

var megabit = netsim.Link{RTT: 60 * ms, Bandwidth: 125_000}

func TestALargeWorldArrivesNearestFirstWhileThePlayerPlays(t *testing.T) {
	const citizens = 20_000
	w := newTown(t, tactus.Settings{Rate: 20}, netsim.Options{}, citizens)
	w.resting = true
	var shares, distances []float64
	var playingAt, loadedAt time.Duration
	ada := w.JoinWith("ada", megabit, netsim.ClientOptions{FPS: 20, Setup: func(r *tactus.Replica) {
		r.OnStatus(func(tactus.Status) { playingAt = w.Elapsed() })
		r.OnLoaded(func() { loadedAt += w.Elapsed() })
		w.citizens.OnChange(r, func(c tactus.Change, citizen Citizen) {
			distances = append(distances, math.Hypot(citizen.X, citizen.Y))
			if c.Why != tactus.Entered {
				t.Fatalf("a citizen who was there all along was %s", c.Why)
			}
		})
	}})
	ada.OnFrame(func(r *tactus.Replica) {
		shares = append(shares, r.Loaded())
		if (loadedAt != 0) != (len(distances) == citizens) {
			t.Fatalf("OnLoaded was called at %v, and %d citizens have come", loadedAt, len(distances))
		}
	})
	w.Run(6 * sec)
	if playingAt > sec || loadedAt < 2*playingAt || !slices.IsSorted(shares) || len(slices.Compact(shares)) < 20 || shares[len(shares)-1] > 1 {
		t.Errorf("play began at %v and the view was complete at %v", playingAt, loadedAt)
	}
	// The world's radius is 283.
	if first, last := slices.Max(distances[:2000]), slices.Min(distances[citizens-2000:]); first > 130 || last < 200 {
		t.Errorf("the first came from up to %.0f away, and the last from as near as %.0f", first, last)
	}
}

func TestALargeValueArrivesWithoutHoldingUpTheSnapshots(t *testing.T) {
	for _, transport := range transports {
		w := newTown(t, tactus.Settings{}, netsim.Options{}, 10)
		ada := w.JoinWith("ada", megabit, netsim.ClientOptions{Transport: transport})
		// The report starts after that long.
		w.Run(5 * sec)
		var arrivals []stats.Snapshot
		ada.Replica().OnArrival(func(s stats.Snapshot) { arrivals = append(arrivals, s) })
		text := randomText(w.zone.Rand(), 300_000)
		notice := w.notices.Spawn(w.zone, Notice{Text: text})
		// It keeps changing while it is on its way.
		w.onTick = func(z *tactus.Zone) { w.notices.Get(z, notice).Weight++ }
		w.Run(8 * sec)

		got, _ := w.notices.ViewOf(ada.Replica(), notice)
		if got.Text != text || got.Weight < w.notices.Get(w.zone, notice).Weight-10 || ada.Stats().BytesIn > 350_000 {
			t.Errorf("%s: %d bytes of text came in %d", transport, len(got.Text), ada.Stats().BytesIn)
		}
		if byKind := ada.BytesByKind(); byKind["notice"] < 300_000 {
			t.Errorf("%s: the bytes by kind are %v", transport, byKind)
		}
		for i := 1; i < len(arrivals); i++ {
			if gap := arrivals[i].ArrivedAt.Sub(arrivals[i-1].ArrivedAt); gap > 400*ms {
				t.Errorf("%s: no snapshot came for %v", transport, gap)
			}
		}
	}
}

func TestAJoinThatMakesProgressNeverTimesOut(t *testing.T) {
	w := newTown(t, tactus.Settings{Timeout: 3 * sec}, netsim.Options{}, 10)
	text := randomText(w.zone.Rand(), 400_000)
	w.charter.Get(w.zone).Text = text
	ada := w.JoinWith("ada", netsim.Link{RTT: 60 * ms, Bandwidth: 20_000}, netsim.ClientOptions{FPS: 10})
	// A game may read its shared states as soon as it plays.
	ada.OnFrame(func(r *tactus.Replica) {
		if r.Status() == tactus.Playing && w.charter.Get(r).Text != text {
			t.Fatal("play began without the charter")
		}
	})
	w.Run(40 * sec)
	if s := ada.Stats(); ada.Replica().Status() != tactus.Playing || s.Reconnects > 0 || count(w.citizens, ada) != 10 {
		t.Errorf("it is %s, after %d reconnects and %d bytes", ada.Replica().Status(), s.Reconnects, s.BytesIn)
	}
}

func TestAReconnectDoesNotStartAgainFromNothing(t *testing.T) {
	for name, playFor := range map[string]time.Duration{"while it loads": 1500 * ms, "once it has loaded": 10 * sec} {
		w := newTown(t, tactus.Settings{Rate: 20}, netsim.Options{}, 20_000)
		w.resting = true
		ada := w.JoinWith("ada", megabit, netsim.ClientOptions{FPS: 10})
		changes := 0
		w.citizens.OnChange(ada.Replica(), func(tactus.Change, Citizen) { changes++ })
		w.Run(playFor)
		ada.Link.Reset()
		w.Run(6 * sec)
		// The citizens take about 260 kB.
		if s := ada.Stats(); s.Reconnects != 1 || s.BytesIn > 320_000 || count(w.citizens, ada) != 20_000 || changes != 20_000 {
			t.Errorf("%s: %d citizens after %d changes, %d reconnects and %d bytes", name, count(w.citizens, ada), changes, s.Reconnects, s.BytesIn)
		}
	}
}

func TestTheWorldDoesNotFreezeAfterAJoinOrAReconnectUnderABudget(t *testing.T) {
	w := newTown(t, tactus.Settings{BytesPerSecond: 8000}, netsim.Options{}, 3000)
	ada := w.Join("ada", usual)
	var last, longest time.Duration
	ada.Replica().OnArrival(func(stats.Snapshot) {
		if last > 0 {
			longest = max(longest, w.Elapsed()-last)
		}
		last = w.Elapsed()
	})
	w.Run(4 * sec)
	afterJoin := longest
	ada.Link.Reset()
	w.Run(100 * ms)
	last = 0
	longest = 0
	w.Run(6 * sec)
	if afterJoin > 300*ms || longest > 300*ms || longest == 0 || ada.Stats().Reconnects != 1 {
		t.Errorf("the longest wait for a snapshot was %v after the join, and %v after the reconnect", afterJoin, longest)
	}
}

func TestABusyWorldLoadsWithinItsShareOfTheBudget(t *testing.T) {
	w := newTown(t, tactus.Settings{BytesPerSecond: 16_000}, netsim.Options{}, 6000)
	var passing []tactus.ID
	w.onTick = func(z *tactus.Zone) {
		// No prediction fits these, and there is always a new one far away.
		for _, c := range w.citizens.All(z) {
			c.X += z.Rand().NormFloat64()
		}
		passing = append(passing, w.citizens.Spawn(z, Citizen{X: 500}))
		if len(passing) > 60 {
			w.citizens.Despawn(z, passing[0])
			passing = passing[1:]
		}
	}
	ada := w.JoinWith("ada", usual, netsim.ClientOptions{FPS: 10})
	loaded := false
	ada.Replica().OnLoaded(func() { loaded = true })
	// After the first snapshot about 45 kB are left.
	if !w.RunUntil(9*sec, func() bool { return loaded }) {
		t.Errorf("it has loaded %.3f", ada.Replica().Loaded())
	}
}
