package engine

import (
	"fmt"
	"strings"

	"github.com/tactus-netcode/tactus/internal/wire"
)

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
	CodeUnavailable = "unavailable" // the token could not be checked just now
	CodeShutdown    = "shutdown"    // the server is stopping
)

func farewell(code, format string, args ...any) *wire.Goodbye {
	return &wire.Goodbye{Code: code, Reason: fmt.Sprintf(format, args...)}
}

func retryable(g *wire.Goodbye) *wire.Goodbye {
	g.Retry = true
	return g
}

// ShuttingDown is the goodbye of a server that is stopping.
func ShuttingDown() *wire.Goodbye {
	return retryable(farewell(CodeShutdown, "the server is shutting down"))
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

// printable makes a game's text fit a protobuf string of bounded size.
func printable(s string) string { return strings.ToValidUTF8(s[:min(len(s), maxReason)], "\uFFFD") }
