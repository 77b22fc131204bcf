package zone

import (
	"errors"
	"fmt"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/budget"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/internal/zone/snapshot"
	"github.com/tactus-netcode/tactus/stats"
)

// A session is the server's end of one client's counters: snapshot IDs, input sequences and messages. It outlives its
// connection for a while.
type session struct {
	life        life
	credentials credentials
	socket      *socket // the newest, open or not; nil before the first
	heardAt     clock.Instant

	inputs    inputBuffer
	messages  *messages
	interest  interest
	stream    snapshot.Stream
	lastState *snapshot.LastState // nil unless the session is to end with the state

	pings          pings
	roundTrip      roundTrip
	packets, bytes budget.Bucket
	// share counts what the session has queued against the server's bound.
	share *budget.Share
}

func newSession(e *env, c credentials) *session {
	return &session{
		credentials: c,
		inputs:      newInputBuffer(e.rules.Game, c.player, e.ticker.tick),
		messages:    new(messages),
		interest:    newInterest(e.rules.Game),
		share:       openShare(e),
	}
}

// openShare needs no word of being shed. A session finds that out when it next counts, which is within a tick.
func openShare(e *env) *budget.Share { return e.host.Queued.Open(func() {}) }

// connect attaches a connection, and leaves its welcome in the outgoing envelope.
func (s *session) connect(e *env, to *socket, hello *wire.Hello) *wire.Welcome {
	s.socket = to
	s.heardAt = e.ticker.now
	s.pings.forget()
	s.messages.dropHeld()
	s.inputs.connect(inputWindow(e.rules, hello))
	s.stream.Connect(e.ticker.now, to.route.StreamOnly())
	return s.credentials.welcome(e, hello)
}

// begin welcomes a client that has no state yet, with the bootstrap of a view. With none it is welcomed only for its
// messages and its goodbye.
func (s *session) begin(e *env, to *socket, hello *wire.Hello, view *snapshot.View) {
	s.connect(e, to, hello)
	if view != nil {
		moment := e.ticker.moment()
		s.stream.WriteBootstrap(e.packer, &moment, view, &e.out)
	}
	packet, ok := s.encodeState(e)
	if ok {
		to.Transmit(packet, true)
	}
}

// restart prepares to begin again, for a client that missed its welcome.
func (s *session) restart() {
	s.stream.Restart()
	s.messages.channel.Outbox.Rewind()
}

// resume welcomes a client that goes on from where it was. The inputs that had not run are given up.
func (s *session) resume(e *env, to *socket, hello *wire.Hello) {
	s.inputs.queue.Abandon()
	s.stream.Resume(&hello.Resume)
	w := s.connect(e, to, hello)
	w.Resumed = true
	w.AppliedSnapshotID = s.stream.AppliedID()
	w.AcknowledgedSequence = s.inputs.queue.Acked
	s.messages.resume(hello.Resume.DeliveredMessageSequence, w)
	to.Transmit(e.encode(), true)
}

// drop ends the connection. The session lingers only if the client can come back to it.
func (s *session) drop(e *env, why *wire.Goodbye) {
	s.socket.sayGoodbye(e, why)
	s.stream.Disconnect()
	s.heardAt = e.ticker.now
	s.life.loseConnection()
	e.stats.Drops++
	s.notify(e, Dropped, why.Reason)

	canProveItself := s.credentials.confirmed || s.credentials.ticket != nil
	if !why.Retry || !canProveItself {
		s.life.end(why)
	}
}

// expire applies the limits on time and on memory.
func (s *session) expire(e *env) {
	fits := s.countQueued(e)
	if !fits {
		return
	}
	now := e.ticker.now
	rules := e.rules
	silent := now.Sub(s.heardAt)
	switch {
	case !s.socket.isOpen():
		if silent >= rules.Linger {
			s.life.end(protocol.Final(protocol.CodeTimeout, "did not return within %v", rules.Linger))
		}
	case silent >= rules.Timeout:
		e.stats.Timeouts++
		s.drop(e, protocol.Retryable(protocol.CodeTimeout, "nothing came from the client for %v", rules.Timeout))
	default:
		behind := s.heardAt.Sub(s.stream.BehindSince(now))
		if behind >= rules.Timeout {
			e.stats.SlowClients++
			s.drop(e, protocol.Retryable(protocol.CodeSlow, "the client took no snapshot for %v", rules.Timeout))
		}
	}
}

// countQueued counts what the session has queued against the server's bound, and reports whether the session goes on.
//
// A session that is shed for its events only loses those, and its client is told. Reliable messages are never lost
// from a session that goes on, so one that is shed for those ends.
func (s *session) countQueued(e *env) bool {
	events := s.stream.EventBytes()
	messages := s.messages.bytes()
	fits := s.share.Set(events + messages)
	if fits {
		return true
	}
	if events > messages {
		s.stream.DiscardEvents()
		s.share = openShare(e)
		return true
	}
	why := protocol.Retryable(protocol.CodeSlow, "the server is short of memory, and had the most waiting for this client")
	s.socket.sayGoodbye(e, why)
	s.messages.discard()
	s.life.end(why)
	return false
}

// enqueueReliable keeps a message, whether or not it fits the outbox, and reports whether the session goes on. One
// that is over shares its messages with its closed session, which counts them.
func (s *session) enqueueReliable(e *env, msg wire.Message) bool {
	s.messages.channel.Enqueue(msg)
	return s.life.phase != gone && s.countQueued(e)
}

func (s *session) flushMessages(e *env) { s.messages.flush(e, s.socket) }

// flushState sends this tick's snapshot if there should be one, and otherwise a heartbeat if one is due. Only a client
// that has had an entity to control is told about its inputs.
func (s *session) flushState(e *env, m *snapshot.Moment, view *snapshot.View, hasInputs bool) {
	if !s.socket.isOpen() {
		return
	}
	decision := s.stream.Decide(e.packer, m, view, s.socket, len(s.pings.waiting) > 0)
	switch decision {
	case snapshot.SendNothing:
	case snapshot.SendHeartbeat:
		out := e.envelope()
		s.stream.WriteHeartbeat(e.packer, m, out)
		s.inputs.report(&out.Heartbeat.Inputs, m.Tick)
		out.Heartbeat.HasInputs = hasInputs
		s.pings.answer(&e.ticker, out)
		s.socket.Transmit(e.encode(), false)
	case snapshot.SendSnapshot:
		s.sendSnapshot(e, m, view, hasInputs)
	}
}

func (s *session) sendSnapshot(e *env, m *snapshot.Moment, view *snapshot.View, hasInputs bool) {
	out := e.envelope()
	var openTicks uint32
	if hasInputs {
		openTicks = s.inputs.openTicks(m.Tick)
	}
	err := s.stream.WriteSnapshot(e.packer, m, view, openTicks, out)
	if large, ok := errors.AsType[*snapshot.TooLargeError](err); ok {
		s.drop(e, tooLarge(e, s.credentials.player, large.Bytes))
		return
	}
	if err != nil {
		s.drop(e, protocol.Final(protocol.CodeExhausted, "%v", err))
		return
	}
	s.inputs.report(&out.StateSnapshot.Inputs, m.Tick)
	out.StateSnapshot.HasInputs = hasInputs
	s.pings.answer(&e.ticker, out)
	if out.StateSnapshot.FullSync {
		s.notify(e, FullSync, "")
	}
	packet, ok := s.encodeState(e)
	if ok {
		s.stream.Send(e.packer, packet, s.socket)
	}
}

// encodeState encodes an outgoing envelope that holds a view. If that is too large to send, it ends the player's game
// instead, since connecting again would not help.
func (s *session) encodeState(e *env) (packet []byte, ok bool) {
	packet = e.encode()
	if len(packet) > wire.MaxServerFrame {
		s.drop(e, tooLarge(e, s.credentials.player, len(packet)))
		return nil, false
	}
	return packet, true
}

// tooLarge reports a view that cannot be sent as the game's error, and returns what to tell its client.
func tooLarge(e *env, player uint64, size int) *wire.Goodbye {
	e.badState("zone", e.host.Name, fmt.Errorf("something that player %d must get at once packs to %d bytes, and the limit is %d: "+
		"split it into smaller entities, or send less with Settings.ViewRadius or VisibleIf", player, size, wire.MaxServerFrame))
	return protocol.Final(protocol.CodeFailed, "the world is too large to send: it takes %d bytes, and the limit is %d", size, wire.MaxServerFrame)
}

func (s *session) linkStats() stats.Player {
	return stats.Player{
		RTT: s.roundTrip.mean, Jitter: s.roundTrip.deviation, InputEarliness: s.inputs.meanEarliness, ClockOffset: s.pings.clockOffset,
	}
}

func (s *session) notify(e *env, what What, detail string) {
	n := Notice{
		What: what, Detail: detail, Player: s.credentials.player, Snapshot: s.stream.NewestID(),
		Sequence: s.inputs.queue.Newest, Acked: s.inputs.queue.Acked,
	}
	if s.socket != nil {
		n.Transport = s.socket.route.Transport
	}
	e.report(n)
}
