package playout

import "math"

// The clock computes in float64 milliseconds, operation for operation as its TypeScript twin does, because it makes
// discrete choices that the last bit can turn. For the same reason a product that feeds a sum is wrapped in
// float64(), which forbids a fused multiply-add.

// millis rounds to a microsecond. It turns between two nanoseconds, and away from any round number, so that the twin,
// whose inputs carry rounding errors, rounds the same way.
func millis[T ~int64](ns T) float64 { return math.Floor(float64(float64(ns)/1e6*1e3)+0.5105) / 1e3 }

// nanos saturates well inside the range of its result.
func nanos[T ~int64](ms float64) T { return T(math.Round(clamp(ms, -9e12, 9e12) * 1e6)) }

func clamp(x, lo, hi float64) float64 { return max(lo, min(x, hi)) }
