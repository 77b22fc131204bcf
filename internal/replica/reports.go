package replica

import (
	"math"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/replica/predict"
	"github.com/tactus-netcode/tactus/internal/replica/view"
	"github.com/tactus-netcode/tactus/internal/scene"
	"github.com/tactus-netcode/tactus/internal/state"
)

// This file merges the reports of the view and the predictor into callbacks. What prediction has shown ahead of
// time is not shown again when the render clock gets to the server's copy.

// lastTick is beyond every tick.
const lastTick clock.Tick = math.MaxInt64

// deliverPredictions runs the callbacks for the predictor's reports. It is only called from Frame or Dispatch.
func (r *Replica) deliverPredictions(s *session) {
	for {
		report, ok := s.predictor.NextReport()
		if !ok {
			return
		}
		switch event := &report.Event; report.What {
		case predict.EventPredicted:
			r.callbacks.event(event.Type, event.Payload, event.When)
		case predict.EventWithdrawn:
			r.callbacks.withdrawn(event.Type, event.Payload, event.When)
		case predict.EntityChanged:
			r.callbacks.change(report.Kind, report.Change, report.Pose)
		case predict.Corrected:
			r.callbacks.correction(report.Kind, report.Change.ID, report.Size)
			r.taps.corrected(report.Size)
		}
	}
}

// deliverView runs the callbacks for the view's reports. It is only called from Frame or Dispatch.
func (r *Replica) deliverView(s *session) {
	for {
		report, ok := s.view.NextReport()
		if !ok {
			return
		}
		switch report.What {
		case view.EntryReached:
			r.deliverEntry(s, &report.Entry)
		case view.EntitiesChanged:
			r.deliverChanges(s, &report.Changes)
		case view.EventsMissed:
			r.queueMissed()
		case view.LogEmpty:
			r.withdrawEvents(s, s.quietStepped)
		}
	}
}

func (r *Replica) deliverEntry(s *session, entry *view.Entry) {
	r.counters.Snapshot = entry.Info
	r.callbacks.snapshot(entry.Info)
	for _, event := range entry.Events {
		wasHeard := s.predictor.Confirm(event)
		if !wasHeard {
			// A wrong prediction of it is withdrawn first.
			r.deliverPredictions(s)
			r.callbacks.event(event.Type, event.Payload, event.When)
		}
	}
	if entry.FullSync {
		s.predictor.Forgive(entry.Stepped)
	}
	r.withdrawEvents(s, entry.Stepped)
}

func (r *Replica) deliverChanges(s *session, changes *view.Changes) {
	for _, k := range s.game.Kinds() {
		if !r.callbacks.watches(k) {
			continue
		}
		changes.Each(k, func(c scene.Change, pose scene.Pose) {
			if !s.predictor.Claims(c.ID) {
				r.callbacks.change(k, c, pose)
			}
		})
	}
}

func (r *Replica) withdrawEvents(s *session, stepped clock.Tick) {
	s.predictor.Withdraw(stepped)
	r.deliverPredictions(s)
}

// queueMissed tells the game that events or messages may be lost.
func (r *Replica) queueMissed() {
	r.counters.FullSyncs++
	r.callbacks.later(r.callbacks.missed)
}

// deliverRestOfLog does not wait for a render clock that will never get there.
func (r *Replica) deliverRestOfLog(s *session) {
	s.view.FlushLog()
	r.deliverView(s)
}

// deliverDeparture ends a session that another has replaced. The game hears the rest of its events, and that its
// entities have left.
func (r *Replica) deliverDeparture(s *session) {
	r.deliverRestOfLog(s)
	r.withdrawEvents(s, lastTick)
	for _, k := range s.game.Kinds() {
		r.deliverAllLeft(s, k)
	}
}

func (r *Replica) deliverAllLeft(s *session, k *game.Kind) {
	s.each(k, func(id state.ID, pose scene.Pose) bool {
		r.callbacks.change(k, scene.Change{ID: id, Why: scene.Left}, pose)
		return true
	})
}

// deliverFinalState shows the server's last state in place of every prediction, for a client that has been closed.
func (r *Replica) deliverFinalState(s *session) {
	s.predictor.Stop(s.view)
	r.deliverPredictions(s)
	s.view.DrawFinal()
	r.deliverView(s)
	r.withdrawEvents(s, lastTick)
	s.predictor.Retire(s.view, false)
	r.deliverPredictions(s)
}
