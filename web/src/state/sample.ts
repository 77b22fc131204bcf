import { wrapAngle } from "../math.ts";
import { teleported } from "./blend.ts";
import type { Layout, Leaf, Row } from "./layout.ts";

/** For how many ticks an entity that waits for its next sample is drawn moving on. */
const maxExtension = 64;
/** Over how many ticks a new sample takes over from where the old one had the entity. */
const maxFade = 4;

/**
 * What a client holds of one entity: its record at a tick, and how that was changing. The next record is coded against it
 * and, until that comes, the entity is drawn from it. A server works out the same samples, bit for bit.
 */
export interface Sample {
  readonly record: Row;
  tick: number;
  moving: boolean;
  /** Each float's change in a tick, indexed as the record's numbers are. It means nothing unless the sample is moving. */
  velocity: Float64Array;
  /**
   * The fade keeps the entity from jumping when this sample comes. The offset, indexed in the same way, is how far the
   * old sample had each field from this one. It is gone after `fadeTicks`.
   */
  offset: Float64Array;
  fadeTicks: number;
}

/**
 * Sets a sample's velocity from the one that it was coded against. There is none across a teleport, or from the first
 * snapshot, whose tick is zero.
 */
export function measure(l: Layout, s: Sample, base: Sample): void {
  s.moving = false;
  if (base.tick === 0 || base.tick >= s.tick || teleported(l, s.record, base.record)) return;
  const { nums, at } = s.record;
  const { nums: baseNums, at: baseAt } = base.record;
  const ticks = s.tick - base.tick;
  for (let i = 0; i < l.floats.length; i++) {
    const { slot, scalar } = l.floats[i];
    let moved = nums[at + slot] - baseNums[baseAt + slot];
    if (scalar.wraps) moved = wrapAngle(moved);
    if (!Number.isFinite(moved)) moved = 0;
    s.velocity[at + slot] = moved / ticks;
    if (moved !== 0) s.moving = true;
  }
}

/** For how many ticks a sample has moved on by a tick. */
function extensionOf(s: Sample, tick: number): number {
  return s.moving && tick > s.tick ? Math.min(tick - s.tick, maxExtension) : 0;
}

/** Only a position is extended, or what has a declared velocity: one jump of a health bar would take it far out of range. */
function movesOn({ blend, axis, velocity }: Leaf): boolean {
  return blend === "lerp" && (velocity >= 0 || Boolean(axis));
}

/** Sets the fade of a sample from the one before it. An entity that is sent in every tick has no fade. */
export function join(l: Layout, old: Sample, next: Sample): void {
  next.fadeTicks = 0;
  if (old.tick + 1 >= next.tick || teleported(l, old.record, next.record)) return;
  next.fadeTicks = Math.min(next.tick - old.tick, maxFade);
  const extension = extensionOf(old, next.tick);
  for (const leaf of l.floats) {
    const { slot, blend } = leaf;
    if (!blend) continue;
    let offset = old.record.nums[old.record.at + slot] - next.record.nums[next.record.at + slot];
    if (extension > 0 && movesOn(leaf)) offset += old.velocity[old.record.at + slot] * extension;
    if (blend === "angle") offset = wrapAngle(offset);
    // A quaternion may have changed its sign, and half of that difference would be no rotation at all.
    if (blend === "quat") offset = 0;
    next.offset[next.record.at + slot] = offset;
  }
}

/** Moves a copy of a sample's numbers to where a client draws the entity at a tick. */
export function show(l: Layout, nums: Float64Array, s: Sample, tick: number): void {
  const { at } = s.record;
  const extension = extensionOf(s, tick);
  const faded = tick - s.tick + 1;
  const left = faded < s.fadeTicks ? (s.fadeTicks - faded) / s.fadeTicks : 0;
  for (const leaf of l.floats) {
    const { slot, blend } = leaf;
    if (!blend) continue;
    if (extension > 0 && movesOn(leaf)) nums[at + slot] += s.velocity[at + slot] * extension;
    if (left > 0) nums[at + slot] += s.offset[at + slot] * left;
  }
}
