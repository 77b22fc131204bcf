export const { abs, floor, max, min, sqrt } = Math;

export const clamp = (x: number, low: number, high: number): number => max(low, min(x, high));

/** Halves go up, negative ones too, and the result is never -0. */
export const nearest = (x: number): number => floor(x + 0.5);

const turn = 2 * Math.PI;

/** The same direction, between -π and π. */
export const wrapAngle = (angle: number): number => angle - turn * nearest(angle / turn);
