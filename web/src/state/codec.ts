import { fromUtf8, toUtf8 } from "../bytes.ts";
import type { Loose } from "../loose.ts";
import { MalformedError } from "../wire/wire.ts";
import { Reader, Writer } from "./bits.ts";
import { type FieldFault, invalidField, malformedField } from "./faults.ts";
import { Numeric, type Precision } from "./number.ts";
import type { Type } from "./type.ts";

/** Packs whole values of one type: an event or a message. */
export class Codec {
  readonly type: Type;
  readonly path: string;
  readonly scalar: Numeric;
  /** The fields of a struct; or the element of a collection, and then a map's key. */
  readonly parts: Codec[];
  /** Set for what clients send, where a number outside its declared range is an error. */
  readonly #enforceRange: boolean;

  constructor(t: Type, path: string, precision: Precision = "declared", enforceRange = true) {
    this.type = t;
    this.path = path;
    this.scalar = new Numeric(t, precision);
    this.#enforceRange = enforceRange;
    this.parts = partsOf(t).map(
      (p) => new Codec(p, t.kind === "struct" ? `${path}.${p.name}` : path, precision, enforceRange),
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
    const [elem, key] = this.parts;
    if (kind === "struct") {
      for (const f of this.parts) f.#write(w, own(value, f.type.name!));
    } else if (kind === "string") {
      w.text(toUtf8(this.checkString(value)));
    } else if (key) {
      const map = this.checkMap(value);
      w.uint(map.size);
      for (const k of [...map.keys()].sort(byKey)) {
        key.#write(w, k);
        elem.#write(w, map.get(k));
      }
    } else if (elem) {
      const items = this.checkList(value);
      if (kind === "slice") w.uint(items.length);
      for (let i = 0; i < (kind === "slice" ? items.length : len!); i++) elem.#write(w, items[i]);
    } else {
      this.scalar.write(w, this.checkNumber(this.scalar.round(value, this.path), invalidField), 0);
    }
  }

  read(r: Reader): Loose {
    const { kind, len } = this.type;
    const [elem, key] = this.parts;
    if (kind === "struct") return Object.fromEntries(this.parts.map((f) => [f.type.name, f.read(r)]));
    if (kind === "string") {
      const bytes = r.text();
      this.checkLength(bytes.length, malformedField);
      const text = fromUtf8(bytes);
      if (text === undefined) throw malformedField(this.path, "is not valid UTF-8");
      return text;
    }
    if (!elem) return this.scalar.value(this.checkNumber(this.scalar.read(r, 0), malformedField));
    const length = kind === "array" ? len! : this.checkLength(r.uint(), malformedField);
    // Every element takes at least a bit, so a short input cannot ask for much memory.
    if (length > r.left()) throw new MalformedError("cut short");
    const items = Array.from({ length }, () => (key ? [key.read(r), elem.read(r)] : elem.read(r)));
    return key ? new Map(items) : items;
  }

  /** These three return a value that the game gave, or an empty one if it is missing, or else throw a RangeError. */
  checkString(value: unknown): string {
    const text = value ?? "";
    if (typeof text !== "string" || /\p{Cs}/u.test(text)) throw invalidField(this.path, "is not valid text");
    this.checkLength(toUtf8(text).length, invalidField);
    return text;
  }

  checkMap(value: unknown): Map<Loose, unknown> {
    const map = value ?? new Map();
    if (!(map instanceof Map)) throw invalidField(this.path, "is not a Map");
    this.checkLength(map.size, invalidField);
    return map;
  }

  checkList(value: Loose): ArrayLike<unknown> {
    const items = value ?? [];
    if (typeof items !== "object" || !(items.length >= 0)) throw invalidField(this.path, "is not an array");
    this.checkLength(items.length, invalidField);
    return items;
  }

  checkLength(n: number, fault: FieldFault): number {
    const { kind, len } = this.type;
    if (n > len!)
      throw fault(this.path, `has ${n} ${kind === "string" ? "bytes" : "elements"}, and its bound is len=${len}`);
    return n;
  }

  checkNumber(v: number, fault: FieldFault): number {
    const { low, high } = this.scalar;
    if (!Number.isFinite(v)) throw fault(this.path, "is NaN or infinite");
    if (this.#enforceRange && (v < low || v > high))
      throw fault(this.path, `is ${v}, outside its range of ${low} to ${high}`);
    return v;
  }
}

function partsOf(t: Type): Type[] {
  switch (t.kind) {
    case "struct":
      return t.fields ?? [];
    case "array":
    case "slice":
      return [t.elem!];
    case "map":
      return [t.elem!, t.key!];
    default:
      return [];
  }
}

/** A field of a value. One that is missing is undefined, even if it has a name that every object inherits. */
export function own(value: Loose, name: string | number): unknown {
  const field = value?.[name];
  return typeof field === "function" ? undefined : field;
}

/** Orders the keys of a map. Go orders strings by their bytes, which differs from JavaScript beyond the basic plane. */
export function byKey(a: string | number, b: string | number): number {
  if (typeof a !== "string" || typeof b !== "string") return Number(a) - Number(b);
  let at = 0;
  while (at < a.length && a.charCodeAt(at) === b.charCodeAt(at)) at += 1;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}
