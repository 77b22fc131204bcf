import { fromBinaryString, toBinaryString, toUtf8 } from "../bytes.ts";
import type { Loose } from "../loose.ts";
import type { Reader, Writer } from "./bits.ts";
import { type Codec, own } from "./codec.ts";
import type { Layout, Leaf, Row } from "./layout.ts";

const isText = (blob: Codec) => blob.type.kind === "string";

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
      else dst.blobs[dst.blobAt + f.slot] = blobOf(f.blob, v);
    } catch (error) {
      firstError ??= error;
      copy(f, dst, last);
    }
  };
  visit(l.root, value);
  if (firstError) throw firstError;
}

/** Checks a string, slice or map, and returns it as a record holds it. */
function blobOf(codec: Codec, value: unknown): string {
  const packed = codec.marshal(value);
  const isEmpty = packed.length === 1 && packed[0] === 0;
  if (isEmpty) return "";
  return isText(codec) ? (value as string) : toBinaryString(packed);
}

/** Makes an object from a record. */
export const load = (l: Layout, r: Row): Loose => build(l.root, r);

function build(outer: Leaf, r: Row): Loose {
  const value: Loose = outer.array ? [] : {};
  for (const f of outer.parts!) {
    if (f.parts) value[f.key] = build(f, r);
    else if (!f.blob) value[f.key] = f.scalar.value(r.nums[r.at + f.slot]);
    else {
      const blob = r.blobs[r.blobAt + f.slot];
      value[f.key] = isText(f.blob) ? blob : f.blob.unmarshal(fromBinaryString(blob || "\0"));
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
    const blob = r.blobs[r.blobAt + f.slot];
    if (f.blob) w.text(isText(f.blob) ? toUtf8(blob) : fromBinaryString(blob));
    else f.scalar.write(w, r.nums[r.at + f.slot], base.nums[base.at + f.slot]);
  }
}

/** Applies what writeDelta packed to `dst`, which holds the base. */
export function readDelta(l: Layout, r: Reader, dst: Row) {
  for (const f of l.leaves) {
    const changed = r.bool();
    if (!changed) continue;
    if (!f.blob) dst.nums[dst.at + f.slot] = f.scalar.read(r, dst.nums[dst.at + f.slot]);
    else if (isText(f.blob)) dst.blobs[dst.blobAt + f.slot] = f.blob.read(r);
    else {
      const packed = r.text();
      // A blob is checked when it enters a record, so that loading it cannot fail.
      if (packed.length) f.blob.unmarshal(packed);
      dst.blobs[dst.blobAt + f.slot] = toBinaryString(packed);
    }
  }
}
