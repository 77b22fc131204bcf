import { Shape } from "./blob.ts";
import { Codec } from "./codec.ts";
import type { Numeric, Precision } from "./number.ts";
import type { Type } from "./type.ts";

/** What everyone sees of an entity: quantised, and with its owner fields left at zero. */
export const VIEWED = 0;
/** What an entity's owner gets, and everyone of a shared state: every field, at full precision. */
export const EXACT = 1;
// These replace those two for the members of a world step. They differ only in the owner fields, since every client
// starts the step from them. Floats that have a step are on a far finer grid.
export const MEMBER_VIEWED = 2;
export const MEMBER_EXACT = 3;
/** Quantised, and held inside each field's range. */
export const INPUT = 4;
/** An input as other players get it, without its owner fields. */
export const RELAYED = 5;
export type Form = keyof typeof forms;

const forms = {
  [VIEWED]: { precision: "declared", isPublic: true, marks: 1 },
  [EXACT]: { precision: "whole", isPublic: false, marks: 2 },
  [MEMBER_VIEWED]: { precision: "gridded", isPublic: true, marks: 1 },
  [MEMBER_EXACT]: { precision: "gridded", isPublic: false, marks: 2 },
  [INPUT]: { precision: "declared", isPublic: false, marks: 0 },
  [RELAYED]: { precision: "declared", isPublic: true, marks: 0 },
} as const;

// Marks are integers that the engine keeps after an entity's own fields. A viewed record has only the first.
/** Counts teleports. */
export const MARK_TELEPORTS = 0;
/** One more than the index of the input that steps the entity, or zero. */
export const MARK_CONTROL = 1;

/**
 * One struct, by the slots of its Layout: slot `s` is `nums[at + s]` or `blobs[blobAt + s]`. It has memory of its
 * own, or points into a Table. A blob is a string as it is, or a slice or map as its Shape has it; an empty one is "".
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
  blob: Shape | undefined;
  /** It is a slice or map whose changes travel as patches. An input's do not. */
  patched: boolean;
  slot: number;
  blend: string | undefined;
  /** The slot that holds its change a second, or -1. */
  velocity: number;
  /** As declared, even in a form that is not quantised. */
  step: number;
  /** As declared. */
  float: boolean;
  /** It refers to an entity. */
  entity: boolean;
  axis: string | undefined;
  fade: number | undefined;
  owner: boolean | undefined;
  press: boolean | undefined;
  hold: boolean | undefined;
}

/** Spreads a struct's nested fields and arrays out into a flat record. All forms put a field in the same slot. */
export class Layout {
  /** In wire order, the marks last. */
  readonly leaves: Leaf[];
  /** Those that are coded against a prediction, and all the others. */
  readonly floats: Leaf[];
  readonly discrete: Leaf[];
  /** Those that are interpolated. The first of a quaternion's four stands for them all. */
  readonly blended: Leaf[];
  /** Those by which distance is measured: the two axes, or else all that are interpolated linearly and are no velocity. */
  readonly measured: Leaf[];
  readonly root: Leaf;
  /** The struct holds no struct, array, slice or map. */
  readonly isFlat: boolean;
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
    this.isFlat = (type.fields ?? []).every((field) => field.kind !== "struct" && !field.elem);
    this.firstMark = slots.nums;
    for (let i = 0; i < forms[form].marks; i++) slots.add({ kind: "int" }, "", "");
    this.nums = slots.nums;
    this.blobs = slots.blobs;
    this.leaves = slots.leaves.filter((f) => !forms[form].isPublic || !f.owner);
    this.floats = this.leaves.filter((f) => f.float);
    this.discrete = this.leaves.filter((f) => !f.float);
    const quatParts = this.leaves.filter((f) => f.blend === "quat");
    const quatTails = new Set(quatParts.filter((_, i) => i % 4 !== 0));
    this.blended = this.leaves.filter((f) => f.blend && !quatTails.has(f));
    const hasAxes = this.leaves.some((f) => f.axis);
    const velocities = new Set(this.blended.map((f) => f.velocity));
    this.measured = this.blended.filter((f) => f.blend === "lerp" && (hasAxes ? f.axis : !velocities.has(f.slot)));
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
    const { precision } = forms[this.#form];
    // What lies inside a slice or map is never on a grid.
    const ownPrecision: Precision = isBlob && precision === "gridded" ? "whole" : precision;
    const isInput = this.#form === INPUT || this.#form === RELAYED;
    const codec = new Codec(nested ? { kind: "struct" } : t, path, ownPrecision, isInput);
    const f: Leaf = {
      key,
      path,
      parts: undefined,
      array,
      scalar: codec.scalar,
      blob: isBlob ? new Shape(codec) : undefined,
      patched: isBlob && t.kind !== "string" && !isInput,
      slot: isBlob ? this.blobs : this.nums,
      blend: isBlob ? undefined : t.blend,
      velocity: -1,
      step: t.step ?? 0,
      float: t.kind === "float",
      entity: t.unit === "entity",
      axis: t.axis,
      fade: t.fade ?? outer?.fade,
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
