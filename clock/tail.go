package clock

import "math"

// Point i of a tail stands for (i/pointScale)² ms: a tenth of a millisecond apart near 0, and 11 apart at 500.
const (
	tailPoints = 128
	pointScale = 4
)

func pointAt(i int) float64 { return float64(i*i) / (pointScale * pointScale) }

// tail is a fading histogram of how much longer than the base inputs took, in ms.
type tail struct {
	weights [tailPoints]float64
	total   float64
}

// add shares a sample between the points on either side, so that a tiny change in it has a tiny effect.
func (t *tail) add(excess float64) {
	excess = clamp(excess, 0, pointAt(tailPoints-1))
	i := min(int(math.Sqrt(excess)*pointScale), tailPoints-2)
	share := (excess - pointAt(i)) / (pointAt(i+1) - pointAt(i))
	t.weights[i] += 1 - share
	t.weights[i+1] += share
	t.total++
}

func (t *tail) fade(kept float64) {
	for i := range t.weights {
		t.weights[i] *= kept
	}
	t.total *= kept
}

// beyond returns the share of samples that were over x.
func (t *tail) beyond(x float64) float64 {
	weight := 0.0
	for i := tailPoints - 1; i >= 0 && pointAt(i) > x; i-- {
		weight += t.weights[i]
	}
	return weight / t.total
}

// margin returns the margin m for which m + penalty × the share of late inputs is least. A tick comes due at any
// point of a frame, so an input that took x longer is late in a share (x−m)/frame of cases, between 0 and 1.
func (t *tail) margin(frame, penalty float64) float64 {
	var best, count, sum, farCount, farSum float64
	least, far := math.Inf(1), tailPoints-1
	for i := tailPoints - 1; i >= 0; i-- {
		m := pointAt(i)
		count += t.weights[i]
		sum += t.weights[i] * m
		for ; pointAt(far) > m+frame || far == tailPoints-1; far-- {
			farCount += t.weights[far]
			farSum += t.weights[far] * pointAt(far)
		}
		late := farCount + (sum-farSum-m*(count-farCount))/frame
		if cost := m*t.total + penalty*late; cost < least {
			best, least = m, cost
		}
	}
	return best
}
