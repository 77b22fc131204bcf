package replica

import (
	"unsafe"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/scene"
	"github.com/tactus-netcode/tactus/internal/state"
)

// Each yields the entities of a kind as the last frame drew them.
func (r *Replica) Each(k *game.Kind, yield func(state.ID, scene.Pose) bool) {
	if r.session != nil {
		k.MustBeIn(r.game)
		r.session.each(k, yield)
	}
}

// Pose returns one entity as the last frame drew it.
func (r *Replica) Pose(k *game.Kind, id state.ID) (scene.Pose, bool) {
	if r.session == nil {
		return scene.Pose{}, false
	}
	k.MustBeIn(r.game)
	return r.session.pose(k, id)
}

// Shared returns a shared state as the last frame drew it. The struct must not be written to.
func (r *Replica) Shared(k *game.Kind) unsafe.Pointer {
	if r.session == nil {
		return k.NewValue()
	}
	if predicted := r.session.predictor.Shared(k); predicted != nil {
		return predicted
	}
	return r.session.view.Shared(k)
}

// each yields the view's entities, with any prediction in their place, and then those that only prediction has.
func (s *session) each(k *game.Kind, yield func(state.ID, scene.Pose) bool) {
	more := s.view.Each(k, func(id state.ID, viewed scene.Pose) bool {
		pose, drawn := s.predictor.Pose(k, id, viewed, true)
		return !drawn || yield(id, pose)
	})
	if more {
		s.predictor.EachUnviewed(k, func(id state.ID) bool { return s.view.Has(k, id) }, yield)
	}
}

func (s *session) pose(k *game.Kind, id state.ID) (scene.Pose, bool) {
	viewed, isViewed := s.view.Pose(k, id)
	return s.predictor.Pose(k, id, viewed, isViewed)
}

// controlled returns the entity that the player controls. Until that is drawn, it is the one before.
func (s *session) controlled() state.ID {
	newest := s.predictor.Controlled()
	if newest.Input == nil || s.isDrawn(newest) {
		return newest.Entity
	}
	if viewed := s.view.Current().Control(s.game); viewed.Input != nil && s.isDrawn(viewed) {
		return viewed.Entity
	}
	return 0
}

func (s *session) isDrawn(c scene.Control) bool {
	_, drawn := s.pose(c.Input.Target, c.Entity)
	return drawn
}
