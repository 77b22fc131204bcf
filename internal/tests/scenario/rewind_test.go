package scenario

import (
	"math"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
	"github.com/tactus-netcode/tactus/playout"
)

// A gallery has a player shoot at the centre of a fast target as it is drawn, and measures how far off the server
// finds each shot.
type gallery struct {
	*stage
	client          *netsim.Client
	rewound, direct []float64
}

func newGallery(t *testing.T, seed uint64, l netsim.Link, o netsim.ClientOptions, n int) *gallery {
	g := &gallery{stage: newStageWith(t, tactus.Settings{}, netsim.Options{Seed: seed})}
	target := rocks.Spawn(g.zone, Rock{})
	aimed := map[int]Rock{} // by press
	g.onTick = func(z *tactus.Zone) {
		// About 1,000 units a second, round a circle.
		live, angle := rocks.Get(z, target), z.Now().Sub(0).Seconds()*5
		live.X, live.Y = 200*math.Cos(angle), 200*math.Sin(angle)
		for cause, shot := range shots.Emitted(z) {
			// The aim carries the number of the press, since a lost one would shift a count.
			at := aimed[int(math.Round(shot.Aim*1000))]
			for _, seen := range rocks.SeenAt(z, cause.View) {
				g.rewound = append(g.rewound, math.Hypot(seen.X-at.X, seen.Y-at.Y))
			}
			g.direct = append(g.direct, math.Hypot(live.X-at.X, live.Y-at.Y))
		}
	}
	g.client = g.JoinWith("ada", l, o)
	g.Run(5 * sec)
	frame, settled := 0, 0
	g.client.OnFrame(func(r *tactus.Replica) {
		// After a wait for data the target is blending back for 200 ms, which is not interpolation.
		settled++
		if !r.Stats().View.Interpolating {
			settled = 0
		}
		frame++
		if frame < 7 || settled < 14 || len(aimed) == n {
			set(r, Stick{})
			return
		}
		frame = 0
		aimed[len(aimed)+1], _ = rocks.ViewOf(r, target)
		set(r, Stick{Fire: true, Aim: float64(len(aimed)) / 1000})
	})
	g.RunUntil(600*sec, func() bool { return len(aimed) == n })
	g.Run(2 * sec)
	return g
}

func within(misses []float64, radius float64) (n int) {
	for _, miss := range misses {
		if miss <= radius {
			n++
		}
	}
	return n
}

func TestShotsHitWhatThePlayerSaw(t *testing.T) {
	const n, radius, step = 1000, 10, 0.01
	g := newGallery(t, 3, netsim.Link{RTT: 150 * ms, Jitter: 10 * ms, Loss: 0.05}, netsim.ClientOptions{}, n)
	t.Logf("of %d shots %d hit, %d within a step; %d without compensation", n, within(g.rewound, radius), within(g.rewound, step), within(g.direct, radius))
	if hits := within(g.rewound, step); hits < n*99/100 {
		t.Errorf("%d of %d shots were rewound to within a step; %+v", hits, n, g.zone.Stats())
	}
	if hits := within(g.direct, radius); hits > n/100 {
		t.Errorf("%d of %d shots hit without compensation, so this test could not fail", hits, n)
	}
}

func TestAViewOlderThanTheLinkExplainsIsClamped(t *testing.T) {
	// 350 ms is inside the cap, but the server has measured a round trip of 20.
	g := newGallery(t, 1, netsim.Link{RTT: 20 * ms}, netsim.ClientOptions{View: playout.Options{Delay: 350 * ms}}, 20)
	if hits := within(g.rewound, 10); hits > 0 || len(g.rewound) != 20 || g.zone.Stats().ClampedRewinds == 0 {
		t.Errorf("%d of %d hit, and %d rewinds were clamped", hits, len(g.rewound), g.zone.Stats().ClampedRewinds)
	}
}

func TestTheWorldCanBeAskedForAtAnyTimeInsideTheCap(t *testing.T) {
	s := newStage(t)
	id := rocks.Spawn(s.zone, Rock{VX: 100})
	s.Run(2 * sec)
	for ago, want := range map[time.Duration]float64{0: 200, 10 * ms: 199, 250 * ms: 175, 500 * ms: 150, 5 * sec: 150, -5 * sec: 200} {
		got := math.NaN()
		for _, rock := range rocks.SeenAt(s.zone, tactus.ViewAt(s.zone.Now().Add(-ago))) {
			got = rock.X
		}
		if !near(got, want, 0.01) {
			t.Errorf("%v ago the rock was at %g, want %g", ago, got, want)
		}
	}
	if x := rocks.Get(s.zone, id).X; !near(x, 200, 1e-6) {
		t.Errorf("rewinding moved the live rock to %g", x)
	}
}

func TestAQuietViewRewindsToThePresent(t *testing.T) {
	s := newStage(t)
	c := s.Join("ada", usual)
	s.Run(10 * sec)
	seen := 0
	s.onTick = func(z *tactus.Zone) {
		for cause := range shots.Emitted(z) {
			seen++
			if z.TimeOf(cause.View) != z.Now() || cause.Player != s.players["ada"] {
				t.Errorf("rewound by %v", z.Now().Sub(z.TimeOf(cause.View)))
			}
		}
	}
	tap(c, Stick{Fire: true})
	s.Run(sec)
	if seen != 1 || s.zone.Stats().ClampedRewinds+s.zone.Stats().RefusedViews > 0 {
		t.Errorf("%d shots; %+v", seen, s.zone.Stats())
	}
}
