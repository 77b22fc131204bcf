import { toUtf8 } from "../bytes.ts";
import type { Loose } from "../loose.ts";
import { Reader, Writer } from "./bits.ts";
import { Cursor, EMPTY_COLLECTION, type Shape } from "./blob.ts";
import { own } from "./codec.ts";
import type { Layout, Leaf, Row } from "./layout.ts";
import { readPatch, readWhole, writeWhole } from "./patch.ts";

const cursorOn = (blob: string) => new Cursor(blob || EMPTY_COLLECTION);
const asHeld = (blob: string) => (blob === EMPTY_COLLECTION ? "" : blob);

/** Whether two records hold the same values. */
export function equal(l: Layout, a: Row, b: Row): boolean {
  return l.leaves.every((f) => same(f, a, b));
}

/** Tells 0 from -0, as a step can. */
function same(f: Leaf, a: Row, b: Row): boolean {
  return f.blob
    ? a.blobs[a.blobAt + f.slot] === b.blobs[b.blobAt + f.slot]
    : Object.is(a.nums[a.at + f.slot], b.nums[b.at + f.slot]);
}

/** Copies the slots of a layout. Between a viewed and an exact record, give the viewed layout, which has fewer. */
export function set(l: Layout, dst: Row, src: Row) {
  for (let i = 0; i < l.nums; i++) dst.nums[dst.at + i] = src.nums[src.at + i];
  for (let i = 0; i < l.blobs; i++) dst.blobs[dst.blobAt + i] = src.blobs[src.blobAt + i];
}

/** Returns a copy with memory of its own. */
export function copyOf(l: Layout, src: Row): Row {
  const dst = l.newRecord();
  set(l, dst, src);
  return dst;
}

/** Copies one field. */
export function copy(f: Leaf, dst: Row, src: Row) {
  if (f.blob) dst.blobs[dst.blobAt + f.slot] = src.blobs[src.blobAt + f.slot];
  else dst.nums[dst.at + f.slot] = src.nums[src.at + f.slot];
}

/**
 * Copies an object into `dst`, leaving the marks alone. A missing field is zero. A field that cannot travel takes its
 * value from `last`. Once the rest are copied, a RangeError names the first such field.
 */
export function capture(l: Layout, dst: Row, value: unknown, last: Row): void {
  let firstError: unknown;
  const visit = (f: Leaf, v: unknown) => {
    try {
      if (f.parts) for (const part of f.parts) visit(part, own(v, part.key));
      else if (!f.blob) dst.nums[dst.at + f.slot] = f.scalar.round(v, f.path);
      else dst.blobs[dst.blobAt + f.slot] = blobOf(f.blob, v, last.blobs[last.blobAt + f.slot]);
    } catch (error) {
      firstError ??= error;
      copy(f, dst, last);
    }
  };
  visit(l.root, value);
  if (firstError) throw firstError;
}

/** Checks a string, slice or map, and returns it as a record holds it, which is `last` itself if nothing has changed. */
function blobOf(shape: Shape, value: unknown, last: string): string {
  if (shape.kind !== "string") return asHeld(shape.pack(value, last));
  return value === last ? last : shape.codec.checkString(value);
}

/** Makes an object from a record. */
export const load = (l: Layout, r: Row): Loose => build(l.root, r);

/**
 * Is `load`, given an object that was loaded from `held` and has not been written to. The new object shares its slices and
 * maps that have not changed.
 */
export const reload = (l: Layout, r: Row, held: Row, loaded: Loose): Loose => build(l.root, r, held, loaded);

function build(outer: Leaf, r: Row, held?: Row, loaded?: Loose): Loose {
  const value: Loose = outer.array ? [] : {};
  for (const f of outer.parts!) {
    if (f.parts) value[f.key] = build(f, r, held, loaded?.[f.key]);
    else if (!f.blob) value[f.key] = f.scalar.value(r.nums[r.at + f.slot]);
    else if (held && same(f, r, held)) value[f.key] = loaded[f.key];
    else {
      const blob = r.blobs[r.blobAt + f.slot];
      value[f.key] = f.blob.kind === "string" ? blob : f.blob.unpack(cursorOn(blob));
    }
  }
  return value;
}

/** Packs, for each field, a bit that says whether it differs from `base`, and then its value if so. */
export function writeDelta(l: Layout, w: Writer, r: Row, base: Row) {
  for (const f of l.leaves) {
    const changed = !same(f, r, base);
    w.bool(changed);
    if (!changed) continue;
    if (f.blob) writeBlob(f, w, r.blobs[r.blobAt + f.slot]);
    else f.scalar.write(w, r.nums[r.at + f.slot], base.nums[base.at + f.slot]);
  }
}

/** Applies what writeDelta packed to `dst`, which holds the base. */
export function readDelta(l: Layout, r: Reader, dst: Row) {
  readFields(l.leaves, r, dst);
}

/** Is `readDelta` for some of a layout's fields. */
export function readFields(leaves: readonly Leaf[], r: Reader, dst: Row) {
  for (const f of leaves) {
    const changed = r.bool();
    if (!changed) continue;
    if (!f.blob) dst.nums[dst.at + f.slot] = f.scalar.read(r, dst.nums[dst.at + f.slot]);
    else dst.blobs[dst.blobAt + f.slot] = readBlob(f, r, dst.blobs[dst.blobAt + f.slot]);
  }
}

/** A client sends only inputs, which are not patched. So it looks for no differences, and any patch holds the whole. */
function writeBlob(f: Leaf, w: Writer, blob: string): void {
  const shape = f.blob!;
  if (f.patched) {
    w.bool(false);
    writeWhole(shape, w, cursorOn(blob));
  } else if (shape.kind === "string" || !blob) {
    w.text(toUtf8(blob));
  } else {
    const payload = new Writer();
    writeWhole(shape, payload, cursorOn(blob));
    w.text(payload.bytes());
  }
}

/** A blob is checked as it enters a record, so that loading it cannot fail. */
function readBlob(f: Leaf, r: Reader, base: string): string {
  const shape = f.blob!;
  if (f.patched) return asHeld(readPatch(shape, r, cursorOn(base)));
  if (shape.kind === "string") return shape.codec.read(r);
  const packed = r.text();
  if (!packed.length) return "";
  const payload = new Reader(packed);
  const blob = readWhole(shape, payload);
  payload.finish();
  return asHeld(blob);
}
