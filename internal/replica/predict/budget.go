package predict

// A replay of the world step costs its length times its members, so both its length and its frequency are bounded.
const (
	// maxWorldTicks is the furthest that the world is predicted, and so the most ticks that one frame runs.
	maxWorldTicks = 64
	// replayTicksPerFrame is the most that frames replay on average, but for the replays that cannot wait. Longer
	// replays come less often than frames do.
	replayTicksPerFrame = 16
)

// A replayBudget counts the ticks that frames may still replay.
type replayBudget struct{ ticks int64 }

func (b *replayBudget) refill() { b.ticks = min(b.ticks+replayTicksPerFrame, maxWorldTicks) }

// mayReplay decides whether this frame starts again from a new state. If not, it goes on from the last prediction.
func (p *Predictor) mayReplay() bool {
	if !p.simulation.hasWorld {
		return true
	}
	length := max(0, p.simulation.tick.Sub(p.base.tick))
	// The server's events and spawns are matched against a replay, and cannot wait.
	hasNews := len(p.events.arrived) > 0 || len(p.base.spawns) > 0
	if length > p.budget.ticks && !hasNews {
		p.counters.PostponedReplays++
		return false
	}
	p.budget.ticks = max(0, p.budget.ticks-length)
	return true
}
