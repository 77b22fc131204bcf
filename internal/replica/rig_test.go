package replica

import (
	"reflect"
	"slices"
	"testing"
	"time"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/internal/zone"
)

type (
	rigShip struct {
		X float64 `tactus:"lerp,step=0.01"`
	}
	rigStick struct {
		DX  int8 `tactus:"min=-1,max=1"`
		Gas float64
	}
	rigNote struct {
		N int `tactus:"min=0,max=9"`
	}
)

// A pipe is a Conn that keeps what it is sent.
type pipe struct {
	sent      [][]byte
	closed    bool
	congested bool
}

func (p *pipe) SendDatagram(b []byte) { p.sent = append(p.sent, slices.Clone(b)) }
func (p *pipe) SendReliable(b []byte) { p.SendDatagram(b) }
func (p *pipe) Congested() bool       { return p.congested }
func (p *pipe) Close()                { p.closed = true }

// last returns the newest envelope that a zone sent and that matches.
func (p *pipe) last(match func(*wire.ServerEnvelope) bool) *wire.ServerEnvelope {
	for _, b := range slices.Backward(p.sent) {
		if in := new(wire.ServerEnvelope); in.Unmarshal(b) == nil && match(in) {
			return in
		}
	}
	return &wire.ServerEnvelope{}
}

const rigEpoch = 7

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A server is a real zone with one player, who has been welcomed. Two ships are in it, and one is the player's.
type server struct {
	*zone.Zone
	game       *game.Game
	sent       *pipe
	connection *zone.Connection
}

func newServer(t testing.TB) *server {
	g := game.New("rig")
	ships := must(g.DeclareKind("ship", "", reflect.TypeFor[rigShip]()))
	stick := must(g.DeclareInput("stick", reflect.TypeFor[rigStick](), ships, func(_ *game.Step, ship, in unsafe.Pointer) {
		(*rigShip)(ship).X += float64((*rigStick)(in).DX) + (*rigStick)(in).Gas
	}))
	must(g.DeclareEvent("note", reflect.TypeFor[rigNote]()))
	// Sorted by name, these are the message types 0 and 1.
	must(g.DeclareMessage("letter", state.Reliable, false, reflect.TypeFor[rigNote](), nil))
	must(g.DeclareMessage("wave", state.Unreliable, true, reflect.TypeFor[rigNote](), nil))
	rules := &zone.Rules{Game: g, Open: func(z *zone.Zone) zone.Hooks {
		drifter := &rigShip{}
		z.Spawn(ships, unsafe.Pointer(drifter))
		return zone.Hooks{
			Tick: func() { drifter.X++ },
			Join: func(p *zone.Player) error {
				p.Control(stick, z.Spawn(ships, unsafe.Pointer(&rigShip{})))
				return nil
			},
		}
	}}
	if err := rules.Complete(); err != nil {
		t.Fatal(err)
	}
	s := &server{game: g, sent: new(pipe)}
	s.Zone = zone.New(rules, zone.Host{Name: "rig", Epoch: rigEpoch, Wall: 1e12, Secret: func() []byte { return []byte("secret") }})
	hello := &wire.Hello{Capabilities: []string{wire.CapabilityClockSync}}
	s.Admit(0, s.sent, protocol.Route{}, hello, zone.Identity{}, func(c *zone.Connection) { s.connection = c })
	return s
}

func noteOf(n int) []byte {
	var w state.Writer
	w.Int(int64(n))
	return w.Bytes()
}

// A script is a replica whose server is the test itself. It has been welcomed with a real zone's bootstrap.
type script struct {
	*Replica
	conn    *pipe
	at      clock.Instant
	welcome *wire.ServerEnvelope
}

func newScript(t testing.TB, edit func(*wire.Welcome)) *script {
	server := newServer(t)
	s := &script{conn: &pipe{}, at: clock.Instant(time.Second)}
	s.welcome = server.sent.last(func(in *wire.ServerEnvelope) bool { return in.HasWelcome })
	s.Replica = must(New(Options{Game: server.game}, s.at))
	s.Dial(s.at)
	s.Connected(s.at, s.conn, protocol.Route{}, "")
	if edit != nil {
		edit(&s.welcome.Welcome)
	}
	s.feed(*s.welcome)
	return s
}

func (s *script) feed(in wire.ServerEnvelope) {
	if in.Epoch == 0 {
		in.Epoch = rigEpoch
	}
	s.Receive(s.at, s.conn, in.Append(nil))
}

func anchorAt(tick clock.Tick) wire.Anchor {
	a := wire.Anchor{ServerTickID: tick}
	a.NetworkTimeMs, a.NetworkTimeNs = wire.SplitTime(clock.NewSchedule(30).TimeOf(tick))
	return a
}

// snapshotAt is an empty world, which needs no baseline.
func snapshotAt(id clock.SnapshotID, tick clock.Tick) wire.ServerEnvelope {
	return wire.ServerEnvelope{HasStateSnapshot: true, StateSnapshot: wire.Snapshot{SnapshotID: id, Anchor: anchorAt(tick), HasAnchor: true}}
}

func (s *script) pass(d time.Duration) {
	for end := s.at.Add(d); s.at < end; {
		s.at = s.at.Add(10 * time.Millisecond)
		s.Poll(s.at)
		s.Frame(s.at)
	}
}

func (s *script) receipt() wire.Receipt {
	var out wire.ClientEnvelope
	for _, b := range slices.Backward(s.conn.sent) {
		if out.Unmarshal(b) == nil && out.HasReceipt {
			break
		}
	}
	return out.Receipt
}
