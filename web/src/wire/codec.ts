// The protobuf codec. The generated descriptors in messages.ts tell it the fields of each message.

import { concat, fromUtf8, toUtf8, unzigzag, zigzag } from "../bytes.ts";
import type { Loose } from "../loose.ts";
import { DELIMITED, FieldReader, FOUR_BYTES, VARINT } from "./reader.ts";

/** Only a Timestamp has an int32 or an int64. No peer sends a time before 1970, so both are read as unsigned. */
type IntegerType = "uint32" | "sint32" | "int32" | "fixed32" | "uint64" | "sint64" | "int64";

interface Field {
  readonly number: number;
  readonly name: string;
  readonly type: IntegerType | "bool" | "string" | "bytes" | Descriptor<unknown>;
  /** Marks a repeated field, and bounds its values. */
  readonly maxCount?: number;
}

declare const described: unique symbol;

/** Describes the message of type T. */
export interface Descriptor<T> {
  readonly name: string;
  readonly fields: readonly Field[];
  /** Is never set. It lets the compiler infer T from a descriptor. */
  readonly [described]?: T;
}

/** A message to encode: any field may be left out, at any depth. */
export type Init<T> = T extends Uint8Array | number | string | boolean
  ? T
  : T extends (infer Item)[]
    ? readonly Init<Item>[]
    : { [Name in keyof T]?: Init<T[Name]> };

const noBytes = new Uint8Array();

function wireTypeOf({ type }: Field): number {
  if (typeof type === "object" || type === "string" || type === "bytes") return DELIMITED;
  return type === "fixed32" ? FOUR_BYTES : VARINT;
}

const isZigzag = (type: IntegerType) => type === "sint32" || type === "sint64";

/** A JavaScript number holds only 53 bits of a 64-bit field. */
const bitsOf = (type: IntegerType) => (type.endsWith("32") ? 32 : 53);

/**
 * Decodes a message. Absent scalars and lists get their defaults, absent messages are undefined, unknown fields are
 * skipped, and bytes fields share the input's memory. It throws a MalformedError, also for a number of 2^53 or more.
 */
export function decode<T>(descriptor: Descriptor<T>, bytes: Uint8Array): T {
  return merge(descriptor, bytes, emptyMessage(descriptor));
}

/** Returns a message in which every field has its default. */
export function emptyMessage<T>(descriptor: Descriptor<T>): T {
  const message: Loose = {};
  for (const field of descriptor.fields) message[field.name] = defaultOf(field);
  return message;
}

function defaultOf({ type, maxCount }: Field): unknown {
  if (maxCount) return [];
  if (typeof type === "object") return undefined;
  if (type === "bytes") return noBytes;
  if (type === "string") return "";
  return type === "bool" ? false : 0;
}

/** Decodes into a message that may have fields already, since protobuf merges a nested message that comes twice. */
function merge<T>(descriptor: Descriptor<T>, bytes: Uint8Array, message: Loose): T {
  const fieldOf = (number: number) => descriptor.fields.find((field) => field.number === number);
  const nameOf = (number: number) => {
    const field = fieldOf(number);
    return field ? `${descriptor.name}.${field.name}` : `field ${number} of ${descriptor.name}`;
  };
  const reader = new FieldReader(bytes, nameOf);
  while (!reader.done) {
    const { number, wireType } = reader.tag();
    const field = fieldOf(number);
    if (field && wireType === wireTypeOf(field)) {
      readField(reader, field, message);
    } else if (field?.maxCount && wireType === DELIMITED) {
      const packed = new FieldReader(reader.delimited(), nameOf, number);
      while (!packed.done) readField(packed, field, message);
    } else {
      reader.skip(wireType);
    }
  }
  return message;
}

function readField(reader: FieldReader, { name, type, maxCount }: Field, message: Loose): void {
  if (!maxCount) {
    message[name] = readValue(reader, type, message[name]);
    return;
  }
  message[name].push(readValue(reader, type, undefined));
  if (message[name].length > maxCount) throw reader.error(`has more than ${maxCount} values`);
}

function readValue(reader: FieldReader, type: Field["type"], earlier: unknown): unknown {
  if (typeof type === "object") return merge(type, reader.delimited(), earlier ?? emptyMessage(type));
  if (type === "bytes") return reader.delimited();
  if (type === "bool") return reader.varint() > 0;
  if (type === "fixed32") return reader.fixed32();
  if (type === "string") {
    const text = fromUtf8(reader.delimited());
    if (text === undefined) throw reader.error("is not valid UTF-8");
    return text;
  }
  const n = reader.varint();
  if (n >= 2 ** bitsOf(type)) throw reader.error(`does not fit in ${bitsOf(type)} bits`);
  return isZigzag(type) ? unzigzag(n) : n;
}

/** Encodes a message. It throws a RangeError for a number that is not whole or does not fit its field. */
export function encode<T>(descriptor: Descriptor<T>, message: NoInfer<Init<T>>): Uint8Array<ArrayBuffer> {
  const parts: Uint8Array[] = [];
  const put = (field: Field, wireType: number, bytes: Uint8Array) => {
    parts.push(varint(field.number * 8 + wireType));
    if (wireType === DELIMITED) parts.push(varint(bytes.length));
    parts.push(bytes);
  };
  for (const field of descriptor.fields) {
    const value = (message as Loose)[field.name] ?? 0;
    const isDefault = value === 0 || value === false || value.length === 0;
    if (isDefault) continue;
    const values: unknown[] = field.maxCount ? value : [value];
    const encoded = values.map((item) => encodeValue(descriptor, field, item));
    const wireType = wireTypeOf(field);
    const isPacked = field.maxCount && wireType === VARINT;
    if (isPacked) put(field, DELIMITED, concat(encoded));
    else for (const bytes of encoded) put(field, wireType, bytes);
  }
  return concat(parts);
}

function encodeValue(owner: Descriptor<unknown>, { name, type }: Field, value: Loose): Uint8Array {
  if (typeof type === "object") return encode(type, value);
  if (type === "bytes") return value;
  if (type === "string") return toUtf8(value);
  if (type === "bool") return varint(value ? 1 : 0);
  const n = isZigzag(type) ? zigzag(value) : value;
  if (!Number.isInteger(value) || n < 0 || n >= 2 ** bitsOf(type)) {
    throw new RangeError(`${owner.name}.${name} is ${value}, which does not fit in ${bitsOf(type)} bits`);
  }
  return type === "fixed32" ? Uint8Array.of(n, n >> 8, n >> 16, n >> 24) : varint(n);
}

function varint(n: number): Uint8Array {
  const bytes: number[] = [];
  let rest = n;
  while (rest >= 128) {
    bytes.push(128 + (rest % 128));
    rest = Math.floor(rest / 128);
  }
  bytes.push(rest);
  return Uint8Array.from(bytes);
}
