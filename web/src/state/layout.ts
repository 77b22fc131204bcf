import { Codec } from "./codec.ts";
import type { Numeric } from "./number.ts";
import type { Type } from "./type.ts";

/** What everyone sees of an entity: quantised, and with its owner fields left at zero. */
export const VIEWED = 0;
/** What an entity's owner gets: every field, at full precision. */
export const EXACT = 1;
/** Quantised, and held inside each field's range. */
export const INPUT = 2;

// Marks are integers that the engine keeps after an entity's own fields. A viewed record has only the first.
/** Counts teleports. */
export const MARK_JUMPS = 0;
/** One more than the index of the input that steps the entity, or zero. */
export const MARK_CONTROL = 1;
/** The sequence of the input whose step spawned it, or zero. */
export const MARK_CAUSE = 2;
/** How many entities of its kind that step had spawned before it. */
export const MARK_CAUSE_INDEX = 3;

/**
 * One struct, by the slots of its Layout: slot `s` is `nums[at + s]` or `blobs[blobAt + s]`. It has memory of its
 * own, or points into a Table. A blob is a string as it is, or a slice or map packed whole; an empty one is "".
 */
export interface Row {
  nums: Float64Array;
  blobs: string[];
  at: number;
  blobAt: number;
}

/** A part of a struct: a nested struct or array, which has parts, or else a leaf, which is a number or a blob. */
export interface Leaf {
  /** Its name or index in what holds it. */
  key: string | number;
  path: string;
  parts: Leaf[] | undefined;
  array: boolean;
  scalar: Numeric;
  blob: Codec | undefined;
  slot: number;
  blend: string | undefined;
  /** A slot, or -1. */
  velocity: number;
  step: number;
  owner: boolean | undefined;
  press: boolean | undefined;
  hold: boolean | undefined;
}

/** Spreads a struct's nested fields and arrays out into a flat record. All forms put a field in the same slot. */
export class Layout {
  /** In wire order, the marks last. */
  readonly leaves: Leaf[];
  /** Those that are interpolated. The first of a quaternion's four stands for them all. */
  readonly blended: Leaf[];
  readonly root: Leaf;
  /** The slots in a record, and the first mark's. */
  nums = 0;
  blobs = 0;
  readonly marks: number;
  /** The record of a zero struct. It must not be written to. */
  readonly zero: Row;

  constructor(type: Type, name: string, form: typeof VIEWED | typeof EXACT | typeof INPUT) {
    const leaves: Leaf[] = [];
    const spread = (t: Type, key: string | number, path: string, outer?: Leaf): Leaf => {
      const array = t.kind === "array";
      const nested = array || t.kind === "struct";
      const codec = new Codec(nested ? { kind: "struct" } : t, path, form === EXACT, form === INPUT);
      const blob = ["string", "slice", "map"].includes(t.kind) ? codec : undefined;
      const f: Leaf = {
        key,
        path,
        parts: undefined,
        array,
        scalar: codec.scalar,
        blob,
        slot: blob ? this.blobs++ : nested ? this.nums : this.nums++,
        blend: blob ? undefined : t.blend,
        velocity: -1,
        step: t.step ?? 0,
        owner: t.owner || outer?.owner,
        press: t.press || outer?.press,
        hold: t.hold || outer?.hold,
      };
      if (!nested) leaves.push(f);
      else if (array) f.parts = Array.from({ length: t.len! }, (_, i) => spread(t.elem!, i, `${path}[${i}]`, f));
      else {
        const fields = t.fields ?? [];
        const parts = fields.map((field) => spread(field, field.name!, `${path}.${field.name}`, f));
        const follow = (part: Leaf, by: number) => {
          part.velocity = part.slot + by;
          for (const inner of part.parts ?? []) follow(inner, by);
        };
        fields.forEach(({ velocity }, i) => {
          if (velocity) follow(parts[i], parts.find((v) => v.key === velocity)!.slot - parts[i].slot);
        });
        f.parts = parts;
      }
      return f;
    };
    this.root = spread(type, "", name);
    this.marks = this.nums;
    for (let i = [1, 4, 0][form]; i > 0; i--) spread({ kind: "int" }, "", "");
    this.leaves = leaves.filter((f) => form !== VIEWED || !f.owner);
    let quatParts = 0;
    this.blended = this.leaves.filter((f) => (f.blend === "quat" ? quatParts++ % 4 === 0 : f.blend));
    this.zero = this.newRecord();
  }

  /** A zero record with memory of its own. */
  newRecord(): Row {
    return { nums: new Float64Array(this.nums), blobs: Array(this.blobs).fill(""), at: 0, blobAt: 0 };
  }

  mark(r: Row, mark: number): number {
    return r.nums[r.at + this.marks + mark];
  }
}
