import type { Layout, Row } from "./layout.ts";
import { copy, set } from "./record.ts";

/** Bounds the presses of one field that wait for a tick. */
const maxOwedPresses = 8;

/**
 * Sees to it that each press of a player's inputs reaches a step, when the inputs come late and several fall on one tick.
 * While they come one a tick, it changes nothing.
 */
export class Presses {
  #layout: Layout;
  /** The last input taken in. */
  #taken: Row;
  /** The last input that a step was given. */
  #applied: Row;
  /** The last input in which a field went down. */
  #pressed: Row;
  /** By slot. */
  #owed: Uint8Array;

  constructor(layout: Layout) {
    this.#layout = layout;
    this.#taken = layout.newRecord();
    this.#applied = layout.newRecord();
    this.#pressed = layout.newRecord();
    this.#owed = new Uint8Array(layout.nums);
  }

  /** Notes the player's next input. */
  take(input: Row): void {
    const layout = this.#layout;
    for (const { press, slot } of layout.leaves) {
      if (!press || input.nums[input.at + slot] <= this.#taken.nums[slot]) continue;
      this.#owed[slot] = Math.min(this.#owed[slot] + 1, maxOwedPresses);
      set(layout, this.#pressed, input);
    }
    set(layout, this.#taken, input);
  }

  /**
   * Adds a press that is owed to the input of a tick, with the hold fields of its moment. A field that was down in the
   * tick before goes up for one first, so that the step sees a new press.
   */
  apply(input: Row): void {
    const layout = this.#layout;
    let pressed = false;
    for (const { press, slot } of layout.leaves) {
      if (!press || this.#owed[slot] === 0) continue;
      const wasDown = this.#applied.nums[slot] !== 0;
      input.nums[input.at + slot] = wasDown ? 0 : 1;
      if (wasDown) continue;
      this.#owed[slot] -= 1;
      pressed = true;
    }
    for (const f of layout.leaves) {
      if (pressed && f.hold) copy(f, input, this.#pressed);
    }
    set(layout, this.#applied, input);
  }

  /** Forgets what is owed, and goes on from an input that a step has been given. */
  reset(applied: Row): void {
    this.#owed.fill(0);
    set(this.#layout, this.#taken, applied);
    set(this.#layout, this.#applied, applied);
  }
}
