package zone

import (
	"iter"
	"slices"

	"github.com/tactus-netcode/tactus/internal/state"
)

// A join or a goodbye needs a view at another time than the end of a tick. It gets a private frame, which has only
// the entities that it needs, so that it costs the view and not the world.

// captureView captures what one player may see at this moment.
func (f *frames) captureView(e *env, w *world, p *Player) {
	f.findVisible(w, p)
	in := &p.session.interest
	var frame *state.Frame
	if in.partial {
		frame = f.capturePrivate(e, w, withLastSeen(w, p))
	} else {
		frame = f.capturePrivate(e, w, nil)
	}
	f.showIn(frame, e, w, p)
	frame.Release()
}

// captureViews is captureView for all who are in a zone that closes. They share one frame.
func (f *frames) captureViews(e *env, w *world, players []*Player) {
	w.anyMayMove()
	frame := f.capturePrivate(e, w, nil)
	for _, p := range players {
		f.findVisible(w, p)
		f.showIn(frame, e, w, p)
	}
	frame.Release()
}

// withLastSeen returns the slots that a player sees, and those of the live entities that it was last sent. An entity
// that is in the frame and out of sight has left the view, where one that is not in the frame has despawned.
func withLastSeen(w *world, p *Player) state.Selection {
	last, hasView := p.session.stream.LastSight()
	visible := p.session.interest.rows
	if !hasView {
		return visible
	}
	all := make(state.Selection, len(w.tables))
	for kind := range all {
		slots := slices.Clone(visible[kind])
		for id := range idsIn(last, kind) {
			if e := w.tables[kind].search(id); e != nil && e.value != nil {
				slots = append(slots, e.slot)
			}
		}
		slices.Sort(slots)
		all[kind] = slices.Compact(slots)
	}
	return all
}

// idsIn yields the entities of one kind that are in sight.
func idsIn(s state.Sight, kind int) iter.Seq[state.ID] {
	return func(yield func(state.ID) bool) {
		ids := s.Frame.Tables[kind].IDs
		if s.Rows == nil {
			slices.Values(ids)(yield)
			return
		}
		for _, row := range s.Rows[kind] {
			if !yield(ids[row]) {
				return
			}
		}
	}
}

// capturePrivate returns a private frame of some slots of each table, or with nil of all. The caller releases it.
func (f *frames) capturePrivate(e *env, w *world, slots state.Selection) *state.Frame {
	f.builder.BeginPrivate(f.newest)
	for kind := range w.tables {
		t := &w.tables[kind]
		if slots == nil {
			f.addAll(e, kind, t.entities)
			continue
		}
		for _, slot := range slots[kind] {
			f.addAll(e, kind, t.entities[slot:slot+1])
		}
	}
	return f.builder.End()
}

// showIn makes a private frame the player's, and turns the slots that it sees into rows of that.
func (f *frames) showIn(frame *state.Frame, e *env, w *world, p *Player) {
	in := &p.session.interest
	in.setPrivate(frame.Retain())
	f.captureOwned(e, p)
	if !in.partial {
		return
	}
	for kind, slots := range in.rows {
		for i, slot := range slots {
			row, _ := slices.BinarySearch(frame.Tables[kind].IDs, w.tables[kind].ids[slot])
			slots[i] = int32(row)
		}
	}
}
