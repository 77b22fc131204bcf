import { clamp, nearest } from "../math.ts";

const fitMemory = 100; // frames
export const fpsWindow = 10; // frames

/**
 * Estimates the display's refresh period and phase from a timer that may be rounded. It fits a line to the frame times,
 * and uses the fit to take the rounding out of each. Times are in ms.
 */
export class FrameTimer {
  frames = 0;
  stutters = 0;
  /** The time between the last two readings of the timer. */
  lastStep = 0;
  /** The frame's time, with the timer's rounding taken out. */
  now = 0;
  /** When the fitted line says that the frame was due. */
  fittedTime = 0;
  /** The slope of that line. */
  period = 0;
  /** The mean distance of a frame from the line. */
  jitter = 0;
  /** How many frames the line is fitted to, up to fitMemory. */
  fittedFrames = 0;
  /** Frames in a row that were too far from the line to be fitted. */
  #misses = 0;
  /** The timer at the last frames, newest first. */
  #recent: number[] = [];

  /** Takes in the timer's reading for a new frame, and returns the smoothed time since the last frame. */
  advance(timer: number): number {
    const before = this.now;
    this.#recent.unshift(timer);
    if (this.#recent.length > fpsWindow + 1) this.#recent.pop();
    this.frames += 1;
    if (this.frames === 1) {
      this.now = timer;
      this.fittedTime = timer;
      return 0;
    }
    this.lastStep = Math.max(0, timer - this.#recent[1]);
    // A stutter is longer than two periods. The extra ms keeps rounding from making one of a single dropped frame.
    if (this.fittedFrames > 2 && this.lastStep > 2 * this.period + 1) this.stutters += 1;
    this.#fit(timer);
    // Only what rounding can explain is smoothed away: a frame that really came late must show a later moment. Browsers
    // round to 0.1 ms or to 1 ms, and a step of whole milliseconds is taken to mean the latter.
    const rounding = Math.abs(this.lastStep - nearest(this.lastStep)) < 1e-4 ? 1 : 0.15;
    this.now = Math.max(before, clamp(this.fittedTime, timer - rounding, timer + rounding));
    return this.now - before;
  }

  /**
   * Updates the line by recursive least squares, in the form of an alpha-beta filter whose gains shrink as frames are
   * added. An outlier restarts the phase, and three in a row restart the period too.
   */
  #fit(timer: number): void {
    let residual = timer - this.fittedTime - this.period;
    if (this.fittedFrames > 0 && Math.abs(residual) < Math.max(this.period / 4, 1.5)) {
      const n = Math.min(this.fittedFrames + 1, fitMemory);
      this.fittedTime += this.period + (residual * (4 * n - 2)) / (n * (n + 1));
      this.period += (residual * 6) / (n * (n + 1));
      this.fittedFrames = n;
      this.#misses = 0;
    } else {
      this.fittedTime = timer;
      this.#misses += 1;
      if (this.#misses > 2 || this.fittedFrames < 3) {
        this.period = this.lastStep;
        this.fittedFrames = 2;
      }
    }
    if (this.period > 0) {
      // A dropped frame is a whole number of periods late, which is not jitter.
      residual -= this.period * nearest(residual / this.period);
      this.jitter += (Math.abs(residual) - this.jitter) / 30;
    }
  }

  fps(): number {
    const steps = this.#recent.length - 1;
    const span = this.#recent[0] - this.#recent[steps];
    return span > 0 ? (1000 * steps) / span : 0;
  }
}
