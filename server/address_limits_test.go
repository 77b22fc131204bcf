package server

import (
	"log/slog"
	"net/netip"
	"testing"
	"testing/synctest"
	"time"
)

func TestAnAddressCannotConnectAndLeaveWithoutBound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &Server{connections: map[*connection]struct{}{}, log: &logQueue{handler: slog.DiscardHandler}}
		s.options.Limits = Limits{Connections: 1000, Handshakes: 1000, ConnectionsPerAddress: 3}
		visits := func(lasting time.Duration) (admitted int) {
			for range 10 {
				if c := (&connection{address: netip.MustParsePrefix("192.0.2.1/32")}); s.addConnection(c) == nil {
					admitted++
					time.Sleep(lasting)
					s.removeConnection(c)
				}
			}
			time.Sleep(minCounted)
			synctest.Wait()
			return admitted
		}
		if got := visits(0); got != 3 {
			t.Errorf("%d brief visits were admitted in one instant", got)
		}
		s.options.Limits.ConnectionsPerAddress = 1
		if got := visits(minCounted); got != 10 || len(s.perAddress.connections) > 0 {
			t.Errorf("%d longer visits were admitted, and %d addresses are remembered", got, len(s.perAddress.connections))
		}
	})
}
