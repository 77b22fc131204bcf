package zone

import (
	"unsafe"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/state"
)

// Spawn adds an entity, and keeps value.
func (z *Zone) Spawn(k *game.Kind, value unsafe.Pointer) state.ID { return z.world.spawn(k, value).id }

// Despawn removes an entity, if it is there.
func (z *Zone) Despawn(k *game.Kind, id state.ID) {
	if e := z.world.find(k, id); e != nil {
		z.world.despawn(e)
	}
}

// Get returns an entity's struct, or nil.
func (z *Zone) Get(k *game.Kind, id state.ID) unsafe.Pointer {
	if e := z.world.find(k, id); e != nil {
		return z.world.open(e)
	}
	return nil
}

// Shared returns a shared state's struct.
func (z *Zone) Shared(k *game.Kind) unsafe.Pointer { return z.world.shared(k) }

// Len returns how many entities a kind has.
func (z *Zone) Len(k *game.Kind) int { return z.world.table(k).live }

// Each yields the entities that a kind had when it was called, oldest first.
func (z *Zone) Each(k *game.Kind, yield func(state.ID, unsafe.Pointer) bool) {
	for _, e := range z.world.table(k).entities {
		if e.value != nil && !yield(e.id, z.world.open(e)) {
			return
		}
	}
}

// Teleport keeps viewers from interpolating an entity across this tick.
func (z *Zone) Teleport(k *game.Kind, id state.ID) {
	if e := z.world.find(k, id); e != nil {
		e.teleports++
	}
}

// SetOwner gives an entity to a player of this zone, or with nil to nobody.
func (z *Zone) SetOwner(k *game.Kind, id state.ID, p *Player) {
	if e := z.world.find(k, id); e != nil && (p == nil || p.world == &z.world && !p.Gone()) {
		z.world.setOwner(e, p)
	}
}

// Owner returns an entity's owner, or nil.
func (z *Zone) Owner(k *game.Kind, id state.ID) *Player {
	if e := z.world.find(k, id); e != nil {
		return e.owner
	}
	return nil
}

// SetVisible installs the game's own rule of interest for a kind.
func (z *Zone) SetVisible(k *game.Kind, rule func(*Player, state.ID, unsafe.Pointer) bool) {
	z.world.table(k).visible = rule
}
