// Go's numbers. In each file of this folder a blank line ends a helper, and a module gets only those that it names.

/** An int is 64 bits in Go and a number here, so it throws where the two would part. It is never -0. */
export function int(x: number): number {
  if (Math.abs(x) > Number.MAX_SAFE_INTEGER) throw new RangeError("an int has passed 2^53: use int64");
  return x + 0;
}

/** A uint throws where Go's would wrap round, or pass 2^53. */
export function uint(x: number): number {
  if (x < 0 || x > Number.MAX_SAFE_INTEGER) throw new RangeError("a uint has left 0 to 2^53: use uint64");
  return x + 0;
}

/** Wraps by a mask, since BigInt.asIntN can abort Node 20. */
export function int64(x: bigint): bigint {
  if (x >= -0x8000000000000000n && x <= 0x7fffffffffffffffn) return x;
  return ((x + 0x8000000000000000n) & 0xffffffffffffffffn) - 0x8000000000000000n;
}

export function uint64(x: bigint): bigint {
  return x & 0xffffffffffffffffn;
}

export function quotient(a: number, b: number): number {
  if (b === 0) throw new RangeError("integer divide by zero");
  return Math.trunc(a / b) + 0;
}

export function modulo(a: number, b: number): number {
  if (b === 0) throw new RangeError("integer divide by zero");
  return (a % b) + 0;
}

/** Every bit has gone after 64 places, so no shift needs more. */
export function places(count: number): number {
  if (count < 0) throw new RangeError("negative shift amount");
  return Math.min(count, 64);
}

export function placesBetween(a: number, b: number): number {
  return a < b ? 64 : a - b;
}

/** Multiplies by a power of two, which is exact. The caller wraps or checks the result. */
export function shiftLeft(x: number, count: number): number {
  return x * twoToThe(places(count));
}

export function shiftRight(x: number, count: number): number {
  return Math.floor(x / twoToThe(places(count)));
}

export function twoToThe(n: number): number {
  return n < 31 ? 1 << n : Number(1n << BigInt(n));
}

/** JavaScript's bit operators keep 32 bits, and an int has more. */
export function bitAnd(a: number, b: number): number {
  return (a | 0) === a && (b | 0) === b ? a & b : Number(BigInt(a) & BigInt(b));
}

export function bitOr(a: number, b: number): number {
  return (a | 0) === a && (b | 0) === b ? a | b : Number(BigInt(a) | BigInt(b));
}

export function bitXor(a: number, b: number): number {
  return (a | 0) === a && (b | 0) === b ? a ^ b : Number(BigInt(a) ^ BigInt(b));
}

/** Converts a float to an integer from `least` up to but not `limit`. Outside those, Go's result is the processor's. */
export function truncate(x: number, least: number, limit: number): number {
  const whole = Math.trunc(x) + 0;
  if (!(whole >= least && whole < limit)) throw new RangeError(`${x} is out of range for its integer type`);
  return whole;
}

/** Rounds once. Going through a float64 would round twice. */
export function bigToFloat32(x: bigint): number {
  if (x < 0n) return -bigToFloat32(-x);
  if (x < 1n << 53n) return Math.fround(Number(x));
  return Math.fround(Number((x >> 11n) | (x & 0x7ffn ? 1n : 0n)) * 2048);
}

export function bitLength(x: bigint): number {
  return x === 0n ? 0 : x.toString(2).length;
}

export function multiplyWide(a: bigint, b: bigint): [bigint, bigint] {
  return [(a * b) >> 64n, uint64(a * b)];
}

export function addWide(a: bigint, b: bigint, carry: bigint): [bigint, bigint] {
  return [uint64(a + b + carry), (a + b + carry) >> 64n];
}

export function compareBig(a: bigint, b: bigint): number {
  return Number(a - b);
}

export function minBig(...values: bigint[]): bigint {
  return values.sort(compareBig)[0];
}

export function maxBig(...values: bigint[]): bigint {
  return values.sort(compareBig)[values.length - 1];
}

/** An int64 or a uint64 travels as a number, which would round a larger one. */
export function toNumber(x: bigint): number {
  const near = Number(x);
  if (!Number.isSafeInteger(near)) throw new RangeError(`${x} cannot travel: it has passed 2^53`);
  return near;
}

/** A page has times in milliseconds, and Go in nanoseconds. Up to 99 days, a number holds every one of those. */
export function fromMillis(millis: number): bigint {
  const whole = Math.floor(millis);
  const rest = Math.round((millis - whole) * 1e6);
  // Arithmetic on numbers is faster, while it is exact.
  return Math.abs(whole) < 9e9 ? BigInt(whole * 1e6 + rest) : BigInt(whole) * 1000000n + BigInt(rest);
}

export function toMillis(nanos: bigint): number {
  return Number(nanos) / 1e6;
}
