package replica

import (
	"slices"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// A ReplyFunc gets the packed reply to a request, or why there is none.
type ReplyFunc func(payload []byte, err error)

// A messageChannel is the client's end of one session's messages and requests. The zero value is a new session's.
type messageChannel struct {
	numbering protocol.MessageChannel
	// received is the newest reliable message that has been delivered, or is queued for that.
	received clock.MessageSequence
	requests []request // that wait for a reply, by rising ID
}

type request struct {
	id   clock.MessageSequence
	done ReplyFunc
}

// add numbers an outgoing message, and keeps it if it is reliable. It reports whether to send it as a datagram too.
func (c *messageChannel) add(p *game.Payload, payload []byte, stamp clock.NetworkTime, done ReplyFunc) (msg wire.Message, datagram bool, err error) {
	msg, datagram, reliable := c.numbering.Compose(p, payload, stamp)
	if !reliable {
		return msg, datagram, nil
	}
	if len(c.requests) >= order.MaxOutbox || !c.numbering.Outbox.Fits(len(payload)) {
		return wire.Message{}, false, protocol.ErrBacklog
	}
	c.numbering.Enqueue(msg)
	if done != nil {
		c.requests = append(c.requests, request{id: c.numbering.Outbox.Newest, done: done})
	}
	return msg, datagram, nil
}

// writeNext fills in the next reliable message and any acknowledgement that is owed, and reports whether there is either.
func (c *messageChannel) writeNext(out *wire.ClientEnvelope) bool {
	msg, hasMessage := c.numbering.Outbox.Next()
	if hasMessage {
		out.Messages = append(out.Messages, msg)
	}
	out.MessageAck, out.HasMessageAck = c.numbering.TakeAck()
	return hasMessage || out.HasMessageAck
}

func (c *messageChannel) acknowledge(upTo clock.MessageSequence) error {
	return c.numbering.Outbox.Acknowledge(upTo)
}

// hasUndelivered reports whether the end of the session may lose a message unnoticed. A request would fail, and an
// intent matters only while its session lasts.
func (c *messageChannel) hasUndelivered() bool {
	return slices.ContainsFunc(c.unacknowledged(), func(msg wire.Message) bool {
		isRequest := slices.ContainsFunc(c.requests, func(q request) bool { return q.id == msg.MessageSequence })
		return !isRequest && msg.IntentSequence == 0
	})
}

func (c *messageChannel) unacknowledged() []wire.Message { return c.numbering.Outbox.Kept() }

func (c *messageChannel) hasUnacknowledged() bool { return len(c.unacknowledged()) > 0 }

// resendAll is for a new connection.
func (c *messageChannel) resendAll() { c.numbering.Outbox.Rewind() }

// renumber gives the kept messages their types in another game, and reports whether that has them all.
func (c *messageChannel) renumber(from, to *game.Game) bool {
	for msg := range c.numbering.Outbox.Each {
		p := findSame(to.Messages(), from.Messages()[msg.Type])
		if p == nil {
			return false
		}
		msg.Type = uint32(p.Index())
	}
	return true
}

func (c *messageChannel) oweAck() { c.numbering.OwesAck = true }

// delivered returns the newest reliable message that has reached the game.
func (c *messageChannel) delivered() clock.MessageSequence { return c.numbering.Delivered }

// markDelivered ignores the sequence zero of a message that is not reliable.
func (c *messageChannel) markDelivered(sequence clock.MessageSequence) {
	if sequence > c.numbering.Delivered {
		c.numbering.MarkDelivered(sequence)
	}
}

// takeRequest returns who waits for a reply, or nil for a request that was made before a reload.
func (c *messageChannel) takeRequest(id clock.MessageSequence) ReplyFunc {
	i := slices.IndexFunc(c.requests, func(q request) bool { return q.id == id })
	if i < 0 {
		return nil
	}
	done := c.requests[i].done
	c.requests = slices.Delete(c.requests, i, i+1)
	return done
}

// takeRequestsUpTo removes and returns the oldest requests.
func (c *messageChannel) takeRequestsUpTo(id clock.MessageSequence) []request {
	n := 0
	for n < len(c.requests) && c.requests[n].id <= id {
		n++
	}
	taken := c.requests[:n]
	c.requests = c.requests[n:]
	return taken
}

// resume goes on from where the server got to. It reports whether the server has discarded messages that never came.
func (c *messageChannel) resume(w *wire.Welcome) (missed bool) {
	outbox := &c.numbering.Outbox
	// After a reload the outbox may not know how far the session had counted. Within its own count this cannot fail.
	_ = outbox.Acknowledge(min(w.DeliveredMessageSequence, outbox.Newest))
	outbox.Newest = max(outbox.Newest, w.DeliveredMessageSequence)
	c.numbering.SentIntent = max(c.numbering.SentIntent, w.IntentSequence)
	missed = w.DiscardedMessageSequence > c.received
	c.received = max(c.received, w.DiscardedMessageSequence)
	return missed
}

// restore takes over from the channel of a suspended client.
func (c *messageChannel) restore(delivered clock.MessageSequence, unacknowledged []wire.Message) {
	c.numbering.Delivered = delivered
	c.received = delivered
	if len(unacknowledged) > 0 {
		c.numbering.Outbox.Newest = unacknowledged[0].MessageSequence - 1
	}
	for _, msg := range unacknowledged {
		c.numbering.Enqueue(msg)
		c.numbering.SentIntent = max(c.numbering.SentIntent, msg.IntentSequence)
	}
}
