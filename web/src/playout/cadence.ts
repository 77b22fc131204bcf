import { clamp, nearest } from "../math.ts";

const cadenceMemory = 100; // frames
export const fpsWindow = 10; // frames

/** Estimates the display's refresh period and phase (its beat) from a timer that may be rounded. */
export class Cadence {
  frames = 0;
  stutters = 0;
  /** The timer's last step. */
  last = 0;
  /** The frame's time, with the timer's rounding taken out. */
  now = 0;
  /** When the frame was due. */
  beat = 0;
  period = 0;
  /** The mean distance of a frame from the beat. */
  jitter = 0;
  /** How many frames the beat was fitted to. */
  fitted = 0;
  #misses = 0;
  /** The timer at the last frames, newest first. */
  #recent: number[] = [];

  /** Returns the time since the last frame. */
  advance(timer: number): number {
    const before = this.now;
    this.#recent.unshift(timer);
    if (this.#recent.length > fpsWindow + 1) this.#recent.pop();
    this.frames += 1;
    if (this.frames === 1) {
      this.now = timer;
      this.beat = timer;
      return 0;
    }
    this.last = Math.max(0, timer - this.#recent[1]);
    // The timer's rounding must not make a single dropped frame longer than two steps.
    if (this.fitted > 2 && this.last > 2 * this.period + 1) this.stutters += 1;
    this.#follow(timer);
    // Only what rounding can explain is smoothed away: a frame that really came late must show a later moment.
    const rounding = Math.abs(this.last - nearest(this.last)) < 1e-4 ? 1 : 0.15;
    this.now = Math.max(before, clamp(this.beat, timer - rounding, timer + rounding));
    return this.now - before;
  }

  /** Fits a line to the frame times, by recursive least squares. */
  #follow(timer: number): void {
    let off = timer - this.beat - this.period;
    if (this.fitted > 0 && Math.abs(off) < Math.max(this.period / 4, 1.5)) {
      const n = Math.min(this.fitted + 1, cadenceMemory);
      this.beat += this.period + (off * (4 * n - 2)) / (n * (n + 1));
      this.period += (off * 6) / (n * (n + 1));
      this.fitted = n;
      this.#misses = 0;
    } else {
      this.beat = timer;
      this.#misses += 1;
      if (this.#misses > 2 || this.fitted < 3) {
        this.period = this.last;
        this.fitted = 2;
      }
    }
    if (this.period > 0) {
      // A dropped frame keeps to the beat.
      off -= this.period * nearest(off / this.period);
      this.jitter += (Math.abs(off) - this.jitter) / 30;
    }
  }

  fps(): number {
    const steps = this.#recent.length - 1;
    const span = this.#recent[0] - this.#recent[steps];
    return span > 0 ? (1000 * steps) / span : 0;
  }
}
