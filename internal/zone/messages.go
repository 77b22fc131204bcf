package zone

import (
	"errors"
	"slices"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/budget"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// messagesPerEnvelope bounds the reliable messages in one frame.
const messagesPerEnvelope = 32

// messages is the server's end of a session's messages and requests.
type messages struct {
	channel protocol.MessageChannel
	rate    budget.Bucket
	// held are reliable messages that wait, from a request on, until the outbox has room for its reply. Once a request
	// has taken effect its reply cannot be refused, so this is what slows down a client that asks faster than it reads.
	held      order.Queue[heldMessage]
	heldBytes int
}

// A heldMessage has been checked, and owns its payload.
type heldMessage struct {
	wire.Message
	at clock.Instant
}

func (m *messages) bytes() int { return m.channel.Outbox.Bytes() + m.heldBytes }

// admit checks a message that has arrived, and reports whether it is the game's to handle now. That of a player who is
// moving is not, unless the move fails.
func (m *messages) admit(e *env, at clock.Instant, msg *wire.Message, isMoving bool) (bool, error) {
	if msg.RequestID != 0 {
		return false, errors.New("a reply, and the server makes no requests")
	}
	_, isNew, err := protocol.CheckMessage(e.rules.Game, msg, m.channel.Delivered+clock.MessageSequence(m.held.Len()))
	if err != nil {
		return false, err
	}
	if !isNew {
		e.stats.DuplicateMessages++
		return false, nil
	}
	reliable := msg.MessageSequence != 0
	withinRate := m.rate.Spend(messageRate, at, 1)
	switch {
	case !withinRate && reliable:
		return false, overLimit("more than %g messages and requests a second", messageRate.PerSecond)
	case !withinRate:
		e.stats.LimitedMessages++
		return false, nil
	case reliable && (isMoving || m.held.Len() > 0 || m.mustWait(e, msg)):
		return false, m.hold(at, *msg)
	}
	return !isMoving, nil
}

// mustWait reports whether a message is a request whose reply might not fit the outbox.
func (m *messages) mustWait(e *env, msg *wire.Message) bool {
	return e.rules.Game.Messages()[msg.Type].Mode == state.Request && !m.channel.Outbox.Fits(protocol.MaxPayload)
}

// hold has room for all that a client's own outbox takes.
func (m *messages) hold(at clock.Instant, msg wire.Message) error {
	if m.held.Len() == order.MaxOutbox || m.heldBytes+len(msg.Payload) > order.MaxOutboxBytes {
		return overLimit("more than %d messages or %d bytes unacknowledged", order.MaxOutbox, order.MaxOutboxBytes)
	}
	msg.Payload = slices.Clone(msg.Payload)
	msg.Error = ""
	m.held.Push(heldMessage{Message: msg, at: at})
	m.heldBytes += len(msg.Payload)
	return nil
}

// takeHeld returns the oldest held message if its wait is over. With regardless it is, whatever room there is.
func (m *messages) takeHeld(e *env, regardless bool) (heldMessage, bool) {
	if m.held.Len() == 0 || !regardless && m.mustWait(e, &m.held.Items()[0].Message) {
		return heldMessage{}, false
	}
	oldest := m.held.Pop()
	m.heldBytes -= len(oldest.Payload)
	return oldest, true
}

// dropHeld is for a connection that has ended. Its client sends again whatever has not been delivered.
func (m *messages) dropHeld() {
	m.held = order.Queue[heldMessage]{}
	m.heldBytes = 0
}

// discard frees everything, for a session that is ending.
func (m *messages) discard() {
	m.dropHeld()
	_ = m.channel.Outbox.Acknowledge(m.channel.Outbox.Newest) // the newest is always in range
}

// resume goes on from what a client says that it has been delivered, and tells it the server's side in the welcome.
func (m *messages) resume(delivered clock.MessageSequence, w *wire.Welcome) {
	outbox := &m.channel.Outbox
	// A claim beyond what was sent is ignored; the client's next acknowledgement is checked like any other.
	_ = outbox.Acknowledge(delivered)
	outbox.Rewind()
	w.DeliveredMessageSequence = m.channel.Delivered
	w.IntentSequence = m.channel.ReceivedIntent
	if outbox.Forgotten() > delivered {
		w.DiscardedMessageSequence = outbox.Forgotten()
	}
}

// flush sends the reliable messages that are waiting, with the acknowledgement of the client's.
func (m *messages) flush(e *env, to *socket) {
	for to.isOpen() {
		msg, more := m.channel.Outbox.Next()
		if !more && !m.channel.OwesAck {
			return
		}
		out := e.envelope()
		out.MessageAck, out.HasMessageAck = m.channel.TakeAck()
		for more {
			out.Messages = append(out.Messages, msg)
			if len(out.Messages) == messagesPerEnvelope {
				break
			}
			msg, more = m.channel.Outbox.Next()
		}
		to.Transmit(e.encode(), true)
	}
}
