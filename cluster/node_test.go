package cluster

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus/internal/clusterapi"
	"github.com/tactus-netcode/tactus/internal/keylock"
	"github.com/tactus-netcode/tactus/internal/tests/await"
	"github.com/tactus-netcode/tactus/internal/tests/natstest"
)

// A testNode is a node with a stand-in for its server.
type testNode struct {
	member
	players *atomic.Int64
}

func join(t testing.TB, url, name string, adjust ...func(*Options)) testNode {
	t.Helper()
	o := Options{NATS: url, URL: "https://" + name + ".example:443/game/", Logger: quiet}
	for _, f := range adjust {
		f(&o)
	}
	n, err := Join(t.Context(), o)
	must(t, err)
	t.Cleanup(n.Close)
	players := new(atomic.Int64)
	f, err := n.attach("quarry", func() clusterapi.Load { return clusterapi.Load{Players: int(players.Load())} })
	must(t, err)
	return testNode{f.(member), players}
}

// shortLease is still long enough that a busy machine does not end it.
func shortLease(o *Options) { o.Lease = 5 * time.Second }

// acquaint waits until each node has the others' present loads.
func acquaint(t testing.TB, nodes ...testNode) {
	t.Helper()
	for _, n := range nodes {
		notify(n.renewNow)
		for _, other := range nodes {
			await.Until(t, "the nodes know each other", func() (knows bool) {
				id := n.latest().id
				other.locked(func() {
					p := other.peers[id]
					if other.Node == n.Node {
						p = &n.self
					}
					knows = p != nil && p.Open && p.Players == int(n.players.Load())
				})
				return knows
			})
		}
	}
}

func (n testNode) mustPlace(t testing.TB, zone string, how clusterapi.How) clusterapi.Place {
	t.Helper()
	p, err := n.Place(t.Context(), zone, how)
	must(t, err)
	return p
}

// A holder records what becomes of a request for a lock.
type holder struct {
	granted, wanted, lost atomic.Bool
	// refused says that it was lost to a holder in use.
	refused atomic.Bool
	inUse   atomic.Bool
	// asked counts the calls of InUse.
	asked   atomic.Int64
	release func()
}

func (n testNode) acquire(t testing.TB, key string) *holder { return n.acquireAs(t, key, false) }

func (n testNode) acquireAs(t testing.TB, key string, polite bool) *holder {
	h := new(holder)
	h.release = sync.OnceFunc(n.Acquire(key, keylock.Holder{
		Granted: func() { h.granted.Store(true) },
		Wanted:  func() { h.wanted.Store(true) },
		Lost: func(err error) {
			h.lost.Store(true)
			h.refused.Store(errors.Is(err, keylock.ErrInUse))
		},
		InUse: func() bool {
			h.asked.Add(1)
			return h.inUse.Load()
		},
		Polite: polite,
	}))
	t.Cleanup(h.release)
	return h
}

func (n testNode) granted(t testing.TB, key string) *holder {
	t.Helper()
	h := n.acquire(t, key)
	await.Until(t, key+" is granted", h.granted.Load)
	return h
}

// claims counts those in the directory, as NATS's own client for buckets sees it.
func (n testNode) claims(t *testing.T) int {
	bucket, err := n.bus.js.KeyValue(t.Context(), "tactus_directory")
	must(t, err)
	keys, err := bucket.Keys(t.Context())
	must(t, err)
	return len(slices.DeleteFunc(keys, func(k string) bool { return !strings.HasPrefix(k, zoneKind) && !strings.HasPrefix(k, lockKind) }))
}

func TestRacingPlacingsAgreeOnOneOwner(t *testing.T) {
	t.Parallel()
	url := natstest.Start(t)
	nodes := []testNode{join(t, url, "a"), join(t, url, "b"), join(t, url, "c")}
	acquaint(t, nodes...)
	for round := range 5 {
		var owners sync.Map
		var racers sync.WaitGroup
		for i := range 30 {
			racers.Go(func() {
				for at := nodes[i%3]; ; {
					p, err := at.Place(t.Context(), fmt.Sprint("zone ", round), clusterapi.Open)
					if err != nil || p.URL == "" {
						owners.Store(fmt.Sprint(at.url, " ", err), true)
						return
					}
					at = nodes[slices.IndexFunc(nodes, func(n testNode) bool { return n.url == p.URL })]
				}
			})
		}
		racers.Wait()
		var all []any
		owners.Range(func(owner, _ any) bool { all = append(all, owner); return true })
		if len(all) != 1 || !strings.HasSuffix(all[0].(string), "<nil>") {
			t.Fatalf("round %d ended at %q", round, all)
		}
	}
}

func TestNewZoneGoesToALightNodeThatIsNotDraining(t *testing.T) {
	t.Parallel()
	url := natstest.Start(t)
	busy, middling, idle := join(t, url, "busy"), join(t, url, "middling"), join(t, url, "idle")
	busy.players.Store(1000)
	middling.players.Store(500)
	acquaint(t, busy, middling, idle)
	for i, step := range []struct {
		drain    *testNode
		at       testNode
		wantHost string
	}{{nil, busy, "idle"}, {nil, idle, ""}, {&idle, busy, "middling"}, {nil, idle, "middling"}, {&middling, middling, "busy"}, {nil, busy, ""}} {
		if step.drain != nil {
			step.drain.Drain()
		}
		got := step.at.mustPlace(t, fmt.Sprint("zone ", i), clusterapi.Open).URL
		if host, _, _ := strings.Cut(strings.TrimPrefix(got, "https://"), "."); host != step.wantHost {
			t.Errorf("step %d: the zone went to %q, want %q", i, got, step.wantHost)
		}
	}
}

func TestRoomIsFoundFromAnyNodeUntilItCloses(t *testing.T) {
	t.Parallel()
	url := natstest.Start(t)
	a, b := join(t, url, "a"), join(t, url, "b")
	room := a.mustPlace(t, "7KMXPT", clusterapi.CreateHere)
	if got := b.mustPlace(t, "7KMXPT", clusterapi.Find).URL; got != "https://a.example:443/game" {
		t.Errorf("the room is at %q", got)
	}
	for _, n := range []testNode{a, b} {
		if _, err := n.Place(t.Context(), "7KMXPT", clusterapi.Create); !errors.Is(err, clusterapi.ErrTaken) {
			t.Errorf("a second room of that code: %v", err)
		}
	}
	room.Release()
	await.Until(t, "the room has gone", func() bool {
		_, err := b.Place(t.Context(), "7KMXPT", clusterapi.Find)
		return errors.Is(err, clusterapi.ErrNoZone)
	})
}

func TestZoneIsARoomByHowItWasMade(t *testing.T) {
	t.Parallel()
	url := natstest.Start(t)
	busy, idle, last := join(t, url, "busy"), join(t, url, "idle"), join(t, url, "last")
	busy.players.Store(1000)
	last.players.Store(2000)
	acquaint(t, busy, idle, last)
	opens := func(n testNode, zone string, how clusterapi.How, room bool) {
		t.Helper()
		if p := n.mustPlace(t, zone, how); p.URL != "" || p.Room != room {
			t.Errorf("%s is at %q, and Room is %t", zone, p.URL, p.Room)
		}
	}
	offers := func(n testNode, zone string, how clusterapi.How, to testNode) {
		t.Helper()
		if got := n.mustPlace(t, zone, how).URL; got != to.url {
			t.Fatalf("%s went to %q, want %q", zone, got, to.url)
		}
	}
	opens(busy, "here", clusterapi.CreateHere, true)
	opens(busy, "here", clusterapi.Open, true)
	opens(idle, "7KMXPT", clusterapi.Open, false)
	opens(idle, "7KMXPT", clusterapi.Find, false)

	offers(busy, "offered", clusterapi.Create, idle)
	opens(idle, "offered", clusterapi.Open, true)
	opens(idle, "offered", clusterapi.Find, true)
	offers(busy, "8KMXPT", clusterapi.Open, idle)
	opens(idle, "8KMXPT", clusterapi.Open, false)

	offers(busy, "passed on", clusterapi.Create, idle)
	idle.Close()
	offers(last, "passed on", clusterapi.Find, busy)
	opens(busy, "passed on", clusterapi.Find, true)
	// This room went with its node, so its name is free for an ordinary zone.
	opens(busy, "offered", clusterapi.Open, false)
}

func TestProfileIsHeldByOneNodeAtATime(t *testing.T) {
	t.Parallel()
	url := natstest.Start(t)
	a, b := join(t, url, "a"), join(t, url, "b")
	first, second := a.granted(t, "profile/ada"), b.acquire(t, "profile/ada")
	await.Until(t, "the holder hears that it is wanted", first.wanted.Load)
	if err := b.Store().Commit(t.Context(), put("profile/ada", "early", 0)); second.granted.Load() || !errors.Is(err, errFenced) {
		t.Fatalf("the second node has the profile too: %v", err)
	}
	must(t, a.Store().Commit(t.Context(), put("profile/ada", "hat", 0)))
	first.release()
	await.Until(t, "the second node has it", second.granted.Load)
	holds(t, b.Store(), "profile/ada", "hat")

	b.hearWant(want{Key: "profile/ada", Revision: 1})
	b.locked(func() {
		if len(b.locks["profile/ada"].grant.wanted) > 0 || second.wanted.Load() {
			t.Error("a want for an earlier claim reached the holder")
		}
	})
	second.release()
	await.Until(t, "no claim is left", func() bool { return a.claims(t) == 0 })
}

func TestClaimThatNobodyHoldsIsGivenUpWhenWanted(t *testing.T) {
	t.Parallel()
	url := natstest.Start(t)
	a, b := join(t, url, "a"), join(t, url, "b")
	_, err := a.directory.put(t.Context(), lockKind+token("profile/ada"), 0, claim{Lease: a.latest().id}, 0)
	must(t, err)
	b.granted(t, "profile/ada")
}

func TestNodesShareATicketKeyAndOrigins(t *testing.T) {
	t.Parallel()
	url := natstest.Start(t)
	gone := join(t, url, "Gone")
	gone.Close()
	a, b := join(t, url, "a"), join(t, url, "b")
	other := join(t, url, "other", func(o *Options) { o.Name = " Other-Game " })
	acquaint(t, a, b)
	if len(a.TicketKey()) != 32 || !slices.Equal(gone.TicketKey(), b.TicketKey()) || slices.Equal(a.TicketKey(), other.TicketKey()) {
		t.Error("a cluster's nodes must share one key, and no other cluster's")
	}
	for origin, want := range map[string]bool{
		"https://b.example": true, "https://gone.example": true, "http://b.example": false, "https://other.example": false, "null": false,
	} {
		if a.AllowsOrigin(origin) != want {
			t.Errorf("AllowsOrigin(%q) = %t", origin, !want)
		}
	}
	if got := a.OtherURLs(); !slices.Equal(got, []string{b.url}) || a.Stats().Nodes != 2 {
		t.Errorf("the others are %q, of %d nodes", got, a.Stats().Nodes)
	}
}
