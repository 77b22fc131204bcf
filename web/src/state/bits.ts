import { unzigzag, zigzag } from "../bytes.ts";
import { MalformedError } from "../wire/wire.ts";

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
    const n = v < 2 ** 32 ? 32 - Math.clz32(v) : 64 - Math.clz32(v / 2 ** 32);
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
    return this.bits(1) > 0;
  }

  uint(): number {
    let n = this.bits(4);
    if (n === 15) n = this.bits(6);
    if (n > 53) throw new MalformedError(`a number of ${n} bits`);
    if (n === 0) return 0;
    // A shift is much faster than a power, but holds only 31 bits.
    const leadingOne = n < 31 ? 1 << (n - 1) : 2 ** (n - 1);
    return leadingOne + this.bits(n - 1);
  }

  int(): number {
    return unzigzag(this.uint());
  }

  /** Reads the Elias gamma code: a zero for each bit below the number's leading one, that one, and those bits. */
  gamma(): number {
    let n = 0;
    for (;;) {
      const isLeadingOne = this.bool();
      if (isLeadingOne) break;
      n += 1;
      if (n > 20) throw new MalformedError(`a number of ${n + 1} bits`);
    }
    return (1 << n) + this.bits(n);
  }

  text(): Uint8Array {
    const length = this.uint();
    if (length * 8 > this.left()) throw new MalformedError("cut short");
    return new Uint8Array(length).map(() => this.bits(8));
  }
}
