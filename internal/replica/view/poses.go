package view

import (
	"unsafe"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/scene"
	"github.com/tactus-netcode/tactus/internal/state"
)

// Each yields the entities of a kind as the last frame drew them, by rising ID. It returns false if yield did.
func (v *View) Each(k *game.Kind, yield func(state.ID, scene.Pose) bool) bool {
	table := &v.viewed.drawn.Tables[k.Index()]
	for i, id := range table.IDs {
		if !yield(id, bestPose(k, id, table.Row(i), v.owned.drawn)) {
			return false
		}
	}
	return true
}

// Has reports whether Each yields an entity.
func (v *View) Has(k *game.Kind, id state.ID) bool {
	return state.Sight{Frame: v.viewed.drawn}.Sees(k.Index(), id)
}

// Pose returns one entity as the last frame drew it. One that has gone is there until that has been reported, so that
// the events of its last tick can still find it.
func (v *View) Pose(k *game.Kind, id state.ID) (scene.Pose, bool) {
	if viewed, ok := v.viewed.drawn.Tables[k.Index()].Find(id); ok {
		return bestPose(k, id, viewed, v.owned.drawn), true
	}
	reports := v.reports.Items()
	for i := range reports {
		if pose, ok := reports[i].Changes.find(k, id); ok {
			return pose, true
		}
	}
	return scene.Pose{}, false
}

// Shared returns a shared state as the last frame drew it. The struct must not be written to.
func (v *View) Shared(k *game.Kind) unsafe.Pointer { return v.shared.Get(k, v.viewed.drawn) }

// bestPose prefers the owner's exact copy of an entity to what every viewer sees.
func bestPose(k *game.Kind, id state.ID, viewed state.Record, owned *state.Frame) scene.Pose {
	if exact, ok := owned.Tables[k.Index()].Find(id); ok {
		return scene.Pose{Layout: k.Exact, Record: exact}
	}
	return scene.Pose{Layout: k.Viewed, Record: viewed}
}
