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

// maxCalls bounds the callbacks that wait for Dispatch. Past half of it unreliable messages are dropped. Reliable
// ones are acknowledged only once dispatched, so the server's outbox keeps them inside the rest.
const maxCalls = 8 * order.MaxOutbox

// correspondence is the client's end of messages and requests.
type correspondence struct {
	protocol.MessageChannel
	received clock.MessageSequence // reliable messages up to here are delivered or in the queue of calls
	requests []request             // by rising ID
	// generation tells the queued deliveries of an ended session from the current one's.
	generation int
}

type request struct {
	id   clock.MessageSequence
	done func(payload []byte, err error)
}

// Send sends a packed message, stamped with a local instant if its type has a stamp. For a request, done is called
// exactly once, from Dispatch, unless Send returns an error.
func (r *Replica) Send(p *game.Payload, payload []byte, at clock.Instant, done func(payload []byte, err error)) error {
	if r.world == nil || r.ended != nil {
		return ErrNotJoined
	}
	p.IndexIn(r.game)
	stamp, ok := r.ServerTimeAt(at)
	if p.Stamped && !ok {
		return ErrNotSynchronised
	}
	msg, datagram, reliable := r.Compose(p, payload, stamp)
	if reliable && (len(r.requests) >= order.MaxOutbox || !r.Outbox.Fits(len(payload))) {
		return protocol.ErrBacklog
	}
	if reliable {
		r.Enqueue(msg)
	}
	if done != nil {
		r.requests = append(r.requests, request{id: r.Outbox.Newest, done: done})
	}
	switch {
	case !datagram:
	case !r.welcomed || r.conn.Congested():
		r.stats.DroppedDatagrams++
	default:
		out := r.envelope()
		out.Messages = append(out.Messages, msg)
		r.send(false)
	}
	r.flushMail()
	return nil
}

// flushMail gives each message an envelope of its own, which keeps a frame inside the server's limit.
func (r *Replica) flushMail() {
	for r.welcomed {
		msg, more := r.Outbox.Next()
		if !more && !r.OwesAck {
			return
		}
		out := r.envelope()
		out.MessageAck.DeliveredMessageSequence = r.Delivered
		out.HasMessageAck = r.OwesAck
		r.OwesAck = false
		if more {
			out.Messages = append(out.Messages, msg)
		}
		r.send(true)
	}
}

func (r *Replica) receiveMail(in *wire.ServerEnvelope) error {
	if in.HasMessageAck {
		if err := r.Outbox.Acknowledge(in.MessageAck.DeliveredMessageSequence); err != nil {
			return err
		}
	}
	for _, msg := range in.Messages {
		p, fresh, err := protocol.CheckMessage(r.game, &msg, r.received)
		switch {
		case err != nil:
			return err
		case r.calls.Len() >= maxCalls:
			return fmt.Errorf("%d messages are waiting for the game to take them", maxCalls)
		case msg.MessageSequence == 0 && r.calls.Len() >= maxCalls/2:
			r.stats.StaleMessages++
		case fresh:
			r.queueMessage(p, msg)
		}
	}
	return nil
}

func (r *Replica) queueMessage(p *game.Payload, msg wire.Message) {
	r.received = max(r.received, msg.MessageSequence)
	deliver := func() {}
	arrived, now := r.now, r.world.serverNow()
	if now == order.NoClock {
		now = wire.JoinTime(msg.Stamp.NetworkTimeMs, msg.Stamp.NetworkTimeNs)
	}
	_, age, plausible := protocol.StampOf(&msg, now)
	switch i := slices.IndexFunc(r.requests, func(q request) bool { return q.id == msg.RequestID }); {
	case i >= 0:
		done := r.requests[i].done
		r.requests = slices.Delete(r.requests, i, i+1)
		payload, err := outcomeOf(&msg)
		deliver = func() { done(payload, err) }
	case msg.RequestID != 0: // asked before a reload, so nobody is waiting
	case !plausible:
		r.stats.RefusedStamps++
	case !r.TakeIfNewest(&msg):
		r.stats.StaleMessages++
	default:
		payload := slices.Clone(msg.Payload)
		deliver = func() {
			for _, f := range r.onMessage[p] {
				f(payload, arrived.Add(-age), age+r.now.Sub(arrived))
			}
		}
	}
	r.queueDelivery(msg.MessageSequence, deliver)
}

func (r *Replica) queueDelivery(sequence clock.MessageSequence, deliver func()) {
	generation := r.generation
	r.calls.Push(func() {
		if sequence > r.Delivered && generation == r.generation {
			r.Delivered = sequence
			r.OwesAck = true
		}
		deliver()
	})
}

// resumeMail goes on from where the server got to.
func (r *Replica) resumeMail(w *wire.Welcome) {
	// After a reload the outbox may not know how far the session had counted.
	_ = r.Outbox.Acknowledge(min(w.DeliveredMessageSequence, r.Outbox.Newest))
	r.Outbox.Newest = max(r.Outbox.Newest, w.DeliveredMessageSequence)
	r.SentIntent = max(r.SentIntent, w.IntentSequence)
	if w.DiscardedMessageSequence > r.received {
		r.received = w.DiscardedMessageSequence
		r.queueDelivery(r.received, func() {})
		r.failRequests(w.DeliveredMessageSequence)
		r.missed()
	}
}

// resetMail ends a session's correspondence.
func (r *Replica) resetMail() {
	r.failRequests(r.Outbox.Newest)
	r.correspondence = correspondence{generation: r.generation + 1}
}

func (r *Replica) failRequests(upTo clock.MessageSequence) {
	for len(r.requests) > 0 && r.requests[0].id <= upTo {
		done := r.requests[0].done
		r.requests = r.requests[1:]
		r.calls.Push(func() { done(nil, protocol.ErrOutcomeUnknown) })
	}
}
