import { wrapAngle } from "../math.ts";
import { lerp, lerpAngle, slerp } from "../playout/interpolate.ts";
import { type Layout, MARK_TELEPORTS, type Row } from "./layout.ts";

/** Whether an entity has jumped between two of its records. */
export const teleported = (l: Layout, a: Row, b: Row) => l.mark(a, MARK_TELEPORTS) !== l.mark(b, MARK_TELEPORTS);

function quat({ nums, at }: Row, slot: number): number[] {
  const first = at + slot;
  return [nums[first], nums[first + 1], nums[first + 2], nums[first + 3]];
}

function slerpSlot(dst: Row, to: Row, slot: number, f: number) {
  slerp(quat(dst, slot), quat(to, slot), f).forEach((v, i) => {
    dst.nums[dst.at + slot + i] = v;
  });
}

/**
 * Moves the interpolated fields of `dst` the fraction `f` of the way to those of another record of the same entity.
 * Across a teleport it does nothing.
 */
export function blend(l: Layout, dst: Row, to: Row, f: number) {
  if (teleported(l, dst, to)) return;
  const { nums, at } = dst;
  for (const { slot, blend } of l.blended) {
    if (blend === "quat") slerpSlot(dst, to, slot, f);
    else if (blend === "angle") nums[at + slot] = lerpAngle(nums[at + slot], to.nums[to.at + slot], f);
    else nums[at + slot] = lerp(nums[at + slot], to.nums[to.at + slot], f);
  }
}

/**
 * Moves `dst` on by some seconds, given the entity's record of `span` seconds before. A field with a declared velocity
 * moves by that, unless the two records show it at rest. Any other keeps the speed that they show. With no earlier
 * record, or across a teleport, only declared velocities count.
 */
export function extrapolate(l: Layout, dst: Row, before: Row | undefined, span: number, seconds: number): void {
  const { nums, at } = dst;
  const earlier = before && !teleported(l, dst, before) ? before : undefined;
  for (const { slot, blend, velocity } of l.blended) {
    const moved = earlier ? nums[at + slot] - earlier.nums[earlier.at + slot] : 0;
    const atRest = earlier && moved === 0;
    if (velocity >= 0 && !atRest) nums[at + slot] += nums[at + velocity] * seconds;
    else if (blend !== "quat") nums[at + slot] += ((blend === "angle" ? wrapAngle(moved) : moved) * seconds) / span;
    else if (earlier) slerpSlot(dst, earlier, slot, -seconds / span);
  }
}

/**
 * Adds a correction to an entity's visual offset, which has a number for each slot, so that it is still drawn in the
 * same place when its record changes from `before` to `after`. The caller then decays the offset. A teleport clears it.
 */
export function absorb(l: Layout, offset: Float64Array, before: Row, after: Row) {
  if (teleported(l, before, after)) {
    offset.fill(0);
    return;
  }
  for (const { slot, blend } of l.blended) {
    const apart = before.nums[before.at + slot] - after.nums[after.at + slot];
    if (blend === "quat") {
      // q and -q are the same rotation. A slerp all the way to before gives whichever of the two is nearer.
      slerp(quat(after, slot), quat(before, slot), 1).forEach((v, j) => {
        offset[slot + j] += v - after.nums[after.at + slot + j];
      });
    } else offset[slot] += blend === "angle" ? wrapAngle(apart) : apart;
  }
}

/** Adds an offset to the interpolated fields of `dst`. */
export function displace(l: Layout, dst: Row, offset: Float64Array) {
  for (const { slot, blend } of l.blended) {
    const end = slot + (blend === "quat" ? 4 : 1);
    for (let i = slot; i < end; i++) dst.nums[dst.at + i] += offset[i];
    // A slerp gives unit length.
    if (blend === "quat") slerpSlot(dst, dst, slot, 0);
  }
}
