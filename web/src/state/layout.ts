import { Codec } from "./codec.ts";
import type { Numeric } from "./number.ts";
import type { Type } from "./type.ts";

/** What everyone sees of an entity: quantised, and with its owner fields left at zero. */
export const VIEWED = 0;
/** What an entity's owner gets: every field, at full precision. */
export const EXACT = 1;
/** Quantised, and held inside each field's range. */
export const INPUT = 2;
export type Form = typeof VIEWED | typeof EXACT | typeof INPUT;

// Marks are integers that the engine keeps after an entity's own fields. A viewed record has only the first.
/** Counts teleports. */
export const MARK_TELEPORTS = 0;
/** One more than the index of the input that steps the entity, or zero. */
export const MARK_CONTROL = 1;
/** The sequence of the input whose step spawned it, or zero. */
export const MARK_CAUSE = 2;
/** How many entities of its kind that step had spawned before it. */
export const MARK_CAUSE_INDEX = 3;
const markCounts = { [VIEWED]: 1, [EXACT]: 4, [INPUT]: 0 };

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
  /** The slot that holds its change a second, or -1. */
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
  /** How many slots of each sort a record has. */
  readonly nums: number;
  readonly blobs: number;
  /** The slot of the first mark, which counts teleports. */
  readonly firstMark: number;
  /** The record of a zero struct. It must not be written to. */
  readonly zero: Row;

  constructor(type: Type, name: string, form: Form) {
    const slots = new SlotAssigner(form);
    this.root = slots.add(type, "", name);
    this.firstMark = slots.nums;
    for (let i = 0; i < markCounts[form]; i++) slots.add({ kind: "int" }, "", "");
    this.nums = slots.nums;
    this.blobs = slots.blobs;
    this.leaves = slots.leaves.filter((f) => form !== VIEWED || !f.owner);
    const quatParts = this.leaves.filter((f) => f.blend === "quat");
    const quatTails = new Set(quatParts.filter((_, i) => i % 4 !== 0));
    this.blended = this.leaves.filter((f) => f.blend && !quatTails.has(f));
    this.zero = this.newRecord();
  }

  /** A zero record with memory of its own. */
  newRecord(): Row {
    return { nums: new Float64Array(this.nums), blobs: Array(this.blobs).fill(""), at: 0, blobAt: 0 };
  }

  mark(r: Row, mark: number): number {
    return r.nums[r.at + this.firstMark + mark];
  }

  setMark(r: Row, mark: number, value: number): void {
    r.nums[r.at + this.firstMark + mark] = value;
  }
}

/** Walks a type, and gives each of its numbers and blobs the next slot. */
class SlotAssigner {
  readonly leaves: Leaf[] = [];
  nums = 0;
  blobs = 0;
  #form: Form;

  constructor(form: Form) {
    this.#form = form;
  }

  /** Adds a field, which inherits the tags of the one that it is in. */
  add(t: Type, key: string | number, path: string, outer?: Leaf): Leaf {
    const array = t.kind === "array";
    const nested = array || t.kind === "struct";
    const isBlob = t.kind === "string" || t.kind === "slice" || t.kind === "map";
    const codec = new Codec(nested ? { kind: "struct" } : t, path, this.#form === EXACT, this.#form === INPUT);
    const f: Leaf = {
      key,
      path,
      parts: undefined,
      array,
      scalar: codec.scalar,
      blob: isBlob ? codec : undefined,
      slot: isBlob ? this.blobs : this.nums,
      blend: isBlob ? undefined : t.blend,
      velocity: -1,
      step: t.step ?? 0,
      owner: t.owner || outer?.owner,
      press: t.press || outer?.press,
      hold: t.hold || outer?.hold,
    };
    if (array) {
      f.parts = Array.from({ length: t.len! }, (_, i) => this.add(t.elem!, i, `${path}[${i}]`, f));
    } else if (nested) {
      f.parts = this.#addFields(t.fields ?? [], f);
    } else {
      this.leaves.push(f);
      if (isBlob) this.blobs += 1;
      else this.nums += 1;
    }
    return f;
  }

  #addFields(fields: Type[], outer: Leaf): Leaf[] {
    const parts = fields.map((field) => this.add(field, field.name!, `${outer.path}.${field.name}`, outer));
    for (const [i, { velocity }] of fields.entries()) {
      if (!velocity) continue;
      const sibling = parts.find((part) => part.key === velocity)!;
      linkVelocity(parts[i], sibling.slot - parts[i].slot);
    }
    return parts;
  }
}

/** A field and its velocity have the same shape, so each number's velocity is the same distance away. */
function linkVelocity(f: Leaf, distance: number): void {
  f.velocity = f.slot + distance;
  for (const part of f.parts ?? []) linkVelocity(part, distance);
}
