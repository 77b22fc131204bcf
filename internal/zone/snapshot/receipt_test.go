package snapshot

import (
	"math/rand/v2"
	"testing"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
)

func TestUntruthfulReceiptsAndResumesKeepTheTrackerInStep(t *testing.T) {
	const dots = 400
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 1))
		r := newRig(t, dots)
		recentID := func() clock.SnapshotID {
			return r.NewestID() - min(r.NewestID(), clock.SnapshotID(random.IntN(6)))
		}
		shown := r.packer.options.Viewed[0].NewRecord()
		silentUntil := 0
		for tick := range 600 {
			r.tick(random.IntN(2) * random.IntN(dots))
			r.Show(shown, 0, state.ID(random.IntN(dots)), clock.Tick(random.IntN(tick+3)))
			switch random.IntN(100) {
			case 0:
				r.Resume(&wire.Resume{AppliedSnapshotID: recentID(), HoldsState: random.IntN(2) == 0, NewestSnapshotID: recentID()})
				r.Connect(r.moment.Now, random.IntN(2) == 0)
			case 1:
				silentUntil = tick + random.IntN(100)
			case 2, 3, 4:
				r.view.Priority.BytesPerSecond = random.IntN(2) * 8000
			}
			if tick >= silentUntil {
				receipt := wire.Receipt{AcknowledgedSnapshotID: r.AppliedID(), NewestSnapshotID: recentID(), Skipped: []byte{byte(random.Uint32())}}
				_, err := r.Receive(r.packer, &r.moment, r.moment.Now, &receipt)
				if err != nil && receipt.NewestSnapshotID >= receipt.AcknowledgedSnapshotID {
					t.Fatalf("seed %d, tick %d: %v", seed, tick, err)
				}
			}
			if r.tracker == nil {
				continue
			}
			table := r.tracker.tables[0]
			inFlight := r.baselines.inFlight.Len()
			if table.logs.inFlight.Len() != inFlight || inFlight > protocol.BaselineWindow || len(table.entries) > dots {
				t.Fatalf("seed %d, tick %d: %d logs for %d snapshots, and %d entries", seed, tick, table.logs.inFlight.Len(), inFlight, len(table.entries))
			}
		}
		if r.stats.PartialSnapshots == 0 {
			t.Errorf("seed %d deferred nothing", seed)
		}
	}
}
