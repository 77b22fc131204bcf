import { MalformedError } from "./wire.ts";

// Protobuf's wire types.
export const VARINT = 0;
const EIGHT_BYTES = 1;
export const DELIMITED = 2;
export const FOUR_BYTES = 5;

/** Reads the fields of one protobuf message, and never reads past its end. Bad bytes throw a MalformedError. */
export class FieldReader {
  #bytes: Uint8Array;
  #at = 0;
  #nameOf: (field: number) => string;
  /** The number of the field being read, or 0 while its tag is. */
  #field: number;

  /** `nameOf` names a field in an error. For the values of a packed field, give that field's number too. */
  constructor(bytes: Uint8Array, nameOf: (field: number) => string, field = 0) {
    this.#bytes = bytes;
    this.#nameOf = nameOf;
    this.#field = field;
  }

  get done(): boolean {
    return this.#at >= this.#bytes.length;
  }

  /** Reads the tag that starts a field. The caller must then read or skip its value. */
  tag(): { number: number; wireType: number } {
    this.#field = 0;
    const tag = this.varint();
    const wireType = tag % 8;
    this.#field = Math.floor(tag / 8);
    const known = wireType <= DELIMITED || wireType === FOUR_BYTES;
    if (this.#field === 0 || tag >= 2 ** 32 || !known) throw this.error("has an invalid number or wire type");
    return { number: this.#field, wireType };
  }

  /** Reads a number, which is exact below 2^53. */
  varint(): number {
    let sum = 0;
    for (let scale = 1; !this.done; scale *= 128) {
      const byte = this.#bytes[this.#at];
      this.#at += 1;
      if (byte * scale >= 2 ** 64) break;
      sum += (byte & 127) * scale;
      if (byte < 128) return sum;
    }
    throw this.error("is cut short or overlong");
  }

  fixed32(): number {
    const bytes = this.#take(4);
    return new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  }

  /** Reads a length, and returns that many bytes. They share the message's memory. */
  delimited(): Uint8Array {
    return this.#take(this.varint());
  }

  skip(wireType: number): void {
    if (wireType === VARINT) this.varint();
    else if (wireType === DELIMITED) this.delimited();
    else this.#take(wireType === EIGHT_BYTES ? 8 : 4);
  }

  /** Returns an error that names the field being read. */
  error(fault: string): MalformedError {
    return new MalformedError(`${this.#nameOf(this.#field)} ${fault}`);
  }

  #take(size: number): Uint8Array {
    const start = this.#at;
    if (size > this.#bytes.length - start) throw this.error("is cut short or overlong");
    this.#at += size;
    return this.#bytes.subarray(start, this.#at);
  }
}
