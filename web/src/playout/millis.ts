// The render clock makes choices that can depend on a float's last bit, so everything in this folder that feeds it
// computes operation for operation as the Go package does. That package's documentation explains the method.

/** Rounds to a microsecond, with the same threshold as the Go clock. */
export const millis = (ms: number): number => Math.floor(ms * 1e3 + 0.5105) / 1e3;
