package playout

import "math"

// The clock computes in float64 milliseconds, operation for operation as its TypeScript twin does, because it makes
// discrete choices that may hang on the last bit. For the same reason a product that feeds a sum is wrapped in
// float64(), which forbids a fused multiply-add.

// millis converts nanoseconds, and rounds to a microsecond. It rounds up from 489.5 ns and not from 500, so that no
// whole number of nanoseconds is a tie. The twin's inputs carry floating-point error, and must round the same way.
func millis[T ~int64](ns T) float64 { return math.Floor(float64(float64(ns)/1e6*1e3)+0.5105) / 1e3 }

// nanos saturates well inside the range of its result.
func nanos[T ~int64](ms float64) T { return T(math.Round(clamp(ms, -9e12, 9e12) * 1e6)) }

func clamp(x, lo, hi float64) float64 { return max(lo, min(x, hi)) }
