// The protobuf codec, driven by the tables of messages.ts. Its errors name a field by its number, since the published
// package has short names for them.

import { concat, fromUtf8, toUtf8, unzigzag, zigzag } from "../bytes.ts";
import type { Loose } from "../game.ts";
import { floor } from "../math.ts";
import { DELIMITED, FOUR_BYTES, VARINT, type Visit, walk } from "./reader.ts";
import { refuse, reject } from "./wire.ts";

/** Holds the place of a field number that is not in use. */
export const UNUSED = 0;
// The scalar types. Those from STRING on are length-delimited.
export const UINT32 = 1;
export const SINT32 = 2;
export const FIXED32 = 3;
export const UINT64 = 4;
export const SINT64 = 5;
export const BOOL = 6;
export const STRING = 7;
export const BYTES = 8;
// Only a Timestamp has these two, and no peer sends a time before 1970.
export const INT32 = 1;
export const INT64 = 4;

/** By type. */
const zeros = [undefined, 0, 0, 0, 0, 0, false, "", new Uint8Array()];

type Kind = number | Table<unknown>;

declare const message: unique symbol;

/** The fields of message T, in the order of their numbers from 1. A repeated field has the most values it may hold. */
export interface Table<T> {
  readonly [name: string]: Kind | readonly [kind: Kind, most: number];
  readonly [message]?: T;
}

/** A message to encode: any field may be left out, at any depth. */
export type Init<T> = T extends Uint8Array | number | string | boolean
  ? T
  : T extends (infer Item)[]
    ? readonly Init<Item>[]
    : { [Name in keyof T]?: Init<T[Name]> };

const fieldsOf = (table: Table<unknown>) =>
  Object.entries(table).map((entry) => entry.flat() as [name: string, kind: Kind, most?: number]);
const wireType = (kind: Kind) =>
  typeof kind === "object" || kind >= STRING ? DELIMITED : kind === FIXED32 ? FOUR_BYTES : VARINT;
const signed = (kind: number) => kind === SINT32 || kind === SINT64;

function checked(field: number, kind: number, n: number, fail: typeof reject): number {
  const bits = kind < UINT64 ? 32 : 53;
  return n >= 0 && n < 2 ** bits ? n : fail(field, `does not fit in ${bits} bits`);
}

/**
 * Decodes a message, or more of one. Absent scalars and lists get their defaults, absent messages are undefined,
 * unknown fields are skipped, and bytes fields alias the input. It throws a MalformedError, also for a number of 2^53
 * or more.
 */
export function decode<T>(table: Table<T>, bytes: Uint8Array = new Uint8Array(), into?: Loose): T {
  const fields = fieldsOf(table);
  into ??= Object.fromEntries(fields.map(([name, kind, most]) => [name, most ? [] : zeros[kind as number]]));
  const visit: Visit = (field, type, raw: Loose) => {
    const [name, kind, most] = fields[field - 1] ?? [];
    if (!kind) return;
    if (type === wireType(kind)) {
      const value =
        typeof kind === "object" ? decode(kind, raw, most ? undefined : into[name]) : scalar(field, kind, raw);
      if (!most) into[name] = value;
      else if (into[name].push(value) > most) reject(field, `has more than ${most} values`);
    } else if (most && type === DELIMITED) walk(raw, visit, field);
  };
  walk(bytes, visit);
  return into;
}

function scalar(field: number, kind: number, raw: Loose): unknown {
  if (kind === BYTES) return raw;
  if (kind === STRING) return fromUtf8(field, raw);
  if (kind === BOOL) return raw > 0;
  if (kind === FIXED32) return raw.reduceRight((sum: number, byte: number) => sum * 256 + byte);
  checked(field, kind, raw, reject);
  return signed(kind) ? unzigzag(raw) : raw;
}

/** Encodes a message. It throws a RangeError for a number that is not whole or does not fit its field. */
export function encode<T>(table: Table<T>, message: NoInfer<Init<T>>): Uint8Array<ArrayBuffer> {
  const parts: ArrayLike<number>[] = [];
  let field = 0;
  const put = (type: number, bytes: ArrayLike<number>) =>
    parts.push(varint(field * 8 + type), type === DELIMITED ? varint(bytes.length) : [], bytes);
  for (const [name, kind, most] of fieldsOf(table)) {
    field++;
    const value = (message as Loose)[name] ?? 0;
    if (value === 0 || value === false || value.length === 0) continue;
    const type = wireType(kind);
    const items = (most ? value : [value]).map((item: unknown) => pack(field, kind, item));
    if (most && type === VARINT) put(DELIMITED, concat(items));
    else for (const bytes of items) put(type, bytes);
  }
  return concat(parts);
}

function pack(field: number, kind: Kind, value: Loose): ArrayLike<number> {
  if (typeof kind === "object") return encode(kind, value);
  if (kind === BYTES) return value;
  if (kind === STRING) return toUtf8(value);
  const n = checked(field, kind, value % 1 ? -1 : signed(kind) ? zigzag(value) : +value, refuse);
  return kind === FIXED32 ? [n, n >> 8, n >> 16, n >> 24] : varint(n);
}

const varint = (n: number): number[] => (n < 128 ? [n] : [(n % 128) + 128, ...varint(floor(n / 128))]);
