package snapshot

import (
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/stats"
)

// fragmentBytes leaves room in a datagram for the envelope around a fragment.
const fragmentBytes = wire.MaxDatagram - 30

// Options hold for all the streams of one run of a zone. The durations are the game's settings.
type Options struct {
	Epoch                clock.Epoch
	Heartbeat, MaxRewind time.Duration
	// Viewed and Exact are the game's layouts. Shared and Member say, by kind, which are shared states and which the
	// world step's. A client predicts from those, and needs them all of one tick.
	Viewed, Exact  []*state.Layout
	Shared, Member []bool
}

// A Packer is what those streams share: their options, their counters, and the buffers in which a delta that many
// clients need is packed only once.
type Packer struct {
	options Options
	stats   *stats.Zone

	// kindBits counts what has been sent of each kind.
	kindBits []uint64

	viewed, owned *state.Encoder
	// A tracker packs its updates, and then its tables, in these.
	updates, viewedBits, ownedBits state.Writer

	envelope wire.ServerEnvelope // of a fragment or a part
	datagram []byte
}

// NewPacker returns a packer that counts in the given readings.
func NewPacker(o Options, counters *stats.Zone) *Packer {
	return &Packer{
		options:  o,
		stats:    counters,
		kindBits: make([]uint64, len(o.Viewed)),
		viewed:   state.NewEncoder(o.Viewed),
		owned:    state.NewEncoder(o.Exact),
	}
}

// KindBytes returns how much has been sent of a kind's entities, parcels included.
func (p *Packer) KindBytes(kind int) uint64 { return p.kindBits[kind] / 8 }

func (p *Packer) rewindTicks(m *Moment) int64 {
	return int64(p.options.MaxRewind.Seconds()*float64(m.Schedule.RateAt(m.Tick))) + 1
}

// writeWhole gives a snapshot all of a view, as a delta against a plain baseline or, if that is nil, against nothing. The
// bytes last until the next call.
func (p *Packer) writeWhole(snapshot *wire.Snapshot, view, base *sentState) {
	viewed := state.Baseline{Sight: state.Sight{Frame: view.sight.Frame.Empty()}}
	owned := state.Baseline{Sight: state.Sight{Frame: view.owned.Empty()}}
	if base != nil {
		viewed, owned = base.asBaselines()
	}
	snapshot.Entities = p.viewed.Encode(view.sight, view.tick, &viewed)
	snapshot.Owned = p.owned.EncodeAlone(state.Sight{Frame: view.owned}, view.tick, &owned)
}

// countWhole counts what writeWhole has last written as sent.
func (p *Packer) countWhole() {
	for kind := range p.kindBits {
		p.kindBits[kind] += uint64(p.viewed.KindBits[kind] + p.owned.KindBits[kind])
	}
}

// Send sends the encoded envelope of the newest snapshot, by the channel that its size calls for. The next part of any
// parcels follows it.
func (s *Stream) Send(p *Packer, packet []byte, peer Peer) {
	p.stats.Snapshots++
	fragments := (len(packet) + fragmentBytes - 1) / fragmentBytes
	size := len(packet)
	switch {
	case s.restarts || fragments > order.MaxFragments && !s.streamOnly:
		s.lastReliable = s.NewestID()
		p.stats.StreamedSnapshots++
		peer.Transmit(packet, true)
	case len(packet) <= wire.MaxDatagram || s.streamOnly:
		peer.Transmit(packet, false)
	default:
		p.stats.SplitSnapshots++
		size = p.sendFragments(s.NewestID(), packet, fragments, peer)
	}
	budget := s.bytesPerSecond
	if s.restarts {
		// Like the bootstrap, it is outside the budget. Paying it off would stop the view for seconds.
		budget = 0
	}
	s.restarts = false
	size += s.sendPart(p, s.partRoom-size, peer)
	s.baselines.last.bytes = size
	s.allowance.spend(size, budget)
}

// sendPart returns how many bytes it has sent.
func (s *Stream) sendPart(p *Packer, room int, peer Peer) int {
	var part wire.Part
	hasPart := s.parcels.nextPart(&part, max(room, leastAllowance), s.log.ledger.Decoded)
	if !hasPart {
		return 0
	}
	p.envelope = wire.ServerEnvelope{Epoch: p.options.Epoch, HasPart: true, Part: part}
	p.datagram = p.envelope.Append(p.datagram[:0])
	peer.Transmit(p.datagram, true)
	return len(p.datagram)
}

// sendFragments returns how many bytes they take.
func (p *Packer) sendFragments(id clock.SnapshotID, packet []byte, count int, peer Peer) (size int) {
	p.envelope = wire.ServerEnvelope{Epoch: p.options.Epoch, HasFragment: true}
	for i := range count {
		data := packet[i*fragmentBytes : min((i+1)*fragmentBytes, len(packet))]
		p.envelope.Fragment = wire.Fragment{SnapshotID: id, Index: uint32(i), Count: uint32(count), Data: data}
		p.datagram = p.envelope.Append(p.datagram[:0])
		peer.Transmit(p.datagram, false)
		size += len(p.datagram)
	}
	return size
}
