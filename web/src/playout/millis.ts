// The render clock makes discrete choices that the last bit can turn, so everything in this folder that feeds it
// computes operation for operation as the Go package does. That package's documentation explains the method.

/** Rounds to a microsecond, turning where the Go clock does. */
export const millis = (ms: number): number => Math.floor(ms * 1e3 + 0.5105) / 1e3;
