package replica

import "github.com/tactus-netcode/tactus/internal/state"

// A placement says how to get one frame's poses from the samples around the render clock.
type placement struct {
	fraction float64 // of the way to the next sample
	// While waiting for data: the seconds to go on by, and the seconds between the last two samples.
	ahead, span float64
	// While blending back: the weight of the old motion, how far it has gone on, and the step that measured it.
	ghostWeight, ghostAhead, ghostSpan float64
}

// A track draws one chain of frames: what everyone sees, or what the player owns.
type track struct {
	pool        *state.Pool
	drawn, last *state.Frame
	// The last two frames drawn before data returned. Their motion goes on, and fades into the true one.
	ghost, ghostBefore *state.Frame
	scratch            []state.Record // by kind
}

func newTrack(pool *state.Pool) track {
	t := track{pool: pool, drawn: pool.Empty().Retain(), last: pool.Empty().Retain()}
	for _, table := range pool.Empty().Tables {
		t.scratch = append(t.scratch, table.Layout.NewRecord())
	}
	return t
}

// haunt starts a blend from what was being drawn.
func (t *track) haunt() {
	t.ghost.Release()
	t.ghostBefore.Release()
	t.ghost, t.ghostBefore = t.drawn.Retain(), t.last.Retain()
}

// draw makes a frame from the sample that the clock has reached. Those before and after it may be nil.
func (t *track) draw(before, at, next *state.Frame, p *placement) {
	t.last.Release()
	t.last = t.drawn
	if (next == nil || next == at) && p.ahead == 0 && p.ghostWeight == 0 {
		t.drawn = at.Retain()
		return
	}
	t.drawn = t.pool.Get()
	for kind := range t.drawn.Tables {
		table := &t.drawn.Tables[kind]
		table.Set(&at.Tables[kind])
		switch {
		case next != nil:
			interpolate(table, &next.Tables[kind], p.fraction)
		case p.ahead > 0 && before != nil:
			extrapolate(table, &before.Tables[kind], p)
		case p.ahead > 0:
			extrapolate(table, &t.pool.Empty().Tables[kind], p)
		}
		if p.ghostWeight > 0 {
			t.fade(kind, p)
		}
	}
}

func interpolate(table, next *state.Table, fraction float64) {
	cursor := 0
	for i, id := range table.IDs {
		if to, ok := next.Seek(&cursor, id); ok {
			table.Layout.Blend(table.Row(i), to, fraction)
		}
	}
}

func extrapolate(table, before *state.Table, p *placement) {
	cursor := 0
	for i, id := range table.IDs {
		if from, ok := before.Seek(&cursor, id); ok {
			table.Layout.Extrapolate(table.Row(i), from, p.span, p.ahead)
		} else {
			table.Layout.Coast(table.Row(i), p.ahead)
		}
	}
}

func (t *track) fade(kind int, p *placement) {
	table, ghost := &t.drawn.Tables[kind], t.scratch[kind]
	cursor, cursorBefore := 0, 0
	for i, id := range table.IDs {
		was, ok := t.ghost.Tables[kind].Seek(&cursor, id)
		if !ok {
			continue
		}
		ghost.Set(was)
		if from, ok := t.ghostBefore.Tables[kind].Seek(&cursorBefore, id); ok && p.ghostSpan > 0 {
			table.Layout.Extrapolate(ghost, from, p.ghostSpan, p.ghostAhead)
		}
		table.Layout.Blend(table.Row(i), ghost, p.ghostWeight)
	}
}
