import { clamp } from "../math.ts";

/** How fast two clocks may part: 500 ppm, whichever of them is taken as right. */
export const maxSkew = 501e-6;

// Variances, in ms² for the offset and (ms/ms)² for the slope; wander is per ms.
const slopePrior = 4e-8;
const slopeWander = 1e-15;
const pathWander = 1e-6;
const timerNoise = 0.1;
// Each slower trip moves the remembered fastest one by this share of the difference, so that it follows a longer route.
const fastestLeak = 0.002;

/** A Kalman filter over the offset between two clocks and its slope. */
export class Drift {
  slope = 0;
  #started = false;
  #at = 0;
  #offset = 0;
  // The covariance of offset (o) and slope (s).
  #oo = 0;
  #os = 0;
  #ss = 0;
  #fastest = 0;

  /** Forgets the offset. The slope belongs to the two crystals, so it stays as a first guess. */
  restart(): void {
    this.#started = false;
  }

  offsetAt(at: number): number {
    return this.#offset + this.slope * (at - this.#at);
  }

  /** Puts the offset in the middle of an interval, and takes half the interval as its uncertainty. */
  place(floor: number, ceiling: number, at: number): void {
    const half = (ceiling - floor) / 2;
    this.#at = at;
    this.#offset = floor + half;
    this.#oo = timerNoise + half * half;
    this.#os = 0;
  }

  /** Takes in the offset that one round trip suggests. */
  measure(offset: number, at: number, rtt: number, jitter: number): void {
    // Just after a path has shortened, the jitter is only the size of that step.
    const spread = Math.min(jitter, rtt / 4);
    let noise = timerNoise + (spread * spread) / 256;
    if (!this.#started) {
      this.#started = true;
      this.#at = at;
      this.#offset = offset;
      this.#oo = noise;
      this.#os = 0;
      this.#ss = slopePrior;
      this.#fastest = rtt;
      return;
    }
    const dt = at - this.#at;
    if (dt > 0) {
      this.#offset = this.offsetAt(at);
      this.#at = at;
      this.#oo += dt * (2 * this.#os + dt * this.#ss + pathWander);
      this.#os += dt * this.#ss;
      this.#ss += dt * slopeWander;
    }
    // Queues only add delay, and may have added it on either leg. So a slow trip says little, and a new fastest one
    // casts doubt on all before it.
    const queued = rtt - this.#fastest;
    if (queued < 0) {
      this.#oo += (queued * queued) / 4;
      this.#fastest = rtt;
    } else {
      noise += (queued * queued) / 4;
      this.#fastest += queued * fastestLeak;
    }
    const surprise = offset - this.offsetAt(at);
    const total = this.#oo + noise;
    this.#offset += (surprise * this.#oo) / total;
    this.slope = clamp(this.slope + (surprise * this.#os) / total, -maxSkew, maxSkew);
    this.#ss -= (this.#os * this.#os) / total;
    this.#os *= noise / total;
    this.#oo *= noise / total;
  }
}
