package replica

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// The errors of sending. The root package documents and exports them.
var (
	ErrRefused         = errors.New("the zone refused the request")
	ErrNotJoined       = errors.New("the client is not in a zone")
	ErrNotSynchronised = errors.New("the server's time is not known yet")
)

// A refusal is the text of a handler's error.
type refusal string

func (r refusal) Error() string { return string(r) }
func (refusal) Unwrap() error   { return ErrRefused }

// maxBacklog bounds the callbacks that wait for Dispatch. Past half of it unreliable messages are dropped. Reliable
// ones are acknowledged only once dispatched, so the server's outbox keeps them inside the rest.
const maxBacklog = 8 * order.MaxOutbox

// Send sends a packed message, stamped with a local instant if its type has a stamp. For a request, done is called
// exactly once, from Dispatch, unless Send returns an error.
func (r *Replica) Send(p *game.Payload, payload []byte, at clock.Instant, done ReplyFunc) error {
	if r.session == nil || r.ended != nil {
		return ErrNotJoined
	}
	p.MustBeIn(r.game)
	stamp, ok := r.ServerTimeAt(at)
	if p.Stamped && !ok {
		return ErrNotSynchronised
	}
	if err := protocol.CheckStamp(p, at.Sub(r.now)); err != nil {
		return err
	}
	msg, datagram, err := r.messages.add(r.session.server.forServer(p), payload, stamp, done)
	if err != nil {
		return err
	}
	if datagram {
		r.sendAsDatagram(msg)
	}
	r.flushMessages()
	return nil
}

func (r *Replica) sendAsDatagram(msg wire.Message) {
	if !r.socket.welcomed || r.socket.conn.Congested() {
		r.counters.DroppedDatagrams++
		return
	}
	out := r.socket.envelope(r.session.epoch)
	out.Messages = append(out.Messages, msg)
	r.socket.send(false)
}

// flushMessages gives each reliable message an envelope of its own, which keeps a frame inside the server's limit.
func (r *Replica) flushMessages() {
	for r.socket.welcomed {
		written := r.messages.writeNext(r.socket.envelope(r.session.epoch))
		if !written {
			return
		}
		r.socket.send(true)
	}
}

func (r *Replica) receiveMessages(in *wire.ServerEnvelope) error {
	if in.HasMessageAck {
		if err := r.messages.acknowledge(in.MessageAck.DeliveredMessageSequence); err != nil {
			return err
		}
	}
	for i := range in.Messages {
		msg := &in.Messages[i]
		p, isNew, err := protocol.CheckMessage(r.session.server.Game, msg, r.messages.received)
		switch {
		case err != nil:
			return err
		case r.callbacks.backlog() >= maxBacklog:
			return fmt.Errorf("%d messages are waiting for the game to take them", maxBacklog)
		case msg.MessageSequence == 0 && r.callbacks.backlog() >= maxBacklog/2:
			r.counters.StaleMessages++
		case isNew && msg.RequestID != 0:
			r.queueDelivery(msg.MessageSequence, r.takeReply(msg))
		case isNew:
			r.queueDelivery(msg.MessageSequence, r.takeMessage(r.session.server.forClient(p), msg))
		}
	}
	return nil
}

// takeReply returns the call that gives a reply to the game, or nil if nobody is waiting for it.
func (r *Replica) takeReply(reply *wire.Message) (deliver func()) {
	done := r.messages.takeRequest(reply.RequestID)
	if done == nil {
		return nil
	}
	payload, err := outcomeOf(reply)
	return func() { done(payload, err) }
}

// outcomeOf returns a reply's payload, or its error.
func outcomeOf(reply *wire.Message) ([]byte, error) {
	switch {
	case reply.Error == "":
		return slices.Clone(reply.Payload), nil
	case reply.OutcomeUnknown:
		return nil, protocol.UnknownOutcome(reply.Error)
	}
	return nil, refusal(reply.Error)
}

// takeMessage returns the call that gives a message to the game, or nil if the message is dropped.
func (r *Replica) takeMessage(p *game.Payload, msg *wire.Message) (deliver func()) {
	serverNow := r.session.clock.serverTime(r.now)
	if serverNow == order.NoClock {
		// With no estimate yet, the stamp is the best guess at the present.
		serverNow = wire.JoinTime(msg.Stamp.NetworkTimeMs, msg.Stamp.NetworkTimeNs)
	}
	_, age, plausible := protocol.StampOf(msg, serverNow)
	if !plausible {
		r.counters.RefusedStamps++
		return nil
	}
	isNewest := r.messages.numbering.TakeIfNewest(msg)
	if !isNewest {
		r.counters.StaleMessages++
		return nil
	}
	payload := slices.Clone(msg.Payload)
	arrivedAt := r.now
	return func() { r.callbacks.message(p, payload, arrivedAt.Add(-age), age+r.now.Sub(arrivedAt)) }
}

// queueDelivery queues a call, which may be nil. Only when it runs is the message acknowledged, so that the server still
// has what a reloaded page had not shown.
func (r *Replica) queueDelivery(sequence clock.MessageSequence, deliver func()) {
	// If the session ends first, the acknowledgement goes to its own channel and not to the next one's.
	channel := r.messages
	channel.received = max(channel.received, sequence)
	r.callbacks.later(func() {
		channel.markDelivered(sequence)
		if deliver != nil {
			deliver()
		}
	})
}

func (r *Replica) resumeMessages(w *wire.Welcome) {
	missed := r.messages.resume(w)
	if !missed {
		return
	}
	r.queueDelivery(w.DiscardedMessageSequence, nil)
	// The replies to the requests that the server has handled may be among what it discarded.
	r.failRequests(r.messages.takeRequestsUpTo(w.DeliveredMessageSequence))
	r.queueMissed()
}

// renumberMessages readies what was sent during a move for a server with another schema. If that one has changed or
// removed any of them, they are all given up, since each is promised to arrive after those before it.
func (r *Replica) renumberMessages(from, to *game.Game) {
	renumbered := r.messages.renumber(from, to)
	if !renumbered {
		r.resetMessages()
		r.queueMissed()
	}
}

// resetMessages ends a session's messages and requests.
func (r *Replica) resetMessages() {
	r.failRequests(r.messages.requests)
	r.messages = new(messageChannel)
}

func (r *Replica) failRequests(requests []request) {
	for _, q := range requests {
		r.callbacks.later(func() { q.done(nil, protocol.ErrOutcomeUnknown) })
	}
}
