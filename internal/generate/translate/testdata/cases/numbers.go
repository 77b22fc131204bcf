// Package cases holds the functions that translate_test.go runs in Go and in Node.
package cases

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"time"

	"github.com/tactus-netcode/tactus/clock"
)

type integer interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~int | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uint
}

var edges = []int64{0, 1, -1, 2, 7, -7, 127, -128, 255, 32767, -32768, 65535, math.MaxInt32, math.MinInt32, math.MaxUint32,
	1<<53 + 1, 1<<60 + 1<<36 + 1, math.MaxInt64, math.MinInt64, 0x123456789abcdef}

func operators[T integer]() (out []T) {
	for _, x := range edges {
		a := T(x)
		out = append(out, -a, ^a, a<<3, a>>3, a<<31, a>>31, a<<32, a>>40, a<<70)
		for _, y := range edges {
			b := T(y)
			out = append(out, a+b, a-b, a*b, a&b, a|b, a^b, a&^b, min(a, b), max(a, b), a<<uint8(y), a>>uint64(y))
			if b != 0 {
				out = append(out, a/b, a%b)
			}
		}
		a++
		a *= 3
		a -= 100
		out = append(out, a/7, a%7)
		a %= 50
		out = append(out, a)
	}
	return out
}

func SameSignedOperators() ([]int8, []int16, []int32, []int64) {
	return operators[int8](), operators[int16](), operators[int32](), operators[int64]()
}

func SameUnsignedOperators() ([]uint8, []uint16, []uint32, []uint64) {
	return operators[uint8](), operators[uint16](), operators[uint32](), operators[uint64]()
}

func conversions[T integer](out []int64, floats []float64) ([]int64, []float64) {
	for _, x := range edges {
		a := T(x)
		out = append(out, int64(int8(a)), int64(uint8(a)), int64(int16(a)), int64(uint16(a)), int64(int32(a)), int64(uint32(a)), int64(uint64(a)>>1))
		floats = append(floats, float64(a), float64(float32(a)))
	}
	return out, floats
}

func SameConversions() (out []int64, floats []float64) {
	out, floats = conversions[int8](out, floats)
	out, floats = conversions[uint16](out, floats)
	out, floats = conversions[int32](out, floats)
	out, floats = conversions[uint32](out, floats)
	out, floats = conversions[int64](out, floats)
	return conversions[uint64](out, floats)
}

func SameInts() (out []int) {
	for _, a := range []int{0, 5, -5, 1 << 40, -1<<40 - 3} {
		out = append(out, -a, ^a, a<<4, a>>2, a>>70, a*0, a*-1, a/7, a%5)
		for _, b := range []int{1, -1, 5, -9, 1<<35 + 1} {
			out = append(out, a+b, a-b, a/b, a%b, a&b, a|b, a^b, a&^b)
		}
	}
	half := -0.5
	return append(out, int(half), int(uint8(half)), int(int64(half*9)))
}

func SameFloat32() (out []float32) {
	x := float32(0.1)
	for range 50 {
		x = x*1.7 + 0.3/x - 0.01
		x /= 1.3
		x++
		out = append(out, x, -x, float32(math.Sqrt(float64(x))))
	}
	return out
}

func SameSignsOfZero() []float64 {
	zero := 0.0
	return []float64{-zero, min(zero, -zero), max(-zero, zero), 1 / -zero, min(zero/zero, 1), - -zero, -0.0, float64(-int(zero))}
}

func samples() []float64 {
	all := []float64{0, math.Copysign(0, -1), 1, -1, 0.5, -0.5, 1.5, 2.5, -2.5, 0.49999999999999994, 1e9, 1e15 + 0.5, 1e22, -1e300,
		1e-300, math.Pi, math.Inf(1), math.Inf(-1), math.NaN(), 5e-324, 1e-310}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 600 {
		all = append(all, math.Ldexp(random.Float64()-0.5, i%40-15))
	}
	return all
}

func SameMath() (out []float64) {
	unary := []func(float64) float64{math.Sin, math.Cos, math.Tan, math.Asin, math.Acos, math.Atan, math.Sqrt, math.Cbrt, math.Abs,
		math.Floor, math.Ceil, math.Trunc, math.Round, math.RoundToEven, math.Log1p, math.Expm1, math.Atanh, math.Logb, math.Exp2}
	binary := []func(float64, float64) float64{math.Hypot, math.Atan2, math.Mod, math.Remainder, math.Max, math.Min, math.Dim, math.Nextafter}
	all := samples()
	for i, x := range all {
		for _, f := range unary {
			out = append(out, f(x))
		}
		for _, f := range binary {
			out = append(out, f(x, all[i*7%len(all)]), f(x, all[i%19]))
		}
		sin, cos := math.Sincos(x)
		whole, part := math.Modf(x)
		fraction, exponent := math.Frexp(x)
		out = append(out, sin, cos, whole, part, fraction, float64(exponent), math.Pow10(i-320), math.FMA(x, x, -1))
	}
	return out
}

func SameHugeAngles() (out []float64) {
	// No float64 lies nearer to a multiple of π/2 than the first.
	angles := []float64{math.Ldexp(6381956970095103, 797), math.Ldexp(6381956970095103, 796), 1 << 29, math.MaxFloat64}
	random := rand.New(rand.NewPCG(3, 4))
	for exponent := 29; exponent < 1024; exponent++ {
		angles = append(angles, math.Ldexp(1+random.Float64(), exponent), math.Ldexp(math.Pi/4, exponent), float64(exponent<<20)*math.Pi)
	}
	for _, x := range angles {
		out = append(out, math.Sin(x), math.Cos(-x), math.Tan(x))
	}
	return out
}

func SameLogarithms() (out []float64) {
	for _, x := range samples() {
		if x <= 0 || x > 1e-305 {
			out = append(out, math.Log(x), math.Log2(x), math.Log10(x), math.Asinh(x), math.Acosh(x))
		}
	}
	return out
}

// ThrowsLogarithmOfSubnormal: depends on the processor
func ThrowsLogarithmOfSubnormal() float64 { return math.Log(1e-310) }

// Exp is assembly on amd64, so it and what follows it agree in all but the last places.
func SameExpNearly() (out []float32) {
	for x := -20.0; x < 20; x += 0.37 {
		out = append(out, float32(math.Exp(x)), float32(math.Pow(1.5, x)), float32(math.Tanh(x)), float32(math.Sinh(x)))
	}
	return out
}

func SameBits() (out []int, wide []uint64) {
	for _, x := range edges {
		u := uint64(x)
		out = append(out, bits.Len64(u), bits.OnesCount64(u), bits.TrailingZeros64(u), bits.TrailingZeros32(uint32(u)), bits.LeadingZeros16(uint16(u)),
			bits.OnesCount32(uint32(u)), int(bits.Reverse8(uint8(u))), int(bits.RotateLeft32(uint32(u), 5)), int(bits.RotateLeft32(uint32(u), -5)),
			bits.Len(uint(uint32(u))), int(bits.RotateLeft8(uint8(u), -3)), int(bits.RotateLeft16(uint16(u), -3)))
		hi, lo := bits.Mul64(u, u+3)
		quotient, rest := bits.Div64(5, u, 77)
		wide = append(wide, hi, lo, quotient, rest, bits.Reverse64(u), bits.RotateLeft64(u, 13), bits.RotateLeft64(u, -13), bits.ReverseBytes64(u))
	}
	return out, wide
}

func SameTimes() ([]time.Duration, []float64, clock.NetworkTime, clock.Tick) {
	d := 1234567891 * time.Nanosecond
	t := clock.NetworkTime(5 * time.Second).Add(d)
	return []time.Duration{d.Round(time.Millisecond), d.Truncate(time.Second), (-d).Abs(), t.Sub(7), time.Duration(0.37 * float64(d))},
		[]float64{d.Seconds(), d.Minutes(), t.Milliseconds(), float64(d.Milliseconds())}, t.Add(math.MaxInt64), clock.Tick(3).Add(-9)
}

// ThrowsIntByAddition: passed 2^53
func ThrowsIntByAddition() int {
	n := 1<<53 - 1
	return n + 2
}

// ThrowsIntByProduct: passed 2^53
func ThrowsIntByProduct() int {
	n := 1 << 40
	return n * n
}

// ThrowsUintBelowZero: a uint has left
func ThrowsUintBelowZero() uint {
	var n uint
	n--
	return n
}

// ThrowsFloatOutOfRange: out of range for its integer type
func ThrowsFloatOutOfRange() int32 {
	x := 3e9
	return int32(x)
}

// ThrowsNaNToInteger: out of range for its integer type
func ThrowsNaNToInteger() int64 { return int64(math.NaN()) }

// ThrowsSignOfNaN: the bits of a NaN
func ThrowsSignOfNaN() bool {
	zero := 0.0
	return math.Signbit(zero / zero)
}

func PanicsDividingByZero() int32 {
	var zero int32
	return 1 / zero
}

func PanicsShiftingBackwards() int32 {
	n := -1
	return 1 << n
}
