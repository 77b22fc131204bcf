package playout

import "math"

const (
	// The time constants of the moving averages, in ms.
	recentMemory   = 1800.0
	longTermMemory = 20_000.0
	levelMemory    = 70.0
	jitterMemory   = 1200.0

	// maxJitterSample, in ms, caps what one arrival adds, since an outage says little about the jitter after it.
	maxJitterSample = 50.0

	// The weights sum to less than 1 because a frame that waits adds delay, which covers the frames after it.
	recentWeight   = 0.35
	longTermWeight = 0.4

	recentTicks  = 256 // how many waits are kept, and the most that one gap adds
	longTermBins = 96
)

// A forecast gives the chance that a coming tick will wait longer than some time for a snapshot at least as new.
// A wait is measured like a transit, so loss, jitter and ticks that were never sent all show as longer waits.
//
// As in an adaptive jitter buffer, the chance is read from the measured distribution of waits. Two are mixed. The
// recent one is the waits of the last few seconds, weighted by age, because trouble comes in spells. The long-term one
// is a decaying histogram of waits relative to the level and jitter of their time, so it still applies after those
// have changed. Times are in ms.
type forecast struct {
	level       float64 // a fast moving average of the transit
	jitter      float64 // a moving average of the change in transit between arrivals, as in RFC 3550
	lastTransit float64

	recent [recentTicks]float64 // the newest waits, as a ring
	ticks  uint                 // how many waits have been observed

	// longTerm[i] is the share of waits that fell above bin i.
	longTerm     [longTermBins + 1]float64
	longTermSpan float64 // the time that longTerm is averaged over so far

	// recentAbove[i] is the share of recent waits over from + i × step. [forecast.tabulate] sets all three.
	recentAbove [candidates]float64
	from, step  float64
}

// start assumes a few milliseconds of jitter, for the second or so until the link has shown its own.
func (f *forecast) start(transit float64) {
	f.level = transit
	f.lastTransit = transit
	f.jitter = 5
	f.longTermSpan = 300
	for i := range f.longTerm {
		u := 1 + float64(i*i)/32
		f.longTerm[i] = 1 / (u * u * u)
	}
}

// binOf returns a wait's fractional place in the long-term histogram, by how far it is above the level. The bins are
// finer near the level, and on a link with less jitter.
func (f *forecast) binOf(wait float64) float64 {
	return min(4*math.Sqrt(max(0, wait-f.level)/math.Sqrt(f.jitter+0.2)), longTermBins-0.5)
}

// observe learns from a snapshot that ended the wait of this many ticks, its own included.
func (f *forecast) observe(transit, interval, ticks float64) {
	longest := transit + float64((ticks-1)*interval)
	for age := ticks - 1; age >= 0; age-- {
		wait := transit + float64(age*interval)
		f.recent[f.ticks%recentTicks] = wait
		f.ticks++
		f.longTermSpan = min(f.longTermSpan+interval, longTermMemory)
		gain := min(interval/f.longTermSpan, 1)
		bin := f.binOf(wait)
		// The 1e-12 keeps a share from decaying to a denormal number, on which arithmetic is very slow.
		for i := range f.longTerm {
			f.longTerm[i] = float64(f.longTerm[i]*(1-gain)) + 1e-12
		}
		for i := 0; float64(i) < bin; i++ {
			f.longTerm[i] += gain
		}
	}
	f.jitter += (min(math.Abs(longest-f.lastTransit), maxJitterSample) - f.jitter) * interval / (interval + jitterMemory)
	f.level += (transit - f.level) * interval / (interval + levelMemory)
	f.lastTransit = transit
}

// shift moves all that is known to another offset between the clocks.
func (f *forecast) shift(by float64) {
	f.level += by
	f.lastTransit += by
	for i := range f.recent {
		f.recent[i] += by
	}
}

func (f *forecast) waitAt(age uint) float64 { return f.recent[(f.ticks-1-age)%recentTicks] }

// minRecentWait returns the shortest wait of the last quarter second. No shorter delay is worth trying.
func (f *forecast) minRecentWait(interval float64) float64 {
	shortest := f.lastTransit
	for age := uint(1); age < f.ticks && float64(age)*interval < 250; age++ {
		shortest = min(shortest, f.waitAt(age))
	}
	return shortest
}

// tabulate prepares [forecast.risk] for the candidate waits from + i × step. It sorts the recent waits into a
// histogram, and then sums that from the top down.
func (f *forecast) tabulate(from, step, interval float64) {
	f.from = from
	f.step = step
	f.recentAbove = [candidates]float64{}
	weight, total := 1.0, 0.0
	top := 0 // the highest candidate that any wait exceeds
	fade := recentMemory / (recentMemory + interval)
	for age := uint(0); age < min(f.ticks, recentTicks) && weight > 0.1; age++ {
		if over := f.waitAt(age) - from; over > 0 {
			candidate := int(min(over/step, candidates-1))
			f.recentAbove[candidate] += weight
			top = max(top, candidate)
		}
		total += weight
		weight = float64(weight * fade)
	}
	for sum := 0.0; top >= 0; top-- {
		sum += f.recentAbove[top]
		f.recentAbove[top] = sum / total
	}
}

// risk returns the chance that a frame finds no data, if it tolerates the wait of this candidate.
func (f *forecast) risk(candidate int) float64 {
	candidate = min(candidate, candidates-1)
	longTerm := 1.0
	if position := f.binOf(f.from + float64(float64(candidate)*f.step)); position > 0 {
		bin := int(position)
		longTerm = f.longTerm[bin] + float64((f.longTerm[bin+1]-f.longTerm[bin])*(position-float64(bin)))
	}
	return float64(recentWeight*f.recentAbove[candidate]) + float64(longTermWeight*longTerm)
}
