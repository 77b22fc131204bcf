package protocol

import (
	"fmt"
	"strings"

	"github.com/tactus-netcode/tactus/internal/wire"
)

// The codes of a goodbye. The root package documents and exports them.
const (
	CodeVersion     = "version"
	CodeCapability  = "capability"
	CodeSchema      = "schema"
	CodeAuth        = "auth"
	CodeUnavailable = "unavailable"
	CodeInvalid     = "invalid"
	CodeNoZone      = "no_zone"
	CodeFull        = "full"
	CodeRefused     = "refused"
	CodeKicked      = "kicked"
	CodeReplaced    = "replaced"
	CodeLeft        = "left"
	CodeMalformed   = "malformed"
	CodeLimit       = "limit"
	CodeSlow        = "slow"
	CodeTimeout     = "timeout"
	CodeUnreachable = "unreachable"
	CodeExhausted   = "exhausted"
	CodeClosed      = "closed"
	CodeFailed      = "failed"
	CodeShutdown    = "shutdown"
)

// maxReason is the most bytes of a reason or error that travel. The rest is cut off.
const maxReason = 1024

// Final returns a goodbye after which the client does not connect again.
func Final(code, format string, args ...any) *wire.Goodbye {
	return &wire.Goodbye{Code: code, Reason: fmt.Sprintf(format, args...)}
}

// Retryable returns a goodbye after which a client that has been playing connects again.
func Retryable(code, format string, args ...any) *wire.Goodbye {
	return &wire.Goodbye{Code: code, Reason: fmt.Sprintf(format, args...), Retry: true}
}

// ShuttingDown is the goodbye of a server that is stopping.
func ShuttingDown() *wire.Goodbye { return Retryable(CodeShutdown, "the server is shutting down") }

// AddGoodbye makes an envelope the last of its connection.
func AddGoodbye(out *wire.ServerEnvelope, why *wire.Goodbye) {
	out.HasGoodbye = true
	out.Goodbye = *why
	out.Goodbye.Reason = Printable(why.Reason)
}

// Refuse answers a hello with a goodbye, and closes the connection.
func Refuse(c Conn, why *wire.Goodbye) {
	var out wire.ServerEnvelope
	AddGoodbye(&out, why)
	c.SendReliable(out.Append(nil))
	c.Close()
}

// Redirect tells a client where to say hello instead, and closes the connection.
func Redirect(c Conn, to wire.Redirect) {
	out := wire.ServerEnvelope{Redirect: to, HasRedirect: true}
	c.SendReliable(out.Append(nil))
	c.Close()
}

// Printable makes a game's text fit a protobuf string of bounded size.
func Printable(s string) string { return strings.ToValidUTF8(s[:min(len(s), maxReason)], "\uFFFD") }
