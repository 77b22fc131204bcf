import type { Loose } from "../game.ts";
import { malformed, Reader, Writer } from "./bits.ts";
import { Numeric, refuse } from "./number.ts";
import type { Type } from "./type.ts";

const fromUtf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
const toUtf8 = new TextEncoder();

const reject = (path: string, fault: string) => malformed(`field ${path} ${fault}`);

export const join = (path: string, name = ""): string => (path ? `${path}.${name}` : name);

/** Packs whole values of one type: an event, a message, or a string, slice or map inside a record. */
export class Codec {
  readonly type: Type;
  readonly path: string;
  readonly number: Numeric;
  /** The fields of a struct; or the element of a collection, and then a map's key. */
  readonly #parts: Codec[];
  /** Set for what clients send, where a number outside its declared range is an error. */
  readonly #ranged: boolean;

  constructor(t: Type, exact = false, ranged = true, path = "") {
    const parts = { struct: t.fields, array: [t.elem!], slice: [t.elem!], map: [t.elem!, t.key!] }[t.kind as "map"];
    this.type = t;
    this.path = path;
    this.number = new Numeric(t, exact);
    this.#ranged = ranged;
    this.#parts = (parts ?? []).map(
      (p) => new Codec(p, exact, ranged, t.kind === "struct" ? join(path, p.name) : path),
    );
  }

  /** Packs a value, in which missing fields are zero. A RangeError names a field that cannot travel. */
  marshal(value: unknown): Uint8Array<ArrayBuffer> {
    const w = new Writer();
    this.#write(w, value);
    return w.bytes();
  }

  /** Unpacks a value, or throws a MalformedError. */
  unmarshal(bytes: Uint8Array): Loose {
    const r = new Reader(bytes);
    const value = this.read(r);
    r.finish();
    return value;
  }

  #write(w: Writer, value: Loose) {
    const { kind, len } = this.type;
    const [elem, key] = this.#parts;
    if (kind === "struct") {
      for (const f of this.#parts) f.#write(w, own(value, f.type.name!));
    } else if (kind === "string") {
      value ??= "";
      if (typeof value !== "string" || /\p{Cs}/u.test(value)) refuse(this.path, "is not valid text");
      const bytes = toUtf8.encode(value);
      this.#bound(bytes.length, refuse);
      w.text(bytes);
    } else if (key) {
      value ??= new Map();
      if (!(value instanceof Map)) refuse(this.path, "is not a Map");
      w.uint(this.#bound(value.size, refuse));
      for (const k of [...value.keys()].sort(key.type.kind === "int" ? (a, b) => a - b : byUtf8)) {
        key.#write(w, k);
        elem.#write(w, value.get(k));
      }
    } else if (elem) {
      value ??= [];
      if (typeof value !== "object" || !(value.length >= 0)) refuse(this.path, "is not an array");
      this.#bound(value.length, refuse);
      if (kind === "slice") w.uint(value.length);
      for (let i = 0; i < (kind === "slice" ? value.length : len); i++) elem.#write(w, value[i]);
    } else {
      this.number.write(w, this.#check(this.number.round(value, this.path), refuse), 0);
    }
  }

  read(r: Reader): Loose {
    const { kind, len } = this.type;
    const [elem, key] = this.#parts;
    if (kind === "struct") return Object.fromEntries(this.#parts.map((f) => [f.type.name, f.read(r)]));
    if (kind === "string") {
      const bytes = r.text();
      this.#bound(bytes.length, reject);
      try {
        return fromUtf8.decode(bytes);
      } catch {
        reject(this.path, "is not valid UTF-8");
      }
    }
    if (!elem) return this.number.value(this.#check(this.number.read(r, 0), reject));
    const length = kind === "array" ? len! : this.#bound(r.uint(), reject);
    // Every element takes at least a bit, so a short input cannot ask for much memory.
    if (length > r.left()) malformed("cut short");
    const items = Array.from({ length }, () => (key ? [key.read(r), elem.read(r)] : elem.read(r)));
    return key ? new Map(items) : items;
  }

  #bound(n: number, fail: typeof refuse): number {
    const { kind, len } = this.type;
    if (n > len!) fail(this.path, `has ${n} ${kind === "string" ? "bytes" : "elements"}, and its bound is len=${len}`);
    return n;
  }

  #check(v: number, fail: typeof refuse): number {
    const { lo, hi } = this.number;
    if (!Number.isFinite(v)) fail(this.path, "is NaN or infinite");
    if (this.#ranged && (v < lo || v > hi)) fail(this.path, `is ${v}, outside its range of ${lo} to ${hi}`);
    return v;
  }
}

/** A field of a value. One that is missing is undefined, even if it has a name that every object inherits. */
export function own(value: Loose, name: string | number): unknown {
  const field = value?.[name];
  return typeof field === "function" ? undefined : field;
}

/** Go orders strings by their bytes, which differs from JavaScript's order beyond the basic plane. */
function byUtf8(a: string, b: string): number {
  return binary(toUtf8.encode(a)) < binary(toUtf8.encode(b)) ? -1 : 1;
}

/** Holds bytes as a string of one character each, which compares by value. */
export const binary = (bytes: Uint8Array): string => bytes.reduce((s, byte) => s + String.fromCharCode(byte), "");
