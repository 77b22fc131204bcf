import { clamp } from "../math.ts";

// How many frames the mean length is averaged over.
const frameMemory = 32;
// Shrinks the correction in each frame, so that the smoothed time cannot drift from the timer.
const roundingKept = 0.9;

/**
 * Recovers a display's even frame times from a timer that is rounded to whole milliseconds. At 144 frames a second such
 * a timer reads 6 or 7 ms, which would show as a 14% change of speed. It keeps a moving average of the frame length,
 * and takes a frame's difference from that for rounding, up to 1 ms in all.
 */
export class FrameSmoother {
  /** What to add to the timer's reading. */
  rounding = 0;
  /** The length of the newest frame, with the rounding undone. */
  lastLength = 0;
  #mean = 0;
  #count = 0;

  /** Takes in the length of a frame as the timer measured it, in ms. */
  add(elapsed: number): void {
    const before = this.rounding;
    let rounding = 0;
    const whole = Math.abs(elapsed - Math.round(elapsed)) < 1e-4;
    // Only a whole number of ms that is close to the mean can be explained by rounding. Any other restarts the mean.
    if (whole && elapsed > 1.5 && Math.abs(elapsed - this.#mean) < 1.499) {
      this.#count = Math.min(this.#count + 1, frameMemory);
      this.#mean += (elapsed - this.#mean) / this.#count;
      rounding = clamp(roundingKept * (before + this.#mean - elapsed), -1, 1);
    } else {
      this.#mean = elapsed;
      this.#count = 1;
    }
    // Undoing the rounding must never turn time back.
    this.rounding = Math.max(rounding, before - elapsed);
    this.lastLength = elapsed + this.rounding - before;
  }
}
