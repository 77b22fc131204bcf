//go:build unix

package drift_test

import (
	"math"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/bench/internal/drift"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/internal/zone"
)

// A quarry is a field of still rocks, in which a benchmark gives each tick some work.
type quarry struct {
	*rig
	zone   *tactus.Zone
	rocks  *tactus.Kind[drift.Body]
	chips  *tactus.Event[chip]
	helm   *tactus.Input[drift.Stick]
	ships  *tactus.Kind[drift.Body]
	side   float64
	ids    []tactus.ID
	onTick func()
}

type chip struct{ Size uint8 }

func newQuarry(b *testing.B, s shape) *quarry {
	game := tactus.NewGame("quarry")
	q := &quarry{side: s.side, onTick: func() {}}
	q.ships = tactus.NewKind[drift.Body](game, "ship")
	q.rocks = tactus.NewKind[drift.Body](game, "rock")
	q.chips = tactus.NewEvent[chip](game, "chip")
	q.helm = tactus.NewInput(game, "stick", q.ships, func(_ *tactus.Step, ship *drift.Body, _ drift.Stick) { ship.HP++ })
	open := func(z *tactus.Zone) tactus.Match {
		q.zone = z
		for range s.rocks {
			q.ids = append(q.ids, q.rocks.Spawn(z, q.anywhere()))
		}
		return quarryMatch{q}
	}
	q.rig = newRig(b, s, tactus.Rules{Game: game, Open: open, Settings: tactus.Settings{ViewRadius: s.radius, MaxPlayers: 2 * s.players}})
	return q
}

func (q *quarry) anywhere() drift.Body {
	return drift.Body{X: q.side * q.zone.Rand().Float64(), Y: q.side * q.zone.Rand().Float64()}
}

type quarryMatch struct{ q *quarry }

func (m quarryMatch) Join(z *tactus.Zone, p *tactus.Player) error {
	m.q.helm.Control(p, m.q.ships.Spawn(z, m.q.anywhere()))
	return nil
}

func (m quarryMatch) Tick(*tactus.Zone) { m.q.onTick() }

// inTurns runs two pieces of work in turns, each of which returns the time that counts. It returns the shortest of
// each, which is the one that the rest of the machine disturbed least.
func inTurns(b *testing.B, first, second func() time.Duration) (firstNanos, secondNanos float64) {
	least := [2]time.Duration{math.MaxInt64, math.MaxInt64}
	for b.Loop() {
		least[0] = min(least[0], first())
		least[1] = min(least[1], second())
	}
	b.ReportMetric(0, "ns/op")
	return float64(least[0]), float64(least[1])
}

func timed(work func()) func() time.Duration {
	return func() time.Duration {
		began := cpuTime()
		work()
		return cpuTime() - began
	}
}

// cpuTime leaves out the time in which other programs ran, which a long tick meets more often than a short one.
func cpuTime() time.Duration {
	var used syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &used)
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}

// tenTimes reports what some work costs in a quarry, and how many times as much in a larger one.
func tenTimes(b *testing.B, small, large shape, work func(*quarry) func() time.Duration) {
	before, after := inTurns(b, work(newQuarry(b, small)), work(newQuarry(b, large)))
	b.ReportMetric(before/1000, "small-µs")
	b.ReportMetric(after/1000, "large-µs")
	b.ReportMetric(after/before, "cpu-ratio")
}

// BenchmarkTenTimesEvents has an event about every tenth rock in each tick.
func BenchmarkTenTimesEvents(b *testing.B) {
	tenTimes(b, views, views.timesWorld(10), func(q *quarry) func() time.Duration {
		q.onTick = func() {
			for _, id := range q.ids[:len(q.ids)/10] {
				q.chips.EmitAbout(q.zone, id, chip{})
			}
		}
		return timed(q.tick)
	})
}

// BenchmarkTenTimesOwned has one player own every rock, and replaces the older half of them in each tick.
func BenchmarkTenTimesOwned(b *testing.B) {
	small := shape{zones: 1, players: 1, rocks: 4000, side: 400, radius: drift.TenthRadius}
	large := shape{zones: 1, players: 1, rocks: 40_000, side: 400 * math.Sqrt(10), radius: drift.TenthRadius}
	tenTimes(b, small, large, func(q *quarry) func() time.Duration {
		owner := slices.Collect(q.zone.Players())[0]
		q.onTick = func() {
			half := len(q.ids) / 2
			for _, id := range q.ids[:half] {
				q.rocks.Despawn(q.zone, id)
				next := q.rocks.Spawn(q.zone, q.anywhere())
				q.rocks.SetOwner(q.zone, next, owner)
				q.ids = append(q.ids, next)
			}
			q.ids = q.ids[half:]
		}
		z := q.zones[0]
		step := timed(func() { z.Step(z.Deadline()) })
		step()
		step()
		return step
	})
}

// BenchmarkTenTimesJoins has ten players join and be kicked between two ticks, in worlds of 10,000 and 100,000 rocks.
func BenchmarkTenTimesJoins(b *testing.B) {
	small := shape{zones: 1, players: 90, rocks: 10_000, side: 630, radius: drift.TenthRadius}
	for _, part := range []string{"join", "goodbye"} {
		b.Run(part, func(b *testing.B) {
			tenTimes(b, small, small.timesWorld(10), func(q *quarry) func() time.Duration {
				return func() time.Duration {
					q.tick()
					return q.visit()[part]
				}
			})
		})
	}
}

// visit returns what a join and a goodbye took, as the mean of ten.
func (q *quarry) visit() map[string]time.Duration {
	const visitors = 10
	z := q.zones[0]
	now := z.Deadline().Add(-time.Millisecond)
	spent := map[string]time.Duration{}
	for range visitors {
		var link *zone.Connection
		hello := &wire.Hello{MinVersion: wire.Version, MaxVersion: wire.Version, ClientID: q.zone.Rand().Uint64()}
		spent["join"] += timed(func() {
			z.Admit(now, new(puppet), protocol.Route{Transport: "websocket"}, hello, zone.Identity{}, func(c *zone.Connection) { link = c })
		})() / visitors
		spent["goodbye"] += timed(func() { z.Run(now, func() { link.Player().Kick("") }) })() / visitors
	}
	return spent
}

// BenchmarkVisibleIf compares ticks under a rule that shows each player one rock in a hundred, in a world with no
// rocks and in one with many. The difference is the cost of the pairs.
func BenchmarkVisibleIf(b *testing.B) {
	hidden := func(rocks int) func() time.Duration {
		q := newQuarry(b, shape{zones: 1, players: 100, rocks: rocks, side: drift.Side})
		q.rocks.VisibleIf(q.zone, func(p *tactus.Player, id tactus.ID, _ *drift.Body) bool { return uint64(id)%100 == p.ID() })
		return timed(q.tick)
	}
	without, with := inTurns(b, hidden(0), hidden(5000))
	b.ReportMetric((with-without)/(100*5000), "ns/pair")
}
