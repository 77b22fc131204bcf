package playout

import "math"

const (
	fitMemory = 100 // frames
	fpsWindow = 10  // frames
)

// A frameTimer estimates the display's refresh period and phase from a timer that may be rounded. It fits a line to
// the frame times, and uses the fit to take the rounding out of each. Times are in ms.
type frameTimer struct {
	frames   uint64
	stutters uint64
	recent   [fpsWindow + 1]float64 // the timer at the last frames, as a ring by frame number
	lastStep float64                // between the last two readings of the timer

	now          float64 // the frame's time, with the timer's rounding taken out
	fittedTime   float64 // when the fitted line says that the frame was due
	period       float64 // the slope of that line
	jitter       float64 // the mean distance of a frame from the line
	fittedFrames float64 // how many frames the line is fitted to, up to fitMemory
	misses       int     // frames in a row that were too far from the line to be fitted
}

// advance takes in the timer's reading for a new frame, and returns the smoothed time since the last frame.
func (t *frameTimer) advance(timer float64) float64 {
	before := t.now
	t.lastStep = max(0, timer-t.timerAt(0))
	t.frames++
	t.recent[t.frames%uint64(len(t.recent))] = timer
	if t.frames == 1 {
		t.now = timer
		t.fittedTime = timer
		t.lastStep = 0
		return 0
	}
	// A stutter is longer than two periods. The extra ms keeps rounding from making one of a single dropped frame.
	if t.fittedFrames > 2 && t.lastStep > float64(2*t.period)+1 {
		t.stutters++
	}
	t.fit(timer)
	// Only what rounding can explain is smoothed away: a frame that really came late must show a later moment. Browsers
	// round to 0.1 ms or to 1 ms, and a step of whole milliseconds is taken to mean the latter.
	rounding := 0.15
	if math.Abs(t.lastStep-math.Floor(t.lastStep+0.5)) < 1e-4 {
		rounding = 1
	}
	t.now = max(before, clamp(t.fittedTime, timer-rounding, timer+rounding))
	return t.now - before
}

// fit updates the line by recursive least squares, in the form of an alpha-beta filter whose gains shrink as frames are
// added. An outlier restarts the phase, and three in a row restart the period too.
func (t *frameTimer) fit(timer float64) {
	residual := timer - t.fittedTime - t.period
	if t.fittedFrames > 0 && math.Abs(residual) < max(t.period/4, 1.5) {
		n := min(t.fittedFrames+1, fitMemory)
		t.fittedTime += t.period + residual*(float64(4*n)-2)/(n*(n+1))
		t.period += residual * 6 / (n * (n + 1))
		t.fittedFrames = n
		t.misses = 0
	} else {
		t.fittedTime = timer
		t.misses++
		if t.misses > 2 || t.fittedFrames < 3 {
			t.period = t.lastStep
			t.fittedFrames = 2
		}
	}
	if t.period > 0 {
		// A dropped frame is a whole number of periods late, which is not jitter.
		residual -= float64(t.period * math.Floor(residual/t.period+0.5))
		t.jitter += (math.Abs(residual) - t.jitter) / 30
	}
}

func (t *frameTimer) timerAt(framesAgo uint64) float64 {
	return t.recent[(t.frames-framesAgo)%uint64(len(t.recent))]
}

func (t *frameTimer) fps() float64 {
	steps := min(max(t.frames, 1)-1, fpsWindow)
	if span := t.timerAt(0) - t.timerAt(steps); span > 0 {
		return 1000 * float64(steps) / span
	}
	return 0
}
