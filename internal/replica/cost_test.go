package replica

import (
	"testing"
	"time"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/scene"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/stats"
)

// A sink is a Conn that loses everything.
type sink struct{ pipe }

func (*sink) SendDatagram([]byte) {}
func (*sink) SendReliable([]byte) {}

// A player is a replica whose game sets an input and reads the view in each frame, and has callbacks.
type player struct {
	*Replica
	conn            protocol.Conn
	stick           rigStick
	drawn, arrivals int
}

func newPlayer(server *server, conn protocol.Conn) *player {
	p := &player{Replica: must(New(Options{Game: server.game}, 0)), conn: conn, stick: rigStick{DX: 1}}
	p.OnArrival(func(stats.Snapshot) { p.arrivals++ })
	p.OnSnapshot(func(stats.Snapshot) {})
	p.OnChange(server.game.Kinds()[0], func(scene.Change, scene.Pose) {})
	p.Connected(0, conn, protocol.Route{}, "")
	return p
}

func (p *player) frame(now clock.Instant, arrived [][]byte) {
	for _, b := range arrived {
		p.Receive(now, p.conn, b)
	}
	_ = p.SetInput(p.game.Inputs()[0], unsafe.Pointer(&p.stick))
	p.Frame(now)
	p.Each(p.game.Kinds()[0], func(state.ID, scene.Pose) bool {
		p.drawn++
		return true
	})
}

// The first player plays against a real zone. The second is fed the same packets, so that only its own work is counted.
func TestSteadyFramesAllocateNothing(t *testing.T) {
	const frames, frameTime = 1800, time.Second / 60
	server := newServer(t)
	up := new(pipe)
	first := newPlayer(server, up)
	up.sent = nil
	arrived := make([][][]byte, frames)
	for i := range arrived {
		now := clock.Instant(0).Add(time.Duration(i) * frameTime)
		arrived[i] = server.sent.sent
		server.sent.sent = nil
		first.frame(now, arrived[i])
		for _, b := range up.sent {
			server.Receive(now, server.connection, b)
		}
		up.sent = nil
		server.Step(now)
		server.Flush(now)
	}

	second := newPlayer(server, new(sink))
	next := 0
	// AllocsPerRun plays the first half to warm up, and counts the second.
	allocations := testing.AllocsPerRun(1, func() {
		for range frames / 2 {
			second.frame(clock.Instant(0).Add(time.Duration(next)*frameTime), arrived[next])
			next++
		}
	})
	got := second.Stats()
	if allocations != 0 || got.Inputs < frames/3 || second.arrivals < frames/3 || second.drawn < frames {
		t.Errorf("%v allocations, with %d inputs, %d arrivals and %d poses", allocations, got.Inputs, second.arrivals, second.drawn)
	}
}
