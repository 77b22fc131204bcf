// Package protocol holds the rules that both ends of a connection follow, above the bytes of package wire: the
// handshake, goodbyes, input batches and the numbering of messages.
package protocol

// A Conn carries envelopes to the peer. No method blocks, calls back into the engine, or keeps the bytes.
type Conn interface {
	SendDatagram(b []byte)
	SendReliable(b []byte)
	// Congested reports whether what was sent before is still waiting to leave.
	Congested() bool
	// Close ends the connection, after what is on the reliable channel has been delivered.
	Close()
}

// A Route says how a connection is carried.
type Route struct {
	// Transport is "webtransport" or "websocket".
	Transport string
	// FellBack says that WebTransport was wanted and could not be had.
	FellBack bool
}

// StreamOnly reports whether datagrams ride on the stream. They then have no limit on their size, and are never lost.
func (r Route) StreamOnly() bool { return r.Transport == "websocket" }
