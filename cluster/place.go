package cluster

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/internal/clusterapi"
)

const (
	// offerLife is how long a zone waits for the client that was sent to open it.
	offerLife = 30 * time.Second
	// ownerPoll is how often a silent owner is called again.
	ownerPoll = 500 * time.Millisecond
)

// errWait tells Place to wait until the owner answers or its lease ends.
var errWait = errors.New("the zone's owner does not answer")

// An ownership is a zone that this node has claimed. shares counts the places that were handed out for it and not yet
// released; Node.mu guards it.
type ownership struct {
	lease  *lease
	room   bool
	shares int
}

func (m member) Place(ctx context.Context, zone string, how clusterapi.How) (p clusterapi.Place, err error) {
	room := creates(how)
	for {
		var c claim
		err = retry(ctx, func() error {
			c = claim{}
			p, err = m.place(ctx, zone, how, room, &c)
			// A failed attempt may still have overwritten the offer, so remember that the offer was of a room.
			room = room || c.offersRoom()
			return err
		})
		if !errors.Is(err, errWait) {
			return p, err
		}
		m.waitForPeer(ctx, c.Lease, ownerPoll)
	}
}

func creates(how clusterapi.How) bool {
	return how == clusterapi.Create || how == clusterapi.CreateHere
}

// offersRoom reports whether c is a room that has yet to open. Once open, a room ends with its owner's claim.
func (c claim) offersRoom() bool { return c.Offered && c.Room }

// place makes one attempt, and leaves the claim that it found in c. room says that the zone is known to be one.
func (n *Node) place(ctx context.Context, zone string, how clusterapi.How, room bool, c *claim) (none clusterapi.Place, err error) {
	l := n.latest()
	if !l.valid() {
		return none, final{clusterapi.ErrCutOff}
	}
	if !creates(how) {
		if p, ok := n.share(zone, l); ok {
			return p, nil
		}
	}
	revision, found, err := n.directory.get(ctx, zoneKind+token(zone), c)
	if err != nil {
		return none, err
	}
	if found && creates(how) {
		return none, final{clusterapi.ErrTaken}
	}
	free, err := n.mayReplace(ctx, *c, l)
	if err != nil {
		return none, err
	}
	if !free {
		// A silent owner may still be running the zone. A silent node that was only offered it is not, so needs no wait.
		switch a := n.bus.call(ctx, c.Lease, want{}); {
		case a != silent:
			return n.sendTo(c.Lease)
		case !c.Offered:
			return none, final{errWait}
		}
	}
	missing := how == clusterapi.Find && !c.Offered
	lighter := ""
	if !missing && how != clusterapi.CreateHere && (c.Lease != l.id || !n.takesZones()) {
		lighter = n.lighterPeer(ctx)
	}
	room = room || c.offersRoom()
	return n.unlessOwned(ctx, zone, how, l, func() (clusterapi.Place, error) {
		switch {
		case missing:
			return none, final{clusterapi.ErrNoZone}
		case lighter != "":
			return n.offer(ctx, zone, revision, lighter, room)
		}
		return n.own(ctx, zone, revision, l, room)
	})
}

func (n *Node) sendTo(leaseID string) (clusterapi.Place, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if p := n.peers[leaseID]; p != nil {
		return clusterapi.Place{URL: p.URL}, nil
	}
	return clusterapi.Place{}, errChanged
}

// unlessOwned locks the zone's entry, and calls write unless another hello has opened the zone here meanwhile.
func (n *Node) unlessOwned(ctx context.Context, zone string, how clusterapi.How, l *lease, write func() (clusterapi.Place, error)) (clusterapi.Place, error) {
	done, err := n.lockEntry(ctx, zoneKind+token(zone))
	if err != nil {
		return clusterapi.Place{}, err
	}
	defer done()
	p, owned := n.share(zone, l)
	switch {
	case !owned:
		return write()
	case creates(how):
		p.Release()
		return clusterapi.Place{}, final{clusterapi.ErrTaken}
	}
	return p, nil
}

// offer reserves a zone for another node, for as long as a client needs to get there.
func (n *Node) offer(ctx context.Context, zone string, revision uint64, to string, room bool) (clusterapi.Place, error) {
	if _, err := n.directory.put(ctx, zoneKind+token(zone), revision, claim{Lease: to, Offered: true, Room: room}, offerLife); err != nil {
		return clusterapi.Place{}, err
	}
	n.locked(func() {
		if p := n.peers[to]; p != nil {
			p.placed++
		}
	})
	return n.sendTo(to)
}

// own writes this node's claim on a zone, and takes the first share in it.
func (n *Node) own(ctx context.Context, zone string, revision uint64, l *lease, room bool) (clusterapi.Place, error) {
	if _, err := n.directory.put(ctx, zoneKind+token(zone), revision, claim{Lease: l.id, Room: room}, 0); err != nil {
		if !errors.Is(err, errChanged) {
			go n.releaseZone(zone)
		}
		return clusterapi.Place{}, err
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.zones[zone] = &ownership{lease: l, room: room}
	n.self.placed++
	return n.shareOf(zone, n.zones[zone]), nil
}

func (n *Node) share(zone string, l *lease) (clusterapi.Place, bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if o := n.zones[zone]; o != nil && o.lease == l {
		return n.shareOf(zone, o), true
	}
	return clusterapi.Place{}, false
}

func (n *Node) shareOf(zone string, o *ownership) clusterapi.Place {
	o.shares++
	return clusterapi.Place{Room: o.room, Lease: o.lease.life, Release: func() {
		n.locked(func() {
			o.shares--
			if o.shares == 0 && n.zones[zone] == o {
				delete(n.zones, zone)
				go n.releaseZone(zone)
			}
		})
	}}
}

// releaseZone removes this node's claim on a zone, unless it has been opened again.
func (n *Node) releaseZone(zone string) {
	key := zoneKind + token(zone)
	done, err := n.lockEntry(n.life, key)
	if err != nil {
		return
	}
	defer done()
	var owned bool
	n.locked(func() { owned = n.zones[zone] != nil })
	if !owned {
		n.removeClaim(key)
	}
}

func (p *peer) weight() int { return p.Players + p.Zones + p.placed }

// lighterPeer returns a lease that should have a new zone rather than this node, or "".
func (n *Node) lighterPeer(ctx context.Context) string {
	for passed := []string{}; ctx.Err() == nil; {
		id := n.pickPeer(passed)
		if id == "" || n.bus.call(ctx, id, want{}) == open {
			return id
		}
		passed = append(passed, id)
	}
	return ""
}

// pickPeer chooses at random among the nodes within a quarter of the lightest, so that new zones do not all go to one
// node between two reports. This node comes first if it is among them, which saves the client a connection.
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
