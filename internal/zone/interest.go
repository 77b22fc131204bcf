package zone

import (
	"math"
	"slices"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/zone/snapshot"
)

// An area is a player's area of interest. It applies to the kinds that have axes.
type area struct {
	// radius is zero for no limit, and negative for an area with nothing in it.
	radius float64
	// x and y are its centre, if it is located. That follows the player's body unless it is pinned.
	x, y    float64
	located bool
	pinned  bool
}

func (a *area) setRadius(r float64) {
	// NaN fails the comparison, and so shows nothing.
	if r >= 0 {
		a.radius = min(r, state.MaxSteps)
	} else {
		a.radius = -1
	}
}

func (a *area) pin(x, y float64) {
	a.x, a.y = x, y
	a.located = isFinite(x) && isFinite(y)
	a.pinned = true
}

func isFinite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// limits reports whether the area hides any entities of a layout.
func (a *area) limits(l *state.Layout) bool { return a.radius != 0 && l.Axes() == 2 }

func (a *area) hasExtent() bool { return a.located && a.radius > 0 }

func (a *area) contains(x, y float64) bool {
	dx, dy := x-a.x, y-a.y
	// The conversions keep the compiler from fusing the sum, which would make the edge depend on the machine.
	return a.hasExtent() && float64(dx*dx)+float64(dy*dy) <= a.radius*a.radius
}

// interest is what one session may see of the newest frame.
type interest struct {
	// owned has the entities that the player owns, exact.
	owned *state.Frame
	// rows has the visible rows of each table, if the view is partial.
	rows    state.Selection
	partial bool
}

func newInterest(g *game.Game) interest {
	return interest{owned: state.NewPool(g.ExactLayouts(), 16).Empty().Retain()}
}

func (in *interest) sight(frame *state.Frame) state.Sight {
	if in.partial {
		return state.Sight{Frame: frame, Rows: in.rows}
	}
	return state.Sight{Frame: frame}
}

// viewOf returns what updateInterest last found for a player.
func (z *Zone) viewOf(p *Player) snapshot.View {
	in := &p.session.interest
	return snapshot.View{Sight: in.sight(z.frames.newest), Owned: in.owned, NewestEntity: z.world.lastID}
}

// refreshInterest is updateInterest at any other time than the end of a tick.
func (z *Zone) refreshInterest(p *Player) {
	z.frames.capture(&z.env, &z.world, z.roster.players)
	z.frames.updateInterest(&z.env, &z.world, p)
}

func hasPartialView(w *world, p *Player) bool { return p.area.radius != 0 || w.hasInterestRule() }

// updateInterest works out what a player may see of the newest frame. It runs the game's own rules of interest.
func (f *frames) updateInterest(e *env, w *world, p *Player) {
	in := &p.session.interest
	in.owned = f.captureOwned(e, p, in.owned)
	if body := p.body; body != nil && !p.area.pinned && body.kind.Viewed.Axes() == 2 {
		row, _ := f.newest.Tables[body.kind.Index()].Find(body.id)
		p.area.x, p.area.y = body.kind.Viewed.Position(row)
		p.area.located = true
	}
	in.partial = hasPartialView(w, p)
	if !in.partial {
		return
	}
	if in.rows == nil {
		in.rows = make(state.Selection, len(w.tables))
	}
	for kind := range w.tables {
		in.rows[kind] = f.appendVisibleRows(in.rows[kind][:0], kind, &w.tables[kind], p)
	}
	// A player always sees what it owns.
	for _, owned := range p.owned {
		kind := owned.kind.Index()
		ids := f.newest.Tables[kind].IDs
		row, _ := slices.BinarySearch(ids, owned.id)
		i, seen := slices.BinarySearch(in.rows[kind], int32(row))
		if !seen && row < len(ids) {
			in.rows[kind] = slices.Insert(in.rows[kind], i, int32(row))
		}
	}
}

func (f *frames) appendVisibleRows(rows []int32, kind int, live *table, p *Player) []int32 {
	t := &f.newest.Tables[kind]
	switch {
	case !p.area.limits(t.Layout):
		for row := range t.IDs {
			rows = append(rows, int32(row))
		}
	case p.area.hasExtent():
		rows = f.grids[kind].Near(rows, p.area.x, p.area.y, p.area.radius)
	}
	if live.visible == nil {
		return rows
	}
	return slices.DeleteFunc(rows, func(row int32) bool {
		e := live.search(t.IDs[row])
		return e.value == nil || !live.visible(p, e.id, e.value)
	})
}

// captureOwned returns the frame of a player's own entities that follows last, and releases that.
func (f *frames) captureOwned(e *env, p *Player, last *state.Frame) *state.Frame {
	f.builder.Begin(last)
	for _, owned := range p.owned {
		var control uint64
		if owned == p.body {
			control = uint64(p.input.Index()) + 1
		}
		err := f.builder.Add(owned.kind.Index(), owned.id, owned.value, owned.teleports, control)
		if err != nil {
			reportBadEntity(e, owned, err)
		}
	}
	next := f.builder.End()
	last.Release()
	return next
}

// sees reports whether a player sees an entity now or, for one that has just gone, did in its last snapshot.
func (z *Zone) sees(p *Player, k *game.Kind, id state.ID) bool {
	everyoneSees := z.world.table(k).visible == nil && !p.area.limits(k.Viewed)
	if everyoneSees || p.session.interest.sight(z.frames.newest).Sees(k.Index(), id) {
		return true
	}
	last, ok := p.session.stream.LastSight()
	return ok && z.world.find(k, id) == nil && last.Sees(k.Index(), id)
}
