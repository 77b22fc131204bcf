package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/tactus-netcode/tactus/internal/clusterapi"
)

var (
	errExpired = errors.New("the node could not renew its lease in time")
	errEvicted = errors.New("another node has ended this node's lease")
)

// A lease is a node's right to own things. One that has ended is never valid again: the node takes a new one.
type lease struct {
	id string
	// life ends, with a cause, before any other node may end the lease.
	life context.Context
	end  context.CancelCauseFunc
	// until is when it ends unless it is renewed. It is nil until the fence is there.
	until atomic.Pointer[time.Time]
	fence fence
	// firstLane stands for the whole fence, whose lanes are written and replaced together.
	firstLane condition

	// Only the goroutine that renews or resigns the lease uses these.
	revision uint64
	expiry   *time.Timer
	calls    *nats.Subscription
}

// A report is the value of a lease's key.
type report struct {
	URL     string `json:"url"`
	LeaseMs int64  `json:"lease_ms"`
	Players int    `json:"players"`
	Zones   int    `json:"zones"`
	// Open says that the node takes new zones.
	Open bool `json:"open"`
}

func (l *lease) key() string { return nodeKind + token(l.id) }

// valid reports whether the lease is in force, and ends it if it has run out. It reads the clock, since after a pause
// of the process other code may run before the expiry timer does.
func (l *lease) valid() bool {
	until := l.until.Load()
	if until != nil && !time.Now().Before(*until) {
		l.end(errExpired)
	}
	return until != nil && l.life.Err() == nil
}

// latest returns the newest lease, which may have ended. It is nil until the node first registers.
func (n *Node) latest() *lease {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.lease
}

func (n *Node) renewInterval() time.Duration { return n.bus.Lease / renewalsPerLease }

// register replaces the lease. The key is written before the fence, so that whatever a crash leaves behind is cleared
// by the node that evicts it.
func (n *Node) register(ctx context.Context) (err error) {
	if err := n.checkSaves(ctx); err != nil {
		return err
	}
	if old := n.latest(); old != nil {
		if err := n.resign(ctx, old); err != nil {
			return err
		}
	}
	l := &lease{id: rand.Text()}
	l.life, l.end = context.WithCancelCause(n.life)
	n.locked(func() { n.lease = l })
	l.calls, err = n.bus.conn.Subscribe(n.bus.callSubject(l.id), func(m *nats.Msg) { n.answer(l, m) })
	if err != nil {
		return err
	}
	l.revision, err = n.directory.put(ctx, l.key(), 0, n.report(), 0)
	if err != nil {
		return err
	}
	l.fence, l.firstLane, err = n.saves.newFence(ctx, l.id)
	if err != nil {
		return err
	}
	return n.renew(ctx, l)
}

func (n *Node) report() report {
	var read func() clusterapi.Load
	var draining bool
	n.locked(func() {
		read = n.load
		draining = n.draining
	})
	load := clusterapi.Load{Full: true}
	if read != nil {
		load = read()
	}
	r := report{URL: n.url, LeaseMs: n.bus.Lease.Milliseconds(), Players: load.Players, Zones: load.Zones, Open: !load.Full && !draining}
	n.locked(func() {
		n.self.report = r
		n.self.placed = 0
	})
	return r
}

// renew extends the lease. This node counts its length from before the write, and the others from after it, so it ends
// here first. It also ends one renewal interval early, to allow for clocks' rates and the time that a zone takes to stop.
func (n *Node) renew(ctx context.Context, l *lease) error {
	until := time.Now().Add(n.bus.Lease - n.renewInterval())
	revision, err := n.directory.put(ctx, l.key(), l.revision, n.report(), 0)
	if errors.Is(err, errChanged) {
		// Only the lease's own node puts a value there, so a newer one is a renewal whose answer was lost.
		if revision, found, err := n.directory.get(ctx, l.key(), new(report)); err == nil && found {
			l.revision = max(l.revision, revision)
		} else if err == nil {
			l.end(errEvicted)
		}
	}
	if err != nil {
		return err
	}
	if l.expiry != nil {
		l.expiry.Stop()
	}
	l.revision = revision
	l.expiry = time.AfterFunc(time.Until(until), func() { l.end(errExpired) })
	l.until.Store(&until)
	return nil
}

// keepLease renews the lease, and takes a new one whenever it has ended, until the node closes.
func (n *Node) keepLease() {
	for {
		n.renewWhileValid(n.latest())
		if n.life.Err() != nil {
			return
		}
		n.locked(func() { n.stats.LostLeases++ })
		n.log.Error("lost the cluster's lease, so the zones stop", "cause", context.Cause(n.latest().life))
		joined := n.rejoin()
		if !joined {
			return
		}
		n.log.Info("rejoined the cluster")
		notify(n.sweepNow)
	}
}

// rejoin tries for a new lease until it has one, or the node closes. It logs each new cause of failure.
func (n *Node) rejoin() (joined bool) {
	logged := ""
	for {
		err := retry(n.life, func() error { return n.register(n.life) })
		if err == nil {
			return true
		}
		if n.life.Err() == nil && err.Error() != logged {
			logged = err.Error()
			n.log.Error("cannot rejoin the cluster", "error", err)
		}
		if !sleep(n.life, n.renewInterval()) {
			return false
		}
	}
}

func (n *Node) renewWhileValid(l *lease) {
	renewals := time.NewTicker(n.renewInterval())
	defer renewals.Stop()
	for l.valid() {
		select {
		case <-l.life.Done():
		case <-renewals.C:
		case <-n.renewNow:
		}
		err := retry(l.life, func() error { return n.renew(l.life, l) })
		if err != nil && l.valid() {
			n.log.Warn("cannot renew the cluster's lease", "error", err)
		}
	}
}

// resign ends one of this node's own leases, and spares the others the wait for it.
func (n *Node) resign(ctx context.Context, l *lease) error {
	l.end(errExpired)
	if l.expiry != nil {
		l.expiry.Stop()
	}
	_ = l.calls.Unsubscribe() // it fails only if there is nothing to undo
	if err := n.saves.fenceOut(ctx, l.id); err != nil {
		return err
	}
	revision, _, err := n.directory.get(ctx, l.key(), new(report))
	if err != nil {
		return err
	}
	return n.directory.remove(ctx, l.key(), revision)
}
