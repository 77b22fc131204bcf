// Package geometry is a game's own package of helpers.
package geometry

import (
	"cmp"
	"math"
)

type Vec struct {
	X, Y float64 `tactus:"lerp"`
}

var Zero Vec

func Heading(angle float64) Vec {
	sin, cos := math.Sincos(angle)
	return Vec{cos, sin}
}

func (v Vec) Add(o Vec) Vec       { return Vec{v.X + o.X, v.Y + o.Y} }
func (v Vec) Sub(o Vec) Vec       { return v.Add(o.Scale(-1)) }
func (v Vec) Scale(k float64) Vec { return Vec{v.X * k, v.Y * k} }
func (v Vec) Dot(o Vec) float64   { return v.X*o.X + v.Y*o.Y }
func (v Vec) Len() float64        { return math.Hypot(v.X, v.Y) }

func (v Vec) Unit() (unit Vec, ok bool) {
	if v == Zero {
		return
	}
	return v.Scale(1 / v.Len()), true
}

func (v *Vec) Limit(most float64) {
	if length := v.Len(); length > most {
		*v = v.Scale(most / length)
	}
}

type Circle struct {
	Centre Vec
	Radius float64
}

func Clamp[T cmp.Ordered](x, low, high T) T { return min(max(x, low), high) }
