package snapshot

import (
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// maxQueueing is how long snapshots may queue on their way over a WebSocket before fewer are sent.
const maxQueueing = 200 * time.Millisecond

// A Receipt is what a stream has made of a client's receipt.
type Receipt struct {
	// Missing lists the snapshots to pass to [Stream.WriteRepair]. It lasts as long as the receipt does.
	Missing []clock.SnapshotID
	// RoundTrip runs from sending the newest snapshot that the client has decoded to now, if it is Measured.
	RoundTrip time.Duration
	Measured  bool
}

// Receive takes in a receipt that arrived at an instant. An error says that no honest client could have sent it.
func (s *Stream) Receive(p *Packer, m *Moment, at clock.Instant, r *wire.Receipt) (Receipt, error) {
	progress, err := s.parcels.acknowledge(r.PartBytes)
	if err != nil {
		return Receipt{}, err
	}
	if progress {
		s.progressAt = at
	}
	ledger := &s.log.ledger
	before := ledger.Decoded
	fresh, err := ledger.Receive(order.Receipt{Acked: r.AcknowledgedSnapshotID, Decoded: r.NewestSnapshotID, Missing: r.MissingSnapshotIDs})
	if err != nil {
		return Receipt{}, err
	}
	if !fresh {
		p.stats.OvertakenReceipts++
		return Receipt{}, nil
	}
	result := Receipt{Missing: r.MissingSnapshotIDs}
	if ledger.Decoded == before && !s.awaitingBootstrap {
		return result, nil
	}
	s.progressAt = at
	s.awaitingBootstrap = false
	s.spawns.acknowledge(ledger.Decoded)
	s.crossings.acknowledge(ledger.Decoded)
	// A receipt may wait a tick for an input to ride with.
	s.window.Acknowledge(at, ledger.Decoded, maxQueueing+min(m.Schedule.IntervalAt(m.Tick), maxQueueing))
	known := s.settle(r, m.Tick.Add(-p.rewindTicks(m)))
	if known {
		result.RoundTrip = at.Sub(s.baselines.base.at)
		result.Measured = true
		s.allowance.link.roundTrip(at, result.RoundTrip-protocol.FromMillis(r.HeldMs))
	}
	return result, nil
}

// settle takes in what became of the snapshots up to a receipt's newest, and makes that the baseline. It reports false if
// that one is no longer in flight. Samples are kept for rewinding to a tick.
func (s *Stream) settle(r *wire.Receipt, keepFrom clock.Tick) (known bool) {
	b := &s.baselines
	link := &s.allowance.link.now
	for b.inFlight.Len() > 0 && b.inFlight.Items()[0].id <= r.NewestSnapshotID {
		oldest := b.inFlight.Items()[0]
		decoded := !protocol.IsSkipped(r, oldest.id)
		s.settleOldest(decoded, keepFrom)
		if decoded {
			link.delivered += oldest.bytes
		} else {
			link.lost += oldest.bytes
		}
		if oldest.id == r.NewestSnapshotID {
			b.promote()
			return true
		}
		b.forgetOldest()
	}
	return false
}

// WriteRepair adds the headers and events of lost snapshots to an envelope, for the reliable channel. For one that is
// no longer kept it plans a full sync.
func (s *Stream) WriteRepair(p *Packer, m *Moment, missing []clock.SnapshotID, out *wire.ServerEnvelope) {
	l := &s.log
	for _, id := range missing {
		h, due, gone := l.ledger.Repair(id)
		switch {
		case due:
			out.HasRepair = true
			out.Repair.Snapshots = append(out.Repair.Snapshots, h.asRepair(id, m))
			p.stats.Repairs++
		case !gone:
			p.stats.RepeatedRepairs++
		case id > l.lastFullSync || l.ledger.Decoded >= l.lastFullSync:
			// Otherwise the receipt left before the last full sync arrived, and lists what that one gave up.
			l.needsFullSync = true
		}
	}
}
