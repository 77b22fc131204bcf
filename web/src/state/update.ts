import { wrapAngle } from "../math.ts";
import { MalformedError } from "../wire/wire.ts";
import { bitLength, type Reader } from "./bits.ts";
import type { Layout } from "./layout.ts";
import type { Numeric } from "./number.ts";
import { readDelta, readFields } from "./record.ts";
import type { Sample } from "./sample.ts";
import { MAX_STEPS } from "./type.ts";

/** An order is stated for a sample that is about 2 ** orderShift ticks old, and rises by one with each doubling of age. */
const orderShift = 4;
const maxOrder = 48;

/** Reads the orders of the Golomb codes of a table's floats. Floats that travel whole have none. */
export function readOrders(l: Layout, r: Reader): number[] {
  let order = 0;
  return l.floats.map(({ scalar }) => {
    if (!scalar.stepsPerUnit) return 0;
    order += r.signedGolomb(0);
    if (order < 0 || order > maxOrder) throw new MalformedError(`a code of order ${order}`);
    return order;
  });
}

/**
 * Reads an entity's next record into `s`, which holds the base's record and the new tick. If the base is at rest, this is
 * a plain delta. Otherwise each float is coded by how far it is from where the base's velocity would take it, and one bit
 * says whether a delta of the other fields follows.
 */
export function readUpdate(l: Layout, r: Reader, s: Sample, base: Sample, orders: readonly number[]): void {
  if (!base.moving) {
    readDelta(l, r, s.record);
    return;
  }
  const { nums, at } = s.record;
  const age = s.tick - base.tick;
  const orderRise = bitLength(age) - orderShift;
  for (let i = 0; i < l.floats.length; i++) {
    const { slot, scalar } = l.floats[i];
    const velocity = base.velocity[base.record.at + slot];
    const predicted = predict(scalar, nums[at + slot], velocity, age);
    if (scalar.stepsPerUnit) {
      const order = velocity === 0 ? 0 : Math.min(Math.max(0, orders[i] + orderRise), maxOrder);
      nums[at + slot] = scalar.stepFrom(predicted, r.signedGolomb(order));
    } else {
      const missed = r.bool();
      nums[at + slot] = missed ? scalar.read(r, predicted) : predicted;
    }
  }
  const othersChanged = r.bool();
  if (othersChanged) readFields(l.discrete, r, s.record);
}

/** Where a float is after some ticks. That can always travel. */
export function predict(scalar: Numeric, v: number, velocity: number, age: number): number {
  if (velocity === 0) return v;
  let predicted = v + velocity * age;
  if (scalar.wraps) predicted = wrapAngle(predicted);
  else if (scalar.single && !scalar.stepsPerUnit) predicted = Math.fround(predicted);
  const canTravel = Number.isFinite(predicted) && Math.abs(predicted * scalar.stepsPerUnit) <= MAX_STEPS;
  return canTravel ? predicted : v;
}
