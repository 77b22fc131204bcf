package engine

import (
	"errors"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// errOverLimit and errExhausted end a connection for other reasons than a broken protocol.
var (
	errOverLimit = errors.New("over a limit")
	errExhausted = errors.New("used up")
)

// Receive handles an envelope that arrived on a link at the given instant, which may be before the zone's last
// call: a driver can keep packets until the next tick without making the link look slower.
func (z *Zone) Receive(at clock.Instant, l *Link, b []byte) {
	s := l.session
	if !z.enter(at) || s.link != l || s.player.gone {
		return
	}
	defer z.contain()
	z.stats.PacketsIn++
	z.stats.BytesIn += uint64(len(b))
	switch err := s.receive(at, b); {
	case err == nil:
		// Nearly every envelope is just inputs and a receipt, which leave nothing to settle.
		if len(z.in.Messages) == 0 && !z.in.HasMessageAck && !z.in.HasGoodbye {
			return
		}
	case errors.Is(err, errOverLimit):
		z.stats.OverLimit++
		s.drop(retryable(farewell(CodeLimit, "%v", err)))
	case errors.Is(err, errExhausted):
		s.drop(farewell(CodeExhausted, "%v", err))
	default:
		z.stats.MalformedPackets++
		s.drop(farewell(CodeMalformed, "%v", err))
	}
	z.settle()
}

func (s *session) receive(at clock.Instant, b []byte) error {
	z, in := s.zone, &s.zone.in
	if !s.packets.spend(packetLimit, at, 1) || !s.bytes.spend(byteLimit, at, len(b)) {
		return overLimit("more than %g packets or %.0f bytes a second", packetLimit.rate, byteLimit.rate)
	}
	if err := in.Unmarshal(b); err != nil {
		return err
	}
	if in.HasHello {
		return errors.New("a second hello on one connection")
	}
	if in.Epoch != z.host.Epoch {
		z.stats.ForeignPackets++
		return nil
	}
	s.heardAt, s.heard = max(s.heardAt, at), true
	if in.HasPing {
		s.receivePing(at, &in.Ping)
	}
	if in.HasReceipt {
		if err := s.receiveReceipt(at, &in.Receipt); err != nil {
			return err
		}
	}
	if in.HasInputBatch {
		if err := s.receiveInputs(at, &in.InputBatch); err != nil {
			return err
		}
	}
	if err := s.receiveMail(at, in); err != nil {
		return err
	}
	if in.HasGoodbye {
		// No reply will be read, so nothing need wait for room.
		for s.held.Len() > 0 && s.player.leaving == nil {
			s.deliverOldestHeld()
		}
	}
	if in.HasGoodbye && s.player.leaving == nil {
		s.player.leaving = farewell(CodeLeft, "the client left")
	}
	return nil
}

func (s *session) receivePing(at clock.Instant, ping *wire.Ping) {
	if len(s.pongs) == maxPongs || !s.pings.spend(pingLimit, at, 1) {
		s.zone.stats.LimitedPings++
		return
	}
	s.pongs = append(s.pongs, pong{id: ping.PingID, at: at})
	const most = int64(1<<63-1) / int64(time.Microsecond)
	s.measured.ClockOffset = time.Duration(max(-most, min(ping.ClockOffsetUs, most))) * time.Microsecond
}

func (s *session) receiveReceipt(at clock.Instant, r *wire.Receipt) error {
	before := s.ledger.Decoded
	fresh, err := s.ledger.Receive(order.Receipt{
		Acked: r.AcknowledgedSnapshotID, Decoded: r.NewestSnapshotID, Missing: r.MissingSnapshotIDs,
	})
	if err != nil {
		return err
	}
	if !fresh {
		s.zone.stats.OvertakenReceipts++
		return nil
	}
	if s.ledger.Decoded > before || s.awaitingBootstrap {
		s.progressAt, s.awaitingBootstrap = at, false
		s.rebase(at)
		// A receipt may wait a tick for an input to ride with.
		s.window.Acknowledge(at, s.ledger.Decoded, maxQueueing+min(s.zone.schedule.IntervalAt(s.zone.tick), maxQueueing))
	}
	s.repair(r.MissingSnapshotIDs)
	return nil
}

// measure smooths the round trip as TCP does.
func (s *session) measure(rtt time.Duration) {
	m := &s.measured
	if m.RTT == 0 {
		m.RTT, m.Jitter = rtt, rtt/2
	}
	m.Jitter += ((rtt - m.RTT).Abs() - m.Jitter) / 8
	m.RTT += (rtt - m.RTT) / 8
}
