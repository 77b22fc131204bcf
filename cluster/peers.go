package cluster

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// maxOtherURLs is how many other nodes a client is told of.
	maxOtherURLs = 8
	// maxFenced bounds the leases that are remembered as fenced out. One that is forgotten is fenced again.
	maxFenced = 1024
)

// A peer is another node's lease, as far as this node has heard. Node.mu guards it.
type peer struct {
	report
	revision uint64
	// renewedAt is when this node first saw that revision.
	renewedAt time.Time
	// placed counts the zones that this node has given it since.
	placed int
	// gone is closed once its key has been removed.
	gone chan struct{}
}

func (p *peer) length() time.Duration { return time.Duration(p.LeaseMs) * time.Millisecond }

// meetPeers reads all the reports. Later ones arrive at hearReport.
func (n *Node) meetPeers(ctx context.Context) error {
	ids, err := n.directory.list(ctx, nodeKind)
	if err != nil {
		return err
	}
	for _, id := range ids {
		r, _, err := n.readReport(ctx, id)
		if err != nil {
			return err
		}
		// A node that has restarted meets its own old lease, which does not answer.
		if r != nil && r.URL == n.url && n.bus.call(ctx, id, want{}) != silent {
			return final{fmt.Errorf("a running node already has the URL %s: each needs its own", n.url)}
		}
	}
	return nil
}

func (n *Node) hearReport(m *nats.Msg) {
	id, badID := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(m.Subject, n.bus.reportsPrefix()))
	revision, badRevision := strconv.ParseUint(m.Header.Get(jetstream.SequenceHeader), 10, 64)
	var r report
	switch {
	case badID != nil || badRevision != nil:
	case len(m.Data) == 0:
		n.forgetPeer(string(id))
	case json.Unmarshal(m.Data, &r) == nil:
		n.notePeer(string(id), revision, r)
	}
}

// readReport returns nil for a lease that has no key.
func (n *Node) readReport(ctx context.Context, id string) (r *report, revision uint64, err error) {
	revision, found, err := n.directory.get(ctx, nodeKind+token(id), &r)
	if found {
		n.notePeer(id, revision, *r)
	} else if err == nil {
		n.forgetPeer(id)
	}
	return r, revision, err
}

func (n *Node) notePeer(id string, revision uint64, r report) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.life.Err() != nil || n.lease != nil && n.lease.id == id {
		return
	}
	p := n.peers[id]
	if p == nil {
		p = &peer{gone: make(chan struct{})}
		n.peers[id] = p
		n.workers.Go(func() { n.watch(id, p) })
	}
	if revision > p.revision {
		p.report = r
		p.revision = revision
		p.renewedAt = time.Now()
		p.placed = 0
		n.origins[originOf(r.URL)] = p.renewedAt
	}
}

func (n *Node) forgetPeer(id string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if p := n.peers[id]; p != nil {
		close(p.gone)
		delete(n.peers, id)
	}
}

// watch evicts a peer that has not renewed for the length of its lease. The removal is conditional on the last
// renewal seen, so a node that has merely missed the later ones evicts nobody.
func (n *Node) watch(id string, p *peer) {
	for {
		var seen peer
		n.locked(func() { seen = *p })
		silence := time.Since(seen.renewedAt)
		interval := seen.length() / renewalsPerLease
		if silence >= seen.length() {
			if err := n.directory.remove(n.life, nodeKind+token(id), seen.revision); err == nil {
				n.log.Warn("evicted a silent node", "url", seen.URL, "silent", silence.Round(time.Millisecond))
				n.finishEviction(id)
				return
			}
		}
		if silence >= 2*interval {
			// This node may only have missed the renewals, so it reads the report itself.
			_, _, _ = n.readReport(n.life, id) // the next round tries again
		}
		select {
		case <-n.life.Done():
			return
		case <-p.gone:
			return
		case <-time.After(max(min(interval, seen.length()-time.Since(seen.renewedAt)), interval/10, firstPause)):
		}
	}
}

func (n *Node) finishEviction(id string) {
	n.forgetPeer(id)
	n.locked(func() { n.stats.Evictions++ })
	// A failure is safe: whoever takes anything over from the lease fences it out first.
	_ = retry(n.life, func() error {
		_, err := n.fenceIfEnded(n.life, id)
		return err
	})
	notify(n.sweepNow)
}

// fenceIfEnded reports whether another node's lease is over. If so it fences the lease out of the store, after which
// what the lease had is free to take.
func (n *Node) fenceIfEnded(ctx context.Context, id string) (bool, error) {
	key := nodeKind + token(id)
	done, err := n.lockEntry(ctx, key)
	if err != nil {
		return false, err
	}
	defer done()
	var fenced, known bool
	n.locked(func() {
		fenced = n.fenced[id]
		known = n.peers[id] != nil
	})
	if fenced || known {
		return fenced, nil
	}
	r, revision, err := n.readReport(ctx, id)
	if err != nil || r != nil {
		return false, err
	}
	// Removing the key again proves that the reading was current.
	if err := n.directory.remove(ctx, key, revision); err != nil {
		return false, err
	}
	if err := n.saves.fenceOut(ctx, id); err != nil {
		return false, err
	}
	n.locked(func() {
		if len(n.fenced) == maxFenced {
			clear(n.fenced)
		}
		n.fenced[id] = true
	})
	return true, nil
}

// waitForPeer waits for d, or less if the peer's lease ends.
func (n *Node) waitForPeer(ctx context.Context, id string, d time.Duration) {
	var p *peer
	n.locked(func() { p = n.peers[id] })
	if p == nil {
		sleep(ctx, firstPause)
		return
	}
	select {
	case <-ctx.Done():
	case <-p.gone:
	case <-time.After(d):
	}
}

func (m member) OtherURLs() (urls []string) {
	m.locked(func() {
		for _, p := range m.peers {
			if p.URL != m.url && !slices.Contains(urls, p.URL) {
				urls = append(urls, p.URL)
			}
		}
	})
	rand.Shuffle(len(urls), func(i, j int) { urls[i], urls[j] = urls[j], urls[i] })
	return urls[:min(len(urls), maxOtherURLs)]
}
