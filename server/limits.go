package server

import (
	"log/slog"
	"net/netip"
	"time"

	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// minCounted is how long even the briefest connection counts against its address. Each can cost a zone a whole
// snapshot, so their rate needs a bound as much as their number.
const minCounted = time.Second

// addConnection counts a new connection and its handshake against the limits, or refuses it.
func (s *Server) addConnection(c *connection) *wire.Goodbye {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch l := s.options.Limits; {
	case len(s.connections) >= l.Connections:
		s.stats.RefusedConnections++
		return protocol.Retryable(protocol.CodeFull, "the server is full: it takes %d connections", l.Connections)
	case s.perAddress.connections[c.address] >= l.ConnectionsPerAddress:
		// Strangers can cause any number of these, so only the first is loud.
		s.stats.RefusedAddresses++
		if s.stats.RefusedAddresses == 1 {
			s.log.add(slog.LevelWarn, "one address has reached Limits.ConnectionsPerAddress; if it is a proxy, list it in Options.Proxies",
				slog.String("address", c.address.String()))
		}
		return protocol.Retryable(protocol.CodeLimit, "the server takes %d connections from one address", l.ConnectionsPerAddress)
	case s.stats.Handshakes >= l.Handshakes:
		s.stats.RefusedHandshakes++
		return protocol.Retryable(protocol.CodeFull, "the server is busy: it takes %d joins at once", l.Handshakes)
	}
	s.connections[c] = struct{}{}
	c.openedAt = time.Now()
	s.perAddress.connections.add(c.address)
	s.stats.Handshakes++
	return nil
}

func (s *Server) removeConnection(c *connection) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.connections, c)
	rest := minCounted - time.Since(c.openedAt)
	if rest <= 0 || !c.address.IsValid() {
		s.perAddress.connections.remove(c.address)
		return
	}
	time.AfterFunc(rest, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.perAddress.connections.remove(c.address)
	})
}

// reservePlayer returns the [zone.Identity.Reserve] of a client at an address. A player counts until it has left the
// zone, which may be long after its connection has ended.
func (z *zoneRunner) reservePlayer(address netip.Prefix) func() (func(), *wire.Goodbye) {
	s := z.server
	return func() (func(), *wire.Goodbye) {
		s.mu.Lock()
		if most := s.options.Limits.PlayersPerAddress; s.perAddress.players[address] >= most {
			s.stats.RefusedAddressPlayers++
			s.mu.Unlock()
			return nil, protocol.Retryable(protocol.CodeLimit, "the server takes %d players from one address, dropped ones included", most)
		}
		s.perAddress.players.add(address)
		s.mu.Unlock()
		return z.holdUntilGivenUp(func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.perAddress.players.remove(address)
		}), nil
	}
}

// addressCounts is how many of something each address holds. One that is exempt never holds any.
type addressCounts map[netip.Prefix]int

func (t *addressCounts) add(address netip.Prefix) {
	if *t == nil {
		*t = addressCounts{}
	}
	if address.IsValid() {
		(*t)[address]++
	}
}

func (t *addressCounts) remove(address netip.Prefix) {
	(*t)[address]--
	if (*t)[address] <= 0 {
		delete(*t, address)
	}
}
