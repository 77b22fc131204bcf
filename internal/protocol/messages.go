package protocol

import (
	"errors"
	"fmt"
	"time"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
)

const (
	// MaxPayload is the most bytes in one packed event, message, request or reply.
	MaxPayload = 64 << 10
	// maxStampAhead is how far in the future a message's stamp may lie.
	maxStampAhead = time.Second
)

// The errors that both ends know. The root package documents and exports them.
var (
	ErrOutcomeUnknown = errors.New("outcome unknown: the session ended before the reply came")
	ErrBacklog        = fmt.Errorf("%d messages or %d bytes are waiting to be acknowledged", order.MaxOutbox, order.MaxOutboxBytes)
)

// An UnknownOutcome is the text of a request's error that is no refusal. It matches [ErrOutcomeUnknown].
type UnknownOutcome string

func (u UnknownOutcome) Error() string { return string(u) }
func (UnknownOutcome) Unwrap() error   { return ErrOutcomeUnknown }

// Pack packs an event or message, within the limit on its size.
func Pack(c *state.Codec, value unsafe.Pointer) ([]byte, error) {
	b, err := c.Marshal(value)
	if len(b) > MaxPayload {
		return nil, fmt.Errorf("it packs to %d bytes, and the limit is %d", len(b), MaxPayload)
	}
	return b, err
}

// A MessageChannel is one end's numbering of a session's messages. Server and client each keep one. The zero value
// is a new session's.
type MessageChannel struct {
	// Outbox has the reliable messages that were sent and are not acknowledged.
	Outbox order.Outbox[wire.Message]
	// SentIntent and ReceivedIntent are the newest sequences of unreliable messages and intents, each way.
	SentIntent, ReceivedIntent clock.IntentSequence
	// Delivered is the newest reliable message that has reached the game. OwesAck says that the peer has not been told.
	Delivered clock.MessageSequence
	OwesAck   bool

	receivedByType []clock.IntentSequence
}

// Compose numbers a message, and says which channels it takes. An intent takes both: the datagram is not held up by
// an earlier loss, and the reliable copy makes sure of it.
func (c *MessageChannel) Compose(p *game.Payload, payload []byte, stamp clock.NetworkTime) (msg wire.Message, datagram, reliable bool) {
	msg = wire.Message{Type: uint32(p.Index()), Payload: payload, HasStamp: p.Stamped}
	if p.Stamped {
		msg.Stamp.NetworkTimeMs, msg.Stamp.NetworkTimeNs = wire.SplitTime(stamp)
	}
	datagram = p.Mode == state.Unreliable || p.Mode == state.Intent
	if datagram {
		c.SentIntent++
		msg.IntentSequence = c.SentIntent
	}
	return msg, datagram, p.Mode != state.Unreliable
}

// Enqueue numbers a reliable message and puts it in the outbox. Whether it fits is for the caller to ask.
func (c *MessageChannel) Enqueue(msg wire.Message) {
	msg.MessageSequence = c.Outbox.Newest + 1
	c.Outbox.Add(msg, len(msg.Payload)+len(msg.Error))
}

// MarkDelivered notes that a reliable message has reached the game.
func (c *MessageChannel) MarkDelivered(sequence clock.MessageSequence) {
	c.Delivered = sequence
	c.OwesAck = true
}

// TakeAck returns the acknowledgement to send, and whether one is owed.
func (c *MessageChannel) TakeAck() (ack wire.MessageAck, owed bool) {
	owed = c.OwesAck
	c.OwesAck = false
	return wire.MessageAck{DeliveredMessageSequence: c.Delivered}, owed
}

// TakeIfNewest notes a valid message that has arrived. It reports false for an unreliable one or an intent that a newer
// one of its type has overtaken.
func (c *MessageChannel) TakeIfNewest(msg *wire.Message) bool {
	if msg.IntentSequence == 0 {
		return true
	}
	for int(msg.Type) >= len(c.receivedByType) {
		c.receivedByType = append(c.receivedByType, 0)
	}
	if msg.IntentSequence <= c.receivedByType[msg.Type] {
		return false
	}
	c.receivedByType[msg.Type] = msg.IntentSequence
	c.ReceivedIntent = max(c.ReceivedIntent, msg.IntentSequence)
	return true
}

// CheckMessage checks a message against the schema, and against the newest reliable one that has been received. It
// returns the message's declaration, and whether the message is new. One with no reliable sequence always is.
func CheckMessage(g *game.Game, msg *wire.Message, received clock.MessageSequence) (p *game.Payload, isNew bool, err error) {
	if int64(msg.Type) >= int64(len(g.Messages())) {
		return nil, false, fmt.Errorf("message type %d, and the game has %d", msg.Type, len(g.Messages()))
	}
	p = g.Messages()[msg.Type]
	if err := checkContents(p, msg); err != nil {
		return nil, false, err
	}
	if msg.MessageSequence > received+1 {
		return nil, false, fmt.Errorf("reliable message %d follows %d", msg.MessageSequence, received)
	}
	return p, msg.MessageSequence == 0 || msg.MessageSequence > received, nil
}

func checkContents(p *game.Payload, msg *wire.Message) error {
	codec := p.Codec
	if msg.RequestID != 0 {
		codec = p.ReplyCodec
	}
	sequenced := p.Mode == state.Unreliable || p.Mode == state.Intent
	switch {
	case codec == nil || sequenced != (msg.IntentSequence != 0) || !sequenced && msg.MessageSequence == 0:
		return fmt.Errorf("message %q is not numbered as its mode, %s, requires", p.Name, p.Mode)
	case p.Stamped && !msg.HasStamp:
		return fmt.Errorf("message %q lacks its stamp", p.Name)
	case len(msg.Payload) > MaxPayload:
		return fmt.Errorf("message %q has %d bytes, and the limit is %d", p.Name, len(msg.Payload), MaxPayload)
	case msg.RequestID != 0 && msg.Error != "":
		return nil
	}
	if err := codec.Unmarshal(msg.Payload, nil); err != nil {
		return fmt.Errorf("message %q: %w", p.Name, err)
	}
	return nil
}

// StampOf returns a message's stamp and age. It is not ok if the stamp lies too far in the future.
func StampOf(msg *wire.Message, now clock.NetworkTime) (stamp clock.NetworkTime, age time.Duration, ok bool) {
	if !msg.HasStamp {
		return 0, 0, true
	}
	stamp = wire.JoinTime(msg.Stamp.NetworkTimeMs, msg.Stamp.NetworkTimeNs)
	return stamp, now.Sub(stamp), stamp.Sub(now) <= maxStampAhead
}

// CheckStamp refuses to send a message that must arrive with a stamp that its receiver would not believe.
func CheckStamp(p *game.Payload, ahead time.Duration) error {
	if p.Stamped && p.Mode != state.Unreliable && ahead > maxStampAhead {
		return fmt.Errorf("the stamp of %q is %v ahead, and the limit is %v", p.Name, ahead, maxStampAhead)
	}
	return nil
}
