package zone

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/savecodec"
	"github.com/tactus-netcode/tactus/internal/state"
)

// A world is a zone's live entities, at full precision.
type world struct {
	game    *game.Game
	tables  []table // by kind
	lastID  state.ID
	weights weights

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
	// entities are by rising ID, and ids has those. An entity's place in both is its slot.
	entities []*entity
	ids      []state.ID
	live     int
	moves    mayHaveMoved

	hasAxes bool
	// radius, if the kind has one, replaces each player's.
	radius    float64
	hasRadius bool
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

	slot int32
	// mayHaveMoved says that it is among its table's moves.
	mayHaveMoved bool
}

func newWorld(g *game.Game) world {
	w := world{game: g, tables: newTables(g)}
	for _, k := range g.Kinds() {
		if k.IsShared() {
			w.spawn(k, k.NewValue())
		}
	}
	return w
}

func newTables(g *game.Game) []table {
	tables := make([]table, len(g.Kinds()))
	for i, k := range g.Kinds() {
		tables[i].hasAxes = k.Viewed.Axes() == 2
	}
	return tables
}

// add takes a live entity whose ID is the table's highest.
func (t *table) add(e *entity) {
	e.slot = int32(len(t.entities))
	t.entities = append(t.entities, e)
	t.ids = append(t.ids, e.id)
	t.live++
}

func (t *table) appendLiveSlots(slots []int32) []int32 {
	allLive := t.live == len(t.entities)
	for slot, e := range t.entities {
		if allLive || e.value != nil {
			slots = append(slots, int32(slot))
		}
	}
	return slots
}

// idsAt returns the IDs in some slots, in the memory of ids.
func (t *table) idsAt(ids []state.ID, slots []int32) []state.ID {
	ids = slices.Grow(ids[:0], len(slots))[:len(slots)]
	all := t.ids
	for i, slot := range slots {
		ids[i] = all[slot]
	}
	return ids
}

func (w *world) table(k *game.Kind) *table { return &w.tables[k.IndexIn(w.game)] }

// search returns an entity even if this tick has despawned it, or nil.
func (t *table) search(id state.ID) *entity {
	i, ok := slices.BinarySearch(t.ids, id)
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
	w.tables[e.kind.Index()].moves.note(e)
	return e.value
}

// anyMayMove is called before code that can move entities without opening them.
func (w *world) anyMayMove() {
	for i := range w.tables {
		w.tables[i].moves.any = true
	}
}

// forgetMoves is called once the grids have every entity where it is.
func (w *world) forgetMoves() {
	for i := range w.tables {
		w.tables[i].moves.clear()
	}
}

func (w *world) spawn(k *game.Kind, value unsafe.Pointer) *entity {
	t := w.table(k)
	if t.live == state.MaxEntities || (w.lastID + 1).IsProvisional() {
		panic(fmt.Sprintf("tactus: a zone holds at most %d entities of the kind %q", state.MaxEntities, k.Name))
	}
	w.lastID++
	e := &entity{id: w.lastID, kind: k, value: value}
	t.add(e)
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
	delete(w.weights.entities, e.id)
	w.table(e.kind).live--
	w.setOwner(e, nil)
}

// sweep forgets the entities that have despawned.
func (w *world) sweep() {
	for i := range w.tables {
		if t := &w.tables[i]; t.live < len(t.entities) {
			t.sweep()
		}
	}
}

func (t *table) sweep() {
	t.entities = slices.DeleteFunc(t.entities, func(e *entity) bool { return e.value == nil })
	t.ids = t.ids[:len(t.entities)]
	for slot, e := range t.entities {
		e.slot = int32(slot)
		t.ids[slot] = e.id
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

// search returns an entity of any kind, which this tick may have despawned, or nil.
func (w *world) search(id state.ID) *entity {
	for i := range w.tables {
		if e := w.tables[i].search(id); e != nil {
			return e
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

func (e *entity) isControlled() bool { return e.owner != nil && e.owner.body == e }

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
	old := e.owner
	e.owner = p
	if old != nil {
		old.owned.remove()
	}
	if p != nil {
		p.owned.add(e)
	}
}
