package engine

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/budget"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/stats"
)

// A Link is the driver's handle on one connection that a zone has admitted.
type Link struct {
	conn    Conn
	route   Route
	session *session
}

// Player returns whose connection it is.
func (l *Link) Player() *Player { return l.session.player }

// A session is the server's end of one client's counters: snapshot IDs, input sequences and messages. It outlives
// its connection for a while.
type session struct {
	zone    *Zone
	player  *Player
	secret  []byte
	ticket  []byte // that began it, if any; it stands in for the secret until the client has been heard
	attempt uint32 // of the newest hello that resumed it
	// token is a digest of the last one that was found to be the account's.
	token  [sha256.Size]byte
	client clientMark
	// share counts what the session has queued against the server's bound.
	share *budget.Share

	link      *Link // nil while there is no connection
	route     Route // of the last one
	heardAt   clock.Instant
	heard     bool // the client has sent something since its first hello, so it knows the secret
	announced bool // the game thinks of the player as connected
	// Once it is over, where its client is to go or else why it ended.
	redirect *wire.Redirect
	parting  *wire.Goodbye
	lastView *lastView // nil unless the session ends with the state

	inputWindow time.Duration
	measured    stats.Player

	packets, bytes, messages, pings bucket

	inbound
	outbound
	mail
	// held are reliable messages that wait, from a request on, until the outbox has room for its reply.
	held      order.Queue[heldMessage]
	heldBytes int
}

func newSession(p *Player, ticket []byte) *session {
	z := p.zone
	s := &session{zone: z, player: p, secret: z.host.Secret(), ticket: ticket, mail: newMail(z.rules.Game)}
	s.inputs.Stepped = z.tick
	// The session finds out that it has been shed when it next reports its size, which is within a tick.
	s.share = z.host.Queued.Open(func() {})
	s.ownedPool = state.NewPool(z.rules.Game.exact, 16)
	s.owned = s.ownedPool.Empty().Retain()
	return s
}

// begin welcomes the first connection of a session, with the bootstrap.
func (s *session) begin(l *Link, hello *wire.Hello) {
	// One that Join has kicked or moved is welcomed only for its messages and its goodbye.
	if s.player.leaving != nil {
		s.welcome(l, hello)
	} else {
		// The game's own rule of interest may panic, and must do so before there is a connection to answer for.
		s.lookAfresh()
		s.welcome(l, hello)
		s.bootstrap()
	}
	s.send(true)
}

// A clientMark is the client that a session last heard a hello from, and that hello's number.
type clientMark struct {
	id      uint64
	attempt uint32
}

func (c clientMark) sent(hello *wire.Hello) bool { return c.id != 0 && c.id == hello.ClientID }

// provedBy reports whether a hello has the session's secret or, lacking any, the ticket that began it.
func (s *session) provedBy(hello *wire.Hello) bool {
	if hello.HasResume {
		return subtle.ConstantTimeCompare(s.secret, hello.Resume.Secret) == 1
	}
	return hello.Ticket != "" && subtle.ConstantTimeCompare(s.ticket, []byte(hello.Ticket)) == 1
}

func (s *session) hasToken(hello *wire.Hello) bool {
	return s.token == sha256.Sum256([]byte(hello.Token))
}

// endedBy reports whether a hello that asks to leave speaks for the session. A client that missed its welcome has no
// secret to show.
func (s *session) endedBy(hello *wire.Hello) bool {
	if !s.heard {
		return s.provedBy(hello) || s.client.sent(hello)
	}
	return hello.HasResume && s.provedBy(hello) && hello.Resume.Attempt >= s.attempt
}

// reconnect answers a hello that has shown the session's secret or ticket.
func (s *session) reconnect(l *Link, hello *wire.Hello) (*Link, *wire.Goodbye) {
	replaced := farewell(CodeReplaced, "the session went on over another connection")
	switch {
	case !hello.HasResume && !s.heard:
		// It may be this hello that is the older one, so the other connection is free to resume.
		s.hangUp(retryable(replaced))
		s.beginAgain(l, hello)
	case !hello.HasResume || hello.Resume.Attempt < s.attempt:
		return nil, replaced
	default:
		s.hangUp(replaced)
		s.attempt = hello.Resume.Attempt
		s.resume(l, hello)
	}
	if s.parting != nil || s.player.gone {
		s.seeOff()
	} else {
		s.zone.welcomeBack(s, s.announced)
	}
	return l, nil
}

// beginAgain is for a client that missed its welcome.
func (s *session) beginAgain(l *Link, hello *wire.Hello) {
	s.ledger.Resume(0)
	s.outbox.Rewind()
	if s.player.gone {
		s.welcome(l, hello)
		s.send(true)
		return
	}
	s.forgetSnapshots()
	s.begin(l, hello)
}

func (s *session) resume(l *Link, hello *wire.Hello) {
	s.heard = true
	s.inputs.Abandon()
	s.ledger.Resume(hello.Resume.AppliedSnapshotID)
	s.dropBaselines()
	// A claim beyond what was sent is ignored; the client's next acknowledgement is checked like any other.
	_ = s.outbox.Acknowledge(hello.Resume.DeliveredMessageSequence)
	s.outbox.Rewind()

	w := s.welcome(l, hello)
	w.Resumed, w.AppliedSnapshotID, w.AcknowledgedSequence = true, s.ledger.Acked, s.inputs.Acked
	w.DeliveredMessageSequence, w.IntentSequence = s.delivered, s.newestIntent
	if forgotten := s.outbox.Forgotten(); forgotten > hello.Resume.DeliveredMessageSequence {
		w.DiscardedMessageSequence = forgotten
	}
	s.send(true)
}

// welcome attaches a connection, and leaves its welcome in the zone's envelope.
func (s *session) welcome(l *Link, hello *wire.Hello) *wire.Welcome {
	z, rules := s.zone, s.zone.rules
	s.link, s.route, l.session = l, l.route, s
	s.token = sha256.Sum256([]byte(hello.Token))
	s.client = clientMark{id: hello.ClientID, attempt: hello.Attempt}
	s.window = order.Window{}
	// The client sends again whatever has not been delivered.
	s.held, s.heldBytes = order.Queue[heldMessage]{}, 0
	s.heardAt, s.progressAt, s.pongs, s.earliness = z.now, z.now, s.pongs[:0], s.earliness[:0]
	s.inputWindow = min(cmp.Or(milliseconds(hello.InputWindowMs), rules.InputWindow), rules.InputWindow)
	grace := min(cmp.Or(milliseconds(hello.ReorderGraceMs), rules.ReorderGrace), maxReorderGrace)

	out := z.envelope()
	out.HasWelcome, out.Welcome = true, wire.Welcome{
		Version: wire.Version, Capabilities: []string{wire.CapabilityClockSync},
		Zone: z.host.Name, PlayerID: s.player.id, ResumeSecret: s.secret, Schema: rules.Game.schema,
		Schedule: wire.ScheduleOf(z.schedule), HasSchedule: true,
		InputWindowMs: wholeMs(s.inputWindow), ReorderGraceMs: wholeMs(grace), HeartbeatMs: wholeMs(rules.Heartbeat),
		TimeoutMs: wholeMs(rules.Timeout), LingerMs: wholeMs(rules.Linger), BaselineWindow: baselineWindow,
	}
	if z.host.OtherURLs != nil {
		out.Welcome.OtherURLs = append([]string(nil), z.host.OtherURLs()...)
	}
	return &out.Welcome
}

func milliseconds(ms uint32) time.Duration { return time.Duration(ms) * time.Millisecond }

func wholeMs(d time.Duration) uint32 { return uint32(max(0, min(d.Milliseconds(), 1<<32-1))) }

// envelope returns the zone's one outgoing envelope, emptied.
func (z *Zone) envelope() *wire.ServerEnvelope {
	z.out.Reset()
	z.out.Epoch = z.host.Epoch
	return &z.out
}

// send encodes the zone's envelope and sends it.
func (s *session) send(reliable bool) {
	s.zone.packet = s.zone.out.Append(s.zone.packet[:0])
	s.transmit(s.zone.packet, reliable)
}

func (s *session) transmit(b []byte, reliable bool) {
	if len(b) > wire.MaxServerFrame {
		s.refuseOversize(len(b))
		return
	}
	s.zone.stats.PacketsOut++
	s.zone.stats.BytesOut += uint64(len(b))
	if reliable || len(b) > wire.MaxDatagram && !s.route.streamOnly() {
		s.link.conn.SendReliable(b)
	} else {
		s.link.conn.SendDatagram(b)
	}
}

// refuseOversize ends the game of a player whose view cannot be sent. Connecting again would not help.
func (s *session) refuseOversize(size int) {
	err := fmt.Errorf("what player %d sees packs to %d bytes, and the limit is %d: "+
		"send less with Settings.ViewRadius or VisibleIf", s.player.id, size, wire.MaxServerFrame)
	s.zone.badState("zone", s.zone.host.Name, err)
	s.drop(farewell(CodeFailed, "the world is too large to send: it takes %d bytes, and the limit is %d", size, wire.MaxServerFrame))
}

// hangUp ends the connection, if there is one, with a reason.
func (s *session) hangUp(why *wire.Goodbye) {
	if s.link != nil {
		s.zone.envelope()
		s.sendWithGoodbye(why)
	}
}

// sendWithGoodbye sends the zone's envelope as the connection's last.
func (s *session) sendWithGoodbye(why *wire.Goodbye) {
	out := &s.zone.out
	out.Goodbye, out.HasGoodbye = *why, true
	out.Goodbye.Reason = printable(why.Reason)
	s.send(true)
	// An envelope that is too large has ended the connection already.
	if s.link != nil {
		s.link.conn.Close()
		s.link = nil
	}
}

// drop ends the connection. The session lingers only if the client can come back to it.
func (s *session) drop(why *wire.Goodbye) {
	s.hangUp(why)
	if s.player.gone {
		return
	}
	// A resume needs no baseline, and each holds a copy of the whole world.
	s.dropBaselines()
	s.zone.stats.Drops++
	s.zone.notify(Dropped, s, why.Reason)
	if s.heardAt = s.zone.now; (!why.Retry || !s.heard && s.ticket == nil) && s.player.leaving == nil {
		s.player.leaving = why
	}
}

func (s *session) expire() {
	z := s.zone
	silent := z.now.Sub(s.heardAt)
	switch {
	case !s.account():
	case s.link == nil:
		if silent >= z.rules.Linger && s.player.leaving == nil {
			s.player.leaving = farewell(CodeTimeout, "did not return within %v", z.rules.Linger)
		}
	case silent >= z.rules.Timeout:
		z.stats.Timeouts++
		s.drop(retryable(farewell(CodeTimeout, "nothing came from the client for %v", z.rules.Timeout)))
	case s.quiet() || s.ledger.Decoded == s.ledger.Newest && !s.awaitingBootstrap:
		s.progressAt = z.now
	case s.heardAt.Sub(s.progressAt) >= z.rules.Timeout:
		z.stats.SlowClients++
		s.drop(retryable(farewell(CodeSlow, "the client took no snapshot for %v", z.rules.Timeout)))
	}
}
