package cluster

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/internal/fleet"
)

const (
	// offerLife is how long a zone waits for the client that was sent to open it.
	offerLife = 30 * time.Second
	// ownerPoll is how often a silent owner is called again.
	ownerPoll = 500 * time.Millisecond
)

// errWait has a placing wait for an owner that does not answer.
var errWait = errors.New("the zone's owner does not answer")

// An ownership is this node's claim on a zone. The node's lock guards shares.
type ownership struct {
	lease  *lease
	shares int
}

func (m member) Place(ctx context.Context, zone string, how fleet.How) (p fleet.Place, err error) {
	for {
		var c claim
		err = retry(ctx, func() error {
			c = claim{}
			p, err = m.place(ctx, zone, how, &c)
			return err
		})
		if !errors.Is(err, errWait) {
			return p, err
		}
		m.await(ctx, c.Lease, ownerPoll)
	}
}

// place makes one attempt, and leaves the claim that it found in c.
func (n *Node) place(ctx context.Context, zone string, how fleet.How, c *claim) (none fleet.Place, err error) {
	l, key, creates := n.latest(), zoneKind+token(zone), how == fleet.Create || how == fleet.CreateHere
	if !l.stands() {
		return none, final{fleet.ErrCutOff}
	}
	if !creates {
		if p, ok := n.share(zone, l); ok {
			return p, nil
		}
	}
	revision, found, err := n.directory.get(ctx, key, c)
	if err != nil {
		return none, err
	}
	if found && creates {
		return none, final{fleet.ErrTaken}
	}
	free, err := n.free(ctx, *c, l)
	if err != nil {
		return none, err
	}
	if !free {
		// An offer binds nobody, so it can go elsewhere without a wait.
		switch a := n.call(ctx, c.Lease, want{}); {
		case a != silent:
			return n.sendTo(c.Lease)
		case !c.Offered:
			return none, final{errWait}
		}
	}
	missing, lighter := how == fleet.Find && !c.Offered, ""
	if !missing && how != fleet.CreateHere && (c.Lease != l.id || !n.takesZones()) {
		lighter = n.lighterPeer(ctx)
	}
	return n.unlessOwned(ctx, zone, l, func() (fleet.Place, error) {
		switch {
		case missing:
			return none, final{fleet.ErrNoZone}
		case lighter != "":
			return n.offer(ctx, zone, revision, lighter)
		}
		return n.own(ctx, zone, revision, l)
	})
}

func (n *Node) sendTo(leaseID string) (fleet.Place, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if p := n.peers[leaseID]; p != nil {
		return fleet.Place{URL: p.URL}, nil
	}
	return fleet.Place{}, errChanged
}

// unlessOwned has the zone's turn, and calls write unless another hello has opened the zone here meanwhile.
func (n *Node) unlessOwned(ctx context.Context, zone string, l *lease, write func() (fleet.Place, error)) (fleet.Place, error) {
	done, err := n.turn(ctx, zoneKind+token(zone))
	if err != nil {
		return fleet.Place{}, err
	}
	defer done()
	if p, ok := n.share(zone, l); ok {
		return p, nil
	}
	return write()
}

func (n *Node) offer(ctx context.Context, zone string, revision uint64, to string) (fleet.Place, error) {
	if _, err := n.directory.put(ctx, zoneKind+token(zone), revision, claim{Lease: to, Offered: true}, offerLife); err != nil {
		return fleet.Place{}, err
	}
	n.locked(func() {
		if p := n.peers[to]; p != nil {
			p.placed++
		}
	})
	return n.sendTo(to)
}

// own writes this node's claim on a zone, and takes the first share in it.
func (n *Node) own(ctx context.Context, zone string, revision uint64, l *lease) (fleet.Place, error) {
	if _, err := n.directory.put(ctx, zoneKind+token(zone), revision, claim{Lease: l.id}, 0); err != nil {
		if !errors.Is(err, errChanged) {
			go n.vacate(zone)
		}
		return fleet.Place{}, err
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.zones[zone] = &ownership{lease: l}
	n.self.placed++
	return n.shareOf(zone, n.zones[zone]), nil
}

func (n *Node) share(zone string, l *lease) (fleet.Place, bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if o := n.zones[zone]; o != nil && o.lease == l {
		return n.shareOf(zone, o), true
	}
	return fleet.Place{}, false
}

func (n *Node) shareOf(zone string, o *ownership) fleet.Place {
	o.shares++
	return fleet.Place{Lease: o.lease.life, Release: func() {
		n.locked(func() {
			if o.shares--; o.shares == 0 && n.zones[zone] == o {
				delete(n.zones, zone)
				go n.vacate(zone)
			}
		})
	}}
}

// vacate removes this node's claim on a zone, unless it has been opened again.
func (n *Node) vacate(zone string) {
	key := zoneKind + token(zone)
	done, err := n.turn(n.life, key)
	if err != nil {
		return
	}
	defer done()
	var owned bool
	if n.locked(func() { owned = n.zones[zone] != nil }); !owned {
		n.disown(key)
	}
}

func (p *peer) weight() int { return p.Players + p.Zones + p.placed }

// lighterPeer returns a lease that should have a new zone rather than this node, or "".
func (n *Node) lighterPeer(ctx context.Context) string {
	for passed := []string{}; ctx.Err() == nil; {
		id := n.pickPeer(passed)
		if id == "" || n.call(ctx, id, want{}) == open {
			return id
		}
		passed = append(passed, id)
	}
	return ""
}

// pickPeer chooses at random among the nodes within a quarter of the lightest, so that they do not all rush one
// between two reports. This node comes first if it is among them, which saves the client a connection.
func (n *Node) pickPeer(passed []string) string {
	n.mu.Lock()
	defer n.mu.Unlock()
	var ids []string
	for id, p := range n.peers {
		if p.Open && !slices.Contains(passed, id) {
			ids = append(ids, id)
		}
	}
	if len(ids) == 0 {
		return ""
	}
	lightest := n.peers[slices.MinFunc(ids, func(a, b string) int { return n.peers[a].weight() - n.peers[b].weight() })].weight()
	light := func(p *peer) bool { return p.weight() <= lightest+lightest/4 }
	if n.self.Open && !n.draining && light(&n.self) {
		return ""
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return !light(n.peers[id]) })
	return ids[rand.N(len(ids))]
}
