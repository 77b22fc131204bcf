package replica

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/scene"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
)

const (
	// spareFrames is how many unused frames are kept for decoding into.
	spareFrames = 16
	// maxBaselineWindow bounds the baselines that a server can ask a client to hold.
	maxBaselineWindow = 16 * protocol.BaselineWindow
	// maxEventAge keeps a server's absurd age from overflowing a duration.
	maxEventAge = 1 << 62
)

// A decoder turns deltas back into whole states. It holds the snapshots that the server may use as a baseline, from one
// connection to the next too.
type decoder struct {
	game          *game.Game
	viewed, owned *state.Decoder
	nothing       scene.DecodedSnapshot // the baseline of a snapshot that has none
	parcels       *protocol.Parcels

	baselines order.Queue[scene.DecodedSnapshot] // oldest first
	window    int
	// newest is the last of those, and arrivedAt when it came. isCurrent says that it came on this connection.
	newest    scene.DecodedSnapshot
	arrivedAt clock.Instant
	isCurrent bool
}

func newDecoder(g *game.Game) decoder {
	d := decoder{game: g, viewed: state.NewDecoder(g.ViewedLayouts()), owned: state.NewDecoder(g.ExactLayouts()), parcels: new(protocol.Parcels)}
	d.nothing.ViewedSamples = state.NewPool(g.ViewedLayouts(), spareFrames).Empty()
	d.nothing.OwnedSamples = state.NewPool(g.ExactLayouts(), spareFrames).Empty()
	d.viewed.Parcel = d.parcels.Record
	d.owned.Parcel = d.parcels.Record
	return d
}

// connect begins a new connection.
func (d *decoder) connect(window uint32) {
	d.window = int(min(cmp.Or(window, protocol.BaselineWindow), maxBaselineWindow))
	d.isCurrent = false
}

func (d *decoder) dropOldest(n int) {
	for range n {
		d.baselines.Pop().Release()
	}
}

func (d *decoder) isNewer(in *wire.Snapshot) bool {
	return in.SnapshotID > d.newest.ID && in.Anchor.ServerTickID > d.newest.Tick
}

// decode returns a snapshot's state, for keep. That does not exist after an error, or if the baseline is not held.
func (d *decoder) decode(in *wire.Snapshot) (scene.DecodedSnapshot, error) {
	base, held := d.useBaseline(in)
	if !held {
		return scene.DecodedSnapshot{}, nil
	}
	startsOver := in.Restart || in.BaselineAge == 0
	carried := d.newest
	if startsOver {
		carried = base
	}
	s := scene.DecodedSnapshot{ID: in.SnapshotID, Still: in.Still, Deferred: int(in.Deferred), Left: sortedCopy(in.Left)}
	if in.SnapshotID != 0 {
		s.Tick = in.Anchor.ServerTickID
		s.Time = timeOf(&in.Anchor)
	}
	var err error
	s.ViewedSamples, err = d.viewed.Decode(in.Entities, s.Tick, base.Samples(), carried.Samples())
	if err != nil {
		return scene.DecodedSnapshot{}, err
	}
	s.OwnedSamples, err = d.owned.Decode(in.Owned, s.Tick, ownedSamples(base), ownedSamples(carried))
	if err != nil {
		return scene.DecodedSnapshot{}, err
	}
	s.Viewed = s.Samples().Show()
	s.Owned = ownedSamples(s).Show()
	s.Missing = max(0, int(in.InView)-s.Viewed.Len()-s.Owned.Len())
	s.Entered = sortedCopy(in.Entered, d.viewed.Entered...)
	if startsOver && s.Missing > 0 {
		// The rest of the view is still to come, so what the client loses by going back has not despawned.
		s.Left = sortedCopy(s.Left, d.gainedSince(base)...)
	}
	if !d.hasSharedStates() {
		// The view has not been given the snapshot before, so this one tells of its crossings too.
		s.Entered = union(s.Entered, d.newest.Entered)
		s.Left = union(s.Left, d.newest.Left)
	}
	if in.BaselineAge == 0 {
		d.dropOldest(d.baselines.Len())
		*d.parcels = protocol.Parcels{}
	}
	return s, nil
}

func ownedSamples(s scene.DecodedSnapshot) state.Held {
	return state.Held{Frame: s.OwnedSamples, Tick: s.Tick}
}

// gainedSince returns the entities that the newest snapshot has and a baseline lacks.
func (d *decoder) gainedSince(base scene.DecodedSnapshot) (ids []state.ID) {
	if !d.newest.Exists() {
		return nil
	}
	for kind := range d.newest.Viewed.Tables {
		for _, id := range d.newest.Viewed.Tables[kind].IDs {
			if _, held := base.ViewedSamples.Tables[kind].Find(id); !held {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// useBaseline returns the state that a snapshot is a delta from, if it is held. It drops all older ones, since the
// server's baseline never goes back.
func (d *decoder) useBaseline(in *wire.Snapshot) (base scene.DecodedSnapshot, held bool) {
	if in.BaselineAge == 0 {
		return d.nothing, true
	}
	id := in.SnapshotID - clock.SnapshotID(in.BaselineAge)
	i, held := slices.BinarySearchFunc(d.baselines.Items(), id, func(s scene.DecodedSnapshot, id clock.SnapshotID) int {
		return cmp.Compare(s.ID, id)
	})
	if !held {
		return scene.DecodedSnapshot{}, false
	}
	d.dropOldest(i)
	return d.baselines.Items()[0], true
}

// writeReceipt says what has been decoded, and what has not.
func (d *decoder) writeReceipt(now clock.Instant, r *wire.Receipt) {
	r.NewestSnapshotID = d.newest.ID
	r.HeldMs = protocol.ToMillis(now.Sub(d.arrivedAt))
	r.PartBytes = 0
	if d.isCurrent {
		// Only the first snapshot says whether the parcels of the last connection still count.
		r.PartBytes = d.parcels.Received
	}
	r.Skipped = nil
	held := d.baselines.Items()
	oldestThatMatters := d.newest.ID - min(d.newest.ID, protocol.BaselineWindow)
	for i := 1; i < len(held); i++ {
		for id := max(held[i-1].ID+1, oldestThatMatters); id < held[i].ID; id++ {
			protocol.MarkSkipped(r, id)
		}
	}
}

// hasSharedStates is false while one of them is still on its way in a parcel.
func (d *decoder) hasSharedStates() bool {
	for i, k := range d.game.Kinds() {
		if k.IsShared() && d.newest.Missing > 0 && len(d.newest.Viewed.Tables[i].IDs) == 0 {
			return false
		}
	}
	return true
}

// keep makes a decoded snapshot the newest, and a possible baseline.
func (d *decoder) keep(now clock.Instant, s scene.DecodedSnapshot) {
	d.newest = s
	d.arrivedAt = now
	d.isCurrent = true
	d.baselines.Push(s)
	if held := d.baselines.Items(); len(held) > d.window+2 {
		// The oldest is the baseline in use, so the one after it goes.
		held[0], held[1] = held[1], held[0]
		d.dropOldest(1)
	}
}

func sortedCopy(ids []uint64, more ...state.ID) []uint64 {
	sorted := append([]uint64(nil), ids...)
	for _, id := range more {
		sorted = append(sorted, uint64(id))
	}
	slices.Sort(sorted)
	return sorted
}

func union(a, b []uint64) []uint64 {
	both := slices.Concat(a, b)
	slices.Sort(both)
	return slices.Compact(both)
}

// decodeEvents checks a snapshot's events against the schema, and copies them out of the packet.
func decodeEvents(g *serverGame, in *wire.Snapshot) (events []scene.Event, err error) {
	for _, e := range in.Events {
		if int64(e.Type) >= int64(len(g.Events())) {
			return nil, fmt.Errorf("event type %d, and the game has %d", e.Type, len(g.Events()))
		}
		eventType := g.Events()[e.Type]
		if err := eventType.Codec.Unmarshal(e.Payload, nil); err != nil {
			return nil, fmt.Errorf("event %q: %w", eventType.Name, err)
		}
		when := scene.Occurrence{
			Tick:     in.Anchor.ServerTickID.Add(-int64(e.AgeTicks)),
			Time:     timeOf(&in.Anchor).Add(-time.Duration(min(e.AgeNs, maxEventAge))),
			Revision: e.Revision,
		}
		event := scene.Event{Type: g.forClient(eventType), Payload: slices.Clone(e.Payload), When: when}
		if e.Predictable {
			event.StepTick = when.Tick.Add(-int64(e.LateTicks))
		}
		events = append(events, event)
	}
	return events, nil
}
