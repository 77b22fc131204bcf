package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// A Letter is a client's message as it reaches the game. Its payload has been checked, and lasts for the call.
type Letter struct {
	From    *Player
	Payload []byte
	Stamp   clock.NetworkTime
	Age     time.Duration
	// Reply answers a request. Only its first call counts.
	Reply func(payload []byte, err error)
}

// A Handler is the game's code for one type of message.
type Handler func(Letter)

// Handle installs the handler of a message.
func (z *Zone) Handle(p *Payload, h Handler) { z.handlers[p.in(z.rules.Game)] = h }

// ErrPlayerLeft is the error of sending to a player who is no longer in the zone.
var ErrPlayerLeft = errors.New("the player has left the zone")

// Send sends a packed message to a player. After an error nothing of it is sent.
func (p *Player) Send(message *Payload, payload []byte, stamp clock.NetworkTime) error {
	s := p.session
	message.in(p.zone.rules.Game)
	if p.gone || p.zone.ended != nil {
		return ErrPlayerLeft
	}
	if message.Mode != state.Unreliable && !s.outbox.Fits(len(payload)) {
		p.zone.stats.RefusedMessages++
		p.zone.complain(SendRefused, message.Name, fmt.Sprintf("%q to player %d: %v", message.Name, p.id, ErrBacklog))
		return ErrBacklog
	}
	msg, datagram, reliable := s.compose(message, payload, stamp)
	if reliable && !s.post(msg) {
		return ErrBacklog
	}
	switch {
	case !datagram || s.link == nil:
	case s.congested():
		p.zone.stats.CongestedMessages++
	default:
		out := p.zone.envelope()
		out.Messages = append(out.Messages, msg)
		s.send(false)
	}
	return nil
}

// post keeps a reliable message, whether or not it fits the outbox, and reports whether the session goes on.
func (s *session) post(msg wire.Message) bool {
	msg.MessageSequence = s.outbox.Newest + 1
	s.outbox.Add(msg, len(msg.Payload)+len(msg.Error))
	return s.account()
}

// flushMail sends the reliable messages that are waiting, with the acknowledgement of the client's.
func (s *session) flushMail() {
	const perEnvelope = 32
	for s.link != nil {
		msg, more := s.outbox.Next()
		if !more && !s.owesAck {
			return
		}
		out := s.zone.envelope()
		out.MessageAck.DeliveredMessageSequence, out.HasMessageAck, s.owesAck = s.delivered, s.owesAck, false
		for more {
			if out.Messages = append(out.Messages, msg); len(out.Messages) == perEnvelope {
				break
			}
			msg, more = s.outbox.Next()
		}
		s.send(true)
	}
}

func (s *session) receiveMail(at clock.Instant, in *wire.ClientEnvelope) error {
	if in.HasMessageAck {
		before := s.outbox.Forgotten()
		if err := s.outbox.Acknowledge(in.MessageAck.DeliveredMessageSequence); err != nil {
			return err
		}
		// The game's own sending sets the rate of these, so they are not held against the client.
		if s.outbox.Forgotten() > before {
			s.packets.level--
		}
	}
	for s.held.Len() > 0 && s.player.leaving == nil && !s.mustWait(&s.held.Items()[0].Message) {
		s.deliverOldestHeld()
	}
	for i := 0; i < len(in.Messages) && s.link != nil && s.player.leaving == nil; i++ {
		if err := s.receiveMessage(at, &in.Messages[i]); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) receiveMessage(at clock.Instant, msg *wire.Message) error {
	z := s.zone
	if msg.RequestID != 0 {
		return errors.New("a reply, and the server makes no requests")
	}
	_, err := validate(z.rules.Game, msg)
	fresh, gap := next(msg, s.delivered+clock.MessageSequence(s.held.Len()))
	if err = cmp.Or(err, gap); err != nil {
		return err
	}
	reliable := msg.MessageSequence != 0
	switch {
	case !fresh:
		z.stats.DuplicateMessages++
		return nil
	case s.messages.spend(messageLimit, at, 1):
	case reliable:
		return overLimit("more than %g messages and requests a second", messageLimit.rate)
	default:
		z.stats.LimitedMessages++
		return nil
	}
	if reliable && (s.held.Len() > 0 || s.mustWait(msg)) {
		return s.holdBack(at, *msg)
	}
	s.accept(at, msg)
	return nil
}

// A heldMessage has been checked, and owns its payload.
type heldMessage struct {
	wire.Message
	at clock.Instant
}

// mustWait reports whether a message is a request whose reply might not fit the outbox. Once a request has taken
// effect its reply cannot be refused, so this is where a client that asks faster than it reads is slowed down.
func (s *session) mustWait(msg *wire.Message) bool {
	return s.zone.rules.Game.messages[msg.Type].Mode == state.Request && !s.outbox.Fits(MaxPayload)
}

// holdBack has room for all that a client's own outbox takes.
func (s *session) holdBack(at clock.Instant, msg wire.Message) error {
	if s.held.Len() == order.MaxOutbox || s.heldBytes+len(msg.Payload) > order.MaxOutboxBytes {
		return overLimit("more than %d messages or %d bytes unacknowledged", order.MaxOutbox, order.MaxOutboxBytes)
	}
	msg.Payload, msg.Error = slices.Clone(msg.Payload), ""
	s.held.Push(heldMessage{Message: msg, at: at})
	s.heldBytes += len(msg.Payload)
	s.account()
	return nil
}

func (s *session) deliverOldestHeld() {
	oldest := s.held.Pop()
	s.heldBytes -= len(oldest.Payload)
	s.accept(oldest.at, &oldest.Message)
}

// accept hands the game a message whose turn has come, unless it is stale.
func (s *session) accept(at clock.Instant, msg *wire.Message) {
	z, p := s.zone, s.zone.rules.Game.messages[msg.Type]
	if msg.MessageSequence != 0 {
		s.delivered, s.owesAck = msg.MessageSequence, true
	}
	letter := Letter{From: s.player, Payload: msg.Payload}
	var ok bool
	if letter.Stamp, letter.Age, ok = stampOf(msg, z.networkTime(at)); !ok {
		z.stats.RefusedStamps++
	} else if s.overtaken(msg) {
		z.stats.StaleMessages++
	} else {
		s.deliver(p, msg.MessageSequence, letter)
	}
}

func (s *session) deliver(p *Payload, id clock.MessageSequence, letter Letter) {
	z := s.zone
	if p.Mode == state.Request {
		z.stats.Requests++
		answered := false
		letter.Reply = func(payload []byte, err error) {
			if answered {
				return
			}
			answered = true
			s.post(replyOf(p, id, payload, err))
		}
	} else {
		z.stats.Messages++
	}
	switch handle := z.handlers[p.index]; {
	case handle != nil:
		z.sender = s.player
		handle(letter)
		z.sender = nil
	case letter.Reply != nil:
		letter.Reply(nil, fmt.Errorf("the zone has no handler for the request %q", p.Name))
	}
}

func replyOf(request *Payload, id clock.MessageSequence, payload []byte, err error) wire.Message {
	reply := wire.Message{Type: uint32(request.index), RequestID: id}
	if err == nil {
		reply.Payload = payload
		return reply
	}
	reply.Error = cmp.Or(printable(err.Error()), "the request failed")
	reply.OutcomeUnknown = errors.Is(err, ErrOutcomeUnknown)
	return reply
}

// BadReply reports a reply that cannot travel as the game's error. It returns what to tell the client, whose request
// has taken effect.
func (z *Zone) BadReply(request *Payload, err error) error {
	z.badState("reply to", request.Name, err)
	return unknownOutcome("the zone handled the request, and could not send its reply")
}
