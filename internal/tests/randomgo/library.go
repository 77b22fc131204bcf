package randomgo

import (
	"fmt"
	"regexp"
	"strings"
)

// exactMath lists the functions of one float64 that must agree in every bit.
var exactMath = strings.Fields(`
	Abs Ceil Floor Trunc Round RoundToEven Sqrt Cbrt Sin Cos Tan Asin Acos Atan Asinh Acosh Atanh
	Log2 Log1p Logb Exp2 Expm1 Erfinv`)

// libraryCalls lists calls of the standard library by the type of their results. A type in angle brackets stands for an
// expression of that type.
var libraryCalls = map[*typ][]string{
	float64Type: {
		"math.Atan2(<float64>, <float64>)", "math.Hypot(<float64>, <float64>)", "math.Mod(<float64>, <float64>)",
		"math.Remainder(<float64>, <float64>)", "math.Min(<float64>, <float64>)", "math.Max(<float64>, <float64>)",
		"math.Dim(<float64>, <float64>)", "math.Copysign(<float64>, lib.NotNaN(<float64>))", "math.Nextafter(<float64>, <float64>)",
		"math.FMA(<float64>, <float64>, <float64>)", "math.Ldexp(<float64>, int(<int8>))", "math.Pow10(int(<int8>))",
		"math.Float64frombits(<uint64>)", "math.Inf(<int>)", "math.NaN()",
		"math.Log(lib.Normal(<float64>))", "math.Log10(lib.Normal(<float64>))", "rand.New(rand.NewPCG(<uint64>, 1)).Float64()",
		"lib.PairOf(math.Modf(<float64>)).First", "lib.PairOf(math.Modf(<float64>)).Second", "lib.PairOf(math.Frexp(<float64>)).First",
		"lib.PairOf(math.Sincos(<float64>)).First", "lib.PairOf(math.Sincos(<float64>)).Second",
		"<time.Duration>.Seconds()", "<time.Duration>.Minutes()",
	},
	float32Type: {"math.Float32frombits(<uint32>)", "math.Nextafter32(<float32>, <float32>)"},
	boolType:    {"math.IsNaN(<float64>)", "math.IsInf(<float64>, <int>)", "math.Signbit(lib.NotNaN(<float64>))"},
	intType: {
		"bits.OnesCount8(<uint8>)", "bits.OnesCount32(<uint32>)", "bits.OnesCount64(<uint64>)", "bits.OnesCount(<uint>)",
		"bits.Len16(<uint16>)", "bits.Len64(<uint64>)", "bits.Len(<uint>)", "bits.LeadingZeros32(<uint32>)", "bits.LeadingZeros64(<uint64>)",
		"bits.TrailingZeros16(<uint16>)", "bits.TrailingZeros32(<uint32>)", "bits.TrailingZeros64(<uint64>)", "bits.TrailingZeros(<uint>)",
		"len(<string>)", "rand.New(rand.NewPCG(<uint64>, 2)).IntN(1000)", "math.Ilogb(<float64>)", "lib.PairOf(math.Frexp(<float64>)).Second",
	},
	uint8Type:  {"bits.Reverse8(<uint8>)", "bits.RotateLeft8(<uint8>, <int>)"},
	uint16Type: {"bits.Reverse16(<uint16>)", "bits.ReverseBytes16(<uint16>)", "bits.RotateLeft16(<uint16>, <int>)"},
	uint32Type: {
		"bits.Reverse32(<uint32>)", "bits.ReverseBytes32(<uint32>)", "bits.RotateLeft32(<uint32>, <int>)",
		"lib.PairOf(bits.Mul32(<uint32>, <uint32>)).First", "math.Float32bits(lib.NotNaN(<float32>))",
	},
	uint64Type: {
		"bits.Reverse64(<uint64>)", "bits.RotateLeft64(<uint64>, <int>)", "lib.PairOf(bits.Mul64(<uint64>, <uint64>)).First",
		"lib.PairOf(bits.Add64(<uint64>, <uint64>, 1)).Second", "bits.Rem64(<uint64>, <uint64>, lib.NonZero(<uint64>))",
		"math.Float64bits(lib.NotNaN(<float64>))",
	},
	int64Type:    {"<time.Duration>.Milliseconds()", "<time.Duration>.Microseconds()"},
	durationType: {"<time.Duration>.Abs()", "<time.Duration>.Round(<time.Duration>)", "<time.Duration>.Truncate(<time.Duration>)"},
}

// orderedCalls are generic. In them T is any ordered type.
var orderedCalls = map[*typ][]string{
	boolType: {"cmp.Less(<T>, <T>)", "slices.Contains(<[]T>, <T>)", "slices.Equal(<[]T>, <[]T>)", "slices.IsSorted(<[]T>)"},
	intType: {
		"cmp.Compare(<T>, <T>)", "slices.Index(<[]T>, <T>)", "slices.Compare(<[]T>, <[]T>)", "len(<[]T>)",
		"lib.PairOf(slices.BinarySearch(<[]T>, <T>)).First",
	},
}

var hole = regexp.MustCompile(`<(\[\])?[\w.]+>`)

// fill replaces each type in angle brackets by an expression. T is the type given.
func (g *generator) fill(pattern string, t *typ) string {
	return hole.ReplaceAllStringFunc(pattern, func(found string) string {
		switch found {
		case "<T>":
			return g.expression(t)
		case "<[]T>":
			return g.expression(g.sliceOf(t))
		}
		return g.expression(filter(scalarTypes, func(t *typ) bool { return "<"+t.name+">" == found })[0])
	})
}

// libraryCall calls math, math/bits, time, cmp or slices for a number or a bool.
func (g *generator) libraryCall(t *typ) string {
	from := t
	if isNumber(t) && g.chance(30) {
		from = pick(g, numberTypes)
	}
	if t.kind == floatKind && g.chance(70) {
		from = float64Type
	}
	text := g.choose(
		choice{when(from == float64Type, 6), func() string { return call("math."+pick(g, exactMath), g.expression(from)) }},
		choice{6, func() string { return g.fill(pick(g, libraryCalls[from]), nil) }},
		choice{4, func() string { return g.fill(pick(g, orderedCalls[from]), g.someType(isOrdered)) }},
		choice{when(isNumber(from), 1), func() string {
			return g.fill(g.oneOf("slices.Min(<[]T>)", "slices.Max(<[]T>)", "cmp.Or(<T>, <T>)"), from)
		}},
	)
	if from == t {
		return text
	}
	return g.conversion(text, from, t)
}

// inexactCall reports a function whose last places may differ. Nothing else uses the result.
func (g *generator) inexactCall() string {
	pattern := g.oneOf("math.Exp(<T>)", "math.Tanh(<T>)", "math.Pow(lib.Normal(<T>), <T>)", "math.Pow(lib.Normal(<T>), 1.5)")
	return fmt.Sprintf("o.Near(%d, %s)", g.next(), g.fill(pattern, float64Type))
}
