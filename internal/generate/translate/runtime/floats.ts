// The functions of package math that have no pure Go form, or a far slower one.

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
