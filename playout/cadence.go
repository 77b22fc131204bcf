package playout

import "math"

const (
	cadenceMemory = 100 // frames
	fpsWindow     = 10  // frames
)

// A cadence follows the beat of the display through a timer that may be rounded.
type cadence struct {
	frames   uint64
	stutters uint64
	recent   [fpsWindow + 1]float64 // the timer at the last frames, by frame number
	last     float64                // the timer's last step

	now    float64 // the frame's time, with the timer's rounding taken out
	beat   float64 // when the frame was due
	period float64
	jitter float64 // mean distance of a frame from the beat
	fitted float64 // frames that the beat rests on
	misses int     // frames in a row that were off the beat
}

// advance returns the time since the last frame.
func (c *cadence) advance(timer float64) float64 {
	before := c.now
	c.last = max(0, timer-c.timerAt(0))
	c.frames++
	c.recent[c.frames%uint64(len(c.recent))] = timer
	if c.frames == 1 {
		c.now = timer
		c.beat = timer
		c.last = 0
		return 0
	}
	// The timer's rounding must not make a single dropped frame longer than two steps.
	if c.fitted > 2 && c.last > float64(2*c.period)+1 {
		c.stutters++
	}
	c.follow(timer)
	// Only what rounding can explain is smoothed away: a frame that really came late must show a later moment.
	rounding := 0.15
	if math.Abs(c.last-math.Floor(c.last+0.5)) < 1e-4 {
		rounding = 1
	}
	c.now = max(before, clamp(c.beat, timer-rounding, timer+rounding))
	return c.now - before
}

// follow fits a line to the frame times, by recursive least squares.
func (c *cadence) follow(timer float64) {
	off := timer - c.beat - c.period
	if c.fitted > 0 && math.Abs(off) < max(c.period/4, 1.5) {
		n := min(c.fitted+1, cadenceMemory)
		c.beat += c.period + off*(float64(4*n)-2)/(n*(n+1))
		c.period += off * 6 / (n * (n + 1))
		c.fitted = n
		c.misses = 0
	} else {
		c.beat = timer
		c.misses++
		if c.misses > 2 || c.fitted < 3 {
			c.period = c.last
			c.fitted = 2
		}
	}
	if c.period > 0 {
		// A dropped frame keeps to the beat.
		off -= float64(c.period * math.Floor(off/c.period+0.5))
		c.jitter += (math.Abs(off) - c.jitter) / 30
	}
}

func (c *cadence) timerAt(framesAgo uint64) float64 {
	return c.recent[(c.frames-framesAgo)%uint64(len(c.recent))]
}

func (c *cadence) fps() float64 {
	steps := min(max(c.frames, 1)-1, fpsWindow)
	if span := c.timerAt(0) - c.timerAt(steps); span > 0 {
		return 1000 * float64(steps) / span
	}
	return 0
}
