package clock

import (
	"math"
	"time"
)

// The filters work in float milliseconds, as the TypeScript client does, so that both reach the same results.

func millis[T ~int64](nanos T) float64 { return float64(nanos) / 1e6 }

// duration converts milliseconds. It saturates.
func duration(ms float64) time.Duration {
	const most = 1<<63 - 1024 // the largest float64 that fits
	return time.Duration(clamp(math.Round(ms*1e6), -most, most))
}

func clamp(x, low, high float64) float64 {
	if x < low {
		return low
	}
	if x > high {
		return high
	}
	return x
}
