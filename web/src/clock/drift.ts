import { clamp } from "../math.ts";

/** The fastest that two clocks may drift apart: 500 ppm, whichever of them is taken as right. */
export const maxSkew = 501e-6;

// Variances, in ms² for the offset and (ms/ms)² for the slope.
const initialSlopeVariance = 4e-8; // two clock crystals differ by some 200 ppm
const slopeProcessNoise = 1e-15; // added per ms: 1 ppm in a second
const offsetProcessNoise = 1e-6; // added per ms: 1 ms in a quarter of an hour
const timerVariance = 0.1; // the least of any measurement

// How far the minimum round trip moves towards each slower one, so that measurements over a longer route come to be
// trusted.
const minRttDecay = 0.002;

/**
 * Estimates the offset between two clocks, and its slope: how fast they drift apart. Times are in ms.
 *
 * It is a two-state Kalman filter with a constant-velocity model. Each round trip measures the offset as NTP does, by
 * assuming that both legs took equally long. A queue on one leg breaks that assumption, so the further a round trip is
 * above the minimum, the noisier its measurement is taken to be.
 */
export class DriftFilter {
  slope = 0;
  #started = false;
  // The offset holds at this local time, and changes by the slope in each ms after it.
  #at = 0;
  #offset = 0;
  // The covariance matrix of offset and slope.
  #offsetVariance = 0;
  #covariance = 0;
  #slopeVariance = 0;
  #minRtt = 0;

  /** Forgets the offset. The slope is a property of the two clocks, so it stays as a first guess. */
  restart(): void {
    this.#started = false;
  }

  offsetAt(at: number): number {
    return this.#offset + this.slope * (at - this.#at);
  }

  /** Puts the offset in the middle of an interval, with half the interval as its standard deviation. */
  recentre(floor: number, ceiling: number, at: number): void {
    const half = (ceiling - floor) / 2;
    this.#at = at;
    this.#offset = floor + half;
    this.#offsetVariance = timerVariance + half * half;
    this.#covariance = 0;
  }

  /** Runs one step of the filter, on the offset that one round trip measured. */
  update(offset: number, at: number, rtt: number, jitter: number): void {
    // Just after the path has shortened, the window mixes old and new round trips and overstates the jitter.
    const spread = Math.min(jitter, rtt / 4);
    let noise = timerVariance + (spread * spread) / 256;
    if (!this.#started) {
      this.#started = true;
      this.#at = at;
      this.#offset = offset;
      this.#offsetVariance = noise;
      this.#covariance = 0;
      this.#slopeVariance = initialSlopeVariance;
      this.#minRtt = rtt;
      return;
    }

    // Predict: carry the state and its covariance forward to the time of the measurement.
    const dt = at - this.#at;
    if (dt > 0) {
      this.#offset = this.offsetAt(at);
      this.#at = at;
      this.#offsetVariance += dt * (2 * this.#covariance + dt * this.#slopeVariance + offsetProcessNoise);
      this.#covariance += dt * this.#slopeVariance;
      this.#slopeVariance += dt * slopeProcessNoise;
    }

    // Queueing on one leg shifts a measurement by up to half the time queued. So a slow round trip gets less weight,
    // and a new minimum shows that the earlier ones were queued, which makes the current estimate less certain.
    const queued = rtt - this.#minRtt;
    if (queued < 0) {
      this.#offsetVariance += (queued * queued) / 4;
      this.#minRtt = rtt;
    } else {
      noise += (queued * queued) / 4;
      this.#minRtt += queued * minRttDecay;
    }

    // Correct: the Kalman gain is offsetVariance, or for the slope covariance, over innovationVariance.
    const innovation = offset - this.offsetAt(at);
    const innovationVariance = this.#offsetVariance + noise;
    this.#offset += (innovation * this.#offsetVariance) / innovationVariance;
    this.slope = clamp(this.slope + (innovation * this.#covariance) / innovationVariance, -maxSkew, maxSkew);
    this.#slopeVariance -= (this.#covariance * this.#covariance) / innovationVariance;
    this.#covariance *= noise / innovationVariance;
    this.#offsetVariance *= noise / innovationVariance;
  }
}
