package scenario

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/netsim"
	"github.com/tactus-netcode/tactus/stats"
)

func TestAQuietZoneSendsHeartbeatsAndTakesNoIDs(t *testing.T) {
	s := newStage(t)
	c := s.Join("ada", usual)
	var ids []int
	c.Replica().OnSnapshot(func(s stats.Snapshot) { ids = append(ids, int(s.ID)) })
	s.Run(2 * sec)
	before := s.zone.Stats()
	s.Run(30 * sec)
	after := s.zone.Stats()
	if beats := after.Heartbeats - before.Heartbeats; after.Snapshots != before.Snapshots || beats < 100 || beats > 200 {
		t.Errorf("%d snapshots and %d heartbeats in 30 s", after.Snapshots-before.Snapshots, beats)
	}
	if got := c.Stats(); !got.Quiet || !got.View.Interpolating || c.Report().BadFrames > 0 || after.Inputs-before.Inputs != 900 {
		t.Errorf("%+v; %v", got.View, c.Report())
	}
	rocks.Spawn(s.zone, Rock{})
	s.Run(2 * sec)
	if !slices.Equal(ids, upTo(int(s.zone.Stats().Snapshots))) || c.Stats().Repairs > 0 {
		t.Errorf("the IDs were %v", ids)
	}
}

func TestAQuietSessionSurvivesLosingItsLastSnapshots(t *testing.T) {
	s := newStage(t)
	c := s.Join("ada", netsim.Link{RTT: 300 * ms})
	s.RunUntil(5*sec, func() bool { return c.Stats().Quiet })
	// The receipt of the first still snapshot gets through, and the still snapshots that follow it do not.
	c.Link.Set(netsim.Link{RTT: 300 * ms, DownLoss: 1})
	s.Run(sec)
	c.Link.Set(usual)
	s.Run(30 * sec)
	if s.zone.Stats().Drops > 0 {
		t.Errorf("dropped: %+v", s.zone.Stats())
	}
}

func TestALostSnapshotDelaysItsEventAndNotTheMotion(t *testing.T) {
	s := newStage(t)
	id := rocks.Spawn(s.zone, Rock{VX: 100})
	c := s.Join("ada", netsim.Link{RTT: 400 * ms})
	var heard []tactus.Occurrence
	var lateBy time.Duration
	notes.On(c.Replica(), func(_ Note, when tactus.Occurrence) {
		heard = append(heard, when)
		if len(heard) == 1 {
			lateBy, _ = c.Replica().SinceDrawn(when.Tick)
		}
	})
	s.Run(6*sec - ms)
	notes.Emit(s.zone, Note{N: 1})
	c.Link.Set(netsim.Link{RTT: 400 * ms, DownLoss: 1})
	s.Run(10 * ms)
	lost, at := s.zone.Tick(), s.zone.Now()
	c.Link.Set(netsim.Link{RTT: 400 * ms})
	notes.Emit(s.zone, Note{N: 2})
	last := 0.0
	c.OnFrame(func(r *tactus.Replica) {
		rock, _ := rocks.ViewOf(r, id)
		if rock.X <= last {
			t.Errorf("the rock stood still at %g", last)
		}
		last = rock.X
	})
	s.Run(2 * sec)
	if len(heard) != 2 || heard[0].Tick != lost || heard[0].Time != at || heard[1].Tick != lost+1 || heard[0].Revision >= heard[1].Revision {
		t.Fatalf("heard %v, want tick %d first", heard, lost)
	}
	// The next snapshot shows the gap, the grace passes, and the repair takes a round trip.
	if lateBy < 400*ms || lateBy > 550*ms || c.Stats().Repairs != 1 || s.zone.Stats().Repairs != 1 {
		t.Errorf("late by %v, after %d repairs", lateBy, c.Stats().Repairs)
	}
}

func TestReorderingInsideTheGraceAsksForNoRepair(t *testing.T) {
	s := newStageWith(t, tactus.Settings{Rate: 128, ReorderGrace: 200 * ms}, netsim.Options{})
	rocks.Spawn(s.zone, Rock{VX: 100})
	c := s.Join("ada", netsim.Link{RTT: 80 * ms, Jitter: 10 * ms, Duplicate: 0.1})
	s.Run(5 * sec)
	if got := c.Stats(); got.Repairs > 0 || got.LateSnapshots == 0 || got.DuplicateSnapshots == 0 || s.zone.Stats().OvertakenReceipts == 0 {
		t.Errorf("%+v", got)
	}
}

func TestEventsBeyondTheRepairBufferBringAFullSync(t *testing.T) {
	s := newStage(t)
	id := rocks.Spawn(s.zone, Rock{VX: 100})
	c := s.Join("ada", usual)
	missed, heard := 0, []int{}
	c.Replica().OnMissed(func() { missed++ })
	notes.On(c.Replica(), func(n Note, _ tactus.Occurrence) { heard = append(heard, n.N) })
	s.Run(2 * sec)
	c.Link.Cut(5 * sec)
	n := 0
	s.onTick = func(z *tactus.Zone) {
		n++
		notes.Emit(z, Note{N: n, Text: strings.Repeat("x", 40000)})
	}
	s.Run(5 * sec)
	s.onTick = nil
	s.Run(20 * sec)
	notes.Emit(s.zone, Note{N: n + 1})
	s.Run(sec)
	rock, _ := rocks.ViewOf(c.Replica(), id)
	if missed != 1 || len(heard) > n || !slices.IsSorted(heard) || heard[len(heard)-1] != n+1 || !near(rock.X, rocks.Get(s.zone, id).X, 30) {
		t.Errorf("told %d times; heard %v of %d; the rock is at %g", missed, heard, n+1, rock.X)
	}
}

func TestLargeSnapshotsArriveWhole(t *testing.T) {
	for _, test := range []struct {
		name          string
		rocks, moving int
		stream        bool
	}{
		{"a world of 10,000", 10000, 1, false},
		{"several datagrams", 3000, 3000, false},
		{"an event that takes the stream", 3000, 3000, true},
	} {
		t.Run(test.name, func(t *testing.T) {
			streamed := map[clock.SnapshotID]bool{}
			s := newStageWith(t, tactus.Settings{}, netsim.Options{OnPacket: func(p netsim.Packet) {
				if !p.Reliable && len(p.Bytes) > wire.MaxDatagram {
					t.Errorf("a datagram of %d bytes", len(p.Bytes))
				}
				checkOneInFlight(t, p, streamed)
			}})
			for i := range test.rocks {
				rock := Rock{X: float64(i), Y: float64(i % 97)}
				if i < test.moving {
					rock.VX = 100
				}
				rocks.Spawn(s.zone, rock)
			}
			c := s.JoinWith("ada", netsim.Link{RTT: 40 * ms, Loss: 0.02}, netsim.ClientOptions{FPS: 10})
			s.Run(3 * sec)
			if test.stream {
				notes.Emit(s.zone, Note{Text: strings.Repeat("x", 30000)})
			}
			for _, rock := range rocks.All(s.zone) {
				rock.VX = 0
			}
			s.Run(3 * sec)
			if err := sameAsServer(s, c, "ada", 0); err != nil || len(maps.Collect(rocks.View(c.Replica()))) != test.rocks {
				t.Error(err)
			}
			if got := s.zone.Stats(); got.SplitSnapshots == 0 || got.StreamedSnapshots > 0 != test.stream {
				t.Errorf("%d were split, and %d streamed", got.SplitSnapshots, got.StreamedSnapshots)
			}
		})
	}
}

// checkOneInFlight fails if a snapshot takes the stream before a receipt has named the last one that did.
func checkOneInFlight(t *testing.T, p netsim.Packet, streamed map[clock.SnapshotID]bool) {
	var up wire.ClientEnvelope
	var down wire.ServerEnvelope
	switch {
	case p.Up && up.Unmarshal(p.Bytes) == nil:
		delete(streamed, up.Receipt.NewestSnapshotID)
	case p.Reliable && down.Unmarshal(p.Bytes) == nil && down.StateSnapshot.SnapshotID != 0:
		if len(streamed) > 0 {
			t.Errorf("snapshot %d took the stream behind %v", down.StateSnapshot.SnapshotID, streamed)
		}
		streamed[down.StateSnapshot.SnapshotID] = true
	}
}

func TestALossyLinkCostsEntitiesAndNotFreshness(t *testing.T) {
	s := newStage(t)
	for range 6000 {
		rocks.Spawn(s.zone, Rock{VX: 100})
	}
	c := s.JoinWith("ada", netsim.Link{RTT: 80 * ms, Loss: 0.05}, netsim.ClientOptions{FPS: 5})
	var ages []time.Duration
	largest := 0
	c.Replica().OnArrival(func(snapshot stats.Snapshot) {
		if now, ok := c.ServerTime(); ok {
			ages, largest = append(ages, now.Sub(snapshot.Time)), max(largest, snapshot.Bytes)
		}
	})
	s.Run(20 * sec)
	late := slices.Sorted(slices.Values(ages[len(ages)/2:]))
	if median := late[len(late)/2]; median > 60*ms || len(ages) < 450 || s.zone.Stats().DeferredEntities == 0 || largest < 2*1100 {
		t.Errorf("%d snapshots of up to %d bytes, lately %v old; %d skipped", len(ages), largest, median, s.zone.Stats().CongestedSkips)
	}
}

func TestASessionGoesQuietOnlyOnceTheStillnessIsAcknowledged(t *testing.T) {
	s := newStage(t)
	id := rocks.Spawn(s.zone, Rock{VX: 100})
	c := s.Join("ada", usual)
	s.Run(2 * sec)
	c.Link.Cut(sec)
	s.Run(200 * ms)
	rocks.Get(s.zone, id).VX = 0
	s.Run(3 * sec)
	if err := sameAsServer(s, c, "ada", 0); err != nil || !c.Stats().Quiet {
		t.Errorf("quiet: %v; %v", c.Stats().Quiet, err)
	}
}
