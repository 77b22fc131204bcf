package zone

import (
	"cmp"
	"fmt"
	"slices"
	"unsafe"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/savecodec"
	"github.com/tactus-netcode/tactus/internal/state"
)

// A world is a zone's live entities, at full precision.
type world struct {
	game   *game.Game
	tables []table // by kind
	lastID state.ID

	// controllers remembers which account last controlled each persistent entity.
	controllers savecodec.Controllers
	// guestAvatars has each entity whose guest is set, and some that are gone.
	guestAvatars []*entity
	// carried is what the world's save held and the game does not declare. It is nil in a new world.
	carried *savecodec.Carried
	// journal is nil outside the game's Join.
	journal *joinJournal
}

// A table keeps despawned entities until the tick ends, so that game code may despawn while it iterates.
type table struct {
	entities []*entity // by rising ID
	live     int
	// visible is the game's own rule of interest, or nil.
	visible func(*Player, state.ID, unsafe.Pointer) bool
}

type entity struct {
	id        state.ID
	kind      *game.Kind
	value     unsafe.Pointer // nil once despawned
	lastValue unsafe.Pointer // what value was, once despawned
	teleports uint64
	owner     *Player
	// guest is the player whose avatar it is, if that has no account.
	guest uint64
	// journaledFor is the last player whose Join has copied it.
	journaledFor uint64
}

func newWorld(g *game.Game) world {
	w := world{game: g, tables: make([]table, len(g.Kinds()))}
	for _, k := range g.Kinds() {
		if k.IsShared() {
			w.spawn(k, k.NewValue())
		}
	}
	return w
}

func (w *world) table(k *game.Kind) *table { return &w.tables[k.IndexIn(w.game)] }

// search returns an entity even if this tick has despawned it, or nil.
func (t *table) search(id state.ID) *entity {
	i, ok := slices.BinarySearchFunc(t.entities, id, func(e *entity, id state.ID) int { return cmp.Compare(e.id, id) })
	if !ok {
		return nil
	}
	return t.entities[i]
}

// find returns a live entity, or nil.
func (w *world) find(k *game.Kind, id state.ID) *entity {
	if e := w.table(k).search(id); e != nil && e.value != nil {
		return e
	}
	return nil
}

// shared returns a shared state's struct.
func (w *world) shared(k *game.Kind) unsafe.Pointer { return w.open(w.table(k).entities[0]) }

// open returns an entity's struct for the game's code, which may be about to change it.
func (w *world) open(e *entity) unsafe.Pointer {
	if w.journal != nil {
		w.journal.rememberEntity(e)
	}
	return e.value
}

func (w *world) spawn(k *game.Kind, value unsafe.Pointer) *entity {
	t := w.table(k)
	if t.live == state.MaxEntities || (w.lastID + 1).IsProvisional() {
		panic(fmt.Sprintf("tactus: a zone holds at most %d entities of the kind %q", state.MaxEntities, k.Name))
	}
	w.lastID++
	e := &entity{id: w.lastID, kind: k, value: value}
	t.entities = append(t.entities, e)
	t.live++
	return e
}

func (w *world) despawn(e *entity) {
	if e.value == nil {
		return
	}
	if j := w.journal; j != nil && e.kind.Saved != nil && e.id <= j.lastID {
		j.despawned = append(j.despawned, e)
	}
	e.lastValue = w.open(e)
	e.value = nil
	w.table(e.kind).live--
	w.setOwner(e, nil)
}

// sweep forgets the entities that have despawned.
func (w *world) sweep() {
	for i := range w.tables {
		if t := &w.tables[i]; t.live < len(t.entities) {
			t.entities = slices.DeleteFunc(t.entities, func(e *entity) bool { return e.value == nil })
		}
	}
}

// snapMembers rounds the members of the world step to their grid, so that the server starts the next tick from the very
// numbers that its clients are sent.
func (w *world) snapMembers() {
	for _, k := range w.game.Members() {
		for _, e := range w.tables[k.Index()].entities {
			if e.value != nil {
				k.Exact.Snap(e.value)
			}
		}
	}
}

// kindOf returns the kind of an entity, which this tick may have despawned, or nil.
func (w *world) kindOf(id state.ID) *game.Kind {
	for i, k := range w.game.Kinds() {
		if w.tables[i].search(id) != nil {
			return k
		}
	}
	return nil
}

// count returns the number of entities, without the shared states.
func (w *world) count() (n int) {
	for i, k := range w.game.Kinds() {
		if !k.IsShared() {
			n += w.tables[i].live
		}
	}
	return n
}

func (w *world) hasInterestRule() bool {
	return slices.ContainsFunc(w.tables, func(t table) bool { return t.visible != nil })
}

func (e *entity) isControlled() bool { return e.owner != nil && e.owner.body == e }

// setOwner keeps each player's entities in the order in which a frame is built.
func (w *world) setOwner(e *entity, p *Player) {
	if e.owner == p {
		return
	}
	if w.journal != nil {
		w.journal.rememberOwner(e)
	}
	if e.isControlled() {
		e.owner.body = nil
	}
	if old := e.owner; old != nil {
		i := e.placeIn(old.owned)
		old.owned = slices.Delete(old.owned, i, i+1)
	}
	e.owner = p
	if p != nil {
		p.owned = slices.Insert(p.owned, e.placeIn(p.owned), e)
	}
}

func (e *entity) placeIn(owned []*entity) int {
	i, _ := slices.BinarySearchFunc(owned, e, func(a, b *entity) int {
		return cmp.Or(cmp.Compare(a.kind.Index(), b.kind.Index()), cmp.Compare(a.id, b.id))
	})
	return i
}
