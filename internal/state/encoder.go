package state

import (
	"slices"

	"github.com/tactus-netcode/tactus/clock"
)

// A Baseline is a snapshot of whole tables that a client holds, and the one that this was coded against, which was
// whole too. Together they give the client's samples.
type Baseline struct {
	Sight Sight
	Tick  clock.Tick
	// Before has no frame if the baseline was coded against nothing.
	Before     Sight
	BeforeTick clock.Tick
}

// An Encoder packs one frame for many viewers, as whole tables. What they have in common is packed once for each
// baseline: the whole delta if they see everything, and otherwise each entity's part.
type Encoder struct {
	// KindBits has the size of each kind's table in the last delta.
	KindBits []int

	orders  []*Orders // by kind
	samples []Sample  // scratch, by kind
	// tick and serial are those of the frame that the caches are for.
	tick   clock.Tick
	serial uint64
	caches []*baselineCache
	used   int // how many of the caches belong to that frame; the rest are spare memory

	perViewer Writer // for a delta that cannot be shared whole
}

// A baselineCache holds what has been packed of the current frame against one baseline.
type baselineCache struct {
	key cacheKey
	// whole is the delta for viewers who see everything.
	whole     Writer
	wholeBits []int // by kind
	hasWhole  bool
	// updates has single entities' updates. spans finds them, by kind and row.
	updates Writer
	spans   [][]cachedSpan
	// generation rises each time that the cache is reused, which invalidates every span without clearing them.
	generation uint32
}

type cacheKey struct {
	serial, beforeSerial uint64
	tick, beforeTick     clock.Tick
}

type cachedSpan struct {
	Span
	generation uint32
}

// maxCaches bounds those for one frame, at about a second's worth of round trips at 30 Hz.
const maxCaches = 64

// NewEncoder returns an encoder for frames of these layouts.
func NewEncoder(layouts []*Layout) *Encoder {
	e := &Encoder{KindBits: make([]int, len(layouts))}
	for _, l := range layouts {
		e.orders = append(e.orders, NewOrders(l))
		e.samples = append(e.samples, l.NewSample())
	}
	return e
}

// Encode returns the delta of a sight at a tick. All its frames must be of one pool. The bytes last until the next call.
func (e *Encoder) Encode(now Sight, tick clock.Tick, base *Baseline) []byte {
	if now.Frame.private || base.Sight.Frame.private || base.Before.Frame != nil && base.Before.Frame.private {
		return e.EncodeAlone(now, tick, base)
	}
	e.turnTo(tick)
	if now.Frame.serial != e.serial {
		e.serial = now.Frame.serial
		e.used = 0
	}
	cache := e.cacheFor(base)
	if cache == nil || now.Rows != nil || base.Sight.Rows != nil || base.Before.Rows != nil {
		return e.write(&e.perViewer, now, base, cache)
	}
	if !cache.hasWhole {
		e.write(&cache.whole, now, base, nil)
		cache.wholeBits = append(cache.wholeBits[:0], e.KindBits...)
		cache.hasWhole = true
	}
	copy(e.KindBits, cache.wholeBits)
	return cache.whole.Bytes()
}

// EncodeAlone is Encode for frames that no other viewer has.
func (e *Encoder) EncodeAlone(now Sight, tick clock.Tick, base *Baseline) []byte {
	e.turnTo(tick)
	return e.write(&e.perViewer, now, base, nil)
}

func (e *Encoder) turnTo(tick clock.Tick) {
	if tick == e.tick {
		return
	}
	e.tick = tick
	e.used = 0
	for _, orders := range e.orders {
		orders.Adapt()
	}
}

// cacheFor returns nil if there are too many already.
func (e *Encoder) cacheFor(base *Baseline) *baselineCache {
	key := cacheKey{serial: base.Sight.Frame.serial, tick: base.Tick}
	if base.Before.Frame != nil {
		key.beforeSerial = base.Before.Frame.serial
		key.beforeTick = base.BeforeTick
	}
	for _, cache := range e.caches[:e.used] {
		if cache.key == key {
			return cache
		}
	}
	if e.used == maxCaches {
		return nil
	}
	if e.used == len(e.caches) {
		e.caches = append(e.caches, &baselineCache{spans: make([][]cachedSpan, len(e.orders))})
	}
	cache := e.caches[e.used]
	e.used++
	cache.key = key
	cache.hasWhole = false
	cache.updates.Reset()
	cache.generation++
	if cache.generation == 0 {
		clear(cache.spans)
		cache.generation = 1
	}
	return cache
}

// write packs a delta. The cache may be nil.
func (e *Encoder) write(w *Writer, now Sight, base *Baseline, cache *baselineCache) []byte {
	w.Reset()
	changed := false
	for kind := range now.Frame.Tables {
		before := *w
		listed := e.writeTable(w, kind, now, base, cache)
		if !listed {
			*w = before
			w.Bool(false)
		}
		e.KindBits[kind] = w.Len() - before.Len() - 1
		changed = changed || listed
	}
	if !changed {
		w.Reset()
	}
	return w.Bytes()
}

// writeTable reports whether it has listed any entity.
func (e *Encoder) writeTable(w *Writer, kind int, now Sight, base *Baseline, cache *baselineCache) (listed bool) {
	current := now.Table(kind)
	old := base.Sight.Table(kind)
	var older VisibleRows
	if base.Before.Frame != nil {
		older = base.Before.Table(kind)
	}
	table := TableWriter{Writer: w}
	table.Begin(current.Layout, e.orders[kind])
	current.eachChange(old, func(id ID, isNew bool) {
		if !isNew {
			table.Remove(id)
		}
	})
	listed = table.last != 0
	table.BeginUpdates()

	byValue := now.Frame.private || base.Sight.Frame.private
	since := base.Sight.Frame.serial
	rest := old.Visible // the baseline's rows that have not been passed yet
	for _, row := range current.Visible {
		id := current.IDs[row]
		var existed bool
		rest, existed = seek(rest, old.IDs, id)
		place := len(old.Visible) - len(rest)
		if !existed {
			table.New(id, place, false, 0)
			current.Layout.WriteDelta(w, current.Row(int(row)), current.Layout.zero)
			continue
		}
		oldRow := int(rest[0])
		rest = rest[1:]
		if !byValue && current.changedIn[row] <= since || byValue && current.Row(int(row)).Equal(old.Row(oldRow)) {
			continue
		}
		table.Known(id, place, false)
		// The client has a velocity only if it saw the entity in the snapshot before the baseline too.
		hasOlder := false
		if older.Table != nil {
			older.Visible, hasOlder = seek(older.Visible, older.IDs, id)
		}
		update := pendingUpdate{kind: kind, row: int(row), oldRow: oldRow, current: current.Table, old: old.Table}
		if hasOlder {
			update.older = older.Table
			update.olderRow = int(older.Visible[0])
		}
		if cache != nil && hasOlder {
			e.copyUpdate(w, &update, base, cache)
		} else {
			e.writeUpdate(w, &update, base)
		}
	}
	listed = listed || table.last != 0
	table.End()
	return listed
}

// A pendingUpdate is an entity's row now, in the baseline, and before that. The last table may be nil.
type pendingUpdate struct {
	kind                  int
	current, old, older   *Table
	row, oldRow, olderRow int
}

func (e *Encoder) writeUpdate(w *Writer, u *pendingUpdate, base *Baseline) {
	layout := u.current.Layout
	held := &e.samples[u.kind]
	u.old.Load(&held.Record, u.oldRow)
	held.Tick = base.Tick
	held.Moving = false
	if u.older != nil {
		layout.Measure(held, u.older.Row(u.olderRow).Nums, base.BeforeTick)
	}
	var record Record
	u.current.Load(&record, u.row)
	layout.WriteUpdate(w, &record, held, e.tick, e.orders[u.kind])
	held.Record = Record{}
}

// copyUpdate packs the update first if no earlier viewer needed it.
func (e *Encoder) copyUpdate(w *Writer, u *pendingUpdate, base *Baseline, cache *baselineCache) {
	if missing := len(u.current.IDs) - len(cache.spans[u.kind]); missing > 0 {
		cache.spans[u.kind] = slices.Grow(cache.spans[u.kind], missing)[:len(u.current.IDs)]
	}
	cached := &cache.spans[u.kind][u.row]
	if cached.generation != cache.generation {
		span := cache.updates.Mark()
		e.writeUpdate(&cache.updates, u, base)
		*cached = cachedSpan{Span: cache.updates.Since(span), generation: cache.generation}
	}
	w.Copy(&cache.updates, cached.Span)
}
