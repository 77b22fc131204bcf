package zone

import (
	"slices"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/savecodec"
	"github.com/tactus-netcode/tactus/internal/state"
)

// A joinJournal lets a world take back what the game's Join did before it refused its player. That player's profile is
// not saved then, so whatever Join moved between it and anything else that is saved has to go back too, or it would be
// doubled or lost.
type joinJournal struct {
	player uint64
	// lastID is the newest entity from before Join.
	lastID state.ID

	// values are the persistent entities and the profiles that Join has reached, as they were.
	values    savecodec.Checkpoint
	despawned []*entity
	owners    []formerOwner
	// controlled has the persistent entities that the player has taken control of. They become its account's only once
	// Join has let it in.
	controlled []*entity
}

// A formerOwner is who had an entity before Join gave it away. The input is nil unless that player controlled it.
type formerOwner struct {
	entity *entity
	owner  *Player
	input  *game.Input
}

// rememberProfile leaves out that of the player who is joining, which a refusal discards.
func (j *joinJournal) rememberProfile(t *savecodec.Type, p *Player) {
	if p.id != j.player && p.journaledFor != j.player {
		p.journaledFor = j.player
		j.values.Add(t, p.profile)
	}
}

func (j *joinJournal) rememberEntity(e *entity) {
	if e.kind.Saved != nil && e.id <= j.lastID && e.journaledFor != j.player {
		e.journaledFor = j.player
		j.values.Add(e.kind.Saved, e.value)
	}
}

func (j *joinJournal) rememberOwner(e *entity) {
	if e.id > j.lastID {
		return
	}
	former := formerOwner{entity: e, owner: e.owner}
	if e.isControlled() {
		former.input = e.owner.input
	}
	j.owners = append(j.owners, former)
}

// beginJoin remembers the shared states at once, since a game is likely to keep pointers to those.
func (w *world) beginJoin(player uint64) {
	w.journal = &joinJournal{player: player, lastID: w.lastID}
	for i, k := range w.game.Kinds() {
		if k.IsShared() {
			w.journal.rememberEntity(w.tables[i].entities[0])
		}
	}
}

// keepJoin ends a Join that has let its player in.
func (w *world) keepJoin(account string) {
	j := w.journal
	w.journal = nil
	for _, e := range j.controlled {
		w.noteControl(j.player, account, e)
	}
}

// undoJoin ends a Join that has refused. It goes back through the journal, so that the oldest entry has the last word.
func (w *world) undoJoin() {
	j := w.journal
	w.journal = nil
	for i := range w.tables {
		entities := w.tables[i].entities
		for n := len(entities); n > 0 && entities[n-1].id > j.lastID; n-- {
			w.despawn(entities[n-1])
		}
	}
	for _, e := range j.despawned {
		e.value = e.lastValue
		e.lastValue = nil
		w.table(e.kind).live++
	}
	j.values.Restore()
	for _, former := range slices.Backward(j.owners) {
		former.restore(w)
	}
}

func (f formerOwner) restore(w *world) {
	if f.entity.value == nil {
		return
	}
	w.setOwner(f.entity, f.owner)
	if f.input != nil {
		f.owner.body = f.entity
		f.owner.input = f.input
	}
}
