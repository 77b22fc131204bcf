package replica

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/state"
)

// A Pose is one entity as it is drawn. It lasts until the next frame.
type Pose struct {
	Layout *state.Layout
	Record state.Record
}

// Load sets the struct at p to the pose.
func (pose Pose) Load(p unsafe.Pointer) { pose.Layout.Load(p, pose.Record) }

// A Change is an entity's appearing in the view, or disappearing from it.
type Change struct {
	ID  state.ID
	Why Why
	Was state.ID // the provisional ID of one that is confirmed
}

// Why is the cause of a change.
type Why string

// The causes.
const (
	Spawned     Why = "spawned"
	Despawned   Why = "despawned"
	EnteredView Why = "entered"
	LeftView    Why = "left"
	Predicted   Why = "predicted"
	Confirmed   Why = "confirmed"
	Withdrawn   Why = "withdrawn"
)

// Each yields the entities of a kind as the last frame drew them.
func (r *Replica) Each(k *game.Kind, yield func(state.ID, Pose) bool) {
	if r.world != nil {
		k.IndexIn(r.world.game)
		r.world.each(k, yield)
	}
}

func (w *mirror) each(k *game.Kind, yield func(state.ID, Pose) bool) {
	table := &w.viewed.drawn.Tables[k.Index()]
	for i, id := range table.IDs {
		if w.spawnOf(id) == nil && !yield(id, w.poseOf(k, id, table.Row(i))) {
			return
		}
	}
	for _, s := range w.spawns {
		if s.kind == k && !s.gone && !yield(s.id, Pose{k.Exact, s.pose}) {
			return
		}
	}
}

// poseOf prefers the prediction of an entity to its exact copy, and that to what everyone sees.
func (w *mirror) poseOf(k *game.Kind, id state.ID, viewed state.Record) Pose {
	if w.self != nil && w.self.id == id {
		return Pose{k.Exact, w.self.pose}
	}
	if exact, ok := w.owned.drawn.Tables[k.Index()].Find(id); ok {
		return Pose{k.Exact, exact}
	}
	return Pose{k.Viewed, viewed}
}

// Pose returns one entity as the last frame drew it.
func (r *Replica) Pose(k *game.Kind, id state.ID) (Pose, bool) {
	w := r.world
	if w == nil {
		return Pose{}, false
	}
	if s := w.spawnOf(id); s != nil {
		return Pose{k.Exact, s.pose}, s.kind == k && !s.gone
	}
	viewed, ok := w.viewed.drawn.Tables[k.IndexIn(w.game)].Find(id)
	if !ok {
		return Pose{}, false
	}
	return w.poseOf(k, id, viewed), true
}

// Controlled returns the entity that the player controls, by the newest snapshot, or zero.
func (r *Replica) Controlled() state.ID {
	if r.world == nil {
		return 0
	}
	return r.world.controlled
}

// Shared returns a shared state as the last frame drew it. The struct must not be written to.
func (r *Replica) Shared(k *game.Kind) unsafe.Pointer {
	if r.world == nil {
		return reflect.New(k.Type.GoType()).UnsafePointer()
	}
	return r.world.sharedDrawn[k.IndexIn(r.world.game)].get(k, r.world.viewed.drawn)
}

// A loaded shared state is unpacked again only when it changes, since it may hold a whole level.
type loaded struct {
	record state.Record
	value  unsafe.Pointer
}

func (l *loaded) get(k *game.Kind, f *state.Frame) unsafe.Pointer {
	record := k.Viewed.Zero()
	if t := &f.Tables[k.Index()]; len(t.IDs) > 0 {
		record = t.Row(0)
	}
	if l.value == nil || !l.record.Equal(record) {
		l.record, l.value = k.Viewed.NewRecord(), reflect.New(k.Type.GoType()).UnsafePointer()
		l.record.Set(record)
		k.Viewed.Load(l.value, record)
	}
	return l.value
}

func (w *mirror) changed(k *game.Kind, c Change, pose Pose) {
	for _, f := range w.r.onChange[k] {
		f(c, pose)
	}
}

// appear tells the game of the entities that one sample has and the one before it lacks.
func (w *mirror) appear(from, to *sample) {
	w.compare(to, from, func(id uint64) Why {
		if _, entered := slices.BinarySearch(to.entered, id); entered || from.none {
			return EnteredView
		}
		return Spawned
	})
}

func (w *mirror) disappear(from, to *sample) {
	w.compare(from, to, func(id uint64) Why {
		if _, left := slices.BinarySearch(to.left, id); left {
			return LeftView
		}
		return Despawned
	})
}

// compare reports each entity that has holds and lacks does not. The player's predicted spawns have been reported
// on their own timeline.
func (w *mirror) compare(has, lacks *sample, why func(uint64) Why) {
	for kind, k := range w.game.Kinds() {
		if has.viewed == lacks.viewed || len(w.r.onChange[k]) == 0 {
			continue
		}
		table, cursor := &has.viewed.Tables[kind], 0
		for i, id := range table.IDs {
			if _, both := lacks.viewed.Tables[kind].Seek(&cursor, id); both || w.spawnOf(id) != nil {
				continue
			}
			pose := Pose{k.Viewed, table.Row(i)}
			if exact, ok := has.owned.Tables[kind].Find(id); ok {
				pose = Pose{k.Exact, exact}
			}
			w.changed(k, Change{ID: id, Why: why(uint64(id))}, pose)
		}
	}
}
