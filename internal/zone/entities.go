package zone

import (
	"fmt"
	"unsafe"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/state"
)

// entities is the [game.Entities] that the game's hooks and its world step share.
type entities struct{ world *world }

// Slots implements [game.Entities].
func (all entities) Slots(k *game.Kind) int { return len(all.world.table(k).entities) }

// At implements [game.Entities].
func (all entities) At(k *game.Kind, slot int) (state.ID, unsafe.Pointer) {
	e := all.world.tables[k.Index()].entities[slot]
	if e.value == nil {
		return e.id, nil
	}
	return e.id, all.world.open(e)
}

// Len implements [game.Entities].
func (all entities) Len(k *game.Kind) int { return all.world.table(k).live }

// Get implements [game.Entities].
func (all entities) Get(k *game.Kind, id state.ID) unsafe.Pointer {
	if e := all.world.find(k, id); e != nil {
		return all.world.open(e)
	}
	return nil
}

// Despawn implements [game.Entities].
func (all entities) Despawn(k *game.Kind, id state.ID) {
	if e := all.world.find(k, id); e != nil {
		all.world.despawn(e)
	}
}

// TeleportEntity implements [game.Entities].
func (all entities) TeleportEntity(k *game.Kind, id state.ID) {
	if e := all.world.find(k, id); e != nil {
		e.teleports++
	}
}

// Shared returns a shared state's struct.
func (all entities) Shared(k *game.Kind) unsafe.Pointer { return all.world.shared(k) }

// Spawn adds an entity, and keeps value.
func (z *Zone) Spawn(k *game.Kind, value unsafe.Pointer) state.ID { return z.world.spawn(k, value).id }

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

// SetViewRadius gives a kind a radius of its own, in place of each player's.
func (z *Zone) SetViewRadius(k *game.Kind, r float64) {
	t := z.world.table(k)
	if !t.hasAxes {
		panic(fmt.Sprintf("tactus: SetViewRadius needs a kind with fields tagged axis=x and axis=y, and %q is not one", k.Name))
	}
	t.radius = validRadius(r)
	t.hasRadius = true
}
