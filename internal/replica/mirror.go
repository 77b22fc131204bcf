package replica

import (
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/playout"
)

// A mirror is a replica's state in one session of one run of a zone. Entering another world starts a new one, so no
// timing carries over.
type mirror struct {
	r     *Replica
	game  *game.Game
	epoch clock.Epoch

	schedule  clock.Schedule
	estimator clock.Estimator
	anchored  clock.Tick // the newest anchor's
	wall      clock.WallMillis
	wallAt    clock.NetworkTime

	viewedPool, ownedPool *state.Pool
	assembler             order.Assembler
	// decoded holds the snapshots of this connection that the server may use as a baseline, oldest first.
	decoded        order.Queue[sample]
	baselineWindow int
	newest         sample // holds no frames of its own

	stage *order.Stage[entry]
	grace time.Duration

	uplink
	view
	predictor
}

// A sample is the state of one snapshot.
type sample struct {
	id            clock.SnapshotID
	tick          clock.Tick // zero in the bootstrap
	time          clock.NetworkTime
	viewed, owned *state.Frame
	still         bool
	none          bool // stands for the time before the first snapshot
	entered, left []uint64
}

func (s sample) retain() sample {
	s.viewed.Retain()
	s.owned.Retain()
	return s
}

func (s sample) release() {
	s.viewed.Release()
	s.owned.Release()
}

func newMirror(r *Replica, epoch clock.Epoch, schedule clock.Schedule, applied clock.SnapshotID) *mirror {
	w := &mirror{
		r: r, game: r.game, epoch: epoch, schedule: schedule, stage: order.NewStage[entry](applied),
		viewedPool: state.NewPool(r.game.ViewedLayouts(), 16), ownedPool: state.NewPool(r.game.ExactLayouts(), 16),
	}
	w.receiptAt = clock.Never
	w.gapAt = clock.Never
	w.view = view{
		clock: playout.NewClock(r.options.View), viewed: newTrack(w.viewedPool), owned: newTrack(w.ownedPool),
		sharedDrawn: make([]loaded, len(r.game.Kinds())),
	}
	w.predictor = predictor{
		w: w, pacer: clock.NewPacer(schedule, r.now, clock.PacerOptions{}), lead: clock.NewLead(r.options.Lead),
		sharedNewest: make([]loaded, len(r.game.Kinds())),
	}
	return w
}

// setSchedule ignores a schedule that a later one has overtaken.
func (w *mirror) setSchedule(s clock.Schedule) {
	if s.After.Rate == 0 || s.After.Tick < w.schedule.After.Tick {
		return
	}
	w.schedule = s
	w.pacer.SetSchedule(s)
	w.clock.Announce(s.After.Time, s.IntervalAt(s.After.Tick.Add(1)))
}

// serverNow returns the estimate of network time, or [order.NoClock].
func (w *mirror) serverNow() clock.NetworkTime {
	if t, _, ok := w.estimator.Now(w.r.now); ok {
		return t
	}
	return order.NoClock
}
