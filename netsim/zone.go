package netsim

import (
	"fmt"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/internal/board"
	"github.com/tactus-netcode/tactus/internal/handle"
	"github.com/tactus-netcode/tactus/internal/protocol"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/admission"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/internal/zone"
)

// A zoneRunner drives one zone.Zone as the server's goroutine does.
type zoneRunner struct {
	w     *World
	core  *zone.Zone
	conns []*conn
	posts *zone.Posts
	seats *board.Entry

	inbox     order.Queue[func()] // what came while it was busy
	busyUntil clock.Instant
	stepped   bool // a tick is using up its cost, and has yet to be sent
	slack     time.Duration

	disk
}

// Zone returns a zone, which it opens if need be. The empty name is the default zone. Between runs a test may read
// and change it as the game's own code would. Time passes if the zone has to wait for the store.
func (w *World) Zone(name string) *tactus.Zone {
	z := w.findTyped(name)
	if z == nil {
		parsed, refusal := admission.ParseName(name)
		if refusal != nil {
			panic("netsim: " + refusal.Reason)
		}
		z = w.open(zone.Destination{Name: parsed.Text, By: zone.ByServer})
	}
	w.RunUntil(maxLoadWait, func() bool { return !z.core.Loading() || z.core.Ended() != nil })
	return handle.Cast[tactus.Zone](z.core)
}

// CreateRoom opens a zone under a new room code, as a server's CreateRoomWith does. It panics if the parameters are out
// of bounds.
func (w *World) CreateRoom(params tactus.ParamsValue) (code string) {
	data := handle.Cast[protocol.Data](&params)
	if data.Err != nil {
		panic(fmt.Errorf("netsim: %w", data.Err))
	}
	return w.open(zone.Destination{By: zone.ByServer, Params: data.JSON}).core.Name()
}

// Zones returns the names of the game's zones that are open.
func (w *World) Zones() (names []string) {
	for _, z := range w.zones {
		if z.core.Ended() == nil && !w.gate.IsService(z.core.Name()) {
			names = append(names, z.core.Name())
		}
	}
	return names
}

// Crash ends a zone as the death of its process would: no hook runs, and its clients' connections break with no
// goodbye. When they reconnect it opens anew.
func (w *World) Crash(name string) {
	if z := w.findTyped(name); z != nil {
		z.crash()
	}
}

func (z *zoneRunner) crash() {
	for _, c := range z.conns {
		c.zone = nil
		c.serverEnd().Close()
	}
	z.posts.Discard()
	z.seats.Close(protocol.Retryable(protocol.CodeUnreachable, "the zone has crashed"))
	z.powerOff()
	z.w.forget(z)
}

// Drain starts a zone's shutdown, as SIGTERM does on a server.
func (w *World) Drain(name string) {
	if z := w.findTyped(name); z != nil {
		z.do(func() { z.core.Drain(w.now) })
	}
}

func (w *World) forget(z *zoneRunner) {
	w.zones = slices.DeleteFunc(w.zones, func(o *zoneRunner) bool { return o == z })
}

func (w *World) find(name string) *zoneRunner {
	for _, z := range w.zones {
		if z.core.Name() == name && z.core.Ended() == nil {
			return z
		}
	}
	return nil
}

// findTyped is find for a name or a room code as a person typed it.
func (w *World) findTyped(typed string) *zoneRunner {
	name, _ := admission.ParseName(typed)
	for _, candidate := range name.Candidates() {
		if z := w.find(candidate); z != nil {
			return z
		}
	}
	return nil
}

// open starts a zone that is not open, or a room for a destination with no name.
func (w *World) open(to zone.Destination) *zoneRunner {
	isRoom := to.Name == ""
	for to.Name == "" || w.find(to.Name) != nil {
		to.Name = admission.NewRoomCode(w.rand)
	}
	z := &zoneRunner{w: w}
	z.posts = zone.NewPosts(func() { z.inbox.Push(func() { z.core.RunPosted(w.now) }) })
	rules, host := w.gate.Prepare(to, isRoom, w.book)
	host.Epoch = clock.Epoch(w.rand.Uint32() | 1)
	host.Start = w.now
	host.Wall = clock.WallMillisOf(w.options.Start.Add(w.Elapsed()))
	host.Seed = [32]byte(w.bytes(32))
	host.Secret = func() []byte { return w.bytes(16) }
	host.Posts = z.posts
	host.Notify = func(n zone.Notice) { w.notice(to.Name, n) }
	host.Input = z.input
	host.Record = func(f zone.Function) func(zone.Call) { return w.steps.offer(f) }
	host.Saves = z.saves(to, isRoom)
	z.seats = host.Seats
	z.core = zone.New(rules, host)
	w.zones = append(w.zones, z)
	return z
}

func (w *World) notice(name string, n zone.Notice) {
	switch n.What {
	case zone.Panicked, zone.BadState, zone.LoadFailed, zone.LateProfile:
		w.fail(fmt.Errorf("seed %d, zone %q, tick %d: %s: %s", w.options.Seed, name, n.Tick, n.What, n.Detail))
	}
}

func (w *World) fail(err error) {
	if len(w.errs) < maxErrors {
		w.errs = append(w.errs, err)
	}
}

func (z *zoneRunner) input(player uint64, sequence clock.InputSequence, tick clock.Tick, ran bool) {
	for _, c := range z.conns {
		if c.admitted != nil && c.admitted.Player() != nil && c.admitted.Player().ID() == player && c.client.conn == c {
			c.client.meter.input(z.w.now, sequence, ran, tick, z.core.Tick())
		}
	}
}

func (z *zoneRunner) free() clock.Instant { return max(z.busyUntil, z.w.stalledUntil) }

func (z *zoneRunner) idle() bool { return z.w.now >= z.free() && !z.stepped && z.inbox.Len() == 0 }

// do runs something on the zone: now if it is free, and otherwise once it is.
func (z *zoneRunner) do(f func()) {
	if !z.idle() {
		z.inbox.Push(f)
		return
	}
	f()
	z.core.Flush(z.w.now)
}

func (z *zoneRunner) due() clock.Instant {
	if z.stepped || z.inbox.Len() > 0 || z.core.Done() {
		return z.free()
	}
	return max(z.free(), min(z.core.Deadline().Add(z.slack), z.diskDue()))
}

func (z *zoneRunner) act() {
	w := z.w
	z.runDisk()
	z.core.Flush(w.now)
	for z.stepped = false; z.inbox.Len() > 0; {
		z.inbox.Pop()()
	}
	z.core.Flush(w.now)
	switch {
	case z.core.Done():
		w.forget(z)
		w.gate.Keep(z.core)
	case z.core.Step(w.now):
		z.stepped = true
		z.busyUntil = w.now.Add(w.tickCost)
		if w.options.TimerSlack > 0 {
			z.slack = time.Duration(w.rand.Int64N(int64(w.options.TimerSlack)))
		}
	}
}

// enter has the zone answer a hello once it is free, unless the hello is no longer wanted by then.
func (z *zoneRunner) enter(c *conn, wanted func() bool, hello *wire.Hello, who zone.Identity) {
	c.zone = z
	z.conns = append(slices.DeleteFunc(z.conns, func(o *conn) bool { return o.serverClosed }), c)
	z.do(func() {
		if !wanted() {
			c.serverEnd().Close()
			return
		}
		z.core.Admit(z.w.now, c.serverEnd(), c.route, hello, who, func(l *zone.Connection) { c.admitted = l })
	})
}
