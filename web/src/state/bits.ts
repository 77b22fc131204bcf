import { unzigzag, zigzag } from "../bytes.ts";
import { MalformedError } from "../wire/wire.ts";

/** How many bits a whole number below 2^53 has, up to its leading one. */
export const bitLength = (v: number): number => (v < 2 ** 32 ? 32 - Math.clz32(v) : 64 - Math.clz32(v / 2 ** 32));

/** A shift is much faster than a power, but holds only 31 bits. */
const twoToThe = (n: number): number => (n < 30 ? 1 << n : 2 ** n);

/** Lets a gamma code count past the longest slice. */
const maxGamma = 2 ** 21 - 1;

/** Packs bits, least significant first. */
export class Writer {
  /** The number of bits written. */
  #length = 0;
  #data: number[] = [];

  /** A copy of everything written, padded with zeros to a whole byte. */
  bytes(): Uint8Array<ArrayBuffer> {
    return Uint8Array.from(this.#data);
  }

  /** Writes the `n` low bits of `v`. */
  bits(v: number, n: number) {
    // The number may have more than 32 bits, so it is divided and not shifted.
    let rest = v;
    for (let i = 0; i < n; i++) {
      this.#data[this.#length >> 3] |= (rest % 2) << (this.#length & 7);
      this.#length += 1;
      rest = Math.floor(rest / 2);
    }
  }

  bool(v: boolean) {
    this.bits(v ? 1 : 0, 1);
  }

  /** Writes a number below 2^53 as its length in bits, then those bits without the leading one. */
  uint(v: number) {
    const n = bitLength(v);
    // A length under 15 takes 4 bits. A longer one is 15, and then the length in 6 bits.
    if (n < 15) this.bits(n, 4);
    else {
      this.bits(15, 4);
      this.bits(n, 6);
    }
    this.bits(v, n - 1);
  }

  /** Writes a signed number in zigzag order. */
  int(v: number) {
    this.uint(zigzag(v));
  }

  text(bytes: Uint8Array) {
    this.uint(bytes.length);
    for (const byte of bytes) this.bits(byte, 8);
  }
}

/** Unpacks what a Writer packed. Bytes that no Writer could have made throw a MalformedError. */
export class Reader {
  #position = 0;
  #data: Uint8Array;

  constructor(data: Uint8Array) {
    this.#data = data;
  }

  /** The number of bits not yet read. */
  left(): number {
    return this.#data.length * 8 - this.#position;
  }

  /** Throws if a whole byte is left unread. */
  finish() {
    if (this.left() >= 8) throw new MalformedError(`${this.left() >> 3} bytes are left over`);
  }

  bits(n: number): number {
    if (n > 24) return this.bits(24) + this.bits(n - 24) * 2 ** 24;
    if (n > this.left()) throw new MalformedError("cut short");
    const data = this.#data;
    const at = this.#position;
    let word = 0;
    for (let i = (at + n - 1) >> 3; i >= at >> 3; i--) word = (word << 8) | data[i];
    this.#position += n;
    return (word >> (at & 7)) & ((1 << n) - 1);
  }

  bool(): boolean {
    const at = this.#position;
    if (at >> 3 >= this.#data.length) throw new MalformedError("cut short");
    this.#position += 1;
    return ((this.#data[at >> 3] >> (at & 7)) & 1) === 1;
  }

  uint(): number {
    let n = this.bits(4);
    if (n === 15) n = this.bits(6);
    if (n > 53) throw new MalformedError(`a number of ${n} bits`);
    if (n === 0) return 0;
    return twoToThe(n - 1) + this.bits(n - 1);
  }

  int(): number {
    return unzigzag(this.uint());
  }

  /**
   * Reads a number below 2^53 in the exponential Golomb code of an order. Take that many low bits off it, and add one. Of
   * the result there is a zero for each bit below the leading one, that one, and those bits. The low bits follow.
   */
  golomb(order: number): number {
    if (this.left() < 32) return this.#longGolomb(order);
    // Most codes are short, and can be taken from one word.
    const data = this.#data;
    const at = this.#position >> 3;
    const word = (data[at] | (data[at + 1] << 8) | (data[at + 2] << 16) | (data[at + 3] << 24)) >> (this.#position & 7);
    const zeros = 31 - Math.clz32(word & -word);
    const size = 2 * zeros + 1 + order;
    if (word === 0 || size > 24) return this.#longGolomb(order);
    this.#position += size;
    const lowOnes = (1 << zeros) - 1;
    const high = lowOnes + ((word >> (zeros + 1)) & lowOnes);
    return (high << order) | ((word >> (2 * zeros + 1)) & ((1 << order) - 1));
  }

  #longGolomb(order: number): number {
    let zeros = 0;
    for (;;) {
      const isLeadingOne = this.bool();
      if (isLeadingOne) break;
      zeros += 1;
      if (zeros + order > 52) throw new MalformedError("a number of over 53 bits");
    }
    const high = zeros ? twoToThe(zeros) - 1 + this.bits(zeros) : 0;
    return order ? high * twoToThe(order) + this.bits(order) : high;
  }

  /** Reads a signed number in zigzag order, in that code. */
  signedGolomb(order: number): number {
    return unzigzag(this.golomb(order));
  }

  /** Reads a count from 1 up, in the code of order zero. */
  gamma(): number {
    const count = this.golomb(0) + 1;
    if (count > maxGamma) throw new MalformedError("a count of over 21 bits");
    return count;
  }

  text(): Uint8Array {
    const length = this.uint();
    if (length * 8 > this.left()) throw new MalformedError("cut short");
    return new Uint8Array(length).map(() => this.bits(8));
  }
}
