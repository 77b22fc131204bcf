import { nearest, wrapAngle } from "../math.ts";
import { MalformedError } from "../wire/wire.ts";
import type { Reader, Writer } from "./bits.ts";
import { invalidField } from "./faults.ts";
import { MAX_STEPS, type Type } from "./type.ts";

const scratch = new DataView(new ArrayBuffer(16));

/**
 * How finely numbers travel.
 *
 * - "declared": by each field's own step.
 * - "whole": with every bit of a float, and every nanosecond of a time.
 * - "gridded": whole, but for the floats that have a member's grid.
 */
export type Precision = "declared" | "whole" | "gridded";

// A member's grid is its field's step, halved this many times. It stops at the finest, which leaves a range of a million
// units either way.
const gridHalvings = 14;
const mostGridStepsPerUnit = 1e9;
/**
 * The share by which a value may fall short of a point of the grid, and still count as on it. Without it the error of
 * arithmetic such as x+a-a would move a body at rest.
 */
const gridSlack = 1e-12;

/** Leaves out a float32, which could not hold the grid's values, and angles, which may grow without bound. */
const hasGrid = (t: Type) => t.kind === "float" && !!t.step && !t.single && t.blend !== "angle" && t.blend !== "quat";

function stepsPerUnitOf(t: Type, precision: Precision): number {
  if (!t.step) return t.kind === "float" ? 0 : 1;
  if (precision === "declared") return 1 / t.step;
  if (precision === "whole" || !hasGrid(t)) return 0;
  let stepsPerUnit = 1 / t.step;
  for (let i = 0; i < gridHalvings && 2 * stepsPerUnit <= mostGridStepsPerUnit; i++) stepsPerUnit *= 2;
  return stepsPerUnit;
}

/** Rounds milliseconds to the nanoseconds that Go counts. The whole ones are split off, so that the product is exact. */
function toWholeNanos(millis: number): number {
  const wholeMillis = Math.floor(millis);
  return (wholeMillis * 1e6 + nearest((millis - wholeMillis) * 1e6)) / 1e6;
}

/** Says how one bool, integer or float is rounded and packed. */
export class Numeric {
  readonly boolean: boolean;
  readonly single: boolean;
  /** It is a quantised angle, which is brought into -π to π. */
  readonly wraps: boolean;
  /** It is nanoseconds in Go, and milliseconds here. */
  readonly nanos: boolean;
  /** It is rounded towards zero, as on a member's grid. */
  readonly truncates: boolean;
  /** The steps in 1, or zero for a float that travels whole. */
  readonly stepsPerUnit: number;
  /** The declared range. */
  readonly low: number;
  readonly high: number;

  constructor(t: Type, precision: Precision) {
    const stepsPerUnit = stepsPerUnitOf(t, precision);
    const low = t.range?.[0] ?? -Infinity;
    const high = t.range?.[1] ?? Infinity;
    this.boolean = t.kind === "bool";
    this.single = !!t.single;
    this.wraps = t.blend === "angle" && stepsPerUnit !== 0;
    this.nanos = t.kind === "int" && !!t.step;
    this.truncates = precision === "gridded" && hasGrid(t);
    this.stepsPerUnit = stepsPerUnit;
    // Clamping must land on a step, or the value would change again on the wire. Adding zero turns -0 into 0.
    this.low = stepsPerUnit ? Math.ceil(low * stepsPerUnit - 1e-6) / stepsPerUnit + 0 : (this.value(low) as number);
    this.high = stepsPerUnit ? Math.floor(high * stepsPerUnit + 1e-6) / stepsPerUnit : (this.value(high) as number);
  }

  /** The nearest value that the wire can carry. Halves go up, negative ones too. A missing value is zero. */
  round(value: unknown, path: string): number {
    if (this.boolean) return value ? 1 : 0;
    let v = (value ?? 0) as number;
    if (typeof v !== "number") throw invalidField(path, "is not a number");
    if (this.single) v = Math.fround(v);
    if (!Number.isFinite(v)) throw invalidField(path, "is NaN or infinite");
    const rounded = this.nearest(v);
    if (Number.isNaN(rounded)) throw invalidField(path, `is ${v}, too many steps from zero`);
    return rounded;
  }

  /**
   * Is `round` for a number, with NaN for one that is too many steps from zero. On a member's grid it goes towards zero,
   * so that friction takes a speed all the way there.
   */
  nearest(v: number): number {
    const { stepsPerUnit } = this;
    if (!stepsPerUnit) return this.nanos ? toWholeNanos(v) : v;
    let steps = this.#steps(this.wraps ? wrapAngle(v) : v);
    if (Math.abs(steps) > MAX_STEPS) return Number.NaN;
    if (this.truncates && Math.abs(steps / stepsPerUnit) > Math.abs(v) * (1 + gridSlack)) steps -= Math.sign(steps);
    return steps / stepsPerUnit;
  }

  /** The value that a game gets. */
  value(v: number): number | boolean {
    if (this.boolean) return v !== 0;
    return this.single ? Math.fround(v) : v;
  }

  /** Packs a rounded value as a delta from `base`, which the reader holds. */
  write(w: Writer, v: number, base: number) {
    if (this.boolean) w.bits(v, 1);
    else if (this.stepsPerUnit) w.int(this.#steps(v) - this.#steps(base));
    else {
      let size = this.#toScratch(v, 0);
      if (base) {
        // A float that moves keeps its sign, its exponent and its leading digits, so only its low bytes travel.
        this.#toScratch(base, 8);
        while (size > 1 && scratch.getUint8(size - 1) === scratch.getUint8(size + 7)) size -= 1;
        w.bits(size - 1, 3);
      }
      for (let i = 0; i < size; i++) w.bits(scratch.getUint8(i), 8);
    }
  }

  read(r: Reader, base: number): number {
    if (this.boolean) return r.bits(1);
    if (this.stepsPerUnit) return this.stepFrom(base, r.int());
    let size = this.#toScratch(base, 0);
    if (base !== 0) size = r.bits(3) + 1;
    for (let i = 0; i < size; i++) scratch.setUint8(i, r.bits(8));
    return this.single ? scratch.getFloat32(0, true) : scratch.getFloat64(0, true);
  }

  /** The value that lies a count of steps, which has been read, from the step nearest to `base`. */
  stepFrom(base: number, count: number): number {
    const steps = this.#steps(base) + count;
    if (Math.abs(steps) > MAX_STEPS) throw new MalformedError("a number is too many steps from zero");
    return steps / this.stepsPerUnit;
  }

  /** Puts a float's bytes in the scratch space, low byte first, and returns how many there are. */
  #toScratch(v: number, at: number): number {
    if (this.single) scratch.setFloat32(at, v, true);
    else scratch.setFloat64(at, v, true);
    return this.single ? 4 : 8;
  }

  #steps(v: number): number {
    return nearest(v * this.stepsPerUnit);
  }
}
