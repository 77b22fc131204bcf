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

// This file merges the reports of the view and the predictor into callbacks. What the player's own step has shown ahead
// of time is not shown again when the render clock gets to the server's copy.

// allInputs is a sequence beyond every input.
const allInputs clock.InputSequence = math.MaxUint32

// queuePredictions queues the callbacks for the predictor's reports.
func (r *Replica) queuePredictions(s *session) {
	for {
		report, ok := s.predictor.NextReport()
		if !ok {
			return
		}
		switch report.What {
		case predict.InputSampled:
			r.taps.sampled(report.Sequence, report.Tick)
		case predict.EventPredicted:
			event := report.Event
			r.callbacks.later(func() { r.callbacks.event(event.Type, event.Payload, event.When) })
		case predict.EventWithdrawn:
			event := report.Event
			r.callbacks.later(func() { r.callbacks.withdrawn(event.Type, event.Payload, event.When) })
		case predict.SpawnChanged:
			changed := report
			r.callbacks.later(func() { r.callbacks.change(changed.Kind, changed.Change, changed.Pose) })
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
			r.withdrawEvents(s, s.quietAck)
		}
	}
}

func (r *Replica) deliverEntry(s *session, entry *view.Entry) {
	r.counters.Snapshot = entry.Info
	r.callbacks.snapshot(entry.Info)
	for _, event := range entry.Events {
		wasPredicted := s.predictor.ConfirmEvent(event.Type, event.Cause)
		if !wasPredicted {
			r.callbacks.event(event.Type, event.Payload, event.When)
		}
	}
	r.withdrawEvents(s, entry.Acked)
}

func (r *Replica) deliverChanges(s *session, changes *view.Changes) {
	for _, k := range s.game.Kinds() {
		if !r.callbacks.watches(k) {
			continue
		}
		changes.Each(k, func(c scene.Change, pose scene.Pose) {
			if !s.predictor.IsSpawn(c.ID) {
				r.callbacks.change(k, c, pose)
			}
		})
	}
}

func (r *Replica) withdrawEvents(s *session, upTo clock.InputSequence) {
	s.predictor.WithdrawEvents(upTo)
	r.queuePredictions(s)
}

func (r *Replica) handOverSpawns(s *session) {
	s.predictor.HandOver(s.view.Current())
	r.queuePredictions(s)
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
	r.withdrawEvents(s, allInputs)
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
	s.predictor.Stop()
	r.queuePredictions(s)
	s.view.DrawFinal()
	r.deliverView(s)
	r.withdrawEvents(s, allInputs)
	r.handOverSpawns(s)
}
