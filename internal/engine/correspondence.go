package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// The errors of sending. The root package documents and exports them.
var (
	ErrRefused         = errors.New("the zone refused the request")
	ErrOutcomeUnknown  = errors.New("outcome unknown: the session ended before the reply came")
	ErrNotJoined       = errors.New("the client is not in a zone")
	ErrNotSynchronised = errors.New("the server's time is not known yet")
	ErrBacklog         = fmt.Errorf("%d messages or %d bytes are waiting to be acknowledged", order.MaxOutbox, order.MaxOutboxBytes)
)

// A refusal is the text of a handler's error.
type refusal string

func (r refusal) Error() string { return string(r) }
func (refusal) Unwrap() error   { return ErrRefused }

// An unknownOutcome is the text of an error after which the request may have taken effect.
type unknownOutcome string

func (u unknownOutcome) Error() string { return string(u) }
func (unknownOutcome) Unwrap() error   { return ErrOutcomeUnknown }

// outcomeOf returns a reply's payload, or its error.
func outcomeOf(reply *wire.Message) ([]byte, error) {
	switch {
	case reply.Error == "":
		return slices.Clone(reply.Payload), nil
	case reply.OutcomeUnknown:
		return nil, unknownOutcome(reply.Error)
	}
	return nil, refusal(reply.Error)
}

// maxCalls bounds the callbacks that wait for Dispatch. Past half of it unreliable messages are dropped. Reliable
// ones are acknowledged only once dispatched, so the server's outbox keeps them inside the rest.
const maxCalls = 8 * order.MaxOutbox

// correspondence is the client's end of messages and requests.
type correspondence struct {
	mail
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
func (r *Replica) Send(p *Payload, payload []byte, at clock.Instant, done func(payload []byte, err error)) error {
	if r.world == nil || r.ended != nil {
		return ErrNotJoined
	}
	p.in(r.game)
	stamp, ok := r.ServerTimeAt(at)
	if p.Stamped && !ok {
		return ErrNotSynchronised
	}
	msg, datagram, reliable := r.compose(p, payload, stamp)
	if reliable && (len(r.requests) >= order.MaxOutbox || !r.keep(msg)) {
		return ErrBacklog
	}
	if done != nil {
		r.requests = append(r.requests, request{id: r.outbox.Newest, done: done})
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
		msg, more := r.outbox.Next()
		if !more && !r.owesAck {
			return
		}
		out := r.envelope()
		out.MessageAck.DeliveredMessageSequence, out.HasMessageAck, r.owesAck = r.delivered, r.owesAck, false
		if more {
			out.Messages = append(out.Messages, msg)
		}
		r.send(true)
	}
}

func (r *Replica) receiveMail(in *wire.ServerEnvelope) error {
	if in.HasMessageAck {
		if err := r.outbox.Acknowledge(in.MessageAck.DeliveredMessageSequence); err != nil {
			return err
		}
	}
	for _, msg := range in.Messages {
		p, err := validate(r.game, &msg)
		fresh, gap := next(&msg, r.received)
		switch err = cmp.Or(err, gap); {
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

func (r *Replica) queueMessage(p *Payload, msg wire.Message) {
	r.received = max(r.received, msg.MessageSequence)
	deliver := func() {}
	arrived, now := r.now, r.world.serverNow()
	if now == order.NoClock {
		now = wire.JoinTime(msg.Stamp.NetworkTimeMs, msg.Stamp.NetworkTimeNs)
	}
	_, age, plausible := stampOf(&msg, now)
	switch i := slices.IndexFunc(r.requests, func(q request) bool { return q.id == msg.RequestID }); {
	case i >= 0:
		done := r.requests[i].done
		r.requests = slices.Delete(r.requests, i, i+1)
		payload, err := outcomeOf(&msg)
		deliver = func() { done(payload, err) }
	case msg.RequestID != 0: // asked before a reload, so nobody is waiting
	case !plausible:
		r.stats.RefusedStamps++
	case r.overtaken(&msg):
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
		if sequence > r.delivered && generation == r.generation {
			r.delivered, r.owesAck = sequence, true
		}
		deliver()
	})
}

// resumeMail goes on from where the server got to.
func (r *Replica) resumeMail(w *wire.Welcome) {
	// After a reload the outbox may not know how far the session had counted.
	_ = r.outbox.Acknowledge(min(w.DeliveredMessageSequence, r.outbox.Newest))
	r.outbox.Newest = max(r.outbox.Newest, w.DeliveredMessageSequence)
	r.lastIntent = max(r.lastIntent, w.IntentSequence)
	if w.DiscardedMessageSequence > r.received {
		r.received = w.DiscardedMessageSequence
		r.queueDelivery(r.received, func() {})
		r.failRequests(w.DeliveredMessageSequence)
		r.missed()
	}
}

// resetMail ends a session's correspondence.
func (r *Replica) resetMail() {
	r.failRequests(r.outbox.Newest)
	clear(r.newestByType)
	r.correspondence = correspondence{mail: mail{newestByType: r.newestByType}, generation: r.generation + 1}
}

func (r *Replica) failRequests(upTo clock.MessageSequence) {
	for len(r.requests) > 0 && r.requests[0].id <= upTo {
		done := r.requests[0].done
		r.requests = r.requests[1:]
		r.calls.Push(func() { done(nil, ErrOutcomeUnknown) })
	}
}
