package football

import "math"

// A Vec is a place or a velocity. X grows to the right, and Y downwards.
type Vec struct{ X, Y float64 }

func (a Vec) plus(b Vec) Vec         { return Vec{a.X + b.X, a.Y + b.Y} }
func (a Vec) minus(b Vec) Vec        { return Vec{a.X - b.X, a.Y - b.Y} }
func (a Vec) times(k float64) Vec    { return Vec{a.X * k, a.Y * k} }
func (a Vec) dot(b Vec) float64      { return a.X*b.X + a.Y*b.Y }
func (a Vec) length() float64        { return math.Sqrt(a.dot(a)) }
func (a Vec) distance(b Vec) float64 { return a.minus(b).length() }

// towards returns the direction from a to b, of length 1. Two equal places get an arbitrary one.
func (a Vec) towards(b Vec) Vec {
	distance := a.distance(b)
	if distance == 0 {
		return Vec{0, 1}
	}
	return b.minus(a).times(1 / distance)
}

// capped shortens a to a length, if it is longer.
func (a Vec) capped(length float64) Vec { return a.times(length / max(length, a.length())) }

// clamped returns the nearest place that is no further from 0, 0 than x across and y down.
func (a Vec) clamped(x, y float64) Vec { return Vec{max(-x, min(a.X, x)), max(-y, min(a.Y, y))} }
