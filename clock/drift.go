package clock

// Variances, in ms² for the offset and (ms/ms)² for the slope.
const (
	slopePrior  = 4e-8  // crystals differ by some 200 ppm
	slopeWander = 1e-15 // per ms: 1 ppm in a second
	pathWander  = 1e-6  // per ms: 1 ms in a quarter of an hour
	timerNoise  = 0.1
	// fastestLeak is the share of each slower trip by which the fastest is forgotten, so that a longer route comes
	// to be trusted.
	fastestLeak = 0.002
)

// drift is a Kalman filter over the offset between two clocks and its slope. Times are in ms.
type drift struct {
	started           bool
	at, offset, slope float64
	// The covariance of offset (o) and slope (s).
	oo, os, ss float64
	fastest    float64
}

// restart forgets the offset. The slope belongs to the two crystals, so it stays as a first guess.
func (d *drift) restart() { d.started = false }

func (d *drift) offsetAt(at float64) float64 { return d.offset + d.slope*(at-d.at) }

// place puts the offset in the middle of an interval, and is no surer of it than that.
func (d *drift) place(floor, ceiling, at float64) {
	half := (ceiling - floor) / 2
	d.at = at
	d.offset = floor + half
	d.oo = timerNoise + half*half
	d.os = 0
}

// measure takes in the offset that one round trip suggests.
func (d *drift) measure(offset, at, rtt, jitter float64) {
	// Just after a path has shortened, the jitter is only the size of that step.
	jitter = min(jitter, rtt/4)
	noise := timerNoise + jitter*jitter/256
	if !d.started {
		*d = drift{started: true, at: at, offset: offset, slope: d.slope, oo: noise, ss: slopePrior, fastest: rtt}
		return
	}
	if dt := at - d.at; dt > 0 {
		d.at, d.offset = at, d.offsetAt(at)
		d.oo += dt * (2*d.os + dt*d.ss + pathWander)
		d.os += dt * d.ss
		d.ss += dt * slopeWander
	}
	// Queues only add delay, and may have added it on either leg. So a slow trip says little, and a new fastest one
	// casts doubt on all before it.
	queued := rtt - d.fastest
	if queued < 0 {
		d.oo += queued * queued / 4
		d.fastest = rtt
	} else {
		noise += queued * queued / 4
		d.fastest += queued * fastestLeak
	}
	surprise, total := offset-d.offsetAt(at), d.oo+noise
	d.offset += surprise * d.oo / total
	d.slope = clamp(d.slope+surprise*d.os/total, -maxSkew, maxSkew)
	d.ss -= d.os * d.os / total
	d.os *= noise / total
	d.oo *= noise / total
}
