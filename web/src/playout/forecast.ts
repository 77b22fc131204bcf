const recentMemory = 1800; // ms
const habitMemory = 20_000; // ms
const levelMemory = 70; // ms
const swingMemory = 1200; // ms
const swingLimit = 50; // ms: an outage says little about the jitter after it

// The weights sum to less than 1 because a frame that waits adds delay, which covers the frames after it.
const recentWeight = 0.35;
const habitWeight = 0.4;

export const recentTicks = 256; // how many waits are remembered, and the most that one gap adds
export const rungs = 128; // how many evenly spaced delays the plan chooses from
const habitBins = 96;

/** Gives the chance that a coming tick will wait longer than some time for a snapshot at least as new. */
export class Forecast {
  /** A fast-moving average of the transit. */
  level = 0;
  /** The jitter: the recent mean difference between one transit and the next. It starts at a guess. */
  swing = 5;
  #last = 0;
  #recent = new Float64Array(recentTicks);
  #ticks = 0;
  /** The link's long-term histogram: the share of waits whose surprise was over each index. It starts at a guess. */
  #habit = new Float64Array(habitBins + 1).map((_, i) => {
    const u = 1 + (i * i) / 32;
    return 1 / (u * u * u);
  });
  #learned = 300;
  #above = new Float64Array(rungs);

  /** Maps a wait above the level to a bin of the histogram. Bins are finer near the level, and on a calmer link. */
  #surprise(wait: number): number {
    return Math.min(4 * Math.sqrt(Math.max(0, wait - this.level) / Math.sqrt(this.swing + 0.2)), habitBins - 0.5);
  }

  #waitAt(age: number): number {
    return this.#recent[(this.#ticks - 1 - age) % recentTicks];
  }

  /** Learns from a snapshot that ended the wait of this many ticks, its own included. */
  observe(transit: number, interval: number, ticks: number): void {
    const habit = this.#habit;
    for (let age = ticks - 1; age >= 0; age--) {
      const wait = transit + age * interval;
      this.#recent[this.#ticks % recentTicks] = wait;
      this.#ticks += 1;
      this.#learned = Math.min(this.#learned + interval, habitMemory);
      const gain = Math.min(interval / this.#learned, 1);
      const surprise = this.#surprise(wait);
      // Left to fade to nothing, a share would turn denormal and be very slow.
      for (let i = 0; i <= habitBins; i++) habit[i] = habit[i] * (1 - gain) + 1e-12 + (i < surprise ? gain : 0);
    }
    const off = Math.min(Math.abs(transit + (ticks - 1) * interval - this.#last), swingLimit);
    this.swing += ((off - this.swing) * interval) / (interval + swingMemory);
    this.level += ((transit - this.level) * interval) / (interval + levelMemory);
    this.#last = transit;
  }

  /** Moves all that is known to another offset between the clocks. */
  shift(by: number): void {
    this.level += by;
    this.#last += by;
    this.#recent = this.#recent.map((wait) => wait + by);
  }

  /** A wait that few coming ticks will beat: the shortest of the last quarter second. */
  least(interval: number): number {
    let least = this.#last;
    for (let age = 1; age < this.#ticks && age * interval < 250; age++) least = Math.min(least, this.#waitAt(age));
    return least;
  }

  /** Returns the chance that a frame which can bear a wait of `from + rung × step` finds no data. */
  tally(from: number, step: number, interval: number): (rung: number) => number {
    const above = this.#above.fill(0);
    const habit = this.#habit;
    const fade = recentMemory / (recentMemory + interval);
    let total = 0;
    for (let age = 0, weight = 1; age < Math.min(this.#ticks, recentTicks) && weight > 0.1; age++, weight *= fade) {
      const over = this.#waitAt(age) - from;
      if (over > 0) above[Math.floor(Math.min(over / step, rungs - 1))] += weight;
      total += weight;
    }
    for (let i = rungs - 1; i > 0; i--) above[i - 1] += above[i];
    return (rung) => {
      const i = Math.min(rung, rungs - 1);
      const s = this.#surprise(from + i * step);
      const bin = Math.floor(s);
      const share = s > 0 ? habit[bin] + (habit[bin + 1] - habit[bin]) * (s - bin) : 1;
      return recentWeight * (above[i] / total) + habitWeight * share;
    };
  }
}
