import { floor } from "../math.ts";
import { reject } from "./wire.ts";

/** Protobuf's wire types. */
export const VARINT = 0;
export const DELIMITED = 2;
export const FOUR_BYTES = 5;
const EIGHT_BYTES = 1;

/** Is given a field's number, its wire type, and its value: a number for a varint, exact below 2^53, or else bytes. */
export type Visit = (field: number, type: number, value: number | Uint8Array) => void;

/**
 * Visits the fields of one message, and never reads past its end. With the number of a packed field, the bytes are
 * that field's varints.
 */
export function walk(bytes: Uint8Array, visit: Visit, packed = 0): void {
  let at = 0;
  let field = 0;
  const cutShort = () => reject(field, "is cut short or overlong");
  const varint = () => {
    for (let sum = 0, scale = 1; ; scale *= 128) {
      const byte = bytes[at++];
      if (at > bytes.length || byte * scale >= 2 ** 64) cutShort();
      sum += (byte & 127) * scale;
      if (byte < 128) return sum;
    }
  };
  const take = (size: number) => {
    at += size;
    return at > bytes.length ? cutShort() : bytes.subarray(at - size, at);
  };
  while (at < bytes.length) {
    field = 0;
    const tag = packed * 8 || varint();
    const type = tag % 8;
    field = floor(tag / 8);
    if (!field || tag >= 2 ** 32 || (type > DELIMITED && type !== FOUR_BYTES)) {
      reject(field, "has an invalid number or wire type");
    }
    visit(field, type, type === VARINT ? varint() : take(type === DELIMITED ? varint() : type === EIGHT_BYTES ? 8 : 4));
  }
}
