package drift_test

import (
	"math"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/bench/internal/drift"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/internal/zone"
)

type shape struct {
	zones, players, rocks int
	side, radius          float64
}

var (
	rooms = shape{zones: 12, players: 16, side: drift.Side}
	crowd = shape{zones: 1, players: 100, rocks: 1000, side: drift.Side}
	views = shape{zones: 1, players: 100, rocks: 1000, side: drift.Side, radius: drift.TenthRadius}
)

func (s shape) rules() tactus.Rules {
	return drift.New(drift.Field{Side: s.side, Rocks: s.rocks, Radius: s.radius}).Rules
}

func (s shape) timesZones(n int) shape { s.zones *= n; return s }

func (s shape) timesEntities(n int) shape {
	s.rocks = n*(s.rocks+s.players) - s.players
	return s
}

func (s shape) timesWorld(n int) shape {
	s.players, s.rocks, s.side = n*s.players, n*s.rocks, s.side*math.Sqrt(float64(n))
	return s
}

// A rig runs zones with no sockets, for puppets that cost next to nothing, so that what is measured is the zones'.
type rig struct {
	zones   []*zone.Zone
	puppets [][]*puppet
	layout  *state.Layout
	stick   state.Record
	out     wire.ClientEnvelope
	bits    state.Writer
	packet  []byte
	// prefetches has each tick begin as it does on a server.
	prefetches bool
}

// A puppet sends an input and a receipt each tick, as a client does, but decodes nothing.
type puppet struct {
	link     *zone.Connection
	received uint64
}

func (p *puppet) SendDatagram([]byte) { p.received++ }
func (p *puppet) SendReliable([]byte) {}
func (p *puppet) Congested() bool     { return false }
func (p *puppet) Close()              {}

// warmUp is in ticks.
const warmUp = 70

// newRig returns once the histories and the pools have filled.
func newRig(t testing.TB, s shape, rules tactus.Rules) *rig {
	core, err := zone.RulesOf(rules)
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{layout: core.Game.Inputs()[0].Layout, puppets: make([][]*puppet, s.zones)}
	r.stick = r.layout.NewRecord()
	hello := &wire.Hello{MinVersion: wire.Version, MaxVersion: wire.Version}
	for i := range s.zones {
		z := zone.New(core, zone.Host{Epoch: 1, Secret: func() []byte { return make([]byte, 32) }})
		r.zones = append(r.zones, z)
		for range s.players {
			p := new(puppet)
			z.Admit(0, p, protocol.Route{Transport: "websocket"}, hello, zone.Identity{}, func(c *zone.Connection) { p.link = c })
			r.puppets[i] = append(r.puppets[i], p)
		}
	}
	for range warmUp {
		r.tick()
	}
	for _, z := range r.zones {
		if got, want := z.Stats(), uint64(warmUp*s.players); got.Snapshots != want || got.Inputs != want {
			t.Fatalf("want %d snapshots and inputs: %+v", want, got)
		}
	}
	return r
}

// finishLoading returns once every client has had all of its view for a warm-up's time, and so needs no tracker.
func (r *rig) finishLoading(t testing.TB) {
	const mostRounds = 10
	for range mostRounds {
		before := r.zones[0].Stats().PartialSnapshots
		for range warmUp {
			r.tick()
		}
		if r.zones[0].Stats().PartialSnapshots == before {
			return
		}
	}
	t.Fatal("the view is still partial")
}

func (r *rig) tick() {
	for i, z := range r.zones {
		if r.prefetches {
			z.Prefetch()
		}
		now := z.Deadline()
		for j, p := range r.puppets[i] {
			z.Receive(now.Add(-time.Millisecond), p.link, r.envelope(z.Tick()+1, j, clock.SnapshotID(p.received)))
		}
		z.Step(now)
		z.Flush(now)
	}
}

func (r *rig) envelope(tick clock.Tick, player int, newest clock.SnapshotID) []byte {
	r.stick.Nums[0] = float64((int(tick)/15+player)%3 - 1)
	r.bits.Reset()
	r.bits.Bool(false) // no tick skipped
	r.bits.Bool(false) // no view claimed
	r.layout.WriteDelta(&r.bits, r.stick, r.layout.Zero())
	r.out = wire.ClientEnvelope{
		Epoch: 1, HasInputBatch: true, HasReceipt: true,
		InputBatch: wire.InputBatch{FirstSequence: clock.InputSequence(tick), FirstTick: tick, Count: 1, Inputs: r.bits.Bytes()},
		Receipt:    wire.Receipt{AcknowledgedSnapshotID: newest, NewestSnapshotID: newest},
	}
	r.packet = r.out.Append(r.packet[:0])
	return r.packet
}
