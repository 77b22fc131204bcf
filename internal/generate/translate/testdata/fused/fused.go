// Fused prints where a ball is after each of 30 steps. It imports little, since it is built for a processor of its own.
package main

import "math"

func main() {
	for _, position := range Flight() {
		println(math.Float64bits(position))
	}
}

func Flight() (positions [60]float64) {
	x, y, vx, vy := 900.1, -400.7, 310.3, 120.9
	for i := range 30 {
		heading := math.Atan2(vy, vx) + 0.07
		vx += (math.Cos(heading)*2600 - vx*1.3) * (1.0 / 30)
		vy += (math.Sin(heading)*2600 - vy*1.3) * (1.0 / 30)
		x += vx * (1.0 / 30)
		y += vy * (1.0 / 30)
		positions[2*i] = x
		positions[2*i+1] = y
	}
	return positions
}
