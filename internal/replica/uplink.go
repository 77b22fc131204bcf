package replica

import (
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// uplink is what a client owes the server besides inputs: receipts and pings. While inputs flow they ride along, so
// that there is one packet a tick.
type uplink struct {
	heartbeat       time.Duration
	sentAt, inputAt clock.Instant
	receiptAt       clock.Instant // since when the server has not been told of the newest snapshot
	gapAt           clock.Instant // when the next gap expires

	lastPing uint32
	pings    [32]ping // by ID, wrapping round
}

type ping struct {
	id uint32
	at clock.Instant
}

// Deadline returns when the driver should next call Poll and Dial.
func (r *Replica) Deadline() clock.Instant {
	switch {
	case r.conn == nil:
		return r.nextDialAt()
	case !r.welcomed:
		return min(r.nextDialAt(), r.heardAt.Add(r.timeout))
	}
	return min(r.nextDialAt(), r.heardAt.Add(r.timeout), r.world.updateAt())
}

// Poll notices a lost connection, and sends what cannot wait for the next input.
func (r *Replica) Poll(now clock.Instant) {
	r.now = max(r.now, now)
	switch {
	case r.conn == nil:
	case r.now.Sub(r.heardAt) >= r.timeout:
		r.lose(protocol.Retryable(protocol.CodeTimeout, "nothing came from the server for %v", r.timeout))
	case r.welcomed && r.now >= r.world.updateAt():
		r.sendUpdate(false)
	}
}

func (w *mirror) updateAt() clock.Instant {
	due := min(w.receiptAt, w.gapAt, w.estimator.NextPing(), w.sentAt.Add(w.heartbeat))
	if w.inputAt == 0 {
		return due
	}
	// The next input is expected within a tick and a frame. If it does not come, frames have stopped.
	const frame, longest = 50 * time.Millisecond, 200 * time.Millisecond
	return max(due, w.inputAt.Add(min(w.pacer.Interval()+frame, longest)))
}

// sendUpdate sends a receipt, a ping if one is due and, if asked, the inputs that are not yet acknowledged.
func (r *Replica) sendUpdate(withInputs bool) {
	w := r.world
	if !r.welcomed || withInputs && r.conn.Congested() {
		return
	}
	out := r.envelope()
	if withInputs {
		out.HasInputBatch = w.batch(&out.InputBatch)
		w.inputAt = r.now
	}
	w.receiptAt = clock.Never
	w.gapAt = clock.Never
	w.sentAt = r.now
	out.HasReceipt = w.decoded.Len() > 0
	if out.HasReceipt {
		receipt, now := &out.Receipt, w.serverNow()
		receipt.AcknowledgedSnapshotID = min(w.stage.Floor(), w.newest.id)
		receipt.NewestSnapshotID = w.newest.id
		var expires clock.NetworkTime
		receipt.MissingSnapshotIDs, expires = w.stage.Missing(receipt.MissingSnapshotIDs, now, w.grace)
		if expires != order.NoClock {
			w.gapAt = r.now.Add(max(expires.Sub(now), time.Millisecond))
		}
	}
	out.HasPing = r.now >= w.estimator.NextPing()
	if out.HasPing {
		w.lastPing = w.lastPing%(FirstToolPing-1) + 1
		w.pings[int(w.lastPing)%len(w.pings)] = ping{id: w.lastPing, at: r.now}
		out.Ping = wire.Ping{PingID: w.lastPing, ClockOffsetUs: w.estimator.Stats().Offset.Microseconds()}
		w.estimator.Pinged(r.now)
		r.watchdog.pinged(r.now)
	}
	r.tapUpdating()
	r.send(false)
}

func (w *mirror) receivePong(p *wire.Pong) {
	w.r.watchdog.ponged()
	sent := &w.pings[p.PingID%uint32(len(w.pings))]
	if sent.id != p.PingID || sent.id == 0 {
		return
	}
	w.estimator.Exchange(clock.Exchange{
		Sent: sent.at, Arrived: w.r.now, Held: time.Duration(p.HeldUs) * time.Microsecond,
		Received: wire.JoinTime(p.ReceivedAtNetworkTimeMs, p.ReceivedAtNetworkTimeNs),
	})
	*sent = ping{}
}

// envelope returns the replica's one outgoing envelope, emptied.
func (r *Replica) envelope() *wire.ClientEnvelope {
	r.out.Reset()
	if r.world != nil {
		r.out.Epoch = r.world.epoch
	}
	return &r.out
}

func (r *Replica) send(reliable bool) {
	r.packet = r.out.Append(r.packet[:0])
	r.stats.PacketsOut++
	r.stats.BytesOut += uint64(len(r.packet))
	if reliable || len(r.packet) > wire.MaxDatagram {
		r.conn.SendReliable(r.packet)
	} else {
		r.conn.SendDatagram(r.packet)
	}
}
