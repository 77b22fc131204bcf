package clock

import "math"

// Point i of the histogram stands for (i/pointScale)² ms: a tenth of a millisecond apart near 0, and 11 apart at 500.
const (
	histogramPoints = 128
	pointScale      = 4
)

func pointAt(i int) float64 { return float64(i*i) / (pointScale * pointScale) }

// A delayHistogram records by how many ms inputs took longer than the base. Old samples decay exponentially.
type delayHistogram struct {
	weights [histogramPoints]float64
	total   float64
}

// add shares a sample between the points on either side, so that a tiny change in it has a tiny effect.
func (h *delayHistogram) add(excess float64) {
	excess = clamp(excess, 0, pointAt(histogramPoints-1))
	i := min(int(math.Sqrt(excess)*pointScale), histogramPoints-2)
	share := (excess - pointAt(i)) / (pointAt(i+1) - pointAt(i))
	h.weights[i] += 1 - share
	h.weights[i+1] += share
	h.total++
}

func (h *delayHistogram) decay(kept float64) {
	for i := range h.weights {
		h.weights[i] *= kept
	}
	h.total *= kept
}

// shareAbove returns the share of samples that were over x.
func (h *delayHistogram) shareAbove(x float64) float64 {
	weight := 0.0
	for i := histogramPoints - 1; i >= 0 && pointAt(i) > x; i-- {
		weight += h.weights[i]
	}
	return weight / h.total
}

// bestMargin returns the margin m for which m + penalty × the share of late inputs is least. A tick comes due at any
// point of a frame, so an input that took x longer is late in a share (x−m)/frame of cases, between 0 and 1.
//
// It tries each point from the largest down, and keeps running sums so that one pass is enough.
func (h *delayHistogram) bestMargin(frame, penalty float64) float64 {
	var count, sum float64       // of the samples at m and above
	var farCount, farSum float64 // of those that are always late: over a frame above m, or off the scale
	far := histogramPoints - 1   // the largest point that is not yet among those
	best, leastCost := 0.0, math.Inf(1)
	for i := histogramPoints - 1; i >= 0; i-- {
		m := pointAt(i)
		count += h.weights[i]
		sum += h.weights[i] * m
		for ; pointAt(far) > m+frame || far == histogramPoints-1; far-- {
			farCount += h.weights[far]
			farSum += h.weights[far] * pointAt(far)
		}
		late := farCount + (sum-farSum-m*(count-farCount))/frame
		if cost := m*h.total + penalty*late; cost < leastCost {
			best, leastCost = m, cost
		}
	}
	return best
}
