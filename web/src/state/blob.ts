import type { Loose } from "../loose.ts";
import { byKey, type Codec, own } from "./codec.ts";
import { invalidField } from "./faults.ts";

// A record holds a slice or map as a blob: a string, so that it compares by value, in a form that is quick to read and to
// splice. This form never leaves the process:
//
// - A small integer is one code unit. Any other number is ESCAPE, and then its 64 bits in four.
// - A string is its length in two code units, and then itself.
// - A slice or map is the length of its elements and their count, in two code units each, and then the elements. An
//   element of a map is a key and a value, and the keys rise.
// - A struct or array is its parts, one after another.
const ESCAPE = 0xffff;
const ESCAPED_LENGTH = 5;
/** A negative integer is this, plus its distance from zero. */
const NEGATIVE = 0x8000;
const STRING_HEADER = 2;
const COLLECTION_HEADER = 4;

/** A slice or map with no elements. A record holds "" in its place, so that it equals the zero record's. */
export const EMPTY_COLLECTION = "\0\0\0\0";

const float = new Float64Array(1);
const floatUnits = new Uint16Array(float.buffer);

export function packNumber(v: number): string {
  const isSmall = Number.isInteger(v) && Math.abs(v) < NEGATIVE - 1 && !Object.is(v, -0);
  if (isSmall) return String.fromCharCode(v < 0 ? NEGATIVE - v : v);
  float[0] = v;
  return String.fromCharCode(ESCAPE, floatUnits[0], floatUnits[1], floatUnits[2], floatUnits[3]);
}

const packLength = (n: number) => String.fromCharCode(n & 0xffff, n >>> 16);

export const packString = (text: string): string => packLength(text.length) + text;

/** A place in a blob. */
export class Cursor {
  readonly blob: string;
  at = 0;

  constructor(blob: string) {
    this.blob = blob;
  }

  number(): number {
    const { blob, at } = this;
    const unit = blob.charCodeAt(at);
    if (unit !== ESCAPE) {
      this.at = at + 1;
      return unit < NEGATIVE ? unit : NEGATIVE - unit;
    }
    for (let i = 0; i < 4; i++) floatUnits[i] = blob.charCodeAt(at + 1 + i);
    this.at = at + ESCAPED_LENGTH;
    return float[0];
  }

  length(): number {
    const { blob, at } = this;
    this.at = at + 2;
    return blob.charCodeAt(at) | (blob.charCodeAt(at + 1) << 16);
  }

  string(): string {
    const length = this.length();
    this.at += length;
    return this.since(this.at - length);
  }

  /** What lies between an earlier place and this one. */
  since(start: number): string {
    return this.blob.slice(start, this.at);
  }

  skipNumbers(n: number): void {
    const { blob } = this;
    let { at } = this;
    // Searching a long stretch is far quicker than stepping through it.
    if (n > 64 && !blob.slice(at, at + n).includes(String.fromCharCode(ESCAPE))) at += n;
    else for (let i = 0; i < n; i++) at += blob.charCodeAt(at) === ESCAPE ? ESCAPED_LENGTH : 1;
    this.at = at;
  }
}

/** Says how the values of one type lie in a blob. */
export class Shape {
  readonly codec: Codec;
  readonly kind: Codec["type"]["kind"];
  /** Its name in a struct. */
  readonly name: string;
  readonly fields: Shape[];
  /** The element of an array or slice, or the value of a map. */
  readonly elem: Shape | undefined;
  readonly key: Shape | undefined;
  readonly #isNumber: boolean;
  /** How many numbers a value is, or NaN if it holds a string, slice or map. */
  readonly #numbers: number;

  constructor(codec: Codec) {
    const { kind, len } = codec.type;
    const parts = codec.parts.map((part) => new Shape(part));
    this.codec = codec;
    this.kind = kind;
    this.name = codec.type.name ?? "";
    this.fields = kind === "struct" ? parts : [];
    this.elem = kind === "struct" ? undefined : parts[0];
    this.key = kind === "map" ? parts[1] : undefined;
    this.#isNumber = kind === "bool" || kind === "int" || kind === "float";
    if (kind === "struct") this.#numbers = parts.reduce((sum, part) => sum + part.#numbers, 0);
    else if (kind === "array") this.#numbers = len! * parts[0].#numbers;
    else this.#numbers = this.#isNumber ? 1 : Number.NaN;
  }

  /** Moves to the first element of an array, slice or map, and returns how many there are. */
  open(c: Cursor): number {
    if (this.kind === "array") return this.codec.type.len!;
    c.length();
    return c.length();
  }

  /** Makes the blob of an array, slice or map from pieces that hold `n` elements. */
  join(pieces: string[], n: number): string {
    if (this.kind === "array") return pieces.join("");
    const length = pieces.reduce((sum, piece) => sum + piece.length, 0);
    // Joining, unlike adding, gives a flat string, which is quicker to read and keeps no older blob alive.
    return [packLength(length), packLength(n)].concat(pieces).join("");
  }

  skip(c: Cursor): void {
    if (this.#numbers >= 0) c.skipNumbers(this.#numbers);
    else if (this.kind === "struct") for (const f of this.fields) f.skip(c);
    else if (this.kind === "array") this.skipElements(c, this.open(c));
    else {
      const start = c.at;
      const length = c.length();
      c.at = start + length + (this.kind === "string" ? STRING_HEADER : COLLECTION_HEADER);
    }
  }

  skipElements(c: Cursor, n: number): void {
    const elem = this.elem!;
    const numbers = elem.#numbers + (this.key ? this.key.#numbers : 0);
    if (numbers >= 0) {
      c.skipNumbers(n * numbers);
      return;
    }
    for (let i = 0; i < n; i++) {
      this.key?.skip(c);
      elem.skip(c);
    }
  }

  /** Moves past a value, and returns its blob. */
  cut(c: Cursor): string {
    const start = c.at;
    this.skip(c);
    return c.since(start);
  }

  /** Whether the keys of a map rise, as they must for equal maps to have equal blobs. */
  keysRise(blob: string): boolean {
    const c = new Cursor(blob);
    let last: string | number | undefined;
    for (let n = this.open(c); n > 0; n--) {
      const key = this.key!.unpack(c);
      if (last !== undefined && byKey(last, key) >= 0) return false;
      last = key;
      this.elem!.skip(c);
    }
    return true;
  }

  /** Makes the value that a game gets. */
  unpack(c: Cursor): Loose {
    if (this.#isNumber) return this.kind === "bool" ? c.number() !== 0 : c.number();
    if (this.kind === "string") return c.string();
    const { key, elem } = this;
    if (!elem) {
      const struct: Loose = {};
      for (const f of this.fields) struct[f.name] = f.unpack(c);
      return struct;
    }
    const n = this.open(c);
    if (key) {
      const map = new Map();
      for (let i = 0; i < n; i++) map.set(key.unpack(c), elem.unpack(c));
      return map;
    }
    if (elem.kind === "int") return unpackIntegers(c, n);
    const items = [];
    for (let i = 0; i < n; i++) items.push(elem.unpack(c));
    return items;
  }

  /**
   * Returns the blob of a value, in which missing fields are zero. A RangeError names a field that cannot travel. Whatever
   * equals `old`, a blob of this shape or "", is taken from there.
   */
  pack(value: Loose, old: string): string {
    if (this.#isNumber) return packNumber(this.#round(value));
    if (old && this.#matches(value, new Cursor(old))) return old;
    if (this.kind === "string") return packString(this.codec.checkString(value));
    if (this.key) return this.#packMap(this.codec.checkMap(value));
    if (this.elem) return this.#packList(this.codec.checkList(value), old);
    const c = new Cursor(old);
    return this.fields.map((f) => f.pack(own(value, f.name), old && f.cut(c))).join("");
  }

  #round(value: unknown): number {
    const { codec } = this;
    return Number(codec.scalar.value(codec.checkNumber(codec.scalar.round(value, codec.path), invalidField)));
  }

  #packMap(map: Map<Loose, unknown>): string {
    const pieces = [...map.keys()].sort(byKey).map((k) => this.key!.pack(k, "") + this.elem!.pack(map.get(k), ""));
    const blob = this.join(pieces, map.size);
    if (!this.keysRise(blob)) throw invalidField(this.codec.path, "has two keys that round to the same");
    return blob;
  }

  #packList(items: ArrayLike<unknown>, old: string): string {
    const elem = this.elem!;
    const n = this.kind === "array" ? this.codec.type.len! : items.length;
    const c = new Cursor(old);
    const shared = old ? Math.min(n, this.open(c)) : 0;
    const pieces: string[] = [];
    let i = 0;
    while (i < shared) {
      const start = c.at;
      i = elem.#firstMismatch(items, i, shared, c);
      pieces.push(c.since(start));
      if (i === shared) break;
      pieces.push(elem.pack(items[i], elem.cut(c)));
      i += 1;
    }
    for (; i < n; i++) pieces.push(elem.pack(items[i], ""));
    return this.join(pieces, n);
  }

  /** Whether a value would pack to what is at the cursor. If so, the cursor ends after that. */
  #matches(value: Loose, c: Cursor): boolean {
    if (this.#isNumber) {
      const held = c.number();
      if (this.kind === "bool") return held === (value ? 1 : 0);
      return Object.is(value, held) || Object.is(this.#round(value), held);
    }
    if (this.kind === "string") return c.string() === value;
    const { key, elem } = this;
    if (!elem) {
      for (const f of this.fields) if (!f.#matches(own(value, f.name), c)) return false;
      return true;
    }
    const n = this.open(c);
    if (!key) return typeof value === "object" && value?.length === n && elem.#firstMismatch(value, 0, n, c) === n;
    if (!(value instanceof Map) || value.size !== n) return false;
    for (let i = 0; i < n; i++) {
      const held = value.get(key.unpack(c));
      if (held === undefined || !elem.#matches(held, c)) return false;
    }
    return true;
  }

  /** Moves past the items of this shape that match, from one index up to another, and returns where it stopped. */
  #firstMismatch(items: ArrayLike<unknown>, from: number, to: number, c: Cursor): number {
    const isFlatStruct = this.kind === "struct" && this.fields.every((f) => f.#isNumber);
    for (let i = from; i < to; i++) {
      if (this.kind === "int") i = skipEqualIntegers(items, i, to, c);
      else if (isFlatStruct) i = skipEqualStructs(this.fields, items, i, to, c);
      const start = c.at;
      if (i < to && !this.#matches(items[i], c)) {
        c.at = start;
        return i;
      }
    }
    return to;
  }
}

// The longest slices are of small integers, or of structs of numbers, such as tiles. These loops see nothing else, which
// keeps them fast.

function unpackIntegers(c: Cursor, n: number): number[] {
  const items = new Array<number>(n);
  for (let i = 0; i < n; i++) items[i] = c.number();
  return items;
}

function skipEqualIntegers(items: ArrayLike<unknown>, from: number, to: number, c: Cursor): number {
  const { blob } = c;
  const offset = c.at - from;
  let i = from;
  for (; i < to; i++) {
    const unit = blob.charCodeAt(offset + i);
    if (unit >= NEGATIVE || unit !== items[i]) break;
  }
  c.at = offset + i;
  return i;
}

function skipEqualStructs(fields: Shape[], items: ArrayLike<Loose>, from: number, to: number, c: Cursor): number {
  for (let i = from; i < to; i++) {
    const item = items[i];
    const start = c.at;
    for (const { name, kind } of fields) {
      const held = c.number();
      const isEqual = kind === "bool" ? item?.[name] === (held !== 0) : Object.is(item?.[name], held);
      if (isEqual) continue;
      c.at = start;
      return i;
    }
  }
  return to;
}
