package engine

import (
	"fmt"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/state"
)

// A projection turns a zone's live entities into what its sessions see.
type projection struct {
	pool    *state.Pool
	frame   *state.Frame // the newest capture
	history state.History
	builder state.Builder
	encoder state.Encoder
	scratch state.Writer

	grids   []state.Grid // by kind
	gridded *state.Frame // the frame that they index, held so that it is not recycled

	complainedAt map[string]clock.NetworkTime // by declaration
}

func newProjection(g *Game) projection {
	pool := state.NewPool(g.viewed, 8)
	return projection{
		pool: pool, frame: pool.Empty().Retain(), grids: make([]state.Grid, len(g.kinds)),
		complainedAt: map[string]clock.NetworkTime{},
	}
}

// project ends a tick: the world is captured once, and each session works out its part.
func (z *Zone) project() {
	z.capture()
	// A view can be a little older than the cap and still be between two moments inside it.
	z.history.Add(state.Moment{Tick: z.tick, Time: z.time, Frame: z.frame.Retain()}, z.rules.MaxRewind+historySlack)
	z.index()
	z.placeEvents()
	for _, p := range z.players {
		p.session.look()
		p.session.collect(p.session.concerns)
	}
	clear(z.emitted)
	z.emitted, z.unsent = z.emitted[:0], true
	z.sweep()
}

const historySlack = 250 * time.Millisecond

func (z *Zone) capture() {
	z.builder.Begin(z.frame)
	for kind := range z.tables {
		for _, e := range z.tables[kind].entities {
			if e.value == nil {
				continue
			}
			if err := z.builder.Add(kind, e.id, e.value, e.jumps); err != nil {
				z.badState("kind", e.kind.Name, fmt.Errorf("entity %d: %w", e.id, err))
			}
		}
	}
	last := z.frame
	z.frame = z.builder.End()
	last.Release()
}

// badState counts and reports a value that cannot travel.
func (z *Zone) badState(noun, name string, err error) {
	z.stats.StateErrors++
	z.complain(BadState, noun+name, fmt.Sprintf("%s %q: %v", noun, name, err))
}

// complain reports what may happen every tick, but only now and then for each subject.
func (z *Zone) complain(what What, subject, detail string) {
	const every = 10 * time.Second
	subject = string(what) + subject
	if at, ok := z.complainedAt[subject]; !ok || z.time.Sub(at) >= every {
		z.complainedAt[subject] = z.time
		z.notify(what, nil, detail)
	}
}

// index builds the grids, if any player has a radius and the world has changed.
func (z *Zone) index() {
	sum, n := 0.0, 0.0
	for _, p := range z.players {
		if p.radius > 0 {
			sum, n = sum+p.radius, n+1
		}
	}
	if n == 0 || z.gridded == z.frame {
		return
	}
	z.gridded.Release()
	z.gridded = z.frame.Retain()
	for kind := range z.grids {
		if t := &z.frame.Tables[kind]; t.Layout.Axes() == 2 {
			z.grids[kind].Build(t, sum/n)
		}
	}
}

// look works out what the session sees of the newest capture.
func (s *session) look() {
	s.captureOwned()
	z, p := s.zone, s.player
	if p.body != nil && !p.pinned && p.body.kind.viewed.Axes() == 2 {
		row, _ := z.frame.Tables[p.body.kind.index].Find(p.body.id)
		p.x, p.y = p.body.kind.viewed.Position(row)
		p.located = true
	}
	if s.limited = s.seesPart(); !s.limited {
		return
	}
	if s.rows == nil {
		s.rows = make(state.Selection, len(z.tables))
	}
	for kind := range z.tables {
		s.rows[kind] = s.pick(kind, s.rows[kind][:0])
	}
	for _, e := range p.owned {
		row, _ := slices.BinarySearch(z.frame.Tables[e.kind.index].IDs, e.id)
		if i, seen := slices.BinarySearch(s.rows[e.kind.index], int32(row)); !seen && row < len(z.frame.Tables[e.kind.index].IDs) {
			s.rows[e.kind.index] = slices.Insert(s.rows[e.kind.index], i, int32(row))
		}
	}
}

// lookAfresh is look at any other time than the end of a tick.
func (s *session) lookAfresh() {
	s.zone.capture()
	s.zone.index()
	s.look()
}

func (s *session) seesPart() bool {
	return s.player.radius != 0 || slices.ContainsFunc(s.zone.tables, func(t table) bool { return t.visible != nil })
}

func (s *session) pick(kind int, rows []int32) []int32 {
	z, p, t := s.zone, s.player, &s.zone.frame.Tables[kind]
	switch {
	case p.radius == 0 || t.Layout.Axes() < 2:
		for row := range t.IDs {
			rows = append(rows, int32(row))
		}
	case p.seesAround():
		rows = z.grids[kind].Near(rows, p.x, p.y, p.radius)
	}
	live := &z.tables[kind]
	if live.visible == nil {
		return rows
	}
	return slices.DeleteFunc(rows, func(row int32) bool {
		e := live.at(t.IDs[row])
		return e.value == nil || !live.visible(p, e.id, e.value)
	})
}

func (s *session) captureOwned() {
	z, p := s.zone, s.player
	z.builder.Begin(s.owned)
	for _, e := range p.owned {
		var control uint64
		if e == p.body {
			control = uint64(p.input.index) + 1
		}
		if err := z.builder.Add(e.kind.index, e.id, e.value, e.jumps, control, uint64(e.cause), e.causeIndex); err != nil {
			z.badState("kind", e.kind.Name, fmt.Errorf("entity %d: %w", e.id, err))
		}
	}
	last := s.owned
	s.owned = z.builder.End()
	last.Release()
}

func (s *session) sight() state.Sight {
	if s.limited {
		return state.Sight{Frame: s.zone.frame, Rows: s.rows}
	}
	return state.Sight{Frame: s.zone.frame}
}

// sees reports whether the session sees an entity now or, for one that has just gone, in its last snapshot.
func (s *session) sees(k *Kind, id state.ID) bool {
	z := s.zone
	if z.tables[k.index].visible == nil && (s.player.radius == 0 || k.viewed.Axes() < 2) || s.sight().Sees(k.index, id) {
		return true
	}
	last, ok := s.lastSight()
	return z.find(k, id) == nil && ok && last.Sees(k.index, id)
}
