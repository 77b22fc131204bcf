package playout

import "math"

// Lerp returns the value a fraction f of the way from a to b. A fraction above 1 extrapolates.
func Lerp(a, b, f float64) float64 { return a + float64((b-a)*f) }

// LerpAngle turns from a towards b, in radians, the shortest way round. A fraction above 1 extrapolates. The result
// stays next to a, and is not wrapped into any range.
func LerpAngle(a, b, f float64) float64 {
	const circle = 2 * math.Pi
	turn := b - a
	return a + float64((turn-float64(circle*math.Floor(turn/circle+0.5)))*f)
}

// Slerp turns from the unit quaternion a towards b, the shortest way round and at a steady speed. A fraction above 1
// extrapolates. The result has unit length, unless both are zero.
func Slerp(a, b [4]float64, f float64) [4]float64 {
	dot := a[0]*b[0] + a[1]*b[1] + a[2]*b[2] + a[3]*b[3]
	fromA, fromB := 1-f, f
	// The sines vanish with the angle, and there the straight line is as good.
	if angle := math.Acos(min(math.Abs(dot), 1)); angle > 1e-4 {
		fromA, fromB = math.Sin(fromA*angle), math.Sin(fromB*angle)
	}
	if dot < 0 {
		fromB = -fromB
	}
	var q [4]float64
	for i := range q {
		q[i] = fromA*a[i] + fromB*b[i]
	}
	if length := math.Sqrt(q[0]*q[0] + q[1]*q[1] + q[2]*q[2] + q[3]*q[3]); length > 0 {
		for i := range q {
			q[i] /= length
		}
	}
	return q
}
