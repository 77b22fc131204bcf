package playout

import "math"

const (
	recentMemory = 1800.0   // ms
	habitMemory  = 20_000.0 // ms
	levelMemory  = 70.0     // ms
	swingMemory  = 1200.0   // ms
	swingLimit   = 50.0     // ms: an outage says little about the jitter after it

	// The weights sum to less than 1 because a frame that waits adds delay, which covers the frames after it.
	recentWeight = 0.35
	habitWeight  = 0.4

	recentTicks = 256 // remembered, and learned from any one gap
	habitBins   = 96
)

// A forecast gives the chance that a coming tick will wait longer than some time for a snapshot at least as new.
// A wait is a transit, so loss, jitter and ticks that were never sent are all the same thing here.
type forecast struct {
	level  float64 // the transit of the moment
	swing  float64 // how far an arrival has lately been from where the one before it pointed
	last   float64 // transit
	recent [recentTicks]float64
	ticks  uint
	// habit[i] is the share of waits whose surprise was over i.
	habit   [habitBins + 1]float64
	learned float64 // ms that habit rests on

	// above[i] is the share of recent waits over from + i × step.
	above      [rungs]float64
	from, step float64
}

// start assumes a few milliseconds of jitter, for the second or so until the link has shown its own.
func (f *forecast) start(transit float64) {
	f.level = transit
	f.last = transit
	f.swing = 5
	f.learned = 300
	for i := range f.habit {
		u := 1 + float64(i*i)/32
		f.habit[i] = 1 / (u * u * u)
	}
}

// surprise says how far a wait is above the level. Its steps are finer near the level, and on a calmer link.
func (f *forecast) surprise(wait float64) float64 {
	return min(4*math.Sqrt(max(0, wait-f.level)/math.Sqrt(f.swing+0.2)), habitBins-0.5)
}

// observe learns from a snapshot that ended the wait of this many ticks, its own included.
func (f *forecast) observe(transit, interval, ticks float64) {
	longest := transit + float64((ticks-1)*interval)
	for age := ticks - 1; age >= 0; age-- {
		wait := transit + float64(age*interval)
		f.recent[f.ticks%recentTicks] = wait
		f.ticks++
		f.learned = min(f.learned+interval, habitMemory)
		gain, surprise := min(interval/f.learned, 1), f.surprise(wait)
		// Left to fade to nothing, a share would turn denormal and be very slow.
		for i := range f.habit {
			f.habit[i] = float64(f.habit[i]*(1-gain)) + 1e-12
		}
		for i := 0; float64(i) < surprise; i++ {
			f.habit[i] += gain
		}
	}
	f.swing += (min(math.Abs(longest-f.last), swingLimit) - f.swing) * interval / (interval + swingMemory)
	f.level += (transit - f.level) * interval / (interval + levelMemory)
	f.last = transit
}

// shift moves all that is known to another offset between the clocks.
func (f *forecast) shift(by float64) {
	f.level += by
	f.last += by
	for i := range f.recent {
		f.recent[i] += by
	}
}

func (f *forecast) waitAt(age uint) float64 { return f.recent[(f.ticks-1-age)%recentTicks] }

// least returns a wait that few coming ticks will beat: the shortest of the last quarter second.
func (f *forecast) least(interval float64) float64 {
	least := f.last
	for age := uint(1); age < f.ticks && float64(age)*interval < 250; age++ {
		least = min(least, f.waitAt(age))
	}
	return least
}

// tally prepares [forecast.risk] for the waits from + rung × step.
func (f *forecast) tally(from, step, interval float64) {
	f.from = from
	f.step = step
	f.above = [rungs]float64{}
	weight, total, top := 1.0, 0.0, 0
	fade := recentMemory / (recentMemory + interval)
	for age := uint(0); age < min(f.ticks, recentTicks) && weight > 0.1; age++ {
		if over := f.waitAt(age) - from; over > 0 {
			rung := int(min(over/step, rungs-1))
			f.above[rung] += weight
			top = max(top, rung)
		}
		total += weight
		weight = float64(weight * fade)
	}
	for sum := 0.0; top >= 0; top-- {
		sum += f.above[top]
		f.above[top] = sum / total
	}
}

// risk returns the chance that a frame which can bear the wait of this rung finds no data.
func (f *forecast) risk(rung int) float64 {
	rung = min(rung, rungs-1)
	habit := 1.0
	if s := f.surprise(f.from + float64(float64(rung)*f.step)); s > 0 {
		bin := int(s)
		habit = f.habit[bin] + float64((f.habit[bin+1]-f.habit[bin])*(s-float64(bin)))
	}
	return float64(recentWeight*f.above[rung]) + float64(habitWeight*habit)
}
