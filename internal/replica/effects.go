package replica

import (
	"slices"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/state"
)

const (
	// firstProvisionalID is above every ID that a server issues.
	firstProvisionalID state.ID = 1 << 52
	// maxEffects bounds the predicted events, and the predicted spawns, that wait for the server. Past it an effect
	// is not predicted, and shows when the server's arrives.
	maxEffects = 1024
)

// effects are the events and spawns that predicted steps have shown.
type effects struct {
	events      []predictedEvent
	spawns      []*spawn
	provisional state.ID
}

type predictedEvent struct {
	event    *game.Payload
	payload  []byte
	sequence clock.InputSequence
	when     Occurrence
}

// A spawn stands in for the server's entity. One with a motion stays on the predicted timeline for life, so that it
// never jumps back; one without is handed to the view once the render clock gets to it.
type spawn struct {
	*body
	sequence  clock.InputSequence
	index     uint64
	confirmed bool
	gone      bool
	retireAt  clock.Tick // once the render clock is here, the view has the entity's fate
}

func (p *predictor) emit(event *game.Payload, value unsafe.Pointer) {
	event.IndexIn(p.w.game)
	payload, err := protocol.Pack(event.Codec, value)
	if err != nil || len(p.events) == maxEffects {
		return
	}
	when := Occurrence{Tick: p.step.Tick(), Time: p.w.schedule.TimeOf(p.step.Tick()), Predicted: true}
	e := predictedEvent{event: event, payload: payload, sequence: p.stepping.sequence, when: when}
	p.events = append(p.events, e)
	p.announce(p.w.r.onEvent, e)
}

func (p *predictor) announce(listeners map[*game.Payload][]func([]byte, Occurrence), e predictedEvent) {
	p.w.r.calls.Push(func() {
		for _, f := range listeners[e.event] {
			f(e.payload, e.when)
		}
	})
}

// confirmEvent reports whether one of the server's events has been shown already.
func (p *predictor) confirmEvent(event *game.Payload, cause clock.InputSequence) bool {
	i := slices.IndexFunc(p.events, func(e predictedEvent) bool { return e.event == event && e.sequence == cause })
	if i >= 0 {
		p.events = slices.Delete(p.events, i, i+1)
	}
	return i >= 0
}

// withdrawEvents gives up on the events of inputs whose outcome the log has shown.
func (p *predictor) withdrawEvents(upTo clock.InputSequence) {
	for len(p.events) > 0 && p.events[0].sequence <= upTo {
		p.withdrawEvent(0)
	}
}

func (p *predictor) withdrawEvent(i int) {
	p.w.r.stats.Withdrawn++
	p.announce(p.w.r.onWithdrawn, p.events[i])
	p.events = slices.Delete(p.events, i, i+1)
}

// withdrawAfter gives up on the effects of inputs that never reached the server, whose sequences will be used again.
func (p *predictor) withdrawAfter(sequence clock.InputSequence) {
	for n := len(p.events); n > 0 && p.events[n-1].sequence > sequence; n-- {
		p.withdrawEvent(n - 1)
	}
	p.spawns = slices.DeleteFunc(p.spawns, func(s *spawn) bool {
		if s.sequence > sequence {
			p.hide(s, Withdrawn)
		}
		return s.sequence > sequence
	})
}

func (p *predictor) spawn(k *game.Kind, value unsafe.Pointer) state.ID {
	k.IndexIn(p.w.game)
	if len(p.spawns) == maxEffects {
		return 0
	}
	p.provisional++
	s := &spawn{body: newBody(k, firstProvisionalID+p.provisional, value), sequence: p.stepping.sequence}
	for _, earlier := range p.spawns {
		if earlier.kind == k && earlier.sequence == s.sequence {
			s.index++
		}
	}
	// Its motion runs in the tick that spawns it, as on the server.
	s.capture(p.step.Tick()-1, &p.w.r.bits)
	s.last.Set(s.now)
	p.spawns = append(p.spawns, s)
	p.tell(s, Change{ID: s.id, Why: Predicted})
	return s.id
}

func (p *predictor) tell(s *spawn, c Change) {
	p.w.r.calls.Push(func() { p.w.changed(s.kind, c, Pose{s.kind.Exact, s.now}) })
}

func (p *predictor) hide(s *spawn, why Why) {
	if s.gone {
		return
	}
	s.gone = true
	if why == Withdrawn {
		p.w.r.stats.Withdrawn++
	}
	p.tell(s, Change{ID: s.id, Why: why})
}

func (p *predictor) move(s *spawn) {
	for s.kind.Motion != nil && !s.gone && s.tick < min(p.tick, p.base.tick.Add(p.horizon())) {
		step := p.begin(s.body, s.tick+1)
		alive := s.kind.Motion(step, s.value)
		s.capture(step.Tick(), &p.w.r.bits)
		if !alive {
			p.hide(s, Despawned)
		}
	}
}

func (p *predictor) spawnOf(id state.ID) *spawn {
	for _, s := range p.spawns {
		if s.id == id {
			return s
		}
	}
	return nil
}

func (p *predictor) reconcileSpawns() {
	for _, s := range p.spawns {
		table := &p.base.owned.Tables[s.kind.Index()]
		if !s.confirmed {
			p.match(s, table)
		}
		record, owned := table.Find(s.id)
		switch {
		case s.retireAt != 0 || !s.confirmed:
		case owned && s.kind.Motion != nil && s.id != p.controlled:
			s.rewind(record, p.base.tick)
			if !s.gone {
				p.move(s)
				s.kind.Exact.Absorb(s.offset, s.was, s.now)
			}
		case (state.Sight{Frame: p.base.viewed}).Sees(s.kind.Index(), s.id):
			s.retireAt = p.base.tick
		default:
			s.retireAt = p.base.tick
			p.hide(s, Despawned)
		}
	}
}

// match looks for the entity that the server spawned in the same step, and withdraws the spawn if there can be none.
func (p *predictor) match(s *spawn, table *state.Table) {
	for i, id := range table.IDs {
		row := table.Row(i)
		if table.Layout.Mark(row, state.MarkCause) == uint64(s.sequence) && table.Layout.Mark(row, state.MarkCauseIndex) == s.index {
			if !s.gone {
				p.tell(s, Change{ID: id, Why: Confirmed, Was: s.id})
			}
			s.id = id
			s.confirmed = true
			return
		}
	}
	if p.base.acked >= s.sequence {
		s.retireAt = 1
		p.hide(s, Withdrawn)
	}
}

// retireSpawns hands entities over to the view, and squares what the game was told with what the view has.
func (p *predictor) retireSpawns() {
	at := &p.w.at
	p.spawns = slices.DeleteFunc(p.spawns, func(s *spawn) bool {
		if s.retireAt == 0 || at.tick < s.retireAt {
			return false
		}
		switch there := (state.Sight{Frame: at.viewed}).Sees(s.kind.Index(), s.id); {
		case there && s.gone:
			p.tell(s, Change{ID: s.id, Why: EnteredView})
		case !there:
			p.hide(s, Despawned)
		}
		return true
	})
}

// stepEffects are the [game.Effects] of one predicted step. Only the first prediction of an input has any.
type stepEffects struct {
	predictor *predictor
	body      *body
	sequence  clock.InputSequence // zero unless a player's own input is being applied
	fresh     bool
}

func (s *stepEffects) Shared(k *game.Kind) unsafe.Pointer { return s.predictor.shared(k) }

func (s *stepEffects) Teleport() { s.body.jumps++ }

func (s *stepEffects) Emit(event *game.Payload, value unsafe.Pointer) {
	if s.fresh {
		s.predictor.emit(event, value)
	}
}

func (s *stepEffects) Spawn(k *game.Kind, value unsafe.Pointer) state.ID {
	if !s.fresh {
		return 0
	}
	return s.predictor.spawn(k, value)
}
