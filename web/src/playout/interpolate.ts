import { wrapAngle } from "../math.ts";

/** The value a fraction `f` of the way from `a` to `b`. A fraction above 1 extrapolates. */
export const lerp = (a: number, b: number, f: number): number => a + (b - a) * f;

/**
 * Turns from `a` towards `b`, in radians, the shortest way round. A fraction above 1 extrapolates. The result stays
 * next to `a`, and is not wrapped into any range.
 */
export const lerpAngle = (a: number, b: number, f: number): number => a + wrapAngle(b - a) * f;

/**
 * Turns from the unit quaternion `a` towards `b`, the shortest way round and at a steady speed. A fraction above 1
 * extrapolates. The result has unit length, unless both are zero.
 */
export function slerp(a: readonly number[], b: readonly number[], f: number): number[] {
  const dot = a.reduce((sum, x, i) => sum + x * b[i], 0);
  const angle = Math.acos(Math.min(Math.abs(dot), 1));
  // The sines vanish with the angle, and there the straight line is as good.
  const share = (part: number) => (angle > 1e-4 ? Math.sin(part * angle) : part);
  const q = a.map((x, i) => share(1 - f) * x + (dot < 0 ? -1 : 1) * share(f) * b[i]);
  const length = Math.hypot(...q) || 1;
  return q.map((x) => x / length);
}
