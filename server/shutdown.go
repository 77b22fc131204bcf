package server

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/internal/host/realtime"
	"github.com/tactus-netcode/tactus/internal/host/transport"
	"github.com/tactus-netcode/tactus/internal/protocol"
)

// stopTimeout is how long a zone has to stop once it is told to.
const stopTimeout = 10 * time.Second

// Shutdown stops taking joins and lets the matches play on, until they end or ctx does. It then ends those that are
// left, tells each client why, and closes the connections and the UDP socket. Keep your HTTP server running until it
// returns, so that players can still reconnect. The error names a zone that would not stop, or could not be saved.
func (s *Server) Shutdown(ctx context.Context) error {
	defer s.finish()
	if s.cluster != nil {
		s.cluster.Drain()
	}
	s.mu.Lock()
	s.stop()
	zones := slices.Collect(maps.Values(s.zones))
	s.mu.Unlock()

	for _, z := range zones {
		z.inbox.addTask(func() { z.core.Drain(realtime.Now()) })
	}
	for _, z := range zones {
		wait(ctx, z.done)
	}
	err := stopZones(zones)
	err = cmp.Or(abandonSaves(zones), err)
	s.closeConnections()
	return err
}

func stopZones(zones []*zoneRunner) (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	for _, z := range zones {
		z.inbox.addTask(func() { z.core.Stop(realtime.Now(), protocol.ShuttingDown()) })
	}
	for _, z := range zones {
		if !wait(ctx, z.done) {
			err = fmt.Errorf("the zone %q did not stop within %v", z.name, stopTimeout)
		}
	}
	return err
}

func (s *Server) closeConnections() {
	s.mu.Lock()
	connections := slices.Collect(maps.Keys(s.connections))
	s.mu.Unlock()
	for _, c := range connections {
		c.refuse(protocol.ShuttingDown())
	}
	// A goodbye may still be crossing a degraded link.
	ctx, cancel := context.WithTimeout(context.Background(), transport.CloseTimeout)
	defer cancel()
	for _, c := range connections {
		wait(ctx, c.done)
	}
	s.transport.Close()
	s.capture.Close()

	ctx, cancel = context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	s.log.flush(ctx)
}

// wait reports whether done is closed, once it is or ctx has ended.
func wait(ctx context.Context, done <-chan struct{}) bool {
	select {
	case <-done:
	case <-ctx.Done():
	}
	select {
	case <-done:
		return true
	default:
		return false
	}
}
