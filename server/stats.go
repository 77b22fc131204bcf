package server

import (
	"reflect"

	"github.com/tactus-netcode/tactus/internal/host/transport"
	"github.com/tactus-netcode/tactus/stats"
)

// Stats are a server's readings. Each uint64 is a counter that only rises, and each int says how many there are now.
type Stats struct {
	// Zone is the total over all zones. Its counters include those that have ended.
	stats.Zone

	// Zones and Connections are open. Handshakes are the connections that are on their way into a zone.
	Zones, Connections, Handshakes int
	// WebTransportSessions and WebSocketSessions are the connections that have got into one.
	WebTransportSessions, WebSocketSessions int

	// QueuedBytes wait for clients, and count against [Limits.QueuedBytes].
	QueuedBytes int

	// ShedClients were cut off for having the most queued when the server reached [Limits.QueuedBytes].
	ShedClients uint64
	// StuckZones were given up because the game's code did not return.
	StuckZones uint64
	// OpenedZones counts each run of each zone.
	OpenedZones uint64
	// Fallbacks joined over WebSocket although WebTransport was on offer.
	Fallbacks uint64
	// Panics counts those in the game's code, in a zone or in a function of [Options].
	Panics uint64

	// RefusedConnections, RefusedAddresses, RefusedHandshakes, RefusedZones, HelloTimeouts, AuthTimeouts and
	// InboxOverflows count what went over each of the [Limits].
	RefusedConnections, RefusedAddresses, RefusedHandshakes, RefusedZones, HelloTimeouts, AuthTimeouts, InboxOverflows uint64
	// RefusedAddressPlayers and RefusedAddressZones went over [Limits.PlayersPerAddress] and [Limits.ZonesPerAddress].
	RefusedAddressPlayers, RefusedAddressZones uint64
	// RefusedOrigins came from a page that is not allowed. RefusedHellos were malformed, or for another version, game
	// or schema.
	RefusedOrigins, RefusedHellos uint64
	// RefusedTokens and RefusedTickets were forged, used or had run out; a client with such a ticket goes by its token.
	// RefusedNames asked for a zone that cannot be, a room that is not open, or what [Options.AllowZone] refused.
	RefusedTokens, RefusedTickets, RefusedNames uint64
	// RefusedCodeGuesses came from an address that had tried too many wrong room codes, and RefusedSavedZones went over
	// [Limits.SavedZones]. RefusedForStore came while the store was failing.
	RefusedCodeGuesses, RefusedSavedZones, RefusedForStore uint64
	// AuthFailures counts the joins for which [Options.Authenticate] or [Options.AllowZone] was unavailable.
	AuthFailures uint64
	// StalledConnections ended because the client stopped reading, and OversizeFrames because a frame was too large.
	StalledConnections, OversizeFrames uint64
	// DroppedDatagrams found a connection's queue full. They are counted when it ends.
	DroppedDatagrams uint64
	// Redirects sent a hello on to its zone's server in a cluster, or back to wait for one. ClusterErrors found no
	// cluster to ask, and LostZones stopped because the server's lease had ended.
	Redirects, ClusterErrors, LostZones uint64
	// DroppedLogRecords found the logger too far behind.
	DroppedLogRecords uint64
	// DroppedCaptureLines found the disk slow or full, or the capture's file at its limit.
	DroppedCaptureLines uint64
}

// Stats returns the server's readings. A zone's are at most one tick old.
func (s *Server) Stats() Stats {
	s.mu.Lock()
	defer s.mu.Unlock()
	st, below := s.stats, s.transport.Stats()
	st.Zones, st.Connections, st.DroppedLogRecords = len(s.zones), len(s.connections), s.log.dropped.Load()
	st.RefusedOrigins, st.DroppedCaptureLines = below.RefusedOrigins, s.capture.Dropped()
	st.QueuedBytes, st.ShedClients = s.queued.Used(), s.queued.Shed()
	st.RefusedSavedZones = s.gate.RefusedSavedZones()
	st.RefusedHandshakes += below.RefusedHandshakes
	st.HelloTimeouts += below.ExpiredHandshakes
	for _, z := range s.zones {
		addZone(&st.Zone, z.readings(), true)
	}
	return st
}

func (s *Server) count(change func(*Stats)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.stats)
}

func (st *Stats) sessions(kind transport.Kind) *int {
	if kind == transport.WebTransport {
		return &st.WebTransportSessions
	}
	return &st.WebSocketSessions
}

// addZone adds a zone's counters to a total and, if it is still open, its other readings.
func addZone(total *stats.Zone, z stats.Zone, open bool) {
	to, from := reflect.ValueOf(total).Elem(), reflect.ValueOf(z)
	for i := range to.NumField() {
		switch sum := to.Field(i); {
		case sum.CanUint():
			sum.SetUint(sum.Uint() + from.Field(i).Uint())
		case open:
			sum.SetInt(sum.Int() + from.Field(i).Int())
		}
	}
}
