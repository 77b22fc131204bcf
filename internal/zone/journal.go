package zone

import (
	"reflect"

	"github.com/tactus-netcode/tactus/internal/savecodec"
	"github.com/tactus-netcode/tactus/internal/state"
)

// A joinJournal lets a world take back what the game's Join did before it refused its player. The profile is not saved
// then, so whatever Join moved between it and persistent state has to go back too, or it would be doubled or lost.
type joinJournal struct {
	player uint64
	// lastID is the newest entity from before Join.
	lastID state.ID
	// before has a copy of each older persistent entity that Join has reached.
	before map[*entity]reflect.Value
	// controlled has the persistent entities that the player has taken control of. They become its account's only once
	// Join has let it in.
	controlled []*entity
}

func (j *joinJournal) remember(e *entity) {
	if e.kind.Saved == nil || e.id > j.lastID || j.before[e].IsValid() {
		return
	}
	if j.before == nil {
		j.before = map[*entity]reflect.Value{}
	}
	j.before[e] = savecodec.Clone(e.kind.Type.GoType(), e.value)
}

func (w *world) beginJoin(player uint64) { w.journal = &joinJournal{player: player, lastID: w.lastID} }

// keepJoin ends a Join that has let its player in.
func (w *world) keepJoin(account string) {
	j := w.journal
	w.journal = nil
	for _, e := range j.controlled {
		w.noteControl(j.player, account, e)
	}
}

// undoJoin ends a Join that has refused.
func (w *world) undoJoin() {
	j := w.journal
	w.journal = nil
	for i := range w.tables {
		entities := w.tables[i].entities
		for n := len(entities); n > 0 && entities[n-1].id > j.lastID; n-- {
			w.despawn(entities[n-1])
		}
	}
	for e, before := range j.before {
		if e.value == nil {
			e.value = e.lastValue
			e.lastValue = nil
			w.table(e.kind).live++
		}
		reflect.NewAt(before.Type(), e.value).Elem().Set(before)
	}
}
