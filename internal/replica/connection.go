package replica

import (
	"cmp"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// A Status is where a client stands with its server.
type Status string

// The statuses.
const (
	StatusConnecting   Status = "connecting"
	StatusPlaying      Status = "playing"
	StatusQueued       Status = "queued"
	StatusBrowsing     Status = "browsing"
	StatusReconnecting Status = "reconnecting"
	StatusClosed       Status = "closed"
)

// isJoined reports whether a client of this status is in a zone, and has what it came for.
func (s Status) isJoined() bool {
	return s == StatusPlaying || s == StatusQueued || s == StatusBrowsing
}

// Status returns where the client stands.
func (r *Replica) Status() Status { return r.status }

// Ended returns why the client has closed, or nil.
func (r *Replica) Ended() *wire.Goodbye { return r.ended }

func (r *Replica) setStatus(status Status) {
	if r.status != status {
		r.status = status
		r.queueStatus(status)
	}
}

func (r *Replica) queueStatus(status Status) {
	r.callbacks.later(func() { r.callbacks.status(status) })
}

// nextDialAt returns when the driver will be asked to dial.
func (r *Replica) nextDialAt() clock.Instant {
	switch {
	case r.dialer.current != nil:
		return clock.Never
	case r.socket.isOpen():
		return r.socket.fallback.spareAt()
	}
	return r.dialer.nextAt
}

// Dial reports whether the driver should make a connection now, and where to.
func (r *Replica) Dial(now clock.Instant) (Dial, bool) {
	r.advanceClock(now)
	if r.nextDialAt() > r.now {
		return Dial{}, false
	}
	return r.dialer.start(r.now, r.socket.fallback.blamesTransport(), r.socket.isOpen()), true
}

// Connected gives the replica the connection that it asked for, and says hello.
func (r *Replica) Connected(now clock.Instant, conn protocol.Conn, route protocol.Route, token string) {
	r.advanceClock(now)
	dial := r.dialer.finish(r.now)
	// While the driver dialled, the client may have closed, heard from its old connection, or been sent elsewhere.
	if r.ended != nil || r.socket.isResponsive(r.now) || dial.URL != r.dialer.url {
		conn.Close()
		return
	}
	if r.socket.isOpen() {
		r.dropSilentConnection()
	}
	r.dialer.cancelNext()
	r.dialer.avoidWebTransport = dial.WebSocket
	r.socket.open(r.now, conn)
	if r.options.ChoosesTransport && !route.StreamOnly() {
		r.socket.fallback = newFallback(r.now, r.now.Sub(dial.at), dial.isSpare)
	}
	r.counters.Transport = route.Transport
	if route.FellBack || dial.WebSocket {
		r.counters.Fallbacks++
	}
	r.useToken(token)
	r.sendHello()
}

func (r *Replica) dropSilentConnection() {
	if r.socket.welcomed {
		// The server keeps a session only for a client that it has heard from, and the stream may still carry.
		r.messages.oweAck()
		r.flushMessages()
	}
	r.disconnect()
}

// useToken takes the token for a hello. Messages that were sent during a move belong to no session yet, so the server
// cannot keep them from another account, and a new token may be another account's.
func (r *Replica) useToken(token string) {
	if token != r.greeter.token && !r.greeter.canResume() && r.messages.hasUnacknowledged() {
		if r.dialer.attempts == 0 {
			// The move's ticket is fresh, so the old token will do.
			return
		}
		r.resetMessages()
		r.queueMissed()
	}
	r.greeter.token = token
}

func (r *Replica) sendHello() {
	out := r.socket.envelope(0)
	out.HasHello = true
	out.Hello = r.nextHello()
	out.Hello.Token = r.greeter.token
	r.socket.send(true)
}

// Disconnected says that a connection has ended or, with a nil conn, that dialling failed. One that the replica has
// itself let go of is ignored.
func (r *Replica) Disconnected(now clock.Instant, conn protocol.Conn, cause string) {
	r.advanceClock(now)
	if conn == nil {
		dial := r.dialer.finish(r.now)
		if dial.isSpare {
			r.socket.fallback.spareFailed(r.now)
			return
		}
	}
	if conn == r.socket.conn && r.ended == nil {
		r.loseConnection(protocol.Retryable(protocol.CodeUnreachable, "%s", cause))
	}
}

// loseConnection lets go of the connection, and either plans the next attempt or closes the client.
func (r *Replica) loseConnection(why *wire.Goodbye) {
	gotNoAnswer := why.Code == protocol.CodeUnreachable || why.Code == protocol.CodeTimeout
	r.dialer.avoidWebTransport = gotNoAnswer && r.socket.fallback.blamesTransport()
	if !r.dialer.shouldRetry(r.now, why, r.status, r.greeter.hasSeat()) {
		r.end(why)
		return
	}
	r.disconnect()
	r.dialer.backOff(r.now, r.status == StatusConnecting)
}

// disconnect closes a connection that another is to follow. If the client was playing, its time to reconnect starts.
func (r *Replica) disconnect() {
	r.socket.close()
	if r.status.isJoined() {
		r.dialer.since = r.now
		r.setStatus(StatusReconnecting)
	}
}

// end closes the client for good.
func (r *Replica) end(why *wire.Goodbye) {
	r.socket.close()
	r.dialer.cancelNext()
	r.ended = why
	r.status = StatusClosed
	if r.messages.hasUndelivered() {
		r.callbacks.later(r.callbacks.missed)
	}
	s := r.session
	if s == nil || s.isService || why.Code == protocol.CodeLeft {
		r.resetMessages()
		r.queueStatus(StatusClosed)
		return
	}
	r.callbacks.later(func() {
		// The final state queues calls of its own, and the game is to hear of the end after those.
		r.deliverFinalState(s)
		r.queueStatus(StatusClosed)
	})
	r.resetMessages()
}

func (r *Replica) receiveGoodbye(why wire.Goodbye) {
	if why.Schema != "" && r.options.Game != nil {
		// With both schemas at hand, the client can name the very field.
		why.Reason = cmp.Or(r.schemaFault(why.Schema), why.Reason)
	}
	why.Schema = ""
	if s := r.session; s != nil && why.Code == protocol.CodeShutdown {
		r.callbacks.later(func() { r.deliverRestOfLog(s) })
	}
	if !r.socket.welcomed {
		// A refusal has come through, so the transport is not at fault.
		r.socket.fallback = fallback{}
	}
	r.loseConnection(&why)
}

func (r *Replica) receiveRedirect(to *wire.Redirect) {
	ok := r.dialer.redirect(r.now, to.URL)
	if !ok {
		r.loseConnection(protocol.Retryable(protocol.CodeUnreachable, "redirected more than %d times in a row", maxRedirects))
		return
	}
	r.disconnect()
	r.greeter.redirected(to, r.dialer.url)
	if !to.Moved {
		return
	}
	// What was meant for the old zone does not go to the new one.
	if r.messages.hasUndelivered() {
		r.queueMissed()
	}
	r.resetMessages()
}
