package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tactus-netcode/tactus/internal/wire"
)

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

// streamOnly reports whether datagrams ride on the stream, and so have no limit on their size.
func (r Route) streamOnly() bool { return r.Transport == "websocket" }

// The codes of a goodbye.
const (
	CodeVersion     = "version"     // no protocol version in common
	CodeCapability  = "capability"  // a required capability is missing
	CodeSchema      = "schema"      // built for another game, or another schema of it
	CodeAuth        = "auth"        // the token or ticket was refused
	CodeNoZone      = "no_zone"     // there is no such zone, and none will be opened
	CodeFull        = "full"        // the zone or the server has no room
	CodeRefused     = "refused"     // the game refused the join
	CodeKicked      = "kicked"      // the game removed the player
	CodeReplaced    = "replaced"    // another connection took the player over
	CodeLeft        = "left"        // the client chose to go
	CodeMalformed   = "malformed"   // a packet broke the protocol
	CodeLimit       = "limit"       // the client sent too much
	CodeSlow        = "slow"        // the client did not take what it was sent
	CodeTimeout     = "timeout"     // the peer fell silent
	CodeUnreachable = "unreachable" // no connection could be made or kept
	CodeExhausted   = "exhausted"   // a counter of the session is used up
	CodeClosed      = "closed"      // the zone ended
	CodeFailed      = "failed"      // the zone's code panicked, or its save did not load
	CodeShutdown    = "shutdown"    // the server is stopping
)

func farewell(code, format string, args ...any) *wire.Goodbye {
	return &wire.Goodbye{Code: code, Reason: fmt.Sprintf(format, args...)}
}

func retryable(g *wire.Goodbye) *wire.Goodbye {
	g.Retry = true
	return g
}

// Refuse answers a hello with a goodbye, and closes the connection.
func Refuse(c Conn, g *wire.Goodbye) {
	out := wire.ServerEnvelope{Goodbye: *g, HasGoodbye: true}
	out.Goodbye.Reason = printable(g.Reason)
	c.SendReliable(out.Append(nil))
	c.Close()
}

// Redirect tells a client where to say hello instead, and closes the connection.
func Redirect(c Conn, to wire.Redirect) {
	out := wire.ServerEnvelope{Redirect: to, HasRedirect: true}
	c.SendReliable(out.Append(nil))
	c.Close()
}

// ReadHello decodes the first envelope of a connection. The hello shares no memory with b.
func ReadHello(b []byte) (*wire.Hello, *wire.Goodbye) {
	var in wire.ClientEnvelope
	if err := in.Unmarshal(slices.Clone(b)); err != nil {
		return nil, farewell(CodeMalformed, "%v", err)
	}
	if !in.HasHello {
		return nil, farewell(CodeMalformed, "the first packet must be a hello")
	}
	return &in.Hello, nil
}

func hasClockSync(capabilities []string) bool {
	return slices.Contains(capabilities, wire.CapabilityClockSync)
}

// printable makes a game's text fit a protobuf string of bounded size.
func printable(s string) string { return strings.ToValidUTF8(s[:min(len(s), maxReason)], "\uFFFD") }
