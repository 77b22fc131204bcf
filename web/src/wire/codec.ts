// The protobuf codec, driven by the tables of messages.ts.

import { DELIMITED, FOUR_BYTES, Reader, VARINT } from "./reader.ts";

// The scalar types. Those from STRING on are length-delimited.
export const UINT32 = 0;
export const SINT32 = 1;
export const FIXED32 = 2;
export const UINT64 = 3;
export const SINT64 = 4;
export const BOOL = 5;
export const STRING = 6;
export const BYTES = 7;
// Only a Timestamp has these two, and no peer sends a time before 1970.
export const INT32 = 0;
export const INT64 = 3;

type Kind = number | Table<unknown>;
type Fields = Record<string, unknown>;

declare const message: unique symbol;

/** The fields of message T, by number. A repeated field has the most values that it may hold. */
export interface Table<T> {
  readonly [field: number]: readonly [name: string, kind: Kind, most?: number];
  readonly [message]?: T;
}

/** A message to encode: any field may be left out, at any depth. */
export type Init<T> = T extends Uint8Array | number | string | boolean
  ? T
  : T extends (infer Item)[]
    ? readonly Init<Item>[]
    : { [Name in keyof T]?: Init<T[Name]> };

const NO_BYTES = new Uint8Array();
const fromUtf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
const toUtf8 = new TextEncoder();

const wireType = (kind: Kind) =>
  typeof kind === "object" || kind >= STRING ? DELIMITED : kind === FIXED32 ? FOUR_BYTES : VARINT;
const signed = (kind: Kind) => kind === SINT32 || kind === SINT64;
const fits = (kind: number, n: number) => Number.isSafeInteger(n) && n >= 0 && (kind >= UINT64 || n < 2 ** 32);

/**
 * Decodes a message. Absent scalars and lists get their defaults, absent messages are undefined, unknown fields are
 * skipped, and bytes fields alias the input. It throws a MalformedError, also for a number of 2^53 or more.
 */
export function decode<T>(table: Table<T>, bytes: Uint8Array): T {
  return merge(table, bytes) as T;
}

function merge(table: Table<unknown>, bytes: Uint8Array, into = empty(table)): Fields {
  const r = new Reader(bytes, table);
  while (r.next()) {
    if (!table[r.field]) continue;
    const [name, kind, most] = table[r.field];
    const put = (value: unknown) => {
      if (!most) into[name] = value;
      else if ((into[name] as unknown[]).push(value) > most) r.fail(`has more than ${most} values`);
    };
    if (r.type === wireType(kind)) {
      put(typeof kind === "object" ? merge(kind, r.data, most ? undefined : (into[name] as Fields)) : scalar(r, kind));
    } else if (most && r.type === DELIMITED) {
      const packed = new Reader(r.data, table);
      packed.field = r.field;
      while (packed.at < r.data.length) {
        r.number = packed.varint();
        put(scalar(r, kind as number));
      }
    }
  }
  return into;
}

function empty(table: Table<unknown>): Fields {
  const fields: Fields = {};
  for (const field in table) {
    const [name, kind, most] = table[field];
    if (most) fields[name] = [];
    else if (typeof kind === "object") fields[name] = undefined;
    else fields[name] = kind === BYTES ? NO_BYTES : kind === STRING ? "" : kind === BOOL ? false : 0;
  }
  return fields;
}

function scalar(r: Reader, kind: number): unknown {
  const n = r.number;
  if (kind === BYTES) return r.data;
  if (kind === BOOL) return n > 0;
  if (kind === STRING) {
    try {
      return fromUtf8.decode(r.data);
    } catch {
      r.fail("is not valid UTF-8");
    }
  }
  if (!fits(kind, n)) r.fail(`does not fit in ${kind < UINT64 ? 32 : 53} bits`);
  return signed(kind) ? (n % 2 ? (n + 1) / -2 : n / 2) : n;
}

/** Encodes a message. It throws a RangeError for a number that is not whole or does not fit its field. */
export function encode<T>(table: Table<T>, fields: NoInfer<Init<T>>): Uint8Array<ArrayBuffer> {
  return Uint8Array.from(pack(table, fields as Fields));
}

function pack(table: Table<unknown>, fields: Fields): number[] {
  const out: number[] = [];
  for (const field in table) {
    const [name, kind, most] = table[field];
    const value = fields[name];
    if (value === undefined || value === 0 || value === false || (value as unknown[]).length === 0) continue;
    const values = most ? (value as unknown[]) : [value];
    const delimit = (content: ArrayLike<number>) => {
      varint(out, +field * 8 + DELIMITED);
      varint(out, content.length);
      for (let i = 0; i < content.length; i++) out.push(content[i]);
    };
    if (typeof kind === "object") for (const item of values) delimit(pack(kind, item as Fields));
    else if (kind === STRING) for (const item of values) delimit(toUtf8.encode(item as string));
    else if (kind === BYTES) for (const item of values) delimit(item as Uint8Array);
    else {
      const numbers = most ? [] : out;
      if (!most) varint(out, +field * 8 + wireType(kind));
      for (const item of values) {
        const v = Number(item);
        const n = signed(kind) ? (v < 0 ? -2 * v - 1 : 2 * v) : v;
        if (v % 1 || !fits(kind, n)) throw new RangeError(`${name} cannot hold ${v}`);
        if (kind === FIXED32) numbers.push(n, n >> 8, n >> 16, n >> 24);
        else varint(numbers, n);
      }
      if (most) delimit(numbers);
    }
  }
  return out;
}

function varint(out: number[], n: number) {
  for (; n > 127; n = Math.floor(n / 128)) out.push((n % 128) + 128);
  out.push(n);
}
