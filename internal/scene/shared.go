package scene

import (
	"reflect"
	"unsafe"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/state"
)

// A SharedCache keeps a game's shared states as Go structs. One is unpacked again only when it changes, since it may
// hold a whole level.
type SharedCache struct {
	game   *game.Game
	byKind []unpacked
}

type unpacked struct {
	record state.Record
	value  unsafe.Pointer
}

// NewSharedCache returns an empty cache.
func NewSharedCache(g *game.Game) *SharedCache {
	return &SharedCache{game: g, byKind: make([]unpacked, len(g.Kinds()))}
}

// Get returns a shared state as a frame has it. The struct must not be written to.
func (c *SharedCache) Get(k *game.Kind, viewed *state.Frame) unsafe.Pointer {
	record := k.Viewed.Zero()
	if table := &viewed.Tables[k.IndexIn(c.game)]; len(table.IDs) > 0 {
		record = table.Row(0)
	}
	return c.Of(k, Pose{Layout: k.Viewed, Record: record})
}

// Of is Get for a pose. The poses of one kind must all have the same layout.
func (c *SharedCache) Of(k *game.Kind, pose Pose) unsafe.Pointer {
	cached := &c.byKind[k.Index()]
	switch {
	case cached.value == nil:
		*cached = unpacked{record: pose.Layout.NewRecord(), value: k.NewValue()}
		pose.Load(cached.value)
	case !cached.record.Equal(pose.Record):
		// The game may still hold the last struct, so the new one only shares its unchanged slices and maps.
		value := reflect.New(k.Type.GoType())
		value.Elem().Set(reflect.NewAt(k.Type.GoType(), cached.value).Elem())
		cached.value = value.UnsafePointer()
		pose.Layout.Reload(cached.value, pose.Record, cached.record)
	}
	// Even an equal record is taken, since the next will share its blobs, which then compare by their addresses.
	cached.record.Set(pose.Record)
	return cached.value
}
