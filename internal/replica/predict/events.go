package predict

import (
	"slices"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/scene"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/stats"
)

// events makes each event sound once, although every replay emits it again, a correction may move it by a few ticks,
// and the server sends it too. It keeps those that the game has heard, and matches all later ones against them.
type events struct {
	heard []heardEvent // in the order in which they were
	// arrived are the server's, and emitted the prediction's, that have not been matched yet.
	arrived, emitted []candidate

	reports  order.Queue[Report]
	counters *stats.Client
}

// A heardEvent is a predicted one that waits for the server. Its StepTick follows the corrections.
type heardEvent struct {
	scene.Event
	// about is the entity whose viewers get it, or zero. unseen says that this has left the view, so that the server may
	// keep silent although the event happened.
	about  state.ID
	unseen bool
	// repeated says that the newest prediction has it.
	repeated bool
	// past says that the server has run its tick just as predicted, so that it cannot have moved to a later one.
	past bool
	// confirmedBy is the revision of the server's event, once that has arrived.
	confirmedBy clock.Revision
}

type candidate struct {
	scene.Event
	about   state.ID
	matched bool
}

func (e *events) emit(about state.ID, eventType *game.Payload, value unsafe.Pointer, tick clock.Tick, at clock.NetworkTime) {
	payload, err := protocol.Pack(eventType.Codec, value)
	if err != nil || len(e.emitted) == maxEffects {
		return
	}
	when := scene.Occurrence{Tick: tick, Time: at, Predicted: true}
	event := scene.Event{Type: eventType, Payload: payload, When: when, StepTick: tick}
	e.emitted = append(e.emitted, candidate{Event: event, about: about})
}

// Expect takes one of the server's events as it arrives, in any order.
func (p *Predictor) Expect(event scene.Event) {
	e := &p.events
	if event.StepTick != 0 && len(e.arrived) < maxEffects {
		e.arrived = append(e.arrived, candidate{Event: event})
	}
}

// reopen precedes the matching of a replay's events.
func (e *events) reopen() {
	for i := range e.heard {
		e.heard[i].repeated = false
	}
}

// match pairs the new events with those that have been heard, and reports the predicted ones that are left. The surest
// pairs are made first. In a replay, one whose contents have changed also counts as heard: only the server's replaces
// it, or a long correction would sound once for every snapshot.
func (e *events) match(tolerance int64, isReplay bool) {
	for _, ticks := range [...]int64{0, tolerance} {
		e.pair(e.arrived, ticks, true)
		e.pair(e.emitted, ticks, true)
	}
	if isReplay {
		e.pair(e.emitted, tolerance, false)
	}
	for _, c := range e.emitted {
		if !c.matched && len(e.heard) < maxEffects {
			e.heard = append(e.heard, heardEvent{Event: c.Event, about: c.about, repeated: true})
			e.reports.Push(Report{What: EventPredicted, Event: c.Event})
		}
	}
	e.arrived = e.arrived[:0]
	e.emitted = e.emitted[:0]
}

// pair gives each candidate the oldest heard event that suits it, which keeps a series in order.
func (e *events) pair(candidates []candidate, tolerance int64, mustBeAlike bool) {
	for i := range candidates {
		c := &candidates[i]
		for j := 0; j < len(e.heard) && !c.matched; j++ {
			h := &e.heard[j]
			isOpen := !h.repeated && h.confirmedBy == 0 && !(h.past && c.When.Predicted)
			if !isOpen || h.Type != c.Type || !within(h.StepTick, c.StepTick, tolerance) {
				continue
			}
			if mustBeAlike && !h.Type.Codec.Alike(h.Payload, c.Payload) {
				continue
			}
			c.matched = true
			h.StepTick = c.StepTick
			h.repeated = true
			h.confirmedBy = c.When.Revision
		}
	}
}

func (e *events) markPast(upTo clock.Tick) {
	for i := range e.heard {
		if h := &e.heard[i]; !h.repeated && h.StepTick <= upTo {
			h.past = true
		}
	}
}

// markUnseen lets the events about an entity that has left the view stand. They are still matched, if they do come.
func (e *events) markUnseen(id state.ID) {
	for i := range e.heard {
		if h := &e.heard[i]; h.about == id {
			h.unseen = true
		}
	}
}

// Confirm takes one of the server's events in its turn, and reports whether the game has heard it already. If not, it
// withdraws a wrong prediction of it.
func (p *Predictor) Confirm(event scene.Event) (wasHeard bool) {
	e := &p.events
	if event.StepTick == 0 {
		return false
	}
	if len(e.arrived) > 0 {
		e.match(p.tolerance(), false)
	}
	i := slices.IndexFunc(e.heard, func(h heardEvent) bool { return h.confirmedBy == event.When.Revision && h.confirmedBy != 0 })
	if i >= 0 {
		e.heard = slices.Delete(e.heard, i, i+1)
		return true
	}
	i = slices.IndexFunc(e.heard, func(h heardEvent) bool {
		return h.confirmedBy == 0 && h.Type == event.Type && h.StepTick == event.StepTick
	})
	if i >= 0 {
		e.reportWithdrawn(&e.heard[i])
		e.heard = slices.Delete(e.heard, i, i+1)
	}
	return false
}

// Withdraw gives up on the predicted events that can no longer have happened. Call it once all of the server's events
// for the steps up to a tick have been through Confirm.
func (p *Predictor) Withdraw(stepped clock.Tick) {
	e := &p.events
	last := stepped.Add(-p.tolerance())
	for i := range e.heard {
		if h := &e.heard[i]; h.StepTick <= last && h.confirmedBy == 0 && !h.unseen {
			e.reportWithdrawn(h)
		}
	}
	e.heard = slices.DeleteFunc(e.heard, func(h heardEvent) bool { return h.StepTick <= last })
}

// Forgive lets the predicted events up to a tick stand, because the server's are lost and they may well have happened.
func (p *Predictor) Forgive(stepped clock.Tick) {
	e := &p.events
	e.heard = slices.DeleteFunc(e.heard, func(h heardEvent) bool { return h.StepTick <= stepped && h.confirmedBy == 0 })
}

func (e *events) reportWithdrawn(h *heardEvent) {
	e.counters.Withdrawn++
	e.reports.Push(Report{What: EventWithdrawn, Event: h.Event})
}
