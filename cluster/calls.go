package cluster

import (
	"context"
	"encoding/json"
	"time"

	"github.com/nats-io/nats.go"
)

// callTimeout is how long a node has to answer before it counts as silent, and gets no clients. A call to a node that
// has died fails at once.
const callTimeout = 500 * time.Millisecond

// A want asks a node to give up a key of the store, if it still has the claim of that revision. The zero want only
// asks whether the node is there.
type want struct {
	Key      string `json:"key,omitempty"`
	Revision uint64 `json:"revision,omitempty"`
	// Polite asks only whether the key is in use there. It goes with no revision, so it matches no claim.
	Polite bool `json:"polite,omitempty"`
}

// An answer is what a node says to a call.
type answer string

const (
	// silent stands for no answer.
	silent answer = ""
	// open takes new zones, and closed does not.
	open   answer = "open"
	closed answer = "closed"
	// inUse answers a polite want for a key that a player has.
	inUse answer = "in use"
)

func (b *bus) callSubject(leaseID string) string { return b.Name + ".calls." + token(leaseID) }

func (b *bus) call(ctx context.Context, leaseID string, w want) answer {
	data, _ := json.Marshal(w) // a want always encodes
	reply, err := withTimeout(ctx, callTimeout, func(ctx context.Context) (*nats.Msg, error) {
		return b.conn.RequestWithContext(ctx, b.callSubject(leaseID), data)
	})
	if err != nil {
		return silent
	}
	return answer(reply.Data)
}

func (n *Node) answer(l *lease, m *nats.Msg) {
	var w want
	if !l.valid() || json.Unmarshal(m.Data, &w) != nil {
		return
	}
	if w.Key != "" {
		n.hearWant(w)
	}
	a := closed
	if n.takesZones() {
		a = open
	}
	if w.Polite && n.entryLocks.InUse(lockKind+token(w.Key)) {
		a = inUse
	}
	_ = m.Respond([]byte(a)) // the caller asks again
}

func (n *Node) takesZones() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.self.Open && !n.draining
}
