package netsim

import (
	"math"
	"time"
)

// Each bin spans 1%, from a microsecond up to minutes.
const (
	histogramBins = 2000
	binRatio      = 1.01
)

// A histogram gives percentiles of durations in fixed memory.
type histogram struct {
	bins  [histogramBins]struct{ n, sum float64 }
	total float64
}

func (h *histogram) add(d time.Duration) {
	micros := max(float64(d)/float64(time.Microsecond), 1)
	bin := &h.bins[min(int(math.Log(micros)/math.Log(binRatio)), histogramBins-1)]
	bin.n++
	bin.sum += float64(d)
	h.total++
}

// percentile returns the mean of the bin that holds the pth percentile, so that it is exact if all values are equal.
func (h *histogram) percentile(p float64) time.Duration {
	below := 0.0
	for i := range h.bins {
		bin := &h.bins[i]
		below += bin.n
		if bin.n > 0 && 100*below >= p*h.total {
			return time.Duration(bin.sum / bin.n)
		}
	}
	return 0
}
