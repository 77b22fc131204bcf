package server

import (
	"crypto/rand"
	mathrand "math/rand/v2"
	"net/netip"
	"sync"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/engine"
	"github.com/tactus-netcode/tactus/internal/fleet"
	"github.com/tactus-netcode/tactus/internal/realtime"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/stats"
)

// A zone is the goroutine that drives one run of one engine zone.
type zone struct {
	server *Server
	name   string
	epoch  clock.Epoch
	inbox  inbox
	place  fleet.Place
	opener netip.Prefix

	// Only the zone's goroutine touches these.
	core  *engine.Zone
	taken batch

	// done is closed once the zone has ended, its last save is over and its name is free. ended says why, from then on.
	done  chan struct{}
	ended *wire.Goodbye

	mu    sync.Mutex
	stats stats.Zone
}

func (s *Server) newZone(name string) *zone {
	return &zone{
		server: s, name: name, epoch: clock.Epoch(max(1, mathrand.Uint32())), done: make(chan struct{}),
		inbox: inbox{limit: s.options.Limits.InboxBytes, wake: make(chan struct{}, 1)},
	}
}

func secret() []byte {
	b := make([]byte, 32)
	_, _ = rand.Read(b) // it never fails
	return b
}

func (z *zone) host() engine.Host {
	return engine.Host{
		Name: z.name, Epoch: z.epoch, Start: realtime.Now(), Wall: clock.WallMillisOf(time.Now()),
		Seed: [32]byte(secret()), Secret: secret, Post: z.post, Notify: z.notify, Left: z.left, Saves: z.saves(),
		OtherURLs: z.server.otherURLs,
	}
}

// post runs f between two ticks, where a panic ends this zone alone.
func (z *zone) post(f func()) { z.inbox.addTask(func() { z.core.Run(realtime.Now(), f) }) }

func (z *zone) left(p *engine.Player, movingTo string, redirect func(wire.Redirect)) {
	if movingTo == "" {
		return
	}
	to := wire.Redirect{Zone: movingTo}
	// A name that cannot be gets no ticket, and the client's next hello is told what is wrong with it.
	if name, _, why := engine.ZoneName(movingTo); why == nil {
		to = wire.Redirect{Zone: name, Ticket: z.server.tickets.issue(engine.Identity{Account: p.Identity().Account, From: z.name}, name)}
	}
	redirect(to)
}

func (z *zone) run() {
	z.core = engine.NewZone(z.server.rules, z.host())
	disown := z.own()
	timer := time.NewTimer(time.Hour)
	defer timer.Stop()
	for z.turn(); !z.core.Done(); z.turn() {
		// Deadlines come from the schedule, so a timer that fires late delays one tick and not those after it.
		timer.Reset(realtime.Until(z.core.Deadline()))
		select {
		case <-timer.C:
		case <-z.inbox.wake:
		}
	}
	z.inbox.close()
	z.ended = z.core.Ended()
	z.server.remains.keep(z.core.Remains())
	z.server.retire(z)
	disown()
	close(z.done)
}

// turn takes in what has arrived, runs a tick if one is due, and sends what is ready.
func (z *zone) turn() {
	z.drain()
	began := realtime.Now()
	ticked := z.core.Step(began)
	z.core.Flush(realtime.Now())
	if ticked {
		due := z.core.Start().Add(z.core.Now().Sub(0))
		z.server.timings.observe(began.Sub(due), realtime.Now().Sub(began))
	}
	now := z.core.Stats()
	z.mu.Lock()
	z.stats = now
	z.mu.Unlock()
}

func (z *zone) drain() {
	z.inbox.swap(&z.taken)
	rest := z.taken.bytes
	for _, it := range z.taken.items {
		if it.task != nil {
			it.task()
		} else if it.from.link != nil {
			z.core.Receive(it.at, it.from.link, rest[:it.size:it.size])
		}
		rest = rest[it.size:]
	}
	z.taken.empty()
}

func (z *zone) readings() stats.Zone {
	z.mu.Lock()
	defer z.mu.Unlock()
	return z.stats
}
