package playout

import "math"

const (
	rungs      = 128 // delays tried, so at least 640 ms of jitter can be buffered
	rungStep   = 5.0 // ms between them, unless the display sets it
	reluctance = 1.5 // ms that a change of delay must save, on a calm clock
	leadRisk   = 0.3 // the greatest chance of having to brake at which a calm clock runs ahead of the grid

	wobbleBudget = 0.04   // mean distance of the speed from 1 at which the clock is at its most reluctant
	wobbleMemory = 5000.0 // ms

	lockDrift = 0.0025 // of a frame: the most that the display may drift against the ticks
	lockAfter = 60     // frames on the beat
)

// A plan is the delay that costs least at the game's price.
type plan struct {
	// allowance is the longest wait that the most exposed frame can bear.
	allowance float64
	// grid is not zero while frames keep step with ticks. Frames then draw only whole multiples of it from a tick.
	grid float64
	// lead is how many steps of the grid are nearly always in hand.
	lead float64
	at   float64 // when it was made
	// unrest is the share of the wobble budget that the clock has lately used.
	unrest float64
}

// gridFor returns the spacing on which both frames and ticks fall, and how much later each frame comes than it says.
// The spacing is zero if there is none worth keeping to.
func (p *plan) gridFor(display *cadence, interval float64) (grid, drift float64) {
	period := display.period
	if display.fitted < lockAfter || period <= 0 {
		return 0, 0
	}
	grid = interval / max(1, math.Floor(interval/period+0.5))
	drift = period - float64(grid*math.Floor(period/grid+0.5))
	// A display near the limits must not slip in and out.
	slack := 1.0
	if p.grid > 0 {
		slack = 1.5
	}
	if grid <= rungStep || math.Abs(drift) > slack*lockDrift*period || display.jitter > slack*grid/20 {
		return 0, 0
	}
	return grid, drift
}

// choose minimises the delay plus the penalty times the share of frames that will find no data.
func (p *plan) choose(link *forecast, display *cadence, newest, interval, penalty float64, mayLock bool) {
	grid, drift := 0.0, 0.0
	if mayLock {
		grid, drift = p.gridFor(display, interval)
	}
	// The margin is for what the forecast cannot see: the timer's rounding, and skew until the next snapshot.
	step, anchor, margin := rungStep, p.allowance, 0.05+min(3*display.jitter, 1)+float64(2*maxSkew*interval)
	if grid > 0 {
		step, anchor = grid, display.beat-newest
		// If frames creep earlier, the clock must have eased back a whole step before one of them is too early.
		margin += float64(max(0, float64(maxSkew*display.period)-drift) * (1/gentleSlew + interval/grid))
	}
	first := anchor - float64(step*math.Floor((anchor-margin-link.least(interval))/step))
	link.tally(first-margin, step, interval)

	// The frames of one tick can bear waits a step apart. A rung up, one of them leaves the lowest rung and one
	// joins above the highest.
	frames := max(1, math.Floor(interval/step+0.5))
	current := math.Floor((p.allowance-first)/step + 0.5)
	best, least, cost := 0, math.Inf(1), 0.0
	for i := range rungs {
		total := cost
		if float64(i) != current {
			total += reluctance / max(0.1, 1-p.unrest)
		}
		if total < least {
			best, least = i, total
		}
		risk := link.risk(i)
		if cost-float64(penalty*risk) > least {
			break
		}
		cost += step - penalty*(risk-link.risk(i+int(min(frames, rungs))))/frames
	}
	// On a steady link the risk rises like a cliff, and noise must not carry the clock to and fro over its edge.
	if float64(best) < current && first+float64(float64(best)*step) < link.level+float64(2*margin) {
		best++
	}

	lead := 0
	for grid > 0 && lead < best && link.risk(best-lead-1) < leadRisk*(1-p.unrest) {
		lead++
	}
	p.allowance = first + float64(float64(best)*step)
	p.grid = grid
	p.lead = float64(lead)
	p.at = display.now
}

// target returns the moment that the display's current frame should draw.
func (p *plan) target(display *cadence, newest, interval float64) float64 {
	if p.grid == 0 {
		return display.now - p.allowance - interval
	}
	// A frame that draws a tick's very moment needs nothing newer, which saves one step of the grid. Each step in
	// hand is a frame in which to brake, so the clock can run ahead by what braking wins back.
	inHand := math.Floor((newest-display.beat+p.allowance+interval)/p.grid - 0.5)
	return newest - float64(p.grid*(inHand-float64(maxSlew*clamp(inHand, 0, p.lead))))
}

// moved records a good frame.
func (p *plan) moved(by, step float64) {
	p.unrest += (math.Abs(by-step)/wobbleBudget - float64(p.unrest*step)) / (step + wobbleMemory)
}
