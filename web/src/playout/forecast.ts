// The time constants of the moving averages.
const recentMemory = 1800; // ms
const longTermMemory = 20_000; // ms
const levelMemory = 70; // ms
const jitterMemory = 1200; // ms

// Caps what one arrival adds, since an outage says little about the jitter after it.
const maxJitterSample = 50; // ms

// The weights sum to less than 1 because a frame that waits adds delay, which covers the frames after it.
const recentWeight = 0.35;
const longTermWeight = 0.4;

export const recentTicks = 256; // how many waits are remembered, and the most that one gap adds
export const candidates = 128; // how many delays the plan tries, so at least 640 ms of jitter can be buffered
const longTermBins = 96;

/**
 * Gives the chance that a coming tick will wait longer than some time for a snapshot at least as new. A wait is
 * measured like a transit, so loss, jitter and ticks that were never sent all show as longer waits.
 *
 * As in an adaptive jitter buffer, the chance is read from the measured distribution of waits. Two are mixed. The
 * recent one is the waits of the last few seconds, weighted by age, because trouble comes in spells. The long-term one
 * is a decaying histogram of waits relative to the level and jitter of their time, so it still applies after those have
 * changed. Times are in ms.
 */
export class Forecast {
  /** A fast-moving average of the transit. */
  level = 0;
  /** A moving average of the change in transit between arrivals, as in RFC 3550. It starts at a guess. */
  jitter = 5;
  #lastTransit = 0;
  /** The newest waits, as a ring. */
  #recent = new Float64Array(recentTicks);
  #ticks = 0;
  /** The share of waits that fell above each bin. It starts at a guess. */
  #longTerm = new Float64Array(longTermBins + 1).map((_, i) => {
    const u = 1 + (i * i) / 32;
    return 1 / (u * u * u);
  });
  /** The time that the long-term histogram is averaged over so far. */
  #longTermSpan = 300;
  /** The weight of the recent waits that are over each candidate. */
  #recentAbove = new Float64Array(candidates);

  /**
   * Returns a wait's fractional place in the long-term histogram, by how far it is above the level. The bins are finer
   * near the level, and on a link with less jitter.
   */
  #binOf(wait: number): number {
    return Math.min(4 * Math.sqrt(Math.max(0, wait - this.level) / Math.sqrt(this.jitter + 0.2)), longTermBins - 0.5);
  }

  #waitAt(age: number): number {
    return this.#recent[(this.#ticks - 1 - age) % recentTicks];
  }

  /** Learns from a snapshot that ended the wait of this many ticks, its own included. */
  observe(transit: number, interval: number, ticks: number): void {
    const longTerm = this.#longTerm;
    for (let age = ticks - 1; age >= 0; age--) {
      const wait = transit + age * interval;
      this.#recent[this.#ticks % recentTicks] = wait;
      this.#ticks += 1;
      this.#longTermSpan = Math.min(this.#longTermSpan + interval, longTermMemory);
      const gain = Math.min(interval / this.#longTermSpan, 1);
      const bin = this.#binOf(wait);
      // The 1e-12 keeps a share from decaying to a denormal number, on which arithmetic is very slow.
      for (let i = 0; i <= longTermBins; i++) {
        longTerm[i] = longTerm[i] * (1 - gain) + 1e-12 + (i < bin ? gain : 0);
      }
    }
    const change = Math.min(Math.abs(transit + (ticks - 1) * interval - this.#lastTransit), maxJitterSample);
    this.jitter += ((change - this.jitter) * interval) / (interval + jitterMemory);
    this.level += ((transit - this.level) * interval) / (interval + levelMemory);
    this.#lastTransit = transit;
  }

  /** Moves all that is known to another offset between the clocks. */
  shift(by: number): void {
    this.level += by;
    this.#lastTransit += by;
    this.#recent = this.#recent.map((wait) => wait + by);
  }

  /** Returns the shortest wait of the last quarter second. No shorter delay is worth trying. */
  minRecentWait(interval: number): number {
    let shortest = this.#lastTransit;
    for (let age = 1; age < this.#ticks && age * interval < 250; age++) {
      shortest = Math.min(shortest, this.#waitAt(age));
    }
    return shortest;
  }

  /**
   * Returns the risk of each candidate: the chance that a frame finds no data, if it tolerates a wait of `from +
   * candidate × step`. It sorts the recent waits into a histogram, and then sums that from the top down.
   */
  tabulate(from: number, step: number, interval: number): (candidate: number) => number {
    const above = this.#recentAbove.fill(0);
    const longTerm = this.#longTerm;
    const fade = recentMemory / (recentMemory + interval);
    let total = 0;
    let weight = 1;
    for (let age = 0; age < Math.min(this.#ticks, recentTicks) && weight > 0.1; age++) {
      const over = this.#waitAt(age) - from;
      if (over > 0) above[Math.floor(Math.min(over / step, candidates - 1))] += weight;
      total += weight;
      weight *= fade;
    }
    for (let i = candidates - 1; i > 0; i--) above[i - 1] += above[i];
    return (candidate) => {
      const i = Math.min(candidate, candidates - 1);
      const position = this.#binOf(from + i * step);
      const bin = Math.floor(position);
      const share = position > 0 ? longTerm[bin] + (longTerm[bin + 1] - longTerm[bin]) * (position - bin) : 1;
      return recentWeight * (above[i] / total) + longTermWeight * share;
    };
  }
}
