package engine

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/state"
)

// A world is a zone's live entities, at full precision.
type world struct {
	tables []table // by kind
	lastID state.ID
}

// A table keeps despawned entities until the tick ends, so that game code may despawn while it iterates.
type table struct {
	entities []*entity // by rising ID
	live     int
	visible  func(*Player, state.ID, unsafe.Pointer) bool
}

type entity struct {
	id      state.ID
	kind    *Kind
	value   unsafe.Pointer // nil once despawned
	remains unsafe.Pointer // what value was, once despawned
	jumps   uint64
	owner   *Player
	// The step that spawned it, if the owner's did.
	cause      clock.InputSequence
	causeIndex uint64
}

func newWorld(g *Game) world {
	w := world{tables: make([]table, len(g.kinds))}
	for _, k := range g.kinds {
		if k.Mode == state.Shared {
			w.spawn(k, reflect.New(k.Type.GoType()).UnsafePointer())
		}
	}
	return w
}

func (w *world) spawn(k *Kind, value unsafe.Pointer) *entity {
	t := &w.tables[k.index]
	if t.live == state.MaxEntities || w.lastID == state.MaxSteps {
		panic(fmt.Sprintf("tactus: a zone holds at most %d entities of the kind %q", state.MaxEntities, k.Name))
	}
	w.lastID++
	e := &entity{id: w.lastID, kind: k, value: value}
	t.entities, t.live = append(t.entities, e), t.live+1
	return e
}

func (w *world) despawn(e *entity) {
	if e.value != nil {
		e.value, e.remains = nil, e.value
		w.tables[e.kind.index].live--
		e.setOwner(nil)
	}
}

func (w *world) sweep() {
	for i := range w.tables {
		if t := &w.tables[i]; t.live < len(t.entities) {
			t.entities = slices.DeleteFunc(t.entities, func(e *entity) bool { return e.value == nil })
		}
	}
}

// setOwner keeps each player's entities in the order in which a frame is built.
func (e *entity) setOwner(p *Player) {
	if e.owner == p {
		return
	}
	place := func(p *Player) int {
		i, _ := slices.BinarySearchFunc(p.owned, e, func(a, b *entity) int {
			return cmp.Or(cmp.Compare(a.kind.index, b.kind.index), cmp.Compare(a.id, b.id))
		})
		return i
	}
	if old := e.owner; old != nil {
		old.owned = slices.Delete(old.owned, place(old), place(old)+1)
		if old.body == e {
			old.body = nil
		}
	}
	if e.owner, e.cause, e.causeIndex = p, 0, 0; p != nil {
		p.owned = slices.Insert(p.owned, place(p), e)
	}
}

func (z *Zone) table(k *Kind) *table { return &z.tables[k.in(z.rules.Game)] }

// at returns an entity even if this tick has despawned it, or nil.
func (t *table) at(id state.ID) *entity {
	i, ok := slices.BinarySearchFunc(t.entities, id, func(e *entity, id state.ID) int { return cmp.Compare(e.id, id) })
	if !ok {
		return nil
	}
	return t.entities[i]
}

func (z *Zone) find(k *Kind, id state.ID) *entity {
	if e := z.table(k).at(id); e != nil && e.value != nil {
		return e
	}
	return nil
}

// Spawn adds an entity, and keeps value.
func (z *Zone) Spawn(k *Kind, value unsafe.Pointer) state.ID {
	k.in(z.rules.Game)
	return z.spawn(k, value).id
}

// Despawn removes an entity, if it is there.
func (z *Zone) Despawn(k *Kind, id state.ID) {
	if e := z.find(k, id); e != nil {
		z.undo.touch(e)
		z.despawn(e)
	}
}

// Get returns an entity's struct, or nil.
func (z *Zone) Get(k *Kind, id state.ID) unsafe.Pointer {
	if e := z.find(k, id); e != nil {
		return z.undo.touch(e)
	}
	return nil
}

// Shared returns a shared state's struct.
func (z *Zone) Shared(k *Kind) unsafe.Pointer { return z.undo.touch(z.table(k).entities[0]) }

// Len returns how many entities a kind has.
func (z *Zone) Len(k *Kind) int { return z.table(k).live }

// Each yields the entities that a kind had when it was called, oldest first.
func (z *Zone) Each(k *Kind, yield func(state.ID, unsafe.Pointer) bool) {
	for _, e := range z.table(k).entities {
		if e.value != nil && !yield(e.id, z.undo.touch(e)) {
			return
		}
	}
}

// Teleport keeps viewers from interpolating an entity across this tick.
func (z *Zone) Teleport(k *Kind, id state.ID) {
	if e := z.find(k, id); e != nil {
		e.jumps++
	}
}

// SetOwner gives an entity to a player, or with nil to nobody.
func (z *Zone) SetOwner(k *Kind, id state.ID, p *Player) {
	if e := z.find(k, id); e != nil && (p == nil || p.zone == z && !p.gone) {
		e.setOwner(p)
	}
}

// Owner returns an entity's owner, or nil.
func (z *Zone) Owner(k *Kind, id state.ID) *Player {
	if e := z.find(k, id); e != nil {
		return e.owner
	}
	return nil
}

// SetVisible installs the game's own rule of interest for a kind.
func (z *Zone) SetVisible(k *Kind, rule func(*Player, state.ID, unsafe.Pointer) bool) {
	z.table(k).visible = rule
}
