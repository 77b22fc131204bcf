import type { Loose } from "../loose.ts";
import { wrapAngle } from "../math.ts";
import { teleported } from "./blend.ts";
import type { Layout, Leaf, Row } from "./layout.ts";
import { isProvisional, type Type } from "./type.ts";

/**
 * Whether two exact records are further apart than viewers could tell: by over one step, or by more than rounding in
 * a float that has no step. A provisional ID may stand for any entity.
 */
export function differs(l: Layout, a: Row, b: Row): boolean {
  for (const f of l.leaves) {
    if (f.blob) {
      if (a.blobs[a.blobAt + f.slot] !== b.blobs[b.blobAt + f.slot]) return true;
    } else if (f.slot < l.firstMark && numbersDiffer(f, a.nums[a.at + f.slot], b.nums[b.at + f.slot])) {
      return true;
    }
  }
  return false;
}

function numbersDiffer(f: Leaf, a: number, b: number): boolean {
  if (f.entity) return !maySameEntity(a, b);
  if (!f.float) return a !== b;
  const apart = f.blend === "angle" ? wrapAngle(a - b) : a - b;
  return Math.abs(apart) > Math.max(f.step, 1e-6 * Math.max(1, Math.abs(a)));
}

function maySameEntity(a: number, b: number): boolean {
  return a === b || (Math.min(a, b) !== 0 && isProvisional(Math.max(a, b)));
}

/**
 * How far apart two records of an entity are drawn: by its axes if it has them, and otherwise by all the fields that are
 * interpolated linearly and are no velocity. Across a teleport it is zero.
 */
export function distance(l: Layout, a: Row, b: Row): number {
  if (teleported(l, a, b)) return 0;
  let sum = 0;
  for (const { slot } of l.measured) {
    const apart = a.nums[a.at + slot] - b.nums[b.at + slot];
    sum += apart * apart;
  }
  return Math.sqrt(sum);
}

/**
 * Whether two unpacked payloads tell of the same thing. Their floats may differ, as a prediction's nearly always do, and
 * a provisional ID may stand for any entity.
 */
export function alike(t: Type, a: Loose, b: Loose): boolean {
  switch (t.kind) {
    case "struct":
      return (t.fields ?? []).every((f) => alike(f, a[f.name!], b[f.name!]));
    case "array":
    case "slice":
      return listsAlike(t.elem!, a, b);
    case "map":
      return listsAlike(t.key!, [...a.keys()], [...b.keys()]) && listsAlike(t.elem!, [...a.values()], [...b.values()]);
    default:
      return a === b || t.kind === "float" || (t.unit === "entity" && maySameEntity(a, b));
  }
}

function listsAlike(elem: Type, a: unknown[], b: unknown[]): boolean {
  return a.length === b.length && a.every((item, i) => alike(elem, item, b[i]));
}
