package zone

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// An Incoming is a client's message as it reaches the game. Its payload has been checked, and lasts for the call.
type Incoming struct {
	From    *Player
	Payload []byte
	Stamp   clock.NetworkTime
	Age     time.Duration
	// Reply answers a request. Only its first call counts.
	Reply func(payload []byte, err error)
}

// A Handler is the game's code for one type of message.
type Handler func(Incoming)

type handler struct {
	run Handler
	// forSpectators says that they may send the message too.
	forSpectators bool
}

// Handle installs the handler of a message.
func (z *Zone) Handle(p *game.Payload, h Handler) { z.handlers[p.IndexIn(z.world.game)].run = h }

// AllowSpectators lets them send a message.
func (z *Zone) AllowSpectators(p *game.Payload) {
	z.handlers[p.IndexIn(z.world.game)].forSpectators = true
}

// BadReply reports a reply that cannot travel as the game's error. It returns what to tell the client, whose request
// has taken effect.
func (z *Zone) BadReply(request *game.Payload, err error) error {
	z.env.badState("reply to", request.Name, err)
	return protocol.UnknownOutcome("the zone handled the request, and could not send its reply")
}

// receiveMessages hands the game an envelope's messages, after those that were waiting for room.
func (z *Zone) receiveMessages(at clock.Instant, p *Player, in *wire.ClientEnvelope) error {
	s := p.session
	z.deliverHeld(p, false)
	for i := range in.Messages {
		if !s.socket.isOpen() || s.life.isEnding() {
			break
		}
		msg := &in.Messages[i]
		due, err := s.messages.admit(&z.env, at, msg, p.move != nil)
		if err != nil {
			return err
		}
		if due {
			z.deliver(at, p, msg)
		} else {
			s.countQueued(&z.env)
		}
	}
	if in.HasGoodbye {
		// No reply will be read, so nothing need wait for room.
		z.deliverHeld(p, true)
	}
	return nil
}

func (z *Zone) deliverHeld(p *Player, regardless bool) {
	for !p.session.life.isEnding() && p.move == nil {
		held, ok := p.session.messages.takeHeld(&z.env, regardless)
		if !ok {
			return
		}
		z.deliver(held.at, p, &held.Message)
	}
}

// deliver hands the game a message whose turn has come, unless it is stale or its stamp is not believed.
func (z *Zone) deliver(at clock.Instant, p *Player, msg *wire.Message) {
	e := &z.env
	channel := &p.session.messages.channel
	if msg.MessageSequence != 0 {
		channel.MarkDelivered(msg.MessageSequence)
	}
	stamp, age, plausible := protocol.StampOf(msg, e.ticker.networkTime(at))
	if !plausible {
		e.stats.RefusedStamps++
		return
	}
	isNewest := channel.TakeIfNewest(msg)
	if !isNewest {
		e.stats.StaleMessages++
		return
	}

	declared := z.world.game.Messages()[msg.Type]
	incoming := Incoming{From: p, Payload: msg.Payload, Stamp: stamp, Age: age}
	if declared.Mode == state.Request {
		e.stats.Requests++
		incoming.Reply = p.session.replier(e, msg.Type, msg.MessageSequence)
	} else {
		e.stats.Messages++
	}
	switch h := z.handlers[msg.Type]; {
	case p.IsSpectator() && !h.forSpectators:
		if incoming.Reply != nil {
			incoming.Reply(nil, fmt.Errorf("a spectator cannot make the request %q", declared.Name))
		}
	case h.run != nil:
		// The game may have kept a pointer to a guest's profile, and is likely to change its avatar.
		e.usedGuestProfile = p.profile != nil && !p.savesProfile || p.controlsGuestAvatar()
		h.run(incoming)
		e.usedGuestProfile = false
	case incoming.Reply != nil:
		incoming.Reply(nil, fmt.Errorf("the zone has no handler for the request %q", declared.Name))
	case e.rules.Service == NoService:
		e.complain(Unhandled, declared.Name, fmt.Sprintf("the zone has no handler for %q: call its Handle in Open", declared.Name))
	}
}

// replier returns the [Incoming.Reply] of a request.
func (s *session) replier(e *env, messageType uint32, id clock.MessageSequence) func([]byte, error) {
	answered := false
	return func(payload []byte, err error) {
		if answered {
			return
		}
		answered = true
		reply := wire.Message{Type: messageType, RequestID: id, Payload: payload}
		if err != nil {
			reply.Payload = nil
			reply.Error = cmp.Or(protocol.Printable(err.Error()), "the request failed")
			reply.OutcomeUnknown = errors.Is(err, protocol.ErrOutcomeUnknown)
		}
		s.enqueueReliable(e, reply)
	}
}
