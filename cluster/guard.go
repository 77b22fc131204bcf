package cluster

import (
	"context"
	"errors"
	"time"
)

// checkSaves makes one attempt to check that the saves are there, whole and durable. No lease starts unless they are.
func (n *Node) checkSaves(ctx context.Context) error {
	if err := n.saves.checkIntact(ctx); err != nil {
		return err
	}
	if err := n.saves.checkImported(ctx); err != nil {
		return err
	}
	return n.saves.checkDurability(ctx)
}

// guardSaves ends the lease once the node can no longer save under it, so that no zone plays on in vain.
func (n *Node) guardSaves() {
	var suspect *lease // the lease whose last check failed
	var askedSettings time.Time
	for sleep(n.life, n.renewInterval()) {
		l := n.latest()
		if !l.valid() {
			continue
		}
		err := n.saves.checkFence(l.life, l.firstLane)
		if err == nil && (suspect == l || time.Since(askedSettings) >= n.bus.Lease) {
			askedSettings = time.Now()
			err = n.saves.checkDurability(l.life)
		}
		fault, _ := errors.AsType[final](err)
		switch {
		case !errors.Is(fault.error, errVanished) && !errors.Is(fault.error, errFenced) && !errors.Is(fault.error, errLossy):
			suspect = nil
		case suspect == l:
			l.end(fault.error)
		default:
			// A NATS server that is shutting down may report a stream missing once, so it takes two failures in a row.
			suspect = l
		}
	}
}
