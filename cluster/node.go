package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/tactus-netcode/tactus/internal/clusterapi"
	"github.com/tactus-netcode/tactus/internal/host/transport"
	"github.com/tactus-netcode/tactus/internal/keylock"
	"github.com/tactus-netcode/tactus/internal/storekey"
	"github.com/tactus-netcode/tactus/store"
)

// leaveTimeout is how long Close tries to end the lease. After that it is left to run out.
const leaveTimeout = 5 * time.Second

var errClosed = errors.New("the node has left the cluster")

// A Node is one server's membership of a cluster. Its methods are safe for concurrent use.
type Node struct {
	attacher
	bus       *bus
	saves     *Store
	directory directory
	url       string
	ticketKey []byte
	maxBatch  int
	log       *slog.Logger

	life    context.Context
	end     context.CancelCauseFunc
	workers sync.WaitGroup
	close   func()
	// renewNow and sweepNow each hold at most one request.
	renewNow, sweepNow chan struct{}
	// entryLocks has this process write each entry of the directory from one goroutine at a time.
	entryLocks keylock.Local

	mu       sync.Mutex
	lease    *lease
	load     func() clusterapi.Load // nil until a server is attached
	draining bool
	self     peer
	peers    map[string]*peer // by their leases' IDs
	fenced   map[string]bool
	origins  map[string]time.Time // when each was last known to be a node's
	zones    map[string]*ownership
	locks    map[string]*lockState // by the keys of the store
	stats    Stats
}

// Stats are a node's readings.
type Stats struct {
	// Nodes is how many are in the cluster, as far as this one knows. It counts itself while it has a lease.
	Nodes int
	// LostLeases counts the times that this node could not renew, and stopped its zones.
	LostLeases uint64
	// Evictions counts the silent nodes whose leases this one ended.
	Evictions uint64
	// FencedCommits were refused because their lease had ended.
	FencedCommits uint64
}

// Join makes this process a node, and creates the cluster's streams if it is the first. ctx bounds only the joining.
// The error is one line that names the cause.
func Join(ctx context.Context, options Options) (*Node, error) {
	url, err := ownURL(options.URL)
	if err != nil {
		return nil, fmt.Errorf("cluster: %w", err)
	}
	saves, err := OpenStore(ctx, options)
	if err != nil {
		return nil, err
	}
	n := &Node{
		bus: saves.bus, saves: saves, directory: saves.directory, url: url, log: saves.bus.Logger,
		renewNow: make(chan struct{}, 1), sweepNow: make(chan struct{}, 1),
		peers: map[string]*peer{}, fenced: map[string]bool{}, origins: map[string]time.Time{},
		zones: map[string]*ownership{}, locks: map[string]*lockState{},
	}
	n.attacher = n.attach
	n.life, n.end = context.WithCancelCause(context.Background())
	n.close = sync.OnceFunc(n.leave)
	if err := n.start(ctx); err != nil {
		n.Close()
		return nil, fmt.Errorf("cluster: %w", err)
	}
	return n, nil
}

func ownURL(typed string) (string, error) {
	if typed == "" {
		return "", errors.New("a node needs the URL at which players reach it")
	}
	u, err := transport.ParseURL(typed)
	if err != nil {
		return "", fmt.Errorf("the node's URL: %w", err)
	}
	if net.ParseIP(u.Hostname()).IsUnspecified() || u.Port() == "0" {
		return "", fmt.Errorf("players cannot dial %s: give the URL at which they reach this node", u)
	}
	return u.String(), nil
}

func (n *Node) start(ctx context.Context) error {
	if _, err := n.bus.conn.Subscribe(n.bus.reportsPrefix()+"*", n.hearReport); err != nil {
		return err
	}
	for _, step := range []func(context.Context) error{n.measureBatches, n.shareTicketKey, n.meetPeers, n.shareOrigins, n.register} {
		if err := retry(ctx, func() error { return step(ctx) }); err != nil {
			return err
		}
	}
	n.workers.Go(n.keepLease)
	n.workers.Go(n.guardSaves)
	n.workers.Go(n.keepOrigins)
	n.workers.Go(n.keepSwept)
	notify(n.sweepNow)
	return nil
}

func (n *Node) measureBatches(ctx context.Context) (err error) {
	n.maxBatch, err = n.saves.maxBatch(ctx)
	return err
}

func (n *Node) shareTicketKey(ctx context.Context) error {
	key := secretKind + token("tickets")
	revision, found, err := n.directory.get(ctx, key, &n.ticketKey)
	if err == nil && !found {
		n.ticketKey = make([]byte, 32)
		_, _ = rand.Read(n.ticketKey) // it never fails
		_, err = n.directory.put(ctx, key, revision, n.ticketKey, 0)
	}
	return err
}

// Close leaves the cluster, so that others may take over at once. Call it once the server has shut down: a zone that
// is still running stops without saving.
func (n *Node) Close() { n.close() }

func (n *Node) leave() {
	// notePeer starts workers under the same lock, and none after this, so none can start during the wait.
	n.locked(func() { n.end(errClosed) })
	n.workers.Wait()
	if l := n.latest(); l != nil {
		ctx, cancel := context.WithTimeout(context.Background(), leaveTimeout)
		defer cancel()
		if err := retry(ctx, func() error { return n.resign(ctx, l) }); err != nil {
			n.log.Warn("left the cluster unannounced, so the lease must run out", "error", err)
		}
	}
	n.saves.Close()
}

// Stats returns the node's readings.
func (n *Node) Stats() Stats {
	n.mu.Lock()
	defer n.mu.Unlock()
	st := n.stats
	st.Nodes = len(n.peers)
	if n.lease.valid() {
		st.Nodes++
	}
	return st
}

// attacher makes a Node a server.Cluster, under a name that is not exported.
type attacher = clusterapi.Attacher

func (n *Node) attach(game string, load func() clusterapi.Load) (clusterapi.Cluster, error) {
	// Even a game that saves nothing records its name, or its players could be sent to another game's nodes.
	if err := storekey.BindGame(n.life, n.saves, game); err != nil {
		return nil, fmt.Errorf("cluster %q (Options.Name): %w", n.bus.Name, err)
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.load != nil {
		return nil, errors.New("cluster: the node already has a server")
	}
	n.load = load
	notify(n.renewNow)
	return member{n}, nil
}

// A member is a Node with the methods that only its server may call.
type member struct{ *Node }

func (m member) Store() store.Store { return fencedStore{m.saves, m.Node} }
func (m member) MaxWrites() int     { return m.maxBatch - 1 } // one message is the fence's
func (m member) TicketKey() []byte  { return m.ticketKey }
func (m member) Live() bool         { return m.latest().valid() }

func (m member) Drain() {
	m.locked(func() { m.draining = true })
	notify(m.renewNow)
}

func (n *Node) locked(f func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	f()
}

// lockEntry waits until no other goroutine of this process is at work on an entry of the directory.
func (n *Node) lockEntry(ctx context.Context, key string) (done func(), err error) {
	granted := make(chan struct{}, 1)
	done = n.entryLocks.Acquire(key, keylock.Holder{Granted: func() { notify(granted) }, Wanted: func() {}})
	select {
	case <-granted:
		return done, nil
	case <-ctx.Done():
		done()
		return nil, ctx.Err()
	}
}

// notify signals a channel with room for one, unless a signal already waits there.
func notify(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
