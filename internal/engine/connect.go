package engine

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/clock"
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
	// maxRedirects bounds those followed at once, one after another. Past it they count as failed attempts.
	maxRedirects = 4
)

// connection is how a replica gets and stays connected.
type connection struct {
	status Status
	ended  *wire.Goodbye

	url, zone, ticket string
	otherURLs         []string
	secret            []byte
	applied           clock.SnapshotID // from a saved session, until there is a world
	playerID          uint64
	greeter           greeter

	conn     Conn
	welcomed bool // on this connection
	heardAt  clock.Instant
	timeout  time.Duration

	dialAt              clock.Instant // Never while dialling or connected
	lostAt              clock.Instant
	attempts, redirects int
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
	r.calls.Push(func() {
		for _, f := range r.onStatus {
			f(status)
		}
	})
}

// Dial reports whether the driver should make a connection now, and where to.
func (r *Replica) Dial(now clock.Instant) (url string, ok bool) {
	if r.now = max(r.now, now); r.dialAt > r.now {
		return "", false
	}
	r.dialAt = clock.Never
	return r.url, true
}

// Connected gives the replica the connection that it asked for, and says hello.
func (r *Replica) Connected(now clock.Instant, conn Conn, route Route, token string) {
	if r.now = max(r.now, now); r.ended != nil {
		conn.Close()
		return
	}
	r.conn, r.welcomed, r.heardAt, r.stats.Transport = conn, false, r.now, route.Transport
	if route.FellBack {
		r.stats.Fallbacks++
	}
	out := r.envelope()
	out.Epoch = 0
	out.Hello, out.HasHello = r.hello(), true
	out.Hello.Token = token
	r.send(true)
}

// hello returns the next hello, without a token.
func (r *Replica) hello() wire.Hello {
	h := r.greeter.next()
	h.Zone = r.zone
	h.CreateRoom = r.options.CreateRoom && r.zone == ""
	h.Ticket = r.ticket
	h.InputWindowMs = wholeMs(r.options.InputWindow)
	h.ReorderGraceMs = wholeMs(r.options.ReorderGrace)
	h.Resume, h.HasResume = r.resumption(), r.secret != nil
	if g := r.options.Game; g != nil {
		h.Game, h.SchemaHash = g.name, g.hash
	}
	return h
}

func (r *Replica) resumption() wire.Resume {
	resume := wire.Resume{
		Secret: slices.Clone(r.secret), AppliedSnapshotID: r.applied, DeliveredMessageSequence: r.delivered, Attempt: r.greeter.attempt,
	}
	if r.world != nil {
		resume.AppliedSnapshotID = r.world.stage.Floor()
	}
	return resume
}

// Disconnected says that a connection has ended or, with a nil conn, that dialling failed. One that the replica has
// itself let go of is ignored.
func (r *Replica) Disconnected(now clock.Instant, conn Conn, cause string) {
	if r.now = max(r.now, now); conn == r.conn && r.ended == nil {
		r.lose(retryable(farewell(CodeUnreachable, "%s", cause)))
	}
}

// lose lets go of the connection, and plans the next attempt if there is to be one. A first join is not retried: its
// caller is waiting to hear why.
func (r *Replica) lose(why *wire.Goodbye) {
	joining := r.Status() == StatusConnecting
	tired := r.status == StatusReconnecting && r.now.Sub(r.lostAt) >= cmp.Or(r.options.GiveUpAfter, defaultGiveUp)
	// A saved session is worth a few attempts. So is a server that the client was sent on to: it may have died, and
	// the one that sent it there will know better by now.
	hopeful := (r.secret != nil || r.url != r.options.URL) && r.attempts < maxRedirects
	if !why.Retry || joining && !hopeful || tired {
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
	r.conn, r.welcomed = nil, false
}

// interrupt starts the time that reconnecting may take.
func (r *Replica) interrupt() {
	if r.status == StatusPlaying {
		r.lostAt = r.now
		r.setStatus(StatusReconnecting)
	}
}

func (r *Replica) end(why *wire.Goodbye) {
	if r.disconnect(); why.Code != CodeLeft {
		r.playOut()
	}
	r.ended, r.dialAt = why, clock.Never
	r.resetMail()
	r.setStatus(StatusClosed)
}

// Close leaves the zone for good.
func (r *Replica) Close() {
	if r.ended != nil {
		return
	}
	why := farewell(CodeLeft, "the client left")
	if r.welcomed {
		out := r.envelope()
		out.Goodbye, out.HasGoodbye = *why, true
		r.send(true)
	}
	r.end(why)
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
			Zone: r.zone, URL: r.url, Ticket: r.ticket, Resume: r.resumption(), HasResume: r.secret != nil, Outbox: r.outbox.Kept(),
		}
		b = saved.Append(nil)
	}
	r.end(farewell(CodeLeft, "the client was suspended"))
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
	if saved.HasResume {
		r.secret, r.applied, r.greeter.attempt = saved.Resume.Secret, saved.Resume.AppliedSnapshotID, saved.Resume.Attempt
		r.delivered, r.received = saved.Resume.DeliveredMessageSequence, saved.Resume.DeliveredMessageSequence
	}
	for i, msg := range saved.Outbox {
		if i == 0 {
			r.outbox.Newest = msg.MessageSequence - 1
		}
		r.keep(msg)
		r.lastIntent = max(r.lastIntent, msg.IntentSequence)
	}
	return nil
}

func (r *Replica) receiveGoodbye(g wire.Goodbye) {
	if g.Schema != "" && r.options.Game != nil {
		g.Reason += ": " + state.Difference(r.game.schema, g.Schema)
	}
	if g.Schema = ""; g.Code == CodeShutdown {
		r.playOut()
	}
	r.lose(&g)
}

func (r *Replica) receiveRedirect(to *wire.Redirect) {
	if r.redirects++; r.redirects > maxRedirects {
		r.redirects = 0
		r.lose(retryable(farewell(CodeUnreachable, "redirected more than %d times in a row", maxRedirects)))
		return
	}
	r.disconnect()
	r.interrupt()
	if to.Moved {
		r.secret, r.ticket = nil, ""
		r.greeter.reconnecting = true
		r.resetMail()
	}
	r.zone, r.url, r.ticket, r.dialAt = cmp.Or(to.Zone, r.zone), cmp.Or(to.URL, r.url), cmp.Or(to.Ticket, r.ticket), r.now
}
