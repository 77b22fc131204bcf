// The render clock makes discrete choices that the last bit can turn, so everything in this folder that feeds it
// computes operation for operation as the Go package does. That package's documentation explains the method.

export const { abs, floor, max, min, sqrt } = Math;

/** Rounds to a microsecond, turning where the Go clock does. */
export const millis = (ms: number): number => floor(ms * 1e3 + 0.5105) / 1e3;

export const nearest = (x: number): number => floor(x + 0.5);

export const clamp = (x: number, lo: number, hi: number): number => max(lo, min(x, hi));
