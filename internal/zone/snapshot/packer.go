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

// Options hold for all the streams of one run of a zone. The durations and the budget are the game's settings.
type Options struct {
	Epoch                clock.Epoch
	Heartbeat, MaxRewind time.Duration
	BytesPerSecond       int
}

// A Packer is what those streams share: their options, their counters, and the buffers in which a delta that many
// clients need is packed only once.
type Packer struct {
	options Options
	stats   *stats.Zone

	encoder  state.Encoder
	owned    state.Writer
	fragment wire.ServerEnvelope
	datagram []byte
}

// NewPacker returns a packer that counts in the given readings.
func NewPacker(o Options, counters *stats.Zone) *Packer { return &Packer{options: o, stats: counters} }

// writeState gives a snapshot that has its ID the state as a delta, or whole if base is nil. The bytes last until the
// next call.
func (p *Packer) writeState(snapshot *wire.Snapshot, sight state.Sight, owned *state.Frame, base *sentState) {
	baseSight := state.Sight{Frame: sight.Frame.Empty()}
	baseOwned := owned.Empty()
	if base != nil {
		baseSight = base.sight
		baseOwned = base.owned
		snapshot.BaselineAge = uint64(snapshot.SnapshotID - base.id)
	}
	snapshot.Entities = p.encoder.Encode(sight, baseSight)
	p.owned.Reset()
	state.WriteDelta(&p.owned, state.Sight{Frame: owned}, state.Sight{Frame: baseOwned})
	snapshot.Owned = p.owned.Bytes()
}

// Send sends the encoded envelope of the newest snapshot, by the channel that its size calls for.
func (s *Stream) Send(p *Packer, packet []byte, peer Peer) {
	p.stats.Snapshots++
	s.budget.Add(len(packet))
	fragments := (len(packet) + fragmentBytes - 1) / fragmentBytes
	switch {
	case s.baselines.acknowledged() == nil || fragments > order.MaxFragments && !s.streamOnly:
		s.lastReliable = s.NewestID()
		p.stats.StreamedSnapshots++
		peer.Transmit(packet, true)
	case len(packet) <= wire.MaxDatagram || s.streamOnly:
		peer.Transmit(packet, false)
	default:
		p.stats.SplitSnapshots++
		p.sendFragments(s.NewestID(), packet, fragments, peer)
	}
}

func (p *Packer) sendFragments(id clock.SnapshotID, packet []byte, count int, peer Peer) {
	p.fragment.Epoch = p.options.Epoch
	p.fragment.HasFragment = true
	for i := range count {
		data := packet[i*fragmentBytes : min((i+1)*fragmentBytes, len(packet))]
		p.fragment.Fragment = wire.Fragment{SnapshotID: id, Index: uint32(i), Count: uint32(count), Data: data}
		p.datagram = p.fragment.Append(p.datagram[:0])
		peer.Transmit(p.datagram, false)
	}
}
