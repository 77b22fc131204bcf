import { clamp } from "../math.ts";
import type { Layout, Row } from "./layout.ts";
import { copy } from "./record.ts";

/** Brings each number of a captured input into its declared range. */
export function enforce(l: Layout, { nums, at }: Row) {
  for (const { blob, slot, scalar } of l.leaves)
    if (!blob) nums[at + slot] = clamp(nums[at + slot], scalar.low, scalar.high);
}

/** Turns an input into the one that fills a tick without any: as near zero as its ranges allow, but for hold fields. */
export function neutralise(l: Layout, r: Row) {
  for (const f of l.leaves) if (!f.hold) copy(f, r, l.zero);
  enforce(l, r);
}

/**
 * Turns another player's last known input into the guess at it some milliseconds later. A field with a fade falls evenly
 * to zero, and any other stays as it was.
 */
export function fade(l: Layout, r: Row, age: number) {
  for (const f of l.leaves) {
    if (f.fade === undefined) continue;
    if (age >= f.fade) copy(f, r, l.zero);
    else if (!f.blob && !f.scalar.boolean) {
      r.nums[r.at + f.slot] = f.scalar.nearest(r.nums[r.at + f.slot] * (1 - age / f.fade));
    }
  }
}

/** Whether a field marked press is down in `next` and was up in `last`. */
export function rises(l: Layout, next: Row, last: Row): boolean {
  return l.leaves.some((f) => f.press && next.nums[next.at + f.slot] > last.nums[last.at + f.slot]);
}

/**
 * Adds the presses of an earlier input to `dst`. It takes the earlier hold fields too, so that a shot goes where the
 * player aimed when they pressed.
 */
export function latch(l: Layout, dst: Row, earlier: Row) {
  for (const f of l.leaves) {
    const carriesOver = f.press ? earlier.nums[earlier.at + f.slot] !== 0 : f.hold;
    if (carriesOver) copy(f, dst, earlier);
  }
}
