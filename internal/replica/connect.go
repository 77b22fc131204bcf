package replica

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// A Status is where a client stands with its server.
type Status string

// The statuses.
const (
	StatusConnecting   Status = "connecting"
	StatusPlaying      Status = "playing"
	StatusReconnecting Status = "reconnecting"
	StatusClosed       Status = "closed"
)

const (
	firstBackoff, longestBackoff = 100 * time.Millisecond, 2 * time.Second
	defaultGiveUp                = 2 * time.Minute
	// joinPatience is how long a first join goes on while the server says that it is unavailable.
	joinPatience = 15 * time.Second
	// maxRedirects bounds those followed at once, one after another. Past it they count as failed attempts.
	maxRedirects = 4
)

// connection is how a replica gets and stays connected.
type connection struct {
	status Status
	ended  *wire.Goodbye

	url, zone, ticket string
	homeURL           string // of the server that has the session or takes the ticket, wherever attempts have led since
	otherURLs         []string
	token             string // of the newest hello
	secret            []byte
	applied           clock.SnapshotID // from a saved session, until there is a world
	playerID          uint64
	greeter           greeter

	conn     protocol.Conn
	welcomed bool // on this connection
	heardAt  clock.Instant
	timeout  time.Duration
	watchdog watchdog
	// avoidWebTransport lasts from a fall-back until a connection is lost, so that a move does not wait for it again.
	avoidWebTransport bool

	dialAt              clock.Instant // Never while dialling or connected
	dial                *Dial         // the one under way; there are never two
	lostAt              clock.Instant // or when the first join began
	attempts, redirects int
	leave               *Leave
}

// A Dial is a connection that the driver is to make.
type Dial struct {
	URL string
	// WebSocket rules out WebTransport, which has opened and then not carried.
	WebSocket bool

	at      clock.Instant
	isSpare bool // it is made beside a connection that has fallen silent
}

// Status returns where the client stands.
func (r *Replica) Status() Status { return cmp.Or(r.status, StatusConnecting) }

// Ended returns why the client has closed, or nil.
func (r *Replica) Ended() *wire.Goodbye { return r.ended }

func (r *Replica) setStatus(status Status) {
	if r.Status() == status {
		return
	}
	r.status = status
	r.announce(status)
}

func (r *Replica) announce(status Status) {
	r.calls.Push(func() {
		for _, f := range r.onStatus {
			f(status)
		}
	})
}

// nextDialAt returns when the driver will be asked to dial.
func (c *connection) nextDialAt() clock.Instant {
	switch {
	case c.dial != nil:
		return clock.Never
	case c.conn != nil:
		return c.watchdog.spareAt()
	}
	return c.dialAt
}

// Dial reports whether the driver should make a connection now, and where to.
func (r *Replica) Dial(now clock.Instant) (Dial, bool) {
	r.now = max(r.now, now)
	if r.nextDialAt() > r.now {
		return Dial{}, false
	}
	r.dialAt = clock.Never
	r.dial = &Dial{URL: r.url, WebSocket: r.avoidWebTransport || r.watchdog.blamesTransport(), at: r.now, isSpare: r.conn != nil}
	return *r.dial, true
}

// Connected gives the replica the connection that it asked for, and says hello.
func (r *Replica) Connected(now clock.Instant, conn protocol.Conn, route protocol.Route, token string) {
	r.now = max(r.now, now)
	dial := cmp.Or(r.dial, &Dial{URL: r.url, at: r.now})
	r.dial = nil
	recovered := r.conn != nil && r.now < r.watchdog.silentAt()
	if r.ended != nil || recovered || dial.URL != r.url {
		conn.Close()
		return
	}
	if r.conn != nil {
		r.giveWay()
	}
	r.conn = conn
	r.heardAt = r.now
	r.dialAt = clock.Never
	r.avoidWebTransport = dial.WebSocket
	if r.options.ChoosesTransport && !route.StreamOnly() {
		r.watchdog = newWatchdog(r.now, r.now.Sub(dial.at), dial.isSpare)
	}
	r.stats.Transport = route.Transport
	if route.FellBack || dial.WebSocket {
		r.stats.Fallbacks++
	}
	r.adoptToken(token)
	out := r.envelope()
	out.Epoch = 0
	out.Hello, out.HasHello = r.hello(), true
	out.Hello.Token = r.token
	r.send(true)
}

// adoptToken takes the token for a hello. Messages that were sent during a move belong to no session yet, so the
// server cannot keep them from another account, and a new token may be another account's.
func (r *Replica) adoptToken(token string) {
	if token != r.token && r.secret == nil && len(r.Outbox.Kept()) > 0 {
		if r.attempts == 0 {
			// The move's ticket is fresh, so the old token will do.
			return
		}
		r.resetMail()
		r.missed()
	}
	r.token = token
}

// giveWay lets go of a silent connection, for its spare.
func (r *Replica) giveWay() {
	if r.welcomed {
		// The server keeps a session only for a client that it has heard from, and the stream may still carry.
		r.OwesAck = true
		r.flushMail()
	}
	r.disconnect()
	r.interrupt()
}

// hello returns the next hello, without a token.
func (r *Replica) hello() wire.Hello {
	h := r.greeter.next()
	h.Zone = r.zone
	h.CreateRoom = r.options.CreateRoom && r.zone == ""
	h.Ticket = r.ticket
	h.InputWindowMs = protocol.ToMillis(r.options.InputWindow)
	h.ReorderGraceMs = protocol.ToMillis(r.options.ReorderGrace)
	h.Resume, h.HasResume = r.resumption(), r.secret != nil
	if g := r.options.Game; g != nil {
		h.Game, h.SchemaHash = g.Name(), g.Hash()
	}
	return h
}

func (r *Replica) resumption() wire.Resume {
	resume := wire.Resume{
		Secret: slices.Clone(r.secret), AppliedSnapshotID: r.applied, DeliveredMessageSequence: r.Delivered, Attempt: r.greeter.attempt,
	}
	if r.world != nil {
		resume.AppliedSnapshotID = r.world.stage.Floor()
	}
	return resume
}

// Disconnected says that a connection has ended or, with a nil conn, that dialling failed. One that the replica has
// itself let go of is ignored.
func (r *Replica) Disconnected(now clock.Instant, conn protocol.Conn, cause string) {
	r.now = max(r.now, now)
	if conn == nil {
		dial := r.dial
		r.dial = nil
		if dial != nil && dial.isSpare {
			r.watchdog.spareFailed(r.now)
			return
		}
	}
	if conn == r.conn && r.ended == nil {
		r.lose(protocol.Retryable(protocol.CodeUnreachable, "%s", cause))
	}
}

// worthRetrying decides whether to connect again. A first join mostly does not: its caller is waiting to hear why.
func (r *Replica) worthRetrying(why *wire.Goodbye) bool {
	waited, giveUp := r.now.Sub(r.lostAt), cmp.Or(r.options.GiveUpAfter, defaultGiveUp)
	switch {
	case !why.Retry && why.Code != protocol.CodeUnavailable:
		return false
	case r.status == StatusPlaying:
		return true
	case r.status == StatusReconnecting:
		return waited < giveUp
	case why.Code == protocol.CodeUnavailable:
		return waited < min(giveUp, joinPatience)
	}
	// A saved session is worth a few attempts. So is a server that the client was sent on to: it may have died, and
	// the one that sent it there will know better by now.
	hopeful := r.secret != nil || r.ticket != "" || r.url != r.options.URL
	return r.avoidWebTransport || hopeful && r.attempts < maxRedirects
}

// lose lets go of the connection, and plans the next attempt if there is to be one.
func (r *Replica) lose(why *wire.Goodbye) {
	joining := r.Status() == StatusConnecting
	r.avoidWebTransport = (why.Code == protocol.CodeUnreachable || why.Code == protocol.CodeTimeout) && r.watchdog.blamesTransport()
	if !r.worthRetrying(why) {
		r.end(why)
		return
	}
	r.disconnect()
	r.interrupt()
	// The first attempt goes to the same server, and later ones round all that are known.
	urls := append([]string{r.options.URL}, r.otherURLs...)
	if r.attempts > 0 || joining {
		r.url = urls[r.attempts%len(urls)]
	}
	backoff := min(firstBackoff<<min(r.attempts, 8), longestBackoff)
	r.dialAt = r.now.Add(time.Duration(float64(backoff) * (0.5 + r.rand.Float64())))
	r.attempts++
}

func (r *Replica) disconnect() {
	if r.conn != nil {
		r.conn.Close()
	}
	r.conn = nil
	r.welcomed = false
	r.watchdog = watchdog{}
}

// interrupt starts the time that reconnecting may take.
func (r *Replica) interrupt() {
	if r.status == StatusPlaying {
		r.lostAt = r.now
		r.setStatus(StatusReconnecting)
	}
}

func (r *Replica) end(why *wire.Goodbye) {
	r.disconnect()
	r.ended = why
	r.dialAt = clock.Never
	r.status = StatusClosed
	w := r.world
	if w == nil || why.Code == protocol.CodeLeft {
		r.resetMail()
		r.announce(StatusClosed)
		return
	}
	r.calls.Push(func() {
		// This queues calls of its own, and the game is to hear of the end after those.
		w.showFinal()
		r.announce(StatusClosed)
	})
	r.resetMail()
}

// Close leaves the zone for good. The driver then asks [Replica.TakeLeave].
func (r *Replica) Close() {
	if r.ended != nil {
		return
	}
	why := protocol.Final(protocol.CodeLeft, "the client left")
	if r.welcomed {
		out := r.envelope()
		out.Goodbye, out.HasGoodbye = *why, true
		r.send(true)
	}
	// A session whose welcome has not come needs nothing: the server ends it with its connection.
	told := r.welcomed && r.now < r.watchdog.silentAt()
	if !told && (r.secret != nil || r.ticket != "") {
		r.leave = &Leave{URL: r.homeURL, hello: r.hello()}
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

// Suspend closes the replica without leaving the zone, and returns what a new one needs to go on with the session.
// That is nil if there is no session. The bytes hold its secret.
func (r *Replica) Suspend() []byte {
	if r.ended != nil {
		return nil
	}
	var b []byte
	if r.secret != nil || r.ticket != "" {
		saved := wire.SavedSession{
			Zone: r.zone, URL: r.url, Ticket: r.ticket, Resume: r.resumption(), HasResume: r.secret != nil, Outbox: r.Outbox.Kept(),
		}
		b = saved.Append(nil)
	}
	r.end(protocol.Final(protocol.CodeLeft, "the client was suspended"))
	return b
}

func (r *Replica) restore(b []byte) error {
	if len(b) == 0 {
		return nil
	}
	var saved wire.SavedSession
	if err := saved.Unmarshal(slices.Clone(b)); err != nil {
		return fmt.Errorf("the saved session: %w", err)
	}
	r.zone, r.url, r.ticket = saved.Zone, cmp.Or(saved.URL, r.url), saved.Ticket
	r.homeURL = r.url
	if saved.HasResume {
		r.secret = saved.Resume.Secret
		r.applied = saved.Resume.AppliedSnapshotID
		r.greeter.attempt = saved.Resume.Attempt
		r.Delivered = saved.Resume.DeliveredMessageSequence
		r.received = saved.Resume.DeliveredMessageSequence
	}
	if !saved.HasResume && len(saved.Outbox) > 0 {
		// These were sent during a move, and nothing says that the account is still the same.
		saved.Outbox = nil
		r.missed()
	}
	for i, msg := range saved.Outbox {
		if i == 0 {
			r.Outbox.Newest = msg.MessageSequence - 1
		}
		r.Enqueue(msg)
		r.SentIntent = max(r.SentIntent, msg.IntentSequence)
	}
	return nil
}

func (r *Replica) receiveGoodbye(g wire.Goodbye) {
	if g.Schema != "" && r.options.Game != nil {
		g.Reason += ": " + state.Difference(r.game.Schema(), g.Schema)
	}
	g.Schema = ""
	if g.Code == protocol.CodeShutdown {
		r.playOut()
	}
	if !r.welcomed {
		// A refusal has come through, so the transport is not at fault.
		r.watchdog = watchdog{}
	}
	r.lose(&g)
}

func (r *Replica) receiveRedirect(to *wire.Redirect) {
	r.redirects++
	if r.redirects > maxRedirects {
		r.redirects = 0
		r.lose(protocol.Retryable(protocol.CodeUnreachable, "redirected more than %d times in a row", maxRedirects))
		return
	}
	r.disconnect()
	r.interrupt()
	if to.Moved {
		r.secret = nil
		r.ticket = ""
		r.greeter.reconnecting = true
		r.resetMail()
	}
	r.zone, r.url, r.ticket, r.dialAt = cmp.Or(to.Zone, r.zone), cmp.Or(to.URL, r.url), cmp.Or(to.Ticket, r.ticket), r.now
	r.homeURL = r.url
}
