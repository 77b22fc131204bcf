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

	grids []kindGrid // by kind
	// endingTick says that the newest frame is the world as it is, which holds only while a tick's views are worked out.
	endingTick bool

	// These are scratch.
	slots     []int32
	positions [][2]float64
}

func newFrames(g *game.Game) frames {
	pool := state.NewPool(g.ViewedLayouts(), 8)
	return frames{newest: pool.Empty().Retain(), grids: make([]kindGrid, len(g.Kinds()))}
}

// capture makes the newest frame of a world that has been swept, so that each entity's slot is its row.
func (f *frames) capture(e *env, w *world) {
	f.builder.Begin(f.newest)
	for kind := range w.tables {
		f.addAll(e, kind, w.tables[kind].entities)
	}
	last := f.newest
	f.newest = f.builder.End()
	if f.newest != last {
		for kind := range f.grids {
			f.grids[kind].source = outdated
		}
	}
	last.Release()
}

// addAll adds those of some entities that are live to the frame that is being built.
func (f *frames) addAll(e *env, kind int, entities []*entity) {
	for _, entity := range entities {
		if entity.value == nil {
			continue
		}
		if err := f.builder.Add(kind, entity.id, entity.value, entity.teleports); err != nil {
			reportBadEntity(e, entity, err)
		}
	}
}

func reportBadEntity(e *env, bad *entity, err error) {
	e.badState("kind", bad.kind.Name, fmt.Errorf("entity %d: %w", bad.id, err))
}

// remember adds the newest frame to the history, as that of the tick which has just run.
func (f *frames) remember(e *env) {
	f.history.Add(state.Moment{Tick: e.ticker.tick, Time: e.ticker.time, Frame: f.newest.Retain()}, e.rules.MaxRewind+historySlack)
	f.newest.TrimPool()
}
