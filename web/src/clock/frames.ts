import { clamp } from "../math.ts";

const frameMemory = 32;
// The share of its distance from the timer that the even beat keeps each frame.
const roundingKept = 0.9;

/**
 * Recovers a display's even beat from a timer that is rounded to whole milliseconds. At 144 frames a second such a
 * timer reads 6 or 7 ms, which would show as a 14% change of speed.
 */
export class Frames {
  /** What to add to the timer's reading. */
  rounding = 0;
  /** The length of the newest frame, with the rounding undone. */
  last = 0;
  #mean = 0;
  #n = 0;

  add(elapsed: number): void {
    const before = this.rounding;
    let rounding = 0;
    const whole = Math.abs(elapsed - Math.round(elapsed)) < 1e-4;
    if (whole && elapsed > 1.5 && Math.abs(elapsed - this.#mean) < 1.499) {
      this.#n = Math.min(this.#n + 1, frameMemory);
      this.#mean += (elapsed - this.#mean) / this.#n;
      rounding = clamp(roundingKept * (before + this.#mean - elapsed), -1, 1);
    } else {
      this.#mean = elapsed;
      this.#n = 1;
    }
    // Undoing the rounding must never turn time back.
    this.rounding = Math.max(rounding, before - elapsed);
    this.last = elapsed + this.rounding - before;
  }
}
