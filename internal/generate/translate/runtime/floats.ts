// The functions of package math that have no pure Go form, or a far slower one.

import { uint64 } from "./numbers.ts";

export const floatBytes = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));

export function float64Bits(x: number): bigint {
  floatBytes.setFloat64(0, x);
  return floatBytes.getBigUint64(0);
}

export function float64FromBits(pattern: bigint): number {
  floatBytes.setBigUint64(0, pattern);
  return floatBytes.getFloat64(0);
}

export function float32Bits(x: number): number {
  floatBytes.setFloat32(0, x);
  return floatBytes.getUint32(0);
}

export function float32FromBits(pattern: number): number {
  floatBytes.setUint32(0, pattern);
  return floatBytes.getFloat32(0);
}

/** JavaScript keeps neither the sign of a NaN nor its other bits. */
export function notNaN(x: number): number {
  if (Number.isNaN(x)) throw new RangeError("the bits of a NaN are not the same as in Go");
  return x;
}

export function checkedFloat64Bits(x: number): bigint {
  return float64Bits(notNaN(x));
}

export function checkedFloat32Bits(x: number): number {
  return float32Bits(notNaN(x));
}

export function signbit(x: number): boolean {
  return x < 0 || Object.is(x, -0);
}

export function checkedSignbit(x: number): boolean {
  return signbit(notNaN(x));
}

export function copysign(x: number, from: number): number {
  return signbit(from) ? -Math.abs(x) : Math.abs(x);
}

export function checkedCopysign(x: number, from: number): number {
  return copysign(x, notNaN(from));
}

export function infinity(direction: number): number {
  return direction >= 0 ? Infinity : -Infinity;
}

export function notANumber(): number {
  return NaN;
}

export function isInfinite(x: number, direction: number): boolean {
  return (direction >= 0 && x === Infinity) || (direction <= 0 && x === -Infinity);
}

/** Halves go away from zero, where Math.round takes them up. */
export function roundAway(x: number): number {
  return x < 0 ? -Math.round(-x) : Math.round(x);
}

export function roundToEven(x: number): number {
  return Math.abs(x % 1) === 0.5 ? 2 * roundAway(x / 2) : roundAway(x);
}

export function notSubnormal(x: number): void {
  if (x > 0 && x < 2.2250738585072014e-308) throw new RangeError(`Go's logarithm of ${x} depends on the processor`);
}

/** The digits of 4/π, with 1,216 bits after the point. */
export const fourOverPi =
  0x145f306dc9c882a53f84eafa3ea69bb81b6c52b3278872083fca2c757bd778ac36e48dc74849ba5c00c925dd413a32439fc3bd63962534e7dd1046bea5d768909d338e04d68befc827323ac7306a673e93908bf177bf250763ff12fffbc0b301fde5e2316b414da3eda6cfd9e4f96136e9e8c7ecd3cbfd45aea4f758fd7cbe2f67a0e73ef14a525d4d7f6bf623f1aba10ac06608df8f6d757n;

/** Splits a huge angle into eighths of a turn and a rest. Go does this in words of 64 bits, and a bigint needs none. */
export function reduceAngle(x: number): [bigint, number] {
  const bits = float64Bits(x);
  const mantissa = (bits & 0xfffffffffffffn) | 0x10000000000000n;
  // The 128 bits that matter of x * 4/π: three before the point, and the fraction.
  const product = ((fourOverPi >> (2102n - (bits >> 52n))) * mantissa) >> 64n;
  const eighths = (product >> 125n) & 7n;
  const fraction = uint64(product >> 61n);
  const length = BigInt(fraction.toString(2).length);
  const digits = uint64(fraction << (65n - length)) | (uint64(product) >> (length - 1n));
  const rest = float64FromBits(((958n + length) << 52n) | (digits >> 12n));
  return eighths & 1n ? [(eighths + 1n) & 7n, (rest - 1) * (Math.PI / 4)] : [eighths, rest * (Math.PI / 4)];
}
