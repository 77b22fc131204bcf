package engine

import (
	"cmp"
	"errors"
	"fmt"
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

// Send sends a packed message to a player.
func (p *Player) Send(message *Payload, payload []byte, stamp clock.NetworkTime) {
	s := p.session
	if message.in(p.zone.rules.Game); p.gone {
		return
	}
	msg, datagram, reliable := s.compose(message, payload, stamp)
	switch {
	case !datagram || s.link == nil:
	case s.link.conn.Congested():
		p.zone.stats.CongestedMessages++
	default:
		out := p.zone.envelope()
		out.Messages = append(out.Messages, msg)
		s.send(false)
	}
	if reliable {
		s.post(msg)
	}
}

// post keeps a reliable message. If the client has let the outbox fill up, what is in it is given up; the client
// hears so when it resumes.
func (s *session) post(msg wire.Message) {
	if s.keep(msg) {
		return
	}
	_ = s.outbox.Acknowledge(s.outbox.Newest) // the newest is always in range
	if s.link == nil && !s.heard {
		// Join has filled it. A new session's client counts from 1, and hears of the loss by its first snapshot.
		s.outbox, s.needsFullSync = order.Outbox[wire.Message]{}, true
	} else if s.link != nil {
		s.zone.stats.SlowClients++
		s.drop(retryable(farewell(CodeSlow, "the client left %d messages or %d bytes unacknowledged", order.MaxOutbox, order.MaxOutboxBytes)))
	}
	s.keep(msg)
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
	p, err := validate(z.rules.Game, msg)
	fresh, gap := next(msg, s.delivered)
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
	if reliable {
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
	return nil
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
			reply := wire.Message{Type: uint32(p.index), RequestID: id, Payload: payload}
			if answered = true; err != nil {
				reply.Payload, reply.Error = nil, cmp.Or(printable(err.Error()), "the request failed")
			}
			s.post(reply)
		}
	} else {
		z.stats.Messages++
	}
	switch handle := z.handlers[p.index]; {
	case handle != nil:
		handle(letter)
	case letter.Reply != nil:
		letter.Reply(nil, fmt.Errorf("the zone has no handler for the request %q", p.Name))
	}
}
