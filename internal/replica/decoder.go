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

// A decoder turns deltas back into whole states. It holds the snapshots that the server may use as a baseline.
type decoder struct {
	viewedPool, ownedPool *state.Pool

	baselines order.Queue[scene.DecodedSnapshot] // of this connection, oldest first
	window    int
	// newest is the session's newest state. Its frames may be used only while hasBaseline holds.
	newest scene.DecodedSnapshot
}

func newDecoder(g *game.Game) decoder {
	return decoder{viewedPool: state.NewPool(g.ViewedLayouts(), spareFrames), ownedPool: state.NewPool(g.ExactLayouts(), spareFrames)}
}

// restart begins a new connection, on which the server uses no earlier baseline.
func (d *decoder) restart(window uint32) {
	d.window = int(min(cmp.Or(window, protocol.BaselineWindow), maxBaselineWindow))
	d.dropOldest(d.baselines.Len())
}

func (d *decoder) dropOldest(n int) {
	for range n {
		d.baselines.Pop().Release()
	}
}

// hasBaseline reports whether any state has come on this connection.
func (d *decoder) hasBaseline() bool { return d.baselines.Len() > 0 }

func (d *decoder) isNewer(in *wire.Snapshot) bool {
	return in.SnapshotID > d.newest.ID && in.Anchor.ServerTickID > d.newest.Tick
}

// decode returns a snapshot's state, for keep. That does not exist after an error, or if the baseline is not held.
func (d *decoder) decode(in *wire.Snapshot) (scene.DecodedSnapshot, error) {
	baseline := d.useBaseline(in)
	if !baseline.Exists() {
		return scene.DecodedSnapshot{}, nil
	}
	viewed, err := state.ReadDelta(in.Entities, baseline.Viewed)
	if err != nil {
		return scene.DecodedSnapshot{}, err
	}
	owned, err := state.ReadDelta(in.Owned, baseline.Owned)
	if err != nil {
		return scene.DecodedSnapshot{}, err
	}
	return scene.DecodedSnapshot{
		ID:      in.SnapshotID,
		Tick:    in.Anchor.ServerTickID,
		Time:    timeOf(&in.Anchor),
		Viewed:  viewed,
		Owned:   owned,
		Still:   in.Still,
		Entered: sortedCopy(in.Entered),
		Left:    sortedCopy(in.Left),
	}, nil
}

// useBaseline returns the state that a snapshot is a delta from, if it is held. It drops all older ones, since the
// server's baseline never goes back.
func (d *decoder) useBaseline(in *wire.Snapshot) scene.DecodedSnapshot {
	if in.BaselineAge == 0 {
		return scene.DecodedSnapshot{Viewed: d.viewedPool.Empty(), Owned: d.ownedPool.Empty()}
	}
	id := in.SnapshotID - clock.SnapshotID(in.BaselineAge)
	i, held := slices.BinarySearchFunc(d.baselines.Items(), id, func(s scene.DecodedSnapshot, id clock.SnapshotID) int {
		return cmp.Compare(s.ID, id)
	})
	if !held {
		return scene.DecodedSnapshot{}
	}
	d.dropOldest(i)
	return d.baselines.Items()[0]
}

// keep makes a decoded snapshot the newest, and a possible baseline.
func (d *decoder) keep(s scene.DecodedSnapshot) {
	d.newest = s
	d.baselines.Push(s)
	if held := d.baselines.Items(); len(held) > d.window+2 {
		// The oldest is the baseline in use, so the one after it goes.
		held[0], held[1] = held[1], held[0]
		d.dropOldest(1)
	}
}

func sortedCopy(ids []uint64) []uint64 {
	sorted := append([]uint64(nil), ids...)
	slices.Sort(sorted)
	return sorted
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
