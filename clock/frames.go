package clock

import (
	"math"
	"time"
)

const (
	frameMemory = 32
	// roundingKept is the share of its distance from the timer that the even beat keeps each frame.
	roundingKept = 0.9
)

// frames recovers a display's even beat from a timer that is rounded to whole milliseconds. At 144 frames a second
// such a timer reads 6 or 7 ms, which would show as a 14% change of speed.
type frames struct {
	// rounding is what to add to the timer's reading.
	rounding time.Duration
	// last is the length of the newest frame in ms, with the rounding undone.
	last    float64
	mean, n float64
}

func (f *frames) add(elapsed float64) {
	before, rounding := millis(f.rounding), 0.0
	whole := math.Abs(elapsed-math.Round(elapsed)) < 1e-4
	if whole && elapsed > 1.5 && math.Abs(elapsed-f.mean) < 1.499 {
		f.n = min(f.n+1, frameMemory)
		f.mean += (elapsed - f.mean) / f.n
		rounding = clamp(roundingKept*(before+f.mean-elapsed), -1, 1)
	} else {
		f.mean = elapsed
		f.n = 1
	}
	// Undoing the rounding must never turn time back.
	rounding = max(rounding, before-elapsed)
	f.rounding = duration(rounding)
	f.last = elapsed + rounding - before
}
