package server

import (
	"context"
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"net/netip"
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/clusterapi"
	"github.com/tactus-netcode/tactus/internal/host/realtime"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/internal/zone"
	"github.com/tactus-netcode/tactus/stats"
)

// A zoneRunner is the goroutine that drives one run of one zone.
type zoneRunner struct {
	server       *Server
	name         string
	epoch        clock.Epoch
	inbox        inbox
	posts        *zone.Posts
	place        clusterapi.Place
	opener       netip.Prefix
	rules        *zone.Rules
	host         zone.Host
	releaseLease func()

	// life ends once the server has given the zone up, or has stopped.
	life context.Context
	kill context.CancelFunc
	// progress rises whenever the zone's goroutine gets something done. It stands still while that is waiting.
	progress atomic.Uint64
	waiting  atomic.Bool
	// stuck says that the zone was given up because the game's code did not return. ending decides between that and
	// the zone's own end.
	stuck  atomic.Bool
	ending sync.Once
	watch  watch

	// Only the zone's goroutine touches these.
	core   *zone.Zone
	taken  batch
	poller poller
	timer  *time.Timer

	// done is closed once the zone has ended, its last save is over and its name is free. ended says why, from then on.
	done  chan struct{}
	ended *wire.Goodbye

	mu        sync.Mutex
	stats     stats.Zone
	kindBytes []uint64 // in the order of the game's kinds
}

func (s *Server) newZone(to destination) *zoneRunner {
	z := &zoneRunner{
		server: s, name: to.Name, epoch: clock.Epoch(max(1, mathrand.Uint32())), place: to.place, opener: to.Address,
		inbox: inbox{limit: s.options.Limits.InboxBytes, wake: make(chan struct{}, 1)}, done: make(chan struct{}),
		kindBytes: make([]uint64, len(s.rules.Game.Kinds())),
	}
	z.life, z.kill = context.WithCancel(s.stopped)
	z.posts = zone.NewPosts(func() { z.inbox.addTask(func() { z.core.RunPosted(realtime.Now()) }) })
	z.rules, z.host = s.gate.Prepare(to.Destination, to.room, s.book)
	z.host.Saves = z.newSaves(to)
	z.releaseLease = z.watchLease()
	return z
}

func secret() []byte {
	b := make([]byte, 32)
	_, _ = rand.Read(b) // it never fails
	return b
}

// startingHost adds the server's part to the gate's.
func (z *zoneRunner) startingHost() zone.Host {
	host := z.host
	host.Epoch = z.epoch
	host.Start = realtime.Now()
	host.Wall = clock.WallMillisOf(time.Now())
	host.Seed = [32]byte(secret())
	host.Secret = secret
	host.Posts = z.posts
	host.Notify = z.notify
	host.OtherURLs = z.server.otherURLs
	host.Queued = z.server.queued
	host.Progress = &z.progress
	return host
}

func (z *zoneRunner) run() {
	pprof.SetGoroutineLabels(pprof.WithLabels(context.Background(), pprof.Labels("zone", z.name, "epoch", fmt.Sprint(z.epoch))))
	z.core = zone.New(z.rules, z.startingHost())
	z.timer = time.NewTimer(time.Hour)
	defer z.timer.Stop()
	for z.turn(); !z.core.Done() && !z.stuck.Load(); z.turn() {
		z.wait()
	}
	z.ending.Do(func() {
		z.server.keepClosed(z.core)
		z.finish(z.core.Ended())
	})
	if z.stuck.Load() {
		z.cleanUpAfterAll()
	}
}

// wait returns at the zone's deadline, or once the inbox has something that cannot wait for that.
func (z *zoneRunner) wait() {
	// Deadlines come from the schedule, so a timer that fires late delays one tick and not those after it.
	deadline := z.core.Deadline()
	if len(z.poller.jittery) > 0 {
		halfway := z.tickDue().Add(z.core.Interval() / 2)
		isWoken := z.sleepUntil(min(halfway, deadline))
		if isWoken || deadline <= halfway {
			return
		}
		z.poller.pollHalfway()
	}
	z.sleepUntil(deadline)
}

func (z *zoneRunner) sleepUntil(t clock.Instant) (isWoken bool) {
	z.timer.Reset(realtime.Until(t))
	z.waiting.Store(true)
	defer z.waiting.Store(false)
	select {
	case <-z.timer.C:
		return false
	case <-z.inbox.wake:
		return true
	}
}

// tickDue returns when the tick that ran last was due.
func (z *zoneRunner) tickDue() clock.Instant { return z.core.Start().Add(z.core.Now().Sub(0)) }

// finish frees the zone's name, and all that it holds.
func (z *zoneRunner) finish(why *wire.Goodbye) {
	z.inbox.close()
	z.host.Seats.Close(why)
	z.kill()
	z.ended = why
	z.server.retire(z)
	z.releaseLease()
	close(z.done)
}

// keepClosed has the gate answer for a zone that is done.
func (s *Server) keepClosed(z *zone.Zone) {
	gate := s.gate
	gate.Keep(z)
	time.AfterFunc(s.rules.Linger, gate.Expire)
}

// turn takes in what has arrived, runs a tick if one is due, and sends what is ready.
func (z *zoneRunner) turn() {
	began := realtime.Now()
	if began < z.core.Deadline() {
		z.drain()
		began = realtime.Now()
	}
	// One reading of the clock decides this and the step, so that no tick runs without its poll.
	if began >= z.core.Deadline() {
		z.poller.poll()
		// Any sooner, the polls would push it out of the cache again.
		z.core.Prefetch()
		z.drain()
	}
	if z.stuck.Load() {
		return
	}
	z.progress.Add(1)
	ticked := z.core.Step(began)
	z.core.Flush(realtime.Now())
	if ticked {
		z.poller.plan(z.core.Tick(), z.core.Interval())
		z.server.timings.observe(began.Sub(z.tickDue()), realtime.Now().Sub(began))
	}
	z.publishReadings()
}

// publishReadings copies them to where other goroutines may read them.
func (z *zoneRunner) publishReadings() {
	now := z.core.Stats()
	z.mu.Lock()
	defer z.mu.Unlock()
	z.stats = now
	for i, kind := range z.server.rules.Game.Kinds() {
		z.kindBytes[i] = z.core.KindBytes(kind)
	}
}

func (z *zoneRunner) drain() {
	z.inbox.swap(&z.taken)
	rest := z.taken.bytes
	interval := z.core.Interval()
	for _, it := range z.taken.items {
		if z.stuck.Load() {
			return
		}
		z.progress.Add(1)
		if it.task != nil {
			it.task()
		} else if it.from.admitted != nil {
			z.core.Receive(it.at, it.from.admitted, rest[:it.size:it.size])
			z.poller.heard(it.from, z.core.Tick(), interval, it.isUrgent)
		}
		rest = rest[it.size:]
	}
	z.taken.empty()
}

func (z *zoneRunner) readings() stats.Zone {
	z.mu.Lock()
	defer z.mu.Unlock()
	return z.stats
}

func (z *zoneRunner) addKindBytes(totals []uint64) {
	z.mu.Lock()
	defer z.mu.Unlock()
	for i, n := range z.kindBytes {
		totals[i] += n
	}
}
