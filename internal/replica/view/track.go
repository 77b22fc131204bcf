package view

import "github.com/tactus-netcode/tactus/internal/state"

// framesHeld is the most frames that a track holds at once, and so all that its pool needs to keep.
const framesHeld = 4

// A placement says how to get one frame's poses from the snapshots around the render clock.
type placement struct {
	// fraction is how far the clock is on the way to the next snapshot.
	fraction float64
	// nextViewed is that snapshot as every viewer has it, or nil.
	nextViewed *state.Frame
	// With no next snapshot, ahead is how far to extrapolate, and span is the time between the last two. Both are seconds.
	ahead, span float64
	fade        fade
}

// A track draws one series of frames: what every viewer sees, or what the player owns.
type track struct {
	pool               *state.Pool
	drawn, drawnBefore *state.Frame
	// extrapolatedFrom and extrapolatedBefore are the last two frames drawn before a blend back began.
	extrapolatedFrom, extrapolatedBefore *state.Frame
	scratch                              []state.Record // by kind
}

func newTrack(layouts []*state.Layout) track {
	pool := state.NewPool(layouts, framesHeld)
	t := track{pool: pool, drawn: pool.Empty().Retain(), drawnBefore: pool.Empty().Retain()}
	for _, layout := range layouts {
		t.scratch = append(t.scratch, layout.NewRecord())
	}
	return t
}

// startBlendBack keeps what was being drawn, to fade from.
func (t *track) startBlendBack() {
	t.extrapolatedFrom.Release()
	t.extrapolatedBefore.Release()
	t.extrapolatedFrom = t.drawn.Retain()
	t.extrapolatedBefore = t.drawnBefore.Retain()
}

// draw makes a frame from the snapshot that the clock has reached. Those before and after it may be nil.
func (t *track) draw(before, current, next *state.Frame, p *placement) {
	t.drawnBefore.Release()
	t.drawnBefore = t.drawn
	if (next == nil || next == current) && p.ahead == 0 && p.fade.weight == 0 {
		t.drawn = current.Retain()
		return
	}
	if before == nil {
		before = t.pool.Empty()
	}
	t.drawn = t.pool.Get()
	for kind := range t.drawn.Tables {
		table := &t.drawn.Tables[kind]
		table.Set(&current.Tables[kind])
		switch {
		case next != nil:
			interpolate(table, &next.Tables[kind], &p.nextViewed.Tables[kind], p.fraction)
		case p.ahead > 0:
			extrapolate(table, &before.Tables[kind], p)
		}
		if p.fade.weight > 0 {
			t.mixInExtrapolated(kind, p.fade)
		}
	}
}

// interpolate takes an entity that the player is about to stop owning towards where the viewers will have it.
func interpolate(table, next, nextViewed *state.Table, fraction float64) {
	cursor := 0
	for i, id := range table.IDs {
		if to, ok := next.Seek(&cursor, id); ok {
			table.Layout.Blend(table.Row(i), to, fraction)
		} else if to, ok := nextViewed.Find(id); ok {
			nextViewed.Layout.Blend(table.Row(i), to, fraction)
		}
	}
}

func extrapolate(table, before *state.Table, p *placement) {
	cursor := 0
	for i, id := range table.IDs {
		from, ok := before.Seek(&cursor, id)
		if ok {
			table.Layout.Extrapolate(table.Row(i), from, p.span, p.ahead)
		} else {
			table.Layout.Coast(table.Row(i), p.ahead)
		}
	}
}

// mixInExtrapolated moves each drawn entity of a kind towards where its extrapolated motion would have taken it.
func (t *track) mixInExtrapolated(kind int, f fade) {
	table := &t.drawn.Tables[kind]
	extrapolated := t.scratch[kind]
	var cursor, cursorBefore int
	for i, id := range table.IDs {
		from, ok := t.extrapolatedFrom.Tables[kind].Seek(&cursor, id)
		if !ok {
			continue
		}
		extrapolated.Set(from)
		before, ok := t.extrapolatedBefore.Tables[kind].Seek(&cursorBefore, id)
		if ok && f.span > 0 {
			table.Layout.Extrapolate(extrapolated, before, f.span, f.ahead)
		}
		table.Layout.Blend(table.Row(i), extrapolated, f.weight)
	}
}
