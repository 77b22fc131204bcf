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

// maxEffects bounds the predicted events, and the predicted spawns, that wait for the server. Past it an effect is not
// predicted, and shows when the server's arrives.
const maxEffects = 1024

// effects are the events and spawns that predicted steps have shown, and that the server has yet to confirm or the
// view to take over. Each is known by its cause, the input whose step made it.
type effects struct {
	events  []Event  // by rising cause
	spawns  []*spawn // likewise
	spawned state.ID // how many provisional IDs have been issued

	reports  order.Queue[Report]
	counters *stats.Client
}

// An Event is one that a predicted step emitted.
type Event struct {
	Type    *game.Payload
	Payload []byte
	When    scene.Occurrence

	cause clock.InputSequence
}

func (e *effects) emit(eventType *game.Payload, value unsafe.Pointer, when scene.Occurrence, cause clock.InputSequence) {
	payload, err := protocol.Pack(eventType.Codec, value)
	if err != nil || len(e.events) == maxEffects {
		return
	}
	event := Event{Type: eventType, Payload: payload, When: when, cause: cause}
	e.events = append(e.events, event)
	e.reports.Push(Report{What: EventPredicted, Event: event})
}

// ConfirmEvent takes one of the server's events, and reports whether it was predicted, and so has been shown already.
func (p *Predictor) ConfirmEvent(eventType *game.Payload, cause clock.InputSequence) (wasPredicted bool) {
	e := &p.effects
	i := slices.IndexFunc(e.events, func(event Event) bool { return event.Type == eventType && event.cause == cause })
	if i < 0 {
		return false
	}
	e.events = slices.Delete(e.events, i, i+1)
	return true
}

// WithdrawEvents gives up on the predicted events of the inputs up to a sequence. Call it once all of the server's events
// for those inputs have been through ConfirmEvent.
func (p *Predictor) WithdrawEvents(upTo clock.InputSequence) {
	e := &p.effects
	for len(e.events) > 0 && e.events[0].cause <= upTo {
		e.withdrawEvent(0)
	}
}

func (e *effects) withdrawEvent(i int) {
	e.counters.Withdrawn++
	e.reports.Push(Report{What: EventWithdrawn, Event: e.events[i]})
	e.events = slices.Delete(e.events, i, i+1)
}

// withdrawAfter gives up on the effects of inputs that never reached the server, whose sequences will be used again.
func (e *effects) withdrawAfter(sequence clock.InputSequence) {
	for len(e.events) > 0 && e.events[len(e.events)-1].cause > sequence {
		e.withdrawEvent(len(e.events) - 1)
	}
	isLost := func(s *spawn) bool { return s.cause > sequence }
	for _, s := range e.spawns {
		if isLost(s) {
			e.hide(s, scene.Withdrawn)
		}
	}
	e.spawns = slices.DeleteFunc(e.spawns, isLost)
}
