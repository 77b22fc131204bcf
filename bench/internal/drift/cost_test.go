package drift_test

import (
	"runtime"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/bench/internal/drift"
)

var workloads = []struct {
	name string
	shape
}{{"rooms", rooms}, {"crowd", crowd}, {"views", views}}

func TestASteadyTickAllocatesNothingPerEntityOrSession(t *testing.T) {
	for _, w := range workloads {
		// A buffer still grows now and then, when a view holds more than it ever has.
		if got := testing.AllocsPerRun(30, newRig(t, w.shape, w.rules()).tick); got > 3 {
			t.Errorf("%s: %v allocations a tick", w.name, got)
		}
	}
}

func TestStringsSlicesAndMapsThatDoNotChangeAllocateNothing(t *testing.T) {
	type Hero struct {
		X     float64 `tactus:"lerp,step=0.01"`
		Name  string
		Path  []int          `tactus:"len=8"`
		Items map[string]int `tactus:"len=8"`
	}
	game := tactus.NewGame("heroes")
	heroes := tactus.NewKind[Hero](game, "hero")
	walk := tactus.NewInput(game, "walk", heroes, func(_ *tactus.Step, h *Hero, _ struct{ Turn int8 }) { h.X++ })
	rules := tactus.Rules{Game: game, Open: tactus.OnJoin(func(z *tactus.Zone, p *tactus.Player) error {
		walk.Control(p, heroes.Spawn(z, Hero{Name: "Ada", Path: []int{1, 2}, Items: map[string]int{"rope": 1, "axe": 2}}))
		return nil
	})}
	if got := testing.AllocsPerRun(30, newRig(t, shape{zones: 1, players: 16}, rules).tick); got != 0 {
		t.Errorf("%v allocations a tick", got)
	}
}

// scalings pairs a shape with one of ten times its size. most bounds the ratio of their costs.
var scalings = []struct {
	name         string
	small, large shape
	most         float64
}{
	{"entities", crowd, crowd.timesEntities(10), 12},
	{"zones", rooms, rooms.timesZones(10), 12},
	{"world", views, views.timesWorld(10), 15},
}

func weighed(t testing.TB, s shape) (r *rig, bytes float64) {
	heap := func() float64 {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return float64(m.HeapAlloc)
	}
	before := heap()
	r = newRig(t, s, s.rules())
	r.finishLoading(t)
	return r, heap() - before
}

func TestMemoryGrowsInProportion(t *testing.T) {
	for _, s := range scalings {
		// A fifth of the size keeps the test short.
		for _, shape := range []*shape{&s.small, &s.large} {
			shape.players, shape.rocks = shape.players/5, shape.rocks/5
		}
		_, small := weighed(t, s.small)
		if _, large := weighed(t, s.large); large > s.most*small || large < 2*small {
			t.Errorf("ten times the %s takes %.1f times the memory", s.name, large/small)
		}
	}
}

func BenchmarkTick(b *testing.B) {
	for _, w := range workloads {
		b.Run(w.name, func(b *testing.B) {
			r := newRig(b, w.shape, w.rules())
			b.ReportAllocs()
			for b.Loop() {
				r.tick()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*w.zones*w.players), "ns/session")
		})
	}
}

// BenchmarkColdTick empties the processor's cache before each tick of the rooms, as the time between two does on a server.
func BenchmarkColdTick(b *testing.B) {
	r := newRig(b, rooms, rooms.rules())
	sweep := make([]byte, 256<<20)
	timeTick := func(prefetches bool) time.Duration {
		for i := 0; i < len(sweep); i += 64 {
			sweep[i]++
		}
		r.prefetches = prefetches
		began := time.Now()
		r.tick()
		return time.Since(began)
	}
	var cold, prefetched time.Duration
	for b.Loop() {
		cold += timeTick(false)
		prefetched += timeTick(true)
	}
	b.ReportMetric(float64(prefetched)/float64(cold), "prefetched/cold")
}

// BenchmarkBudget has 60 players who each see about 1,500 of 5,000 moving entities, at 32 kB a second.
func BenchmarkBudget(b *testing.B) {
	s := shape{zones: 1, players: 60, rocks: 5000}
	rules := drift.New(drift.Field{Side: drift.Side, Rocks: s.rocks, Radius: 72, Wander: true}).Rules
	rules.BytesPerSecond = 32_000
	r := newRig(b, s, rules)
	before := r.zones[0].Stats()
	b.ReportAllocs()
	for b.Loop() {
		r.tick()
	}
	after := r.zones[0].Stats()
	snapshots := float64(after.Snapshots - before.Snapshots)
	b.ReportMetric(30*b.Elapsed().Seconds()/float64(b.N), "of-a-tick")
	b.ReportMetric(float64(after.DeferredEntities-before.DeferredEntities)/snapshots, "deferred")
	b.ReportMetric(30*float64(after.BytesOut-before.BytesOut)/snapshots, "B/s")
}

// BenchmarkTenTimes takes the two sizes in turns, so that a slow spell of the machine falls on both.
func BenchmarkTenTimes(b *testing.B) {
	for _, s := range scalings {
		b.Run(s.name, func(b *testing.B) {
			small, smallBytes := weighed(b, s.small)
			large, largeBytes := weighed(b, s.large)
			var spent [2]time.Duration
			for b.Loop() {
				for i, r := range []*rig{small, large} {
					began := time.Now()
					r.tick()
					spent[i] += time.Since(began)
				}
			}
			b.ReportMetric(float64(spent[1])/float64(spent[0]), "cpu-ratio")
			b.ReportMetric(largeBytes/smallBytes, "memory-ratio")
		})
	}
}
