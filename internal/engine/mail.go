package engine

import (
	"fmt"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// mail is one end's half of a session's messages. Server and client keep the same books.
type mail struct {
	outbox     order.Outbox[wire.Message]
	lastIntent clock.IntentSequence // sent

	delivered    clock.MessageSequence
	owesAck      bool
	newestIntent clock.IntentSequence   // received
	newestByType []clock.IntentSequence // received
}

func newMail(g *Game) mail { return mail{newestByType: make([]clock.IntentSequence, len(g.messages))} }

// compose numbers a message, and says which channels it takes. An intent takes both: the datagram is not held up by
// an earlier loss, and the reliable copy makes sure of it.
func (m *mail) compose(p *Payload, payload []byte, stamp clock.NetworkTime) (msg wire.Message, datagram, reliable bool) {
	msg = wire.Message{Type: uint32(p.index), Payload: payload, HasStamp: p.Stamped}
	if p.Stamped {
		msg.Stamp.NetworkTimeMs, msg.Stamp.NetworkTimeNs = wire.SplitTime(stamp)
	}
	if datagram = p.Mode == state.Unreliable || p.Mode == state.Intent; datagram {
		m.lastIntent++
		msg.IntentSequence = m.lastIntent
	}
	return msg, datagram, p.Mode != state.Unreliable
}

// keep puts a message in the outbox, if there is room.
func (m *mail) keep(msg wire.Message) bool {
	size := len(msg.Payload) + len(msg.Error)
	if !m.outbox.Fits(size) {
		return false
	}
	msg.MessageSequence = m.outbox.Newest + 1
	m.outbox.Add(msg, size)
	return true
}

// validate checks a message against the schema, and returns its declaration.
func validate(g *Game, msg *wire.Message) (*Payload, error) {
	if int64(msg.Type) >= int64(len(g.messages)) {
		return nil, fmt.Errorf("message type %d, and the game has %d", msg.Type, len(g.messages))
	}
	p := g.messages[msg.Type]
	codec := p.Codec
	if msg.RequestID != 0 {
		codec = p.ReplyCodec
	}
	sequenced := p.Mode == state.Unreliable || p.Mode == state.Intent
	switch {
	case codec == nil || sequenced != (msg.IntentSequence != 0) || !sequenced && msg.MessageSequence == 0:
		return nil, fmt.Errorf("message %q is not numbered as its mode, %s, requires", p.Name, p.Mode)
	case p.Stamped && !msg.HasStamp:
		return nil, fmt.Errorf("message %q lacks its stamp", p.Name)
	case len(msg.Payload) > MaxPayload:
		return nil, fmt.Errorf("message %q has %d bytes, and the limit is %d", p.Name, len(msg.Payload), MaxPayload)
	case msg.RequestID != 0 && msg.Error != "":
		return p, nil
	}
	if err := codec.Unmarshal(msg.Payload, nil); err != nil {
		return nil, fmt.Errorf("message %q: %w", p.Name, err)
	}
	return p, nil
}

// next reports whether a message is new in the reliable sequence, after last. One with no sequence always is.
func next(msg *wire.Message, last clock.MessageSequence) (bool, error) {
	if msg.MessageSequence > last+1 {
		return false, fmt.Errorf("reliable message %d follows %d", msg.MessageSequence, last)
	}
	return msg.MessageSequence == 0 || msg.MessageSequence > last, nil
}

// overtaken reports whether a newer message of the same type has been seen, and notes this one if not.
func (m *mail) overtaken(msg *wire.Message) bool {
	if msg.IntentSequence == 0 {
		return false
	}
	if msg.IntentSequence <= m.newestByType[msg.Type] {
		return true
	}
	m.newestByType[msg.Type], m.newestIntent = msg.IntentSequence, max(m.newestIntent, msg.IntentSequence)
	return false
}

// stampOf returns a message's stamp and age. It is not ok if the stamp lies too far in the future.
func stampOf(msg *wire.Message, now clock.NetworkTime) (stamp clock.NetworkTime, age time.Duration, ok bool) {
	if !msg.HasStamp {
		return 0, 0, true
	}
	stamp = wire.JoinTime(msg.Stamp.NetworkTimeMs, msg.Stamp.NetworkTimeNs)
	return stamp, now.Sub(stamp), stamp.Sub(now) <= maxStampAhead
}

func overLimit(format string, args ...any) error {
	return fmt.Errorf("%w: %s", errOverLimit, fmt.Sprintf(format, args...))
}
