package zone

import (
	"errors"
	"fmt"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/budget"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// Limits on how fast one session may send. The bursts cover what piles up behind a stall of ten seconds.
var (
	packetRate  = budget.Rate{PerSecond: 1000, Burst: 5000}
	byteRate    = budget.Rate{PerSecond: 1 << 20, Burst: 8 << 20}
	messageRate = budget.Rate{PerSecond: 300, Burst: 3000}
	pingRate    = budget.Rate{PerSecond: 50, Burst: 100}
)

// errOverLimit and errExhausted end a connection for other reasons than a broken protocol.
var (
	errOverLimit = errors.New("over a limit")
	errExhausted = errors.New("used up")
)

func overLimit(format string, args ...any) error {
	return fmt.Errorf("%w: %s", errOverLimit, fmt.Sprintf(format, args...))
}

// Receive handles an envelope that arrived on a connection at the given instant, which may be before the zone's last
// call: a driver can keep packets until the next tick without making the link look slower.
func (z *Zone) Receive(at clock.Instant, c *Connection, b []byte) {
	e := &z.env
	e.ticker.advance(at)
	if z.hasEnded() || z.status.closing != nil || !c.isCurrent() {
		return
	}
	defer z.recoverPanic()
	e.stats.PacketsIn++
	e.stats.BytesIn += uint64(len(b))
	err := z.receive(at, c.player, b)
	switch s := c.player.session; {
	case err == nil:
		// Nearly every envelope is just inputs and a receipt, which run none of the game's code.
		if len(z.in.Messages) == 0 && !z.in.HasMessageAck && !z.in.HasGoodbye {
			return
		}
	case errors.Is(err, errOverLimit):
		e.stats.OverLimit++
		s.drop(e, protocol.Retryable(protocol.CodeLimit, "%v", err))
	case errors.Is(err, errExhausted):
		s.drop(e, protocol.Final(protocol.CodeExhausted, "%v", err))
	default:
		e.stats.MalformedPackets++
		s.drop(e, protocol.Final(protocol.CodeMalformed, "%v", err))
	}
	z.applyDeferred()
}

func (z *Zone) receive(at clock.Instant, p *Player, b []byte) error {
	e := &z.env
	s := p.session
	in := &z.in
	if err := s.chargePacket(at, len(b)); err != nil {
		return err
	}
	if err := in.Unmarshal(b); err != nil {
		return err
	}
	if in.HasHello {
		return errors.New("a second hello on one connection")
	}
	if in.Epoch != e.host.Epoch {
		e.stats.ForeignPackets++
		return nil
	}
	if err := s.receive(e, at, in); err != nil {
		return err
	}
	if err := z.receiveMessages(at, p, in); err != nil {
		return err
	}
	if in.HasGoodbye {
		s.life.end(clientLeft())
	}
	return nil
}

func clientLeft() *wire.Goodbye { return protocol.Final(protocol.CodeLeft, "the client left") }

// Disconnect tells the zone that a connection has ended.
func (z *Zone) Disconnect(now clock.Instant, c *Connection, cause string) {
	z.Run(now, func() {
		why := protocol.Retryable(protocol.CodeUnreachable, "%s", cause)
		if c.isCurrent() {
			c.player.session.drop(&z.env, why)
		} else {
			c.socket.sayGoodbye(&z.env, why)
		}
	})
}

// chargePacket counts an envelope against the session's rates.
func (s *session) chargePacket(at clock.Instant, size int) error {
	fits := s.packets.Spend(packetRate, at, 1) && s.bytes.Spend(byteRate, at, size)
	if !fits {
		return overLimit("more than %g packets or %.0f bytes a second", packetRate.PerSecond, byteRate.PerSecond)
	}
	return nil
}

// receive takes in all of an envelope that needs none of the game's code.
func (s *session) receive(e *env, at clock.Instant, in *wire.ClientEnvelope) error {
	s.heardAt = max(s.heardAt, at)
	s.credentials.confirmed = true
	if in.HasPing {
		s.pings.receive(e, at, &in.Ping)
	}
	if in.HasReceipt {
		if err := s.receiveReceipt(e, at, &in.Receipt); err != nil {
			return err
		}
	}
	if in.HasInputBatch {
		if err := s.inputs.receive(e, at, &in.InputBatch); err != nil {
			return err
		}
	}
	if in.HasMessageAck {
		return s.receiveMessageAck(in.MessageAck)
	}
	return nil
}

func (s *session) receiveReceipt(e *env, at clock.Instant, r *wire.Receipt) error {
	moment := e.ticker.moment()
	receipt, err := s.stream.Receive(e.packer, &moment, at, r)
	if err != nil {
		return err
	}
	if receipt.Measured {
		s.roundTrip.add(receipt.RoundTrip)
	}
	if len(receipt.Missing) == 0 {
		return nil
	}
	out := e.envelope()
	s.stream.WriteRepair(e.packer, &moment, receipt.Missing, out)
	if repairs := out.Repair.Snapshots; out.HasRepair {
		s.socket.Transmit(e.encode(), true)
		s.notify(e, Repaired, fmt.Sprintf("%d, from snapshot %d", len(repairs), repairs[0].SnapshotID))
	}
	return nil
}

func (s *session) receiveMessageAck(ack wire.MessageAck) error {
	outbox := &s.messages.channel.Outbox
	before := outbox.Forgotten()
	if err := outbox.Acknowledge(ack.DeliveredMessageSequence); err != nil {
		return err
	}
	// The game's own sending sets the rate of these, so they are not held against the client.
	if outbox.Forgotten() > before {
		s.packets.Add(-1)
	}
	return nil
}
