package cluster

import (
	"context"
	"errors"
	"net"
	"sync"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/tactus-netcode/tactus/internal/clusterapi"
	"github.com/tactus-netcode/tactus/internal/tests/await"
	"github.com/tactus-netcode/tactus/internal/tests/natstest"
)

// A cable is a node's way to NATS, which a test can pull out.
type cable struct {
	mu   sync.Mutex
	out  bool
	conn net.Conn
}

func (c *cable) Dial(network, address string) (conn net.Conn, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.out {
		return nil, net.ErrClosed
	}
	c.conn, err = net.Dial(network, address)
	return c.conn, err
}

func (c *cable) pull(out bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.out = out
	if out {
		_ = c.conn.Close()
	}
}

func (c *cable) carry(o *Options) { o.NATSOptions = []nats.Option{nats.SetCustomDialer(c)} }

func TestNodeThatIsCutOffStopsBeforeItsSuccessorStarts(t *testing.T) {
	t.Parallel()
	url, wire := natstest.Start(t), new(cable)
	a, b := join(t, url, "a", shortLease, wire.carry), join(t, url, "b")
	zone, profile := a.mustPlace(t, "7KMXPT", clusterapi.CreateHere), a.granted(t, "profile/ada")
	a.mustPlace(t, "8KMXPT", clusterapi.CreateHere)
	old := a.latest()
	wire.pull(true)

	if p := b.mustPlace(t, "7KMXPT", clusterapi.Open); p.URL != "" {
		t.Fatalf("the zone is still at %s", p.URL)
	}
	if old.valid() || !errors.Is(context.Cause(zone.Lease), errExpired) {
		t.Fatalf("the zone has two owners: %v", context.Cause(zone.Lease))
	}
	await.Until(t, "the profile's holder has been told", profile.lost.Load)
	if _, err := a.Place(t.Context(), "new", clusterapi.Open); !errors.Is(err, clusterapi.ErrCutOff) || a.Live() {
		t.Errorf("a node with no lease places a zone: %v", err)
	}
	await.Until(t, "only the successor's claim is left", func() bool { return b.claims(t) == 1 })

	wire.pull(false)
	await.Until(t, "the node is back", a.Live)
	if got := a.mustPlace(t, "7KMXPT", clusterapi.Open).URL; got != b.url {
		t.Errorf("after its return, the node finds the zone at %q", got)
	}
	if err := a.Store().Commit(t.Context(), put("profile/ada", "stale", 0)); !errors.Is(err, errFenced) {
		t.Errorf("a holder from the old lease committed under the new one: %v", err)
	}
	if a, b := a.Stats(), b.Stats(); a.LostLeases != 1 || a.FencedCommits != 1 || b.Evictions != 1 {
		t.Errorf("the stats are %+v and %+v", a, b)
	}
}

// A virtual machine that is paused may have its clock paused too, and then believes in its lease.
func TestStoreRefusesAnOldOwnerWhoseSuccessorHasNotSavedYet(t *testing.T) {
	t.Parallel()
	url := natstest.Start(t)
	a, b := join(t, url, "a"), join(t, url, "b")
	a.granted(t, "zone/farm")
	must(t, a.Store().Commit(t.Context(), put("zone/farm", "sown", 0)))
	old := a.latest()
	// It stops renewing without fencing itself out, and the commits below go round its own checks.
	a.locked(func() { a.end(errClosed) })
	a.workers.Wait()
	await.Until(t, "the lease has been ended from outside", func() bool {
		revision, _, err := b.directory.get(t.Context(), old.key(), new(report))
		return err == nil && b.directory.remove(t.Context(), old.key(), revision) == nil
	})
	lane := <-old.fence
	must(t, a.saves.commit(t.Context(), put("zone/farm", "grown", 1), lane))

	b.granted(t, "zone/farm")
	for range lanes {
		if err := a.saves.commit(t.Context(), put("zone/farm", "stale", 2), lane); !errors.Is(err, errFenced) {
			t.Fatalf("the old owner's commit returned %v", err)
		}
		old.fence <- lane
		lane = <-old.fence
	}
	holds(t, b.Store(), "zone/farm", "grown")
	must(t, b.Store().Commit(t.Context(), put("zone/farm", "reaped", 2)))
}

func TestLeaseOutlivesARenewalWhoseAnswerWasLost(t *testing.T) {
	t.Parallel()
	a := join(t, natstest.Start(t), "a")
	l := a.latest()
	var unheard uint64
	await.Until(t, "there is a renewal that the node does not know of", func() bool {
		revision, _, err := a.directory.get(t.Context(), l.key(), new(report))
		must(t, err)
		unheard, err = a.directory.put(t.Context(), l.key(), revision, a.report(), 0)
		return err == nil
	})
	notify(a.renewNow)
	await.Until(t, "the node has renewed again", func() bool {
		revision, _, err := a.directory.get(t.Context(), l.key(), new(report))
		return err == nil && revision > unheard
	})
	if !l.valid() {
		t.Errorf("the lease ended: %v", context.Cause(l.life))
	}
}

func TestNodeThatClosesHandsOverWithoutAnEviction(t *testing.T) {
	t.Parallel()
	url := natstest.Start(t)
	a, b := join(t, url, "a"), join(t, url, "b")
	a.mustPlace(t, "farm", clusterapi.CreateHere)
	h := a.granted(t, "profile/ada")
	a.Close()
	await.Until(t, "the holder has been told", h.lost.Load)
	b.granted(t, "profile/ada")
	if p := b.mustPlace(t, "farm", clusterapi.Open); p.URL != "" || b.Stats().Evictions != 0 {
		t.Errorf("the zone is at %q, with stats %+v", p.URL, b.Stats())
	}
}
