package clock

import (
	"math"
	"time"
)

const (
	// frameMemory is how many frames the mean length is averaged over.
	frameMemory = 32
	// roundingKept shrinks the correction in each frame, so that the smoothed time cannot drift from the timer.
	roundingKept = 0.9
)

// A frameSmoother recovers a display's even frame times from a timer that is rounded to whole milliseconds. At 144
// frames a second such a timer reads 6 or 7 ms, which would show as a 14% change of speed. It keeps a moving average of
// the frame length, and takes a frame's difference from that for rounding, up to 1 ms in all.
type frameSmoother struct {
	// rounding is what to add to the timer's reading.
	rounding time.Duration
	// lastLength is the length of the newest frame in ms, with the rounding undone.
	lastLength  float64
	mean, count float64
}

// add takes in the length of a frame as the timer measured it, in ms.
func (f *frameSmoother) add(elapsed float64) {
	before := millis(f.rounding)
	rounding := 0.0
	whole := math.Abs(elapsed-math.Round(elapsed)) < 1e-4
	// Only a whole number of ms that is close to the mean can be explained by rounding. Any other restarts the mean.
	if whole && elapsed > 1.5 && math.Abs(elapsed-f.mean) < 1.499 {
		f.count = min(f.count+1, frameMemory)
		f.mean += (elapsed - f.mean) / f.count
		rounding = clamp(roundingKept*(before+f.mean-elapsed), -1, 1)
	} else {
		f.mean = elapsed
		f.count = 1
	}
	// Undoing the rounding must never turn time back.
	rounding = max(rounding, before-elapsed)
	f.rounding = duration(rounding)
	f.lastLength = elapsed + rounding - before
}
