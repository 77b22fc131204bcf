package zone

import (
	"fmt"
	"time"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/state"
)

// historySlack keeps frames a little past the cap on rewinding. A view can be inside the cap, and still be drawn from a
// frame that is outside it.
const historySlack = 250 * time.Millisecond

// frames are the world as viewers get it: quantised, and captured once for all of them. Baselines and lag compensation
// read the same frames.
type frames struct {
	newest  *state.Frame
	history state.History
	builder state.Builder

	grids   []state.Grid // by kind
	gridded *state.Frame // the frame that they index, retained so that it is not recycled
}

func newFrames(g *game.Game) frames {
	pool := state.NewPool(g.ViewedLayouts(), 8)
	return frames{newest: pool.Empty().Retain(), grids: make([]state.Grid, len(g.Kinds()))}
}

// capture makes the newest frame, and indexes it for the players' areas of interest.
func (f *frames) capture(e *env, w *world, players []*Player) {
	f.builder.Begin(f.newest)
	for kind := range w.tables {
		for _, entity := range w.tables[kind].entities {
			if entity.value == nil {
				continue
			}
			if err := f.builder.Add(kind, entity.id, entity.value, entity.teleports); err != nil {
				reportBadEntity(e, entity, err)
			}
		}
	}
	last := f.newest
	f.newest = f.builder.End()
	last.Release()
	f.index(players)
}

func reportBadEntity(e *env, bad *entity, err error) {
	e.badState("kind", bad.kind.Name, fmt.Errorf("entity %d: %w", bad.id, err))
}

// index builds the grids, with cells as large as the mean radius, if any player has one and the world has changed.
func (f *frames) index(players []*Player) {
	var sum, count float64
	for _, p := range players {
		if p.area.radius > 0 {
			sum += p.area.radius
			count++
		}
	}
	if count == 0 || f.gridded == f.newest {
		return
	}
	f.gridded.Release()
	f.gridded = f.newest.Retain()
	for kind := range f.grids {
		if t := &f.newest.Tables[kind]; t.Layout.Axes() == 2 {
			f.grids[kind].Build(t, sum/count)
		}
	}
}

// remember adds the newest frame to the history, as that of the tick which has just run.
func (f *frames) remember(e *env) {
	f.history.Add(state.Moment{Tick: e.ticker.tick, Time: e.ticker.time, Frame: f.newest.Retain()}, e.rules.MaxRewind+historySlack)
}
