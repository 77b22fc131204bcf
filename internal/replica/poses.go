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
	return r.session.view.Shared(k)
}

// each yields the view's entities, with any prediction in their place, and then the predicted spawns.
func (s *session) each(k *game.Kind, yield func(state.ID, scene.Pose) bool) {
	more := s.view.Each(k, func(id state.ID, viewed scene.Pose) bool {
		if s.predictor.IsSpawn(id) {
			return true
		}
		return yield(id, s.preferPredicted(id, viewed))
	})
	if more {
		s.predictor.EachSpawn(k, yield)
	}
}

func (s *session) pose(k *game.Kind, id state.ID) (scene.Pose, bool) {
	if s.predictor.IsSpawn(id) {
		return s.predictor.SpawnPose(k, id)
	}
	viewed, ok := s.view.Pose(k, id)
	if !ok {
		return scene.Pose{}, false
	}
	return s.preferPredicted(id, viewed), true
}

func (s *session) preferPredicted(id state.ID, viewed scene.Pose) scene.Pose {
	if predicted, ok := s.predictor.Pose(id); ok {
		return predicted
	}
	return viewed
}
