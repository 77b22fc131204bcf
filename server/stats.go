package server

import (
	"reflect"
	"slices"

	"github.com/tactus-netcode/tactus/internal/host/transport"
	"github.com/tactus-netcode/tactus/stats"
)

// Stats are a server's readings. Each uint64 is a counter that only rises, and each int says how many there are now.
// A field's tag explains it, and is the help text of its metric in [Server.Metrics].
type Stats struct {
	// Zone is the total over all zones. Its counters include those that have ended.
	stats.Zone

	Zones                int `help:"Zones that are open."`
	Connections          int `help:"Connections that are open."`
	Handshakes           int `help:"Connections that are on their way into a zone."`
	WebTransportSessions int `help:"Connections that are in a zone, by transport." transport:"webtransport"`
	WebSocketSessions    int `help:"Connections that are in a zone, by transport." transport:"websocket"`
	QueuedBytes          int `help:"Bytes that wait for clients, and count against Limits.QueuedBytes."`

	OpenedZones uint64 `help:"Times that a zone was opened."`
	StuckZones  uint64 `help:"Zones given up because the game's code did not return within Limits.HookTimeout."`
	Panics      uint64 `help:"Panics in the game's code, in a zone or in a function of the server's options."`
	Fallbacks   uint64 `help:"Clients that joined over WebSocket although WebTransport was on offer."`

	RefusedConnections    uint64 `help:"Connections refused because the server was at Limits.Connections."`
	RefusedAddresses      uint64 `help:"Connections refused because their address was at Limits.ConnectionsPerAddress."`
	RefusedHandshakes     uint64 `help:"Connections refused because the server was at Limits.Handshakes."`
	RefusedZones          uint64 `help:"Zones not opened because of Limits.Zones, or because too many earlier runs are stuck."`
	RefusedAddressPlayers uint64 `help:"Joins refused because their address was at Limits.PlayersPerAddress."`
	RefusedAddressZones   uint64 `help:"Zones not opened because the client's address was at Limits.ZonesPerAddress."`
	RefusedSavedZones     uint64 `help:"New persistent zones refused because the store was at Limits.SavedZones."`
	HelloTimeouts         uint64 `help:"Connections that sent no hello within Limits.HelloTimeout."`
	AuthTimeouts          uint64 `help:"Joins for which Authenticate or AllowZone did not answer within Limits.AuthTimeout."`
	InboxOverflows        uint64 `help:"Connections ended for sending more in one tick than Limits.InboxBytes allows."`
	ShedClients           uint64 `help:"Clients cut off for having the most queued when the server reached Limits.QueuedBytes."`

	RefusedOrigins     uint64 `help:"Requests from a page whose origin is not allowed."`
	RefusedHellos      uint64 `help:"Hellos that were malformed, or for another version, game or schema."`
	RefusedData        uint64 `help:"Joins whose join data, parameters, filter or party was out of bounds."`
	FailedQuickMatches uint64 `help:"Quick matches that found no room, and could not open one."`
	RefusedTokens      uint64 `help:"Joins whose token Authenticate refused."`
	RefusedTickets     uint64 `help:"Tickets that were forged, used or expired. The client then goes by its token."`
	RefusedNames       uint64 `help:"Joins to a zone that cannot exist, to a room that is not open, or that AllowZone refused."`
	RefusedCodeGuesses uint64 `help:"Joins from an address that had tried too many wrong room codes."`
	RefusedForStore    uint64 `help:"Joins refused because the store was failing."`
	AuthFailures       uint64 `help:"Joins for which Authenticate or AllowZone was unavailable."`

	StalledConnections uint64 `help:"Connections ended because the client stopped reading."`
	OversizeFrames     uint64 `help:"Connections ended because a frame was too large."`
	DroppedDatagrams   uint64 `help:"Datagrams that found their connection's queue full, counted when the connection ends."`

	Redirects     uint64 `help:"Hellos sent on to their zone's server in a cluster, or sent back to wait for one."`
	ClusterErrors uint64 `help:"Times that the cluster could not be asked where a zone is."`
	LostZones     uint64 `help:"Zones stopped because the server's lease in the cluster had ended."`

	DroppedLogRecords   uint64 `help:"Log records dropped because the logger was too far behind."`
	DroppedCaptureLines uint64 `help:"Lines of a packet capture dropped because the disk was slow or full, or the file at its limit."`
}

// Stats returns the server's readings. A zone's are at most one tick old.
func (s *Server) Stats() Stats {
	s.mu.Lock()
	defer s.mu.Unlock()
	st := s.stats
	st.Zones = len(s.zones)
	st.Connections = len(s.connections)
	st.DroppedLogRecords = s.log.dropped.Load()
	st.DroppedCaptureLines = s.capture.Dropped()
	st.QueuedBytes = s.queued.Used()
	st.ShedClients = s.queued.Shed()
	st.RefusedSavedZones = s.gate.RefusedSavedZones()
	transportStats := s.transport.Stats()
	st.RefusedOrigins = transportStats.RefusedOrigins
	st.RefusedHandshakes += transportStats.RefusedHandshakes
	st.HelloTimeouts += transportStats.ExpiredHandshakes
	for _, z := range s.zones {
		addZone(&st.Zone, z.readings(), true)
	}
	return st
}

// kindBytes returns what all zones, open and ended, have sent of each of the game's kinds.
func (s *Server) kindBytes() []uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	totals := slices.Clone(s.endedKindBytes)
	for _, z := range s.zones {
		z.addKindBytes(totals)
	}
	return totals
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
	to := reflect.ValueOf(total).Elem()
	from := reflect.ValueOf(z)
	for i := range to.NumField() {
		switch sum := to.Field(i); {
		case sum.CanUint():
			sum.SetUint(sum.Uint() + from.Field(i).Uint())
		case open:
			sum.SetInt(sum.Int() + from.Field(i).Int())
		}
	}
}
