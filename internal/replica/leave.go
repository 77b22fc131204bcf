package replica

import (
	"time"

	"github.com/tactus-netcode/tactus/internal/protocol"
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
	err := in.Unmarshal(answer)
	if err != nil || in.Redirect.URL == "" || in.Redirect.Moved || l.redirects == maxRedirects {
		return false
	}
	l.redirects++
	l.URL = in.Redirect.URL
	return true
}

// Close leaves the zone for good. The driver then asks [Replica.TakeLeave].
func (r *Replica) Close() {
	if r.ended != nil {
		return
	}
	why := protocol.Final(protocol.CodeLeft, "the client left")
	if r.socket.welcomed {
		out := r.socket.envelope(r.session.epoch)
		out.HasGoodbye = true
		out.Goodbye = *why
		r.socket.send(true)
	}
	// A session whose first welcome has not come needs no Leave: the server ends it with its connection.
	serverWasTold := r.socket.welcomed && r.socket.isResponsive(r.now)
	if !serverWasTold && r.greeter.hasSeat() {
		r.leave = &Leave{URL: r.greeter.homeURL, hello: r.nextHello()}
		r.leave.hello.Leave = true
	}
	r.end(why)
}

// TakeLeave returns, once, what is left to do for a client that closed with no connection to say so on. Otherwise it
// returns nil.
func (r *Replica) TakeLeave() *Leave {
	leave := r.leave
	r.leave = nil
	return leave
}
