package playout

import "math"

const (
	candidates    = 128 // how many delays are tried, so at least 640 ms of jitter can be buffered
	candidateStep = 5.0 // ms between them, unless frames are locked to ticks
	hysteresis    = 1.5 // ms of cost that a change of delay must save, while the clock's speed is steady

	// maxRunAheadRisk is the greatest chance of having to slow down at which a steady clock still runs ahead.
	maxRunAheadRisk = 0.3

	// As the mean distance of the clock's speed from 1 nears speedErrorBudget, the hysteresis grows to ten times.
	speedErrorBudget = 0.04
	speedErrorMemory = 5000.0 // ms over which that mean is taken

	lockDrift = 0.0025 // the most that a locked display may drift against the ticks, as a share of a frame
	lockAfter = 60     // how many frames the display's period must be fitted to before it is locked
)

// A plan is the delay that costs least at the game's price.
//
// It is found by a linear search over evenly spaced candidates. The cost of each is its delay, plus the price of the
// bad frames that the [forecast] predicts for it. The current delay is favoured, since each change shows as a change
// of speed. If the tick interval is close to a whole number of frames, or the reverse, frames are locked to ticks, and
// the only candidates are those that put a frame exactly on a tick. Times are in ms.
type plan struct {
	// toleratedWait is the longest that a snapshot may take without any frame running out of data. Like a transit,
	// it includes the offset between the clocks.
	toleratedWait float64
	// grid is zero unless frames are locked to ticks. Then it is the spacing on which both fall.
	grid float64
	// runAhead is how many steps of the grid are nearly always buffered. See [plan.target].
	runAhead float64
	madeAt   float64
	// budgetUsed is the clock's recent speed error, as a share of speedErrorBudget.
	budgetUsed float64
}

// gridFor returns the spacing on which both frames and ticks fall, and by how much each frame slips later against it.
// The spacing is zero if the display is too fast, too uneven or drifts too much to be locked.
func (p *plan) gridFor(display *frameTimer, interval float64) (grid, drift float64) {
	period := display.period
	if display.fittedFrames < lockAfter || period <= 0 {
		return 0, 0
	}
	grid = interval / max(1, math.Floor(interval/period+0.5))
	drift = period - float64(grid*math.Floor(period/grid+0.5))
	// The limits are wider once locked, so that a display near them does not keep locking and unlocking.
	slack := 1.0
	if p.grid > 0 {
		slack = 1.5
	}
	if grid <= candidateStep || math.Abs(drift) > slack*lockDrift*period || display.jitter > slack*grid/20 {
		return 0, 0
	}
	return grid, drift
}

// choose picks the candidate with the least cost: its delay, plus badFrameCost times the share of frames that will find
// no data.
func (p *plan) choose(waits *forecast, display *frameTimer, newest, interval, badFrameCost float64, mayLock bool) {
	grid, drift := 0.0, 0.0
	if mayLock {
		grid, drift = p.gridFor(display, interval)
	}
	// The candidates are step apart, and one of them is the anchor.
	step, anchor := candidateStep, p.toleratedWait
	// The margin is for what the forecast cannot see: the timer's rounding, and skew until the next snapshot.
	margin := 0.05 + min(3*display.jitter, 1) + float64(2*maxSkew*interval)
	if grid > 0 {
		step, anchor = grid, display.fittedTime-newest
		// If frames drift earlier, the delay must grow by a whole step now and then. This leaves time to slew there.
		margin += float64(max(0, float64(maxSkew*display.period)-drift) * (1/gentleSlew + interval/grid))
	}
	first := anchor - float64(step*math.Floor((anchor-margin-waits.minRecentWait(interval))/step))
	waits.tabulate(first-margin, step, interval)

	// The frames of one tick tolerate waits that are a step apart, so they span this many candidates. Going up one
	// candidate drops the lowest of those and adds one above the highest, which lets the cost be a running sum.
	frames := max(1, math.Floor(interval/step+0.5))
	current := math.Floor((p.toleratedWait-first)/step + 0.5)
	best, leastCost := 0, math.Inf(1)
	cost := 0.0 // relative to the first candidate's
	for i := range candidates {
		total := cost
		if float64(i) != current {
			total += hysteresis / max(0.1, 1-p.budgetUsed)
		}
		if total < leastCost {
			best, leastCost = i, total
		}
		risk := waits.risk(i)
		// Even with no risk left at all, no longer delay could cost less than the best.
		if cost-float64(badFrameCost*risk) > leastCost {
			break
		}
		cost += step - badFrameCost*(risk-waits.risk(i+int(min(frames, candidates))))/frames
	}
	// On a steady link the risk jumps from none to certain just below the usual transit. The delay is not lowered to
	// that edge, or noise would keep moving it back and forth.
	if float64(best) < current && first+float64(float64(best)*step) < waits.level+float64(2*margin) {
		best++
	}

	runAhead := 0
	for grid > 0 && runAhead < best && waits.risk(best-runAhead-1) < maxRunAheadRisk*(1-p.budgetUsed) {
		runAhead++
	}
	p.toleratedWait = first + float64(float64(best)*step)
	p.grid = grid
	p.runAhead = float64(runAhead)
	p.madeAt = display.now
}

// target returns the moment that the display's current frame should draw.
func (p *plan) target(display *frameTimer, newest, interval float64) float64 {
	if p.grid == 0 {
		return display.now - p.toleratedWait - interval
	}
	// A frame that draws a tick's exact time needs no newer snapshot, which saves one step of the grid. Each buffered
	// step is also a frame in which the clock could slow down by maxSlew, so it runs ahead by that much for each.
	buffered := math.Floor((newest-display.fittedTime+p.toleratedWait+interval)/p.grid - 0.5)
	return newest - float64(p.grid*(buffered-float64(maxSlew*clamp(buffered, 0, p.runAhead))))
}

// recordFrame adds a good frame, in which the clock moved by some ms in a step of real time, to the speed error.
func (p *plan) recordFrame(by, step float64) {
	p.budgetUsed += (math.Abs(by-step)/speedErrorBudget - float64(p.budgetUsed*step)) / (step + speedErrorMemory)
}
