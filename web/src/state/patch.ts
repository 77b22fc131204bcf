import { toUtf8 } from "../bytes.ts";
import { MalformedError } from "../wire/wire.ts";
import type { Reader, Writer } from "./bits.ts";
import { type Cursor, packNumber, packString, type Shape } from "./blob.ts";
import { malformedField } from "./faults.ts";

// A patch of an array, slice or map is a list of runs of elements. Each starts with one of these, in OP_BITS bits.
const END = 0;
const EDIT = 1;
const INSERT = 2;
const REMOVE = 3;
const OP_BITS = 2;

/** Packs the value at a cursor as a payload would. */
export function writeWhole(s: Shape, w: Writer, c: Cursor): void {
  if (s.kind === "struct") {
    for (const f of s.fields) writeWhole(f, w, c);
  } else if (s.kind === "string") {
    w.text(toUtf8(c.string()));
  } else if (s.elem) {
    const n = s.open(c);
    if (s.kind !== "array") w.uint(n);
    for (let i = 0; i < n; i++) {
      if (s.key) writeWhole(s.key, w, c);
      writeWhole(s.elem, w, c);
    }
  } else {
    s.codec.scalar.write(w, c.number(), 0);
  }
}

/** Reads what writeWhole packed, and returns its blob. */
export function readWhole(s: Shape, r: Reader): string {
  const { codec } = s;
  if (s.kind === "struct") return s.fields.map((f) => readWhole(f, r)).join("");
  if (s.kind === "string") return packString(codec.read(r));
  if (!s.elem) return packNumber(Number(codec.read(r)));
  const n = s.kind === "array" ? codec.type.len! : codec.checkLength(r.uint(), malformedField);
  return checkKeys(s, s.join([readElements(s, r, n)], n));
}

function readElements(s: Shape, r: Reader, n: number): string {
  // Every element takes at least a bit, so a short input cannot ask for much memory.
  if (n > r.left()) throw new MalformedError("cut short");
  const pieces: string[] = [];
  for (let i = 0; i < n; i++) {
    if (s.key) pieces.push(readWhole(s.key, r));
    pieces.push(readWhole(s.elem!, r));
  }
  return pieces.join("");
}

function checkKeys(s: Shape, blob: string): string {
  if (s.key && !s.keysRise(blob)) throw malformedField(s.codec.path, "has keys that do not rise");
  return blob;
}

/**
 * Reads a patch of the value at a cursor, moves past that, and returns the patched blob. It goes only forwards, so the
 * time and memory that it takes are those of the base and of the bits read.
 */
export function readPatch(s: Shape, r: Reader, base: Cursor): string {
  if (s.kind === "struct") return s.fields.map((f) => (r.bool() ? readPatch(f, r, base) : f.cut(base))).join("");
  const hasRuns = s.elem !== undefined && r.bool();
  if (hasRuns) return readRuns(s, r, base);
  s.skip(base);
  return readWhole(s, r);
}

function readRuns(s: Shape, r: Reader, base: Cursor): string {
  const { path, type } = s.codec;
  const start = base.at;
  s.skip(base);
  const end = base.at;
  base.at = start;

  let left = s.open(base);
  let total = left;
  let inserted = false;
  const pieces: string[] = [];
  for (let op = r.bits(OP_BITS); op !== END; op = r.bits(OP_BITS)) {
    const kept = r.uint();
    const n = r.gamma();
    left -= op === INSERT ? kept : kept + n;
    if (left < 0) throw malformedField(path, "has a patch that runs past its end");
    const from = base.at;
    s.skipElements(base, kept);
    pieces.push(base.since(from));
    switch (op) {
      case INSERT:
        pieces.push(readElements(s, r, n));
        total += n;
        inserted = true;
        break;
      case REMOVE:
        s.skipElements(base, n);
        total -= n;
        break;
      case EDIT:
        for (let i = 0; i < n; i++) {
          if (s.key) pieces.push(s.key.cut(base));
          pieces.push(readPatch(s.elem!, r, base));
        }
    }
  }
  if (total > type.len! || (s.kind === "array" && total !== type.len)) {
    throw malformedField(path, `has ${total} elements, and its bound is len=${type.len}`);
  }
  pieces.push(base.blob.slice(base.at, end));
  base.at = end;
  const blob = s.join(pieces, total);
  return inserted ? checkKeys(s, blob) : blob;
}
