package client

import (
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// WaitingSnapshots returns the snapshots that have been read, and wait for the client's lock.
func (c *Client) WaitingSnapshots() (ids []clock.SnapshotID) {
	c.arrivals.mu.Lock()
	defer c.arrivals.mu.Unlock()
	for _, a := range c.arrivals.filling.arrivals {
		var in wire.ServerEnvelope
		err := in.Unmarshal(a.bytes)
		if err == nil && in.HasStateSnapshot {
			ids = append(ids, in.StateSnapshot.SnapshotID)
		}
	}
	return ids
}
