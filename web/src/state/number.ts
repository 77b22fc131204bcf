import { nearest, wrapAngle } from "../math.ts";
import { MalformedError } from "../wire/wire.ts";
import type { Reader, Writer } from "./bits.ts";
import { invalidField } from "./faults.ts";
import { MAX_STEPS, type Type } from "./type.ts";

const scratch = new DataView(new ArrayBuffer(16));

/** Says how one bool, integer or float is rounded and packed. */
export class Numeric {
  readonly boolean: boolean;
  readonly single: boolean;
  readonly wraps: boolean;
  /** The steps in 1, or zero for a float that travels whole. */
  readonly stepsPerUnit: number;
  /** The declared range. */
  readonly low: number;
  readonly high: number;

  constructor(t: Type, exact: boolean) {
    const stepsPerUnit = t.kind === "float" && (exact || !t.step) ? 0 : 1 / (t.step || 1);
    const low = t.range?.[0] ?? -Infinity;
    const high = t.range?.[1] ?? Infinity;
    this.boolean = t.kind === "bool";
    this.single = !!t.single;
    this.wraps = t.blend === "angle";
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
    if (!this.stepsPerUnit) return v;
    const steps = this.#steps(this.wraps ? wrapAngle(v) : v);
    if (Math.abs(steps) > MAX_STEPS) throw invalidField(path, `is ${v}, too many steps from zero`);
    return steps / this.stepsPerUnit;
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
    if (this.stepsPerUnit) {
      const steps = this.#steps(base) + r.int();
      if (Math.abs(steps) > MAX_STEPS) throw new MalformedError("a number is too many steps from zero");
      return steps / this.stepsPerUnit;
    }
    let size = this.#toScratch(base, 0);
    if (base) size = r.bits(3) + 1;
    for (let i = 0; i < size; i++) scratch.setUint8(i, r.bits(8));
    return this.single ? scratch.getFloat32(0, true) : scratch.getFloat64(0, true);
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
