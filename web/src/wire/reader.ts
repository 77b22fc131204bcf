import { MalformedError } from "./wire.ts";

/** Protobuf's wire types. */
export const VARINT = 0;
export const DELIMITED = 2;
export const FOUR_BYTES = 5;
const EIGHT_BYTES = 1;

/** Walks the fields of one message, and never reads past its end. */
export class Reader {
  at = 0;
  /** The field that `next` read: its number, its wire type, and its value as a number or as bytes. */
  field = 0;
  type = 0;
  number = 0;
  data: Uint8Array;

  constructor(
    readonly bytes: Uint8Array,
    readonly names: Record<number, readonly [string, ...unknown[]]> = {},
  ) {
    this.data = bytes;
  }

  /** Reads one whole field, so a field that the caller does not know is skipped. */
  next(): boolean {
    if (this.at >= this.bytes.length) return false;
    this.field = 0;
    const tag = this.varint();
    this.field = Math.floor(tag / 8);
    this.type = tag % 8;
    if (!this.field || tag >= 2 ** 32) this.fail("has an invalid number or wire type");
    if (this.type === VARINT) this.number = this.varint();
    else if (this.type === DELIMITED) this.take(this.varint());
    else if (this.type === FOUR_BYTES) this.number = this.take(4).reduceRight((sum, byte) => sum * 256 + byte);
    else if (this.type === EIGHT_BYTES) this.take(8);
    else this.fail("has an invalid number or wire type");
    return true;
  }

  /** Reads a number that is exact below 2^53. */
  varint(): number {
    for (let sum = 0, scale = 1; scale < 2 ** 64 && this.at < this.bytes.length; scale *= 128) {
      const byte = this.bytes[this.at++];
      sum += (byte & 127) * scale;
      if (byte < 128 && byte * scale < 2 ** 64) return sum;
      if (byte < 128) break;
    }
    this.fail("is cut short or overlong");
  }

  fail(why: string): never {
    throw new MalformedError(`${this.names[this.field]?.[0] ?? `field ${this.field}`} ${why}`);
  }

  private take(size: number): Uint8Array {
    const start = this.at;
    this.at += size;
    if (this.at > this.bytes.length) this.fail("is cut short or overlong");
    this.data = this.bytes.subarray(start, this.at);
    return this.data;
  }
}
