package clock

// Variances, in ms² for the offset and (ms/ms)² for the slope.
const (
	initialSlopeVariance = 4e-8  // two clock crystals differ by some 200 ppm
	slopeProcessNoise    = 1e-15 // added per ms: 1 ppm in a second
	offsetProcessNoise   = 1e-6  // added per ms: 1 ms in a quarter of an hour
	timerVariance        = 0.1   // the least of any measurement
)

// minRTTDecay is how far the minimum round trip moves towards each slower one, so that measurements over a longer
// route come to be trusted.
const minRTTDecay = 0.002

// A driftFilter estimates the offset between two clocks, and its slope: how fast they drift apart. Times are in ms.
//
// It is a two-state Kalman filter with a constant-velocity model. Each round trip measures the offset as NTP does,
// by assuming that both legs took equally long. A queue on one leg breaks that assumption, so the further a round
// trip is above the minimum, the noisier its measurement is taken to be.
type driftFilter struct {
	started bool
	// offset holds at the local time at, and changes by slope in each ms after it.
	at, offset, slope float64
	// The covariance matrix of offset and slope.
	offsetVariance, covariance, slopeVariance float64
	minRTT                                    float64
}

// restart forgets the offset. The slope is a property of the two clocks, so it stays as a first guess.
func (d *driftFilter) restart() { d.started = false }

func (d *driftFilter) offsetAt(at float64) float64 { return d.offset + d.slope*(at-d.at) }

// recentre puts the offset in the middle of an interval, with half the interval as its standard deviation.
func (d *driftFilter) recentre(floor, ceiling, at float64) {
	half := (ceiling - floor) / 2
	d.at = at
	d.offset = floor + half
	d.offsetVariance = timerVariance + half*half
	d.covariance = 0
}

// update runs one step of the filter, on the offset that one round trip measured.
func (d *driftFilter) update(offset, at, rtt, jitter float64) {
	// Just after the path has shortened, the window mixes old and new round trips and overstates the jitter.
	jitter = min(jitter, rtt/4)
	noise := timerVariance + jitter*jitter/256
	if !d.started {
		*d = driftFilter{
			started: true, at: at, offset: offset, slope: d.slope,
			offsetVariance: noise, slopeVariance: initialSlopeVariance, minRTT: rtt,
		}
		return
	}

	// Predict: carry the state and its covariance forward to the time of the measurement.
	if dt := at - d.at; dt > 0 {
		d.offset = d.offsetAt(at)
		d.at = at
		d.offsetVariance += dt * (2*d.covariance + dt*d.slopeVariance + offsetProcessNoise)
		d.covariance += dt * d.slopeVariance
		d.slopeVariance += dt * slopeProcessNoise
	}

	// Queueing on one leg shifts a measurement by up to half the time queued. So a slow round trip gets less weight,
	// and a new minimum shows that the earlier ones were queued, which makes the current estimate less certain.
	queued := rtt - d.minRTT
	if queued < 0 {
		d.offsetVariance += queued * queued / 4
		d.minRTT = rtt
	} else {
		noise += queued * queued / 4
		d.minRTT += queued * minRTTDecay
	}

	// Correct: the Kalman gain is offsetVariance, or for the slope covariance, over innovationVariance.
	innovation := offset - d.offsetAt(at)
	innovationVariance := d.offsetVariance + noise
	d.offset += innovation * d.offsetVariance / innovationVariance
	d.slope = clamp(d.slope+innovation*d.covariance/innovationVariance, -maxSkew, maxSkew)
	d.slopeVariance -= d.covariance * d.covariance / innovationVariance
	d.covariance *= noise / innovationVariance
	d.offsetVariance *= noise / innovationVariance
}
