package engine

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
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

func (p *pipe) goodbye() wire.Goodbye {
	return p.last(func(in *wire.ServerEnvelope) bool { return in.HasGoodbye }).Goodbye
}

func (p *pipe) snapshot() wire.Snapshot {
	return p.last(func(in *wire.ServerEnvelope) bool { return in.HasStateSnapshot }).StateSnapshot
}

// A rig is a zone whose clients are the test itself, free to break any rule.
type rig struct {
	*Zone
	t     testing.TB
	at    clock.Instant
	ships *Kind
	stick *Input
	views []View // of each step that had an input
	notes []int
}

const rigEpoch = 7

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newRig(t testing.TB) *rig {
	g, r := NewGame("rig"), &rig{t: t}
	r.ships = must(g.DeclareKind("ship", "", reflect.TypeFor[rigShip]()))
	r.stick = must(g.DeclareInput("stick", reflect.TypeFor[rigStick](), r.ships, func(s *Step, ship, in unsafe.Pointer) {
		(*rigShip)(ship).X += float64((*rigStick)(in).DX) + (*rigStick)(in).Gas
		if s.zone != nil && s.sequence != 0 {
			r.views = append(r.views, s.view)
		}
	}))
	must(g.DeclareEvent("note", reflect.TypeFor[rigNote]()))
	// Sorted by name, these are the message types 0 and 1.
	letter := must(g.DeclareMessage("letter", state.Reliable, false, reflect.TypeFor[rigNote](), nil))
	wave := must(g.DeclareMessage("wave", state.Unreliable, true, reflect.TypeFor[rigNote](), nil))
	rules := &Rules{Game: g, Open: func(z *Zone) Hooks {
		for _, p := range []*Payload{letter, wave} {
			z.Handle(p, func(l Letter) {
				var n rigNote
				_ = p.Codec.Unmarshal(l.Payload, unsafe.Pointer(&n))
				r.notes = append(r.notes, n.N)
			})
		}
		drifter := &rigShip{}
		z.Spawn(r.ships, unsafe.Pointer(drifter))
		return Hooks{
			Tick: func() { drifter.X++ },
			Join: func(p *Player) error {
				p.Control(r.stick, z.Spawn(r.ships, unsafe.Pointer(&rigShip{})))
				return nil
			},
		}
	}}
	if err := rules.Complete(); err != nil {
		t.Fatal(err)
	}
	secrets := 0
	r.Zone = NewZone(rules, Host{Name: "rig", Epoch: rigEpoch, Wall: 1e12, Secret: func() []byte {
		secrets++
		return fmt.Appendf(nil, "secret %d", secrets)
	}})
	return r
}

func goodHello() *wire.Hello {
	return &wire.Hello{MinVersion: wire.Version, MaxVersion: wire.Version, Capabilities: []string{wire.CapabilityClockSync}}
}

// A peer is one scripted client.
type peer struct {
	*pipe
	rig  *rig
	link *Link
}

func (r *rig) admit(h *wire.Hello) *peer {
	p := &peer{pipe: &pipe{}, rig: r}
	p.link = r.Admit(r.at, p.pipe, Route{}, h, Identity{})
	return p
}

// join also acknowledges the bootstrap, so that live snapshots follow.
func (r *rig) join() *peer {
	p := r.admit(goodHello())
	p.send(wire.ClientEnvelope{HasReceipt: true})
	return p
}

func (r *rig) run(ticks int, each ...func()) {
	for range ticks {
		r.at = r.Deadline()
		r.Step(r.at)
		r.Flush(r.at)
		for _, f := range each {
			f()
		}
	}
}

func (p *peer) send(out wire.ClientEnvelope) {
	if out.Epoch == 0 {
		out.Epoch = rigEpoch
	}
	p.rig.Receive(p.rig.at, p.link, out.Append(nil))
	p.rig.Flush(p.rig.at)
}

func (p *peer) receipt(acked, newest clock.SnapshotID, missing ...clock.SnapshotID) {
	p.send(wire.ClientEnvelope{HasReceipt: true, Receipt: wire.Receipt{
		AcknowledgedSnapshotID: acked, NewestSnapshotID: newest, MissingSnapshotIDs: missing,
	}})
}

func (p *peer) ack() { p.receipt(p.snapshot().SnapshotID, p.snapshot().SnapshotID) }

// batchOf packs one input whose fields are given as they are, unchecked.
func (r *rig) batchOf(sequence clock.InputSequence, tick clock.Tick, view claim, dx, gas float64) wire.ClientEnvelope {
	var w state.Writer
	l := r.stick.layout
	in := sampled{tick: tick, view: view, record: state.Record{Nums: []float64{dx, gas}}}
	in.write(&w, l, &sampled{tick: tick - 1, record: l.Zero()})
	return wire.ClientEnvelope{HasInputBatch: true, InputBatch: wire.InputBatch{FirstSequence: sequence, FirstTick: tick, Count: 1, Inputs: w.Bytes()}}
}

func (p *peer) input(sequence clock.InputSequence, tick clock.Tick) {
	p.send(p.rig.batchOf(sequence, tick, claim{}, 1, 0))
}

func (p *peer) x() float64 { return (*rigShip)(p.link.Player().body.value).X }

func (p *peer) wantEnded(code, reason string) {
	p.rig.t.Helper()
	if g := p.goodbye(); !p.closed || g.Code != code || !strings.Contains(g.Reason, reason) {
		p.rig.t.Errorf("closed %v with %q, %q; want %q, %q", p.closed, g.Code, g.Reason, code, reason)
	}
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
	r := newRig(t)
	s := &script{conn: &pipe{}, at: clock.Instant(time.Second)}
	s.welcome = r.admit(goodHello()).last(func(in *wire.ServerEnvelope) bool { return in.HasWelcome })
	s.Replica = must(NewReplica(ReplicaOptions{Game: r.rules.Game}, s.at))
	s.Dial(s.at)
	s.Connected(s.at, s.conn, Route{}, "")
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
