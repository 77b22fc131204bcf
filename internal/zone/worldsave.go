package zone

import (
	"cmp"
	"fmt"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/savecodec"
	"github.com/tactus-netcode/tactus/internal/state"
)

// encode returns the game's bytes of the world's save.
func (w *world) encode(out *savecodec.Writer, version uint64) []byte {
	out.Begin(version, uint64(w.lastID)+1, w.carried)
	for i, k := range w.game.Kinds() {
		switch {
		case k.Saved == nil:
		case k.IsShared():
			out.Shared(k.Name, k.Saved, w.shared(k))
		default:
			out.Kind(k.Name, k.Saved)
			for _, e := range w.tables[i].entities {
				if e.value != nil && e.guest == 0 {
					out.Entity(uint64(e.id), e.value)
				}
			}
		}
	}
	out.Controllers(&w.controllers)
	return out.End()
}

// decodeWorld reverses encode, and also returns the version that wrote the save. It may run the game's migrations.
func decodeWorld(rules *Rules, data []byte) (w world, version uint64, err error) {
	g := rules.Game
	saved, err := g.SaveSchema(rules.SaveVersion).Load(data)
	if err != nil {
		return world{}, 0, err
	}
	if saved.NextID == 0 || saved.NextID > state.MaxSteps-state.MaxDeclarations {
		return world{}, 0, fmt.Errorf("%w: its next entity ID is %d", savecodec.ErrMalformed, saved.NextID)
	}
	w = world{
		game: g, tables: newTables(g), lastID: state.ID(saved.NextID - 1),
		controllers: saved.Controllers, carried: saved.Carried,
	}
	for i, k := range g.Kinds() {
		if k.IsShared() {
			// Its ID is a fresh one, since the game may have gained shared states since the save.
			w.spawn(k, cmp.Or(saved.Shared[k.Name], k.NewValue()))
			continue
		}
		err = w.tables[i].load(k, saved.Kinds[k.Name])
		if err != nil {
			return world{}, 0, err
		}
	}
	return w, saved.Version, nil
}

func (t *table) load(k *game.Kind, rows []savecodec.Entity) error {
	entities := make([]entity, len(rows))
	for i, row := range rows {
		if row.ID == 0 || i == state.MaxEntities {
			return fmt.Errorf("%w: the entities of the kind %q are too many, or one has the ID 0", savecodec.ErrMalformed, k.Name)
		}
		entities[i] = entity{id: state.ID(row.ID), kind: k, value: row.Value}
		t.add(&entities[i])
	}
	return nil
}

// noteControl hears that a player has taken control of an entity.
func (w *world) noteControl(player uint64, account string, e *entity) {
	switch {
	case e.kind.Saved == nil || e.value == nil:
	case w.journal != nil && w.journal.player == player:
		w.journal.controlled = append(w.journal.controlled, e)
	default:
		e.passOn(player, account)
		w.controllers.Set(e.kind.Name, account, uint64(e.id))
		w.controllers.Sweep(w.hasDespawned)
	}
}

// hasDespawned reports whether a saved entity is gone. One of a kind that is only carried along never is.
func (w *world) hasDespawned(kind string, id uint64) bool {
	for _, k := range w.game.Kinds() {
		if k.Name == kind && k.Saved != nil && !k.IsShared() {
			return w.find(k, state.ID(id)) == nil
		}
	}
	return false
}

// lastControlled returns the entity of a persistent kind that a player's account last controlled, or zero.
func (w *world) lastControlled(k *game.Kind, player uint64, account string) state.ID {
	id := state.ID(w.controllers.Find(k.Name, account))
	if w.journal != nil && w.journal.player == player && account != "" {
		for _, e := range w.journal.controlled {
			if e.kind == k && e.value != nil {
				id = e.id
			}
		}
	}
	if w.find(k, id) == nil {
		return 0
	}
	return id
}
