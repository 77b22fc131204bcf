package predict

import (
	"slices"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/scene"
	"github.com/tactus-netcode/tactus/internal/state"
)

const (
	// firstProvisionalID is above every ID that a server issues.
	firstProvisionalID state.ID = 1 << 52
	// atOnce is a tick that the render clock has always reached.
	atOnce clock.Tick = 1
)

// A spawn stands in for an entity that the server is expected to spawn. One that moves by itself stays predicted for
// life, so that it never jumps back. Any other is handed over to the view once the render clock gets to it.
type spawn struct {
	body *body
	// cause and index find the server's entity: it is the index-th of its kind that this input's step spawned.
	cause clock.InputSequence
	index uint64

	confirmed bool
	// hidden says that the game has been told that it is gone.
	hidden bool
	// handOverAt is the tick from which the view shows the entity's fate, or zero while that is not known.
	handOverAt clock.Tick
}

// spawn returns the provisional ID of a new entity, or zero if there are too many.
func (e *effects) spawn(k *game.Kind, value unsafe.Pointer, tick clock.Tick, cause clock.InputSequence, scratch *state.Writer) state.ID {
	if len(e.spawns) == maxEffects {
		return 0
	}
	e.spawned++
	b := newBody(k, firstProvisionalID+e.spawned, value)
	// It starts a tick back, since its motion runs in the tick that spawns it, as on the server.
	b.capture(tick-1, scratch)
	b.previous.Set(b.current)

	s := &spawn{body: b, cause: cause}
	for _, earlier := range e.spawns {
		if earlier.body.kind == k && earlier.cause == cause {
			s.index++
		}
	}
	e.spawns = append(e.spawns, s)
	e.reportChange(b, scene.Change{ID: b.id, Why: scene.Predicted})
	return b.id
}

// match looks among the player's own entities for the one that an unconfirmed spawn stands in for. If the server has
// run the spawn's input and there is none, the spawn is withdrawn.
func (e *effects) match(s *spawn, owned *state.Frame, acked clock.InputSequence) {
	if s.confirmed {
		return
	}
	table := &owned.Tables[s.body.kind.Index()]
	for i, id := range table.IDs {
		cause := table.Layout.Mark(table.Row(i), state.MarkCause)
		index := table.Layout.Mark(table.Row(i), state.MarkCauseIndex)
		if cause == uint64(s.cause) && index == s.index {
			e.confirm(s, id)
			return
		}
	}
	if acked >= s.cause {
		s.handOverAt = atOnce
		e.hide(s, scene.Withdrawn)
	}
}

func (e *effects) confirm(s *spawn, id state.ID) {
	if !s.hidden {
		e.reportChange(s.body, scene.Change{ID: id, Why: scene.Confirmed, Was: s.body.id})
	}
	s.body.id = id
	s.confirmed = true
}

func (e *effects) hide(s *spawn, why scene.Why) {
	if s.hidden {
		return
	}
	s.hidden = true
	if why == scene.Withdrawn {
		e.counters.Withdrawn++
	}
	e.reportChange(s.body, scene.Change{ID: s.body.id, Why: why})
}

func (e *effects) reportChange(b *body, c scene.Change) {
	pose := scene.Pose{Layout: b.kind.Exact, Record: b.current}
	e.reports.Push(Report{What: SpawnChanged, Kind: b.kind, Change: c, Pose: pose})
}

func (e *effects) findSpawn(id state.ID) *spawn {
	for _, s := range e.spawns {
		if s.body.id == id {
			return s
		}
	}
	return nil
}

// HandOver drops the spawns whose fate the view shows, given the snapshot that it has reached. Where the game was told
// otherwise than the view will draw, a change puts that right.
func (p *Predictor) HandOver(drawn scene.DecodedSnapshot) {
	e := &p.effects
	isDue := func(s *spawn) bool { return s.handOverAt != 0 && drawn.Tick >= s.handOverAt }
	for _, s := range e.spawns {
		if !isDue(s) {
			continue
		}
		if !s.body.isIn(drawn) {
			e.hide(s, scene.Despawned)
		} else if s.hidden {
			e.reportChange(s.body, scene.Change{ID: s.body.id, Why: scene.Entered})
		}
	}
	e.spawns = slices.DeleteFunc(e.spawns, isDue)
}
