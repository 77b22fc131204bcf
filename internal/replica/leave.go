package replica

import (
	"time"

	"github.com/tactus-netcode/tactus/internal/wire"
)

// LeaveTimeout bounds all that a driver does for a [Leave].
const LeaveTimeout = 3 * time.Second

// A Leave ends the session of a client that has closed between two connections, whose seat would otherwise be held
// until the session timed out. A driver connects to URL, sends Hello, and waits for an answer or the connection's end.
// It does not try again.
type Leave struct {
	URL string

	hello     wire.Hello
	redirects int
}

// Hello returns the only envelope to send.
func (l *Leave) Hello() []byte {
	out := wire.ClientEnvelope{Hello: l.hello, HasHello: true}
	return out.Append(nil)
}

// Follow reports whether the server's answer says that the session is on another server. URL is then that server's.
func (l *Leave) Follow(answer []byte) bool {
	var in wire.ServerEnvelope
	if in.Unmarshal(answer) != nil || in.Redirect.URL == "" || in.Redirect.Moved || l.redirects == maxRedirects {
		return false
	}
	l.redirects++
	l.URL = in.Redirect.URL
	return true
}
