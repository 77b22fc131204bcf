package twin

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/linkspec"
)

type Walker struct {
	X     float64 `tactus:"lerp,step=0.01,axis=x"`
	Y     float64 `tactus:"lerp,step=0.01,axis=y"`
	Aim   float64 `tactus:"angle"`
	Label string  `tactus:"len=50000"`
}

type Atlas struct {
	Tiles []uint8 `tactus:"len=50000"`
}

var (
	crowd   = tactus.NewGame("crowd")
	walkers = tactus.NewKind[Walker](crowd, "walker")
	atlas   = tactus.NewShared[Atlas](crowd, "atlas")

	crowdCast = &cast{name: "crowd", listen: listenToCrowd, view: viewCrowd}
)

func listenToCrowd(c *recorder) {
	walkers.OnChange(c.replica(), changes[Walker](c, "walker"))
}

// viewCrowd gives sums in place of the entities, which keeps the recording small.
func viewCrowd(r *tactus.Replica) []any {
	var count, tiles, labels int
	var x, y, aim float64
	var ages time.Duration
	for _, tile := range atlas.Get(r).Tiles {
		tiles += int(tile)
	}
	for id, w := range walkers.View(r) {
		age, _ := walkers.Age(r, id)
		count++
		x += w.X
		y += w.Y
		aim += math.Sin(w.Aim)
		labels += len(w.Label)
		ages += age
	}
	return []any{r.Loaded(), tiles, count, x, y, aim, labels, ages}
}

// A crowdEpisode has more in view than a snapshot holds.
type crowdEpisode struct {
	name           string
	link           linkspec.Link
	bytesPerSecond int
	open           func(*tactus.Zone)
	play           func(*crowdStage)
}

var lossyLink = linkspec.Link{RTT: 120 * ms, Jitter: 15 * ms, Loss: 0.1}

var crowdEpisodes = []crowdEpisode{
	{"a crowd under a budget, with loss", lossyLink, 4000, spawnWalkers(150, ""), crowdUnderBudget},
	{"a large world, a reconnect and a reload", cleanLink, 20_000, spawnLargeWorld, loadsLargeWorld},
	{"a reconnect while the world loads", cleanLink, 20_000, spawnLargeWorld, reconnectsWhileLoading},
	{"a shared state and an entity in parcels", lossyLink, 10_000, fillAtlas, receivesParcels},
	{"a reconnect just as a shared state has come", cleanLink, 20_000, fillAtlas, keepsSharedState},
}

const largeWorld = 300

var spawnLargeWorld = spawnWalkers(largeWorld, strings.Repeat("w", 200))

// spawnWalkers spawns the farthest first, so that the order of IDs is not that of distance.
func spawnWalkers(n int, label string) func(*tactus.Zone) {
	return func(z *tactus.Zone) {
		for i := range n {
			walkers.Spawn(z, Walker{X: float64(n - i), Label: label})
		}
	}
}

func fillAtlas(z *tactus.Zone) {
	tiles := make([]uint8, 40_000)
	for i := range tiles {
		tiles[i] = uint8(100 + i%4)
	}
	atlas.Get(z).Tiles = tiles
}

type crowdStage struct {
	*testing.T
	*rig
	walking bool
}

func newCrowdStage(t *testing.T, e *crowdEpisode) *crowdStage {
	t.Helper()
	s := &crowdStage{T: t}
	open := func(z *tactus.Zone) tactus.Match {
		e.open(z)
		return s
	}
	settings := tactus.Settings{Rate: 20, BytesPerSecond: e.bytesPerSecond, Timeout: 3 * time.Second}
	var err error
	s.rig, err = newRig(tactus.Rules{Game: crowd, Open: open, Settings: settings}, crowdCast, e.link, 1)
	if err != nil {
		t.Fatal(err)
	}
	s.call(func() {}, "episode", e.name)
	return s
}

func (*crowdStage) Join(_ *tactus.Zone, p *tactus.Player) error {
	p.LookAt(0, 0)
	return nil
}

func (s *crowdStage) Tick(z *tactus.Zone) {
	if !s.walking {
		return
	}
	for id, w := range walkers.All(z) {
		w.Aim += float64(id%7)/50 - 0.06
		w.X += 0.1 * math.Cos(w.Aim)
		w.Y += 0.1 * math.Sin(w.Aim)
	}
}

// run lets time pass, with 25 frames and two readings a second.
func (s *crowdStage) run(d time.Duration) {
	for end := s.now.Add(d); s.now < end; {
		s.step()
		if s.now.Sub(0)%(40*ms) == 0 {
			s.frame()
		}
		if s.now.Sub(0)%(500*ms) == 0 && s.replica().Status() == tactus.Playing {
			s.readings()
		}
	}
}

// received returns how many bytes come while some time passes.
func (s *crowdStage) received(d time.Duration) uint64 {
	before := s.core.Stats().BytesIn
	s.run(d)
	return s.core.Stats().BytesIn - before
}

func (s *crowdStage) wantLoaded(count, times int) {
	s.Helper()
	got := len(view(s.replica(), walkers)) / 2
	if got != count || s.core.Loaded() != 1 || s.seen["loaded"] != times {
		s.Errorf("at %v the view has %d walkers, a share of %v, and has loaded %d times", s.now.Sub(0), got, s.core.Loaded(), s.seen["loaded"])
	}
}

func crowdUnderBudget(s *crowdStage) {
	s.walking = true
	s.run(2 * time.Second)
	s.onServer(func(z *tactus.Zone) {
		for id := range walkers.All(z) {
			if id%30 == 0 {
				walkers.Despawn(z, id)
			}
		}
		spawnWalkers(5, "")(z)
	})
	s.run(2 * time.Second)
	if got := s.core.Stats(); got.Deferred == 0 || got.DeferredAge == 0 || got.Repairs == 0 {
		s.Errorf("%d entities wait, for %v, after %d repairs", got.Deferred, got.DeferredAge, got.Repairs)
	}
	// The server gives up on the snapshots in flight, and has the client go on from its baseline.
	s.carries = func(up, _ bool) bool { return !up }
	s.run(2200 * ms)
	s.carries = nil
	s.run(time.Second)
	s.walking = false
	s.run(3 * time.Second)
	s.wantLoaded(150, 1)
	if got := s.core.Stats(); got.Deferred != 0 || !got.Quiet {
		s.Errorf("at rest %d entities wait, and quiet is %v", got.Deferred, got.Quiet)
	}
}

func loadsLargeWorld(s *crowdStage) {
	s.run(600 * ms)
	share := s.core.Loaded()
	if share == 0 || share == 1 || s.seen["loaded"] != 0 || s.replica().Status() != tactus.Playing {
		s.Errorf("the client is %s, with a share of %v", s.replica().Status(), share)
	}
	for _, w := range walkers.View(s.replica()) {
		if w.X > 1.2*share*largeWorld {
			s.Fatalf("a walker at %v has come in the first %v of the world", w.X, share)
		}
	}
	s.run(3 * time.Second)
	s.wantLoaded(largeWorld, 1)

	s.drop()
	if n := s.received(time.Second); n > 3000 {
		s.Errorf("a reconnect takes %d bytes", n)
	}
	s.wantLoaded(largeWorld, 1)

	s.reload()
	if n := s.received(4 * time.Second); n < 200*largeWorld {
		s.Errorf("a reload takes only %d bytes", n)
	}
	s.wantLoaded(largeWorld, 2)
}

// reconnectsWhileLoading loses the last receipts, so that the client holds more than the server knows of.
func reconnectsWhileLoading(s *crowdStage) {
	s.run(400 * ms)
	s.carries = func(up, _ bool) bool { return !up }
	s.run(400 * ms)
	s.drop()
	s.run(100 * ms)
	s.carries = nil
	s.onServer(func(z *tactus.Zone) {
		for p := range z.Players() {
			p.LookAt(largeWorld, 0)
		}
		spawnLargeWorld(z)
	})
	s.run(6 * time.Second)
	s.wantLoaded(2*largeWorld, 1)
	if s.seen["despawned"] > 0 {
		s.Errorf("%d walkers seemed to despawn", s.seen["despawned"])
	}
}

func receivesParcels(s *crowdStage) {
	for s.replica().Status() == tactus.Connecting && s.now < clock.Instant(20*time.Second) {
		s.run(100 * ms)
	}
	if took := s.now.Sub(0); took < 4*time.Second || len(atlas.Get(s.replica()).Tiles) != 40_000 {
		s.Fatalf("after %v the client is %s, with %d tiles", took, s.replica().Status(), len(atlas.Get(s.replica()).Tiles))
	}
	s.walking = true
	s.onServer(func(z *tactus.Zone) {
		atlas.Get(z).Tiles[7]++
		spawnWalkers(1, strings.Repeat("w", 12_000))(z)
		spawnWalkers(2, "")(z)
	})
	// The parcel goes on from where its connection ended.
	s.run(500 * ms)
	s.drop()
	s.run(4 * time.Second)
	s.wantLoaded(3, 1)
	if got := s.core.Stats().Reconnects; got != 1 {
		s.Errorf("the client has reconnected %d times", got)
	}
}

// keepsSharedState has the client resume from a baseline that lacks the shared state. The server names its parcel again.
func keepsSharedState(s *crowdStage) {
	s.onServer(spawnWalkers(3, ""))
	s.carries = func(up, _ bool) bool { return !up || s.replica().Status() == tactus.Connecting }
	for s.replica().Status() == tactus.Connecting && s.now < clock.Instant(20*time.Second) {
		s.run(10 * ms)
	}
	s.onServer(func(z *tactus.Zone) {
		for p := range z.Players() {
			p.SetViewRadius(10)
		}
		walkers.Spawn(z, Walker{X: 100})
	})
	s.run(300 * ms)
	s.drop()
	s.run(100 * ms)
	s.carries = nil
	s.run(500 * ms)
	if status := s.replica().Status(); status != tactus.Playing || len(atlas.Get(s.replica()).Tiles) == 0 {
		s.Errorf("the client is %s, with %d tiles", status, len(atlas.Get(s.replica()).Tiles))
	}
	s.onServer(func(z *tactus.Zone) {
		for p := range z.Players() {
			p.LookAt(100, 0)
		}
	})
	s.run(3 * time.Second)
	s.wantLoaded(1, 1)
	if s.seen["left"] != 3 || s.seen["entered"] != 4 {
		s.Errorf("%d walkers have entered, and %d have left", s.seen["entered"], s.seen["left"])
	}
}
