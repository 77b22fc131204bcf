export const clamp = (x: number, low: number, high: number): number => Math.max(low, Math.min(x, high));

/** Rounds to a whole number as the Go code does: halves go up, negative ones too, and the result is never -0. */
export const nearest = (x: number): number => Math.floor(x + 0.5);

const fullTurn = 2 * Math.PI;

/** The same direction, between -π and π. */
export const wrapAngle = (angle: number): number => angle - fullTurn * nearest(angle / fullTurn);
