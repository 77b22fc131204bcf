package zone

import (
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/stats"
)

// A Connection is the driver's handle on one connection that a zone has admitted.
type Connection struct {
	socket *socket
	player *Player // nil if it came back to a session that is over
}

// Player returns whose connection it is, or nil.
func (c *Connection) Player() *Player { return c.player }

// isCurrent reports whether it is still the open connection of a player who is in the zone.
func (c *Connection) isCurrent() bool {
	return c.player != nil && !c.player.Gone() && c.player.session.socket == c.socket && c.socket.isOpen()
}

// A socket is a session's end of a connection. It counts what it sends.
type socket struct {
	conn  protocol.Conn // nil once closed
	route protocol.Route
	stats *stats.Zone
}

func newSocket(e *env, conn protocol.Conn, route protocol.Route) *socket {
	return &socket{conn: conn, route: route, stats: &e.stats}
}

// isOpen is false for a nil socket.
func (s *socket) isOpen() bool { return s != nil && s.conn != nil }

// Congested implements [snapshot.Peer].
func (s *socket) Congested() bool { return s.conn.Congested() }

// Transmit implements [snapshot.Peer]. What does not fit a datagram takes the reliable channel.
func (s *socket) Transmit(b []byte, reliable bool) {
	s.stats.PacketsOut++
	s.stats.BytesOut += uint64(len(b))
	if reliable || len(b) > wire.MaxDatagram && !s.route.StreamOnly() {
		s.conn.SendReliable(b)
	} else {
		s.conn.SendDatagram(b)
	}
}

// sayGoodbye ends the connection with a reason, if it is open.
func (s *socket) sayGoodbye(e *env, why *wire.Goodbye) {
	if s.isOpen() {
		protocol.AddGoodbye(e.envelope(), why)
		s.sendLast(e.encode())
	}
}

// sendLast sends an envelope, and closes the connection.
func (s *socket) sendLast(b []byte) {
	s.Transmit(b, true)
	s.conn.Close()
	s.conn = nil
}

// redirect sends the client elsewhere, if the connection is open.
func (s *socket) redirect(to wire.Redirect) {
	if s.isOpen() {
		protocol.Redirect(s.conn, to)
		s.conn = nil
	}
}
