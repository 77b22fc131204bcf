package playout

import "math"

const (
	recentMemory = 1800.0 // ms
	recentWeight = 0.4
	habitWeight  = 0.4
	habitMemory  = 20000.0 // ms
	swingMemory  = 1200.0  // ms
	swingLimit   = 40.0    // ms: an outage says little about the jitter after it
	levelMemory  = 50.0    // ms

	recentTicks = 256
	habitBins   = 96
)

// A forecast gives the chance that a coming tick will wait longer than some time for a snapshot at least as new.
// A wait is a transit, so loss, jitter and ticks that were never sent are all the same thing here.
type forecast struct {
	level  float64 // the transit of the moment
	swing  float64 // how far an arrival has lately been from where the one before it pointed
	last   float64 // transit
	recent [recentTicks]float64
	ticks  int
	// habit[i] is the share of waits whose surprise was over i.
	habit   [habitBins + 1]float64
	learned float64 // ms that habit rests on
}

// start assumes a few milliseconds of jitter, for the second or so until the link has shown its own.
func (f *forecast) start(transit float64) {
	f.level, f.last, f.swing, f.learned = transit, transit, 5, 300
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
		gain, surprise := interval/f.learned, f.surprise(wait)
		for i, share := range f.habit {
			// Left to fade to nothing, a share would turn denormal and be very slow.
			seen := 1e-9
			if float64(i) < surprise {
				seen = 1
			}
			f.habit[i] = share + float64((seen-share)*gain)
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

func (f *forecast) waitAt(age int) float64 { return f.recent[(f.ticks-1-age)%recentTicks] }

// least returns a wait that few coming ticks will beat.
func (f *forecast) least() float64 {
	least := f.last
	for age := range min(f.ticks, 8) {
		least = min(least, f.waitAt(age))
	}
	return least
}

// risks sets risk[i] to the chance of a wait over from + i × step.
func (f *forecast) risks(risk *[rungs]float64, from, step, interval float64) {
	clear(risk[:])
	weight, total, fade := 1.0, 0.0, recentMemory/(recentMemory+interval)
	for age := 0; age < min(f.ticks, recentTicks) && weight > 0.1; age++ {
		if over := f.waitAt(age) - from; over > 0 {
			risk[int(min(over/step, rungs-1))] += weight
		}
		total += weight
		weight = float64(weight * fade)
	}
	above := 0.0
	for i := rungs - 1; i >= 0; i-- {
		above += risk[i]
		habit := 1.0
		if s := f.surprise(from + float64(float64(i)*step)); s > 0 {
			bin := int(s)
			habit = f.habit[bin] + float64((f.habit[bin+1]-f.habit[bin])*(s-float64(bin)))
		}
		risk[i] = recentWeight*above/total + float64(habitWeight*habit)
	}
}
