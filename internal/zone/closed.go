package zone

import (
	"slices"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/budget"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/internal/zone/snapshot"
)

// A closedSession is what is left of a session that is over. It tells a client that comes back what it missed, and
// then why the session ended or where to go. Without it, such a client would join as a new player.
//
// With neither a goodbye nor a redirect, its player has moved, and the redirect waits for the profile's commit.
type closedSession struct {
	credentials credentials
	messages    *messages
	ending      *snapshot.Ending
	ackedInput  clock.InputSequence

	goodbye  *wire.Goodbye
	redirect *wire.Redirect
	// pose is set if the player has moved, in case it is sent back.
	pose pose

	socket  *socket // open only while the redirect waits
	heardAt clock.Instant
	share   *budget.Share
}

// close ends a session. Its client is told nothing yet.
func (s *session) close(e *env, goodbye *wire.Goodbye) *closedSession {
	s.life.finish()
	s.messages.dropHeld()
	moment := e.ticker.moment()
	return &closedSession{
		credentials: s.credentials,
		messages:    s.messages,
		ending:      s.stream.End(e.packer, &moment, s.lastState),
		ackedInput:  s.inputs.queue.Acked,
		goodbye:     goodbye,
		socket:      s.socket,
		heardAt:     e.ticker.now,
		share:       s.share,
	}
}

// sendRest sends all that the client has not acknowledged, and the goodbye or the redirect if there is one.
func (c *closedSession) sendRest(e *env) {
	defer c.ending.DropBaseline()
	c.messages.flush(e, c.socket)
	if !c.socket.isOpen() {
		return
	}
	out := e.envelope()
	moment := e.ticker.moment()
	c.ending.Write(e.packer, &moment, out)
	if c.goodbye != nil {
		c.sendWithGoodbye(e, out)
		return
	}
	if out.HasRepair {
		c.socket.Transmit(e.encode(), true)
	}
	if c.redirect != nil {
		c.socket.redirect(*c.redirect)
	}
}

// sendWithGoodbye has the goodbye ride with the last state, so that the client does not take that for the start of play.
func (c *closedSession) sendWithGoodbye(e *env, out *wire.ServerEnvelope) {
	protocol.AddGoodbye(out, c.goodbye)
	packet := e.encode()
	if len(packet) > wire.MaxServerFrame {
		c.socket.sayGoodbye(e, tooLarge(e, c.credentials.player, len(packet)))
		return
	}
	c.socket.sendLast(packet)
}

// sendOn sends the client to the zone that its player has moved to, now or when it comes back.
func (c *closedSession) sendOn(to wire.Redirect) {
	to.Moved = true
	c.redirect = &to
	c.socket.redirect(to)
}

// answer welcomes a client that has proved itself, only to send it the rest.
func (c *closedSession) answer(e *env, to *socket, hello *wire.Hello) (refusal *wire.Goodbye) {
	refusal = c.credentials.accept(hello)
	if refusal != nil {
		return refusal
	}
	c.socket.sayGoodbye(e, wentOnElsewhere(!hello.HasResume))
	c.socket = to
	c.heardAt = e.ticker.now
	c.ending.Resume(hello.Resume.AppliedSnapshotID)
	w := c.credentials.welcome(e, hello)
	if hello.HasResume {
		w.Resumed = true
		w.AppliedSnapshotID = c.ending.AppliedID()
		w.AcknowledgedSequence = c.ackedInput
		c.messages.resume(hello.Resume.DeliveredMessageSequence, w)
	} else {
		c.messages.channel.Outbox.Rewind()
	}
	to.Transmit(e.encode(), true)
	c.sendRest(e)
	return nil
}

func (c *closedSession) bytes() int { return c.messages.bytes() + c.ending.Bytes() }

// release is for when nobody can come back to it any more.
func (c *closedSession) release() {
	c.share.Close()
	c.ending.Release()
}

// ClosedSessions are what an ended zone has yet to tell the clients that may have missed its end. A driver keeps them
// for the rules' Linger. Of the world they hold only the last state, and nothing of the game's code. They are not safe
// for concurrent use.
type ClosedSessions struct {
	env      env
	sessions []*closedSession
}

// TakeClosedSessions returns those of a zone that is [Zone.Done], or nil if there is nobody to tell. They no longer
// count as the zone's queued bytes.
func (z *Zone) TakeClosedSessions() *ClosedSessions {
	c := new(ClosedSessions)
	for _, s := range z.roster.closed {
		s.share.Close()
		if s.goodbye != nil || s.redirect != nil {
			s.socket = nil
			c.sessions = append(c.sessions, s)
		}
	}
	z.roster.closed = nil
	if len(c.sessions) == 0 {
		return nil
	}
	c.env.init(z.env.rules, Host{Name: z.env.host.Name, Epoch: z.env.host.Epoch})
	c.env.ticker = z.env.ticker
	return c
}

// Name returns the zone's name.
func (c *ClosedSessions) Name() string { return c.env.host.Name }

// Bytes returns the size of the messages and events that the clients have not acknowledged.
func (c *ClosedSessions) Bytes() (n int) {
	for _, s := range c.sessions {
		n += s.bytes()
	}
	return n
}

// Holds is [Zone.Holds] for the zone as it ended.
func (c *ClosedSessions) Holds(hello *wire.Hello) bool {
	s := findClosed(c.sessions, hello)
	return s != nil && s.credentials.hasToken(hello)
}

// HoldsFor is [Zone.HoldsFor] for the zone as it ended.
func (c *ClosedSessions) HoldsFor(hello *wire.Hello, account string) bool {
	s := findClosed(c.sessions, hello)
	return s != nil && s.credentials.belongTo(hello, account)
}

// Answer tells the client of a session that they hold what it missed, and closes the connection.
func (c *ClosedSessions) Answer(conn protocol.Conn, route protocol.Route, hello *wire.Hello) {
	refusal := findClosed(c.sessions, hello).answer(&c.env, newSocket(&c.env, conn, route), hello)
	if refusal != nil {
		protocol.Refuse(conn, refusal)
	}
}

// findClosed returns the session whose secret or ticket a hello has, or nil.
func findClosed(sessions []*closedSession, hello *wire.Hello) *closedSession {
	i := slices.IndexFunc(sessions, func(s *closedSession) bool { return s.credentials.provedBy(hello) })
	if i < 0 {
		return nil
	}
	return sessions[i]
}
