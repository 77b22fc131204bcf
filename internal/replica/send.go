package replica

import (
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
)

const (
	// While frames run, the next input leaves within a tick and slowFrame. An update waits that long for it, and at
	// most maxInputWait.
	slowFrame    = 50 * time.Millisecond
	maxInputWait = 200 * time.Millisecond
)

// An updateTimer decides when the server is due an update: a receipt, and perhaps a ping. While inputs flow these ride
// with them, so that there is one packet a tick.
type updateTimer struct {
	// heartbeat is the longest time between updates, and grace is how long a missing snapshot is waited for.
	heartbeat, grace time.Duration

	sentAt, inputSentAt clock.Instant
	// receiptAt is when a snapshot came that the server has not been told of, or Never.
	receiptAt clock.Instant
	// gapAt is when the grace of the next missing snapshot ends, or Never.
	gapAt clock.Instant
}

func newUpdateTimer() updateTimer { return updateTimer{receiptAt: clock.Never, gapAt: clock.Never} }

func (u *updateTimer) configure(w *wire.Welcome) {
	u.heartbeat = protocol.FromMillis(w.HeartbeatMs)
	u.grace = protocol.FromMillis(w.ReorderGraceMs)
}

func (u *updateTimer) oweReceipt(now clock.Instant) { u.receiptAt = min(u.receiptAt, now) }

func (u *updateTimer) sent(now clock.Instant, withInputs bool) {
	u.sentAt = now
	u.receiptAt = clock.Never
	u.gapAt = clock.Never
	if withInputs {
		u.inputSentAt = now
	}
}

// dueAt returns when to send an update if no input has taken one along by then.
func (u *updateTimer) dueAt(nextPing clock.Instant, tickInterval time.Duration) clock.Instant {
	due := min(u.receiptAt, u.gapAt, nextPing, u.sentAt.Add(u.heartbeat))
	if u.inputSentAt == 0 {
		return due
	}
	return max(due, u.inputSentAt.Add(min(tickInterval+slowFrame, maxInputWait)))
}

func (s *session) updateDueAt() clock.Instant {
	return s.updates.dueAt(s.clock.estimator.NextPing(), s.predictor.TickInterval())
}

// writeUpdate fills in a receipt, a ping if one is due and, if asked, the inputs that are not yet acknowledged.
func (s *session) writeUpdate(now clock.Instant, out *wire.ClientEnvelope, withInputs bool) {
	s.updates.sent(now, withInputs)
	if withInputs {
		out.HasInputBatch = s.predictor.WriteBatch(&out.InputBatch)
	}
	if s.decoder.isCurrent {
		out.HasReceipt = true
		s.writeReceipt(now, &out.Receipt)
	}
	if now >= s.clock.estimator.NextPing() {
		out.HasPing = true
		out.Ping = s.clock.ping(now)
	}
}

func (s *session) writeReceipt(now clock.Instant, receipt *wire.Receipt) {
	newest := s.decoder.newest.ID
	serverNow := s.clock.serverTime(now)
	missing, nextGap := s.view.Missing(receipt.MissingSnapshotIDs, serverNow, s.updates.grace)
	s.decoder.writeReceipt(now, receipt)
	receipt.AcknowledgedSnapshotID = min(s.view.Applied(), newest)
	receipt.MissingSnapshotIDs = missing
	if nextGap != order.NoClock {
		s.updates.gapAt = now.Add(max(nextGap.Sub(serverNow), time.Millisecond))
	}
}

// Deadline returns when the driver should next call Poll and Dial.
func (r *Replica) Deadline() clock.Instant {
	deadline := r.nextDialAt()
	if r.socket.isOpen() {
		deadline = min(deadline, r.socket.timesOutAt())
	}
	if r.socket.welcomed {
		deadline = min(deadline, r.session.updateDueAt())
	}
	return deadline
}

// Poll notices a lost connection, and sends what cannot wait for the next input.
func (r *Replica) Poll(now clock.Instant) {
	r.advanceClock(now)
	switch {
	case r.socket.isOpen() && r.now >= r.socket.timesOutAt():
		r.loseConnection(protocol.Retryable(protocol.CodeTimeout, "nothing came from the server for %v", r.socket.timeout))
	case r.socket.welcomed && r.now >= r.session.updateDueAt():
		r.sendUpdate(false)
	}
}

// sendUpdate adds no inputs to a congested connection, since the next batch repeats them.
func (r *Replica) sendUpdate(withInputs bool) {
	if !r.socket.welcomed || withInputs && r.socket.conn.Congested() {
		return
	}
	out := r.socket.envelope(r.session.epoch)
	r.session.writeUpdate(r.now, out, withInputs)
	if out.HasPing {
		r.socket.fallback.pinged(r.now)
	}
	r.taps.updating(out)
	r.socket.send(false)
}
