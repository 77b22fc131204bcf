package state

import (
	"fmt"
	"math"
	"math/bits"
	"reflect"
	"unsafe"
)

// A number says how one bool, integer or float is read, rounded and packed. Between those steps every number is a
// float64, as it is in TypeScript. Products are converted explicitly, which forbids a fused multiply-add, so that
// every host rounds alike.
type number struct {
	goKind       reflect.Kind
	boolean      bool
	single       bool    // a float32
	wraps        bool    // an angle, brought into -π to π
	nanos        bool    // nanoseconds in Go, milliseconds here
	truncates    bool    // it is rounded towards zero, as on a member's grid
	stepsPerUnit float64 // steps in 1, or zero for a float that travels whole
	low, high    float64 // the declared range
}

// A precision says how finely numbers travel.
type precision int

const (
	// declared is by each field's own step.
	declared precision = iota
	// whole keeps every bit of a float, and every nanosecond of a time.
	whole
	// gridded is whole, but for the floats that have a member's grid.
	gridded
)

// A member's grid is its field's step, halved gridHalvings times. It stops at finestGrid, which leaves a range of a
// million units either way.
const (
	gridHalvings = 14
	finestGrid   = 1e-9
)

// gridSlack is the share by which a value may fall short of a point of the grid, and still count as on it. Without it
// the error of arithmetic such as x+a-a would move a body at rest.
const gridSlack = 1e-12

// hasGrid leaves out a float32, which could not hold the grid's values, and angles, which may grow without bound.
func (t *Type) hasGrid() bool {
	return t.Kind == Float && t.Step != 0 && !t.Single && t.Blend != Angle && t.Blend != Quat
}

func gridStepsPerUnit(step float64) float64 {
	stepsPerUnit := 1 / step
	for i := 0; i < gridHalvings && 2*stepsPerUnit <= 1/finestGrid; i++ {
		stepsPerUnit *= 2
	}
	return stepsPerUnit
}

func numberOf(t *Type, p precision) number {
	n := number{boolean: t.Kind == Bool, single: t.Single, nanos: t.Kind == Int && t.Step != 0, low: math.Inf(-1), high: math.Inf(1)}
	if t.goType != nil {
		n.goKind = t.goType.Kind()
	}
	switch {
	case t.Kind != Float && t.Step == 0:
		n.stepsPerUnit = 1
	case p == gridded && t.hasGrid():
		n.stepsPerUnit = gridStepsPerUnit(t.Step)
		n.truncates = true
	case p == declared && t.Step != 0:
		n.stepsPerUnit = 1 / t.Step
		n.wraps = t.Blend == Angle
	}
	if t.Range != nil {
		n.low, n.high = t.Range[0], t.Range[1]
	}
	if t.Range != nil && n.stepsPerUnit != 0 {
		// Clamping must land on a step, or the value would change again on the wire. Adding zero turns -0 into 0.
		n.low = math.Ceil(float64(n.low*n.stepsPerUnit)-1e-6)/n.stepsPerUnit + 0
		n.high = math.Floor(float64(n.high*n.stepsPerUnit)+1e-6) / n.stepsPerUnit
	}
	if n.single && n.stepsPerUnit == 0 {
		// Otherwise a float32 of 0.1 would lie above max=0.1.
		n.low, n.high = float64(float32(n.low)), float64(float32(n.high))
	}
	return n
}

func (n *number) load(p unsafe.Pointer) float64 {
	switch n.goKind {
	case reflect.Float64:
		return *(*float64)(p)
	case reflect.Float32:
		return float64(*(*float32)(p))
	case reflect.Int:
		return float64(*(*int)(p))
	case reflect.Int8:
		return float64(*(*int8)(p))
	case reflect.Int16:
		return float64(*(*int16)(p))
	case reflect.Int32:
		return float64(*(*int32)(p))
	case reflect.Int64:
		if n.nanos {
			return n.toMillis(*(*int64)(p))
		}
		return float64(*(*int64)(p))
	case reflect.Uint:
		return float64(*(*uint)(p))
	case reflect.Uint16:
		return float64(*(*uint16)(p))
	case reflect.Uint32:
		return float64(*(*uint32)(p))
	case reflect.Uint64:
		return float64(*(*uint64)(p))
	default:
		return float64(*(*uint8)(p))
	}
}

func (n *number) store(p unsafe.Pointer, v float64) {
	switch n.goKind {
	case reflect.Float64:
		*(*float64)(p) = v
	case reflect.Float32:
		*(*float32)(p) = float32(v)
	case reflect.Bool:
		*(*bool)(p) = v != 0
	case reflect.Int, reflect.Uint:
		*(*int)(p) = int(v)
	case reflect.Int8, reflect.Uint8:
		*(*int8)(p) = int8(int64(v))
	case reflect.Int16, reflect.Uint16:
		*(*int16)(p) = int16(int64(v))
	case reflect.Int32, reflect.Uint32:
		*(*int32)(p) = int32(int64(v))
	default:
		if n.nanos {
			*(*int64)(p) = n.toNanos(v)
		} else {
			*(*int64)(p) = int64(v)
		}
	}
}

// toMillis keeps whole microseconds of a time that is quantised. A float64 of milliseconds holds every nanosecond of
// the others for 99 days, and whole milliseconds for 18 years.
func (n *number) toMillis(nanos int64) float64 {
	if n.stepsPerUnit != 0 {
		return float64(nanos/1000) / 1000
	}
	return float64(nanos) / 1e6
}

func (n *number) toNanos(millis float64) int64 {
	if n.stepsPerUnit != 0 {
		return n.steps(millis) * 1000
	}
	wholeMillis := math.Floor(millis)
	return int64(wholeMillis)*1e6 + int64(math.Floor(float64((millis-wholeMillis)*1e6)+0.5))
}

// round returns the nearest value that the wire can carry. Halves go up, negative ones too. On a member's grid it goes
// towards zero instead, so that friction takes a speed all the way there.
func (n *number) round(v float64) (float64, error) {
	if !isFinite(v) {
		return 0, errNotFinite
	}
	if n.stepsPerUnit == 0 {
		return v, nil
	}
	if n.wraps {
		v = wrapAngle(v)
	}
	steps := math.Floor(float64(v*n.stepsPerUnit) + 0.5)
	if math.Abs(steps) > MaxSteps {
		return 0, fmt.Errorf("is %g, which is more than %g steps from zero", v, MaxSteps)
	}
	if n.truncates && math.Abs(steps/n.stepsPerUnit) > float64(math.Abs(v)*(1+gridSlack)) {
		steps -= math.Copysign(1, steps)
	}
	return steps / n.stepsPerUnit, nil
}

func (n *number) steps(v float64) int64 { return int64(math.Floor(float64(v*n.stepsPerUnit) + 0.5)) }

func (n *number) clamp(v float64) float64 { return max(n.low, min(v, n.high)) }

// write packs a rounded value as a delta from base, which the reader holds.
func (n *number) write(w *Writer, v, base float64) {
	switch {
	case n.boolean:
		w.Bool(v != 0)
	case n.stepsPerUnit != 0:
		w.Int(n.steps(v) - n.steps(base))
	default:
		raw, size := n.raw(v)
		// A float that moves keeps its sign, its exponent and its leading digits, so only its low bytes travel.
		if base != 0 {
			old, _ := n.raw(base)
			size = uint(bits.Len64(raw^old|1)+7) / 8
			w.Bits(uint64(size-1), 3)
		}
		low := min(size, 4) * 8
		w.Bits(raw&(1<<low-1), low)
		w.Bits(raw>>32&(1<<(size*8-low)-1), size*8-low)
	}
}

// raw returns a float's IEEE 754 form, and its size in bytes.
func (n *number) raw(v float64) (raw uint64, size uint) {
	if n.single {
		return uint64(math.Float32bits(float32(v))), 4
	}
	return math.Float64bits(v), 8
}

func (n *number) read(r *Reader, base float64) float64 {
	switch {
	case n.boolean:
		return float64(r.Bits(1))
	case n.stepsPerUnit != 0:
		return n.atSteps(r, n.steps(base)+r.Int())
	}
	raw, size := n.raw(base)
	if base != 0 {
		size = uint(r.Bits(3)) + 1
	}
	low := min(size, 4) * 8
	raw = raw>>(size*8)<<(size*8) | r.Bits(low) | r.Bits(size*8-low)<<32
	if n.single {
		return float64(math.Float32frombits(uint32(raw)))
	}
	return math.Float64frombits(raw)
}

// atSteps returns the value of a count of steps that has been read.
func (n *number) atSteps(r *Reader, steps int64) float64 {
	if math.Abs(float64(steps)) > MaxSteps {
		r.fail("a number is more than %g steps from zero", MaxSteps)
		return 0
	}
	return float64(steps) / n.stepsPerUnit
}

// identical tells 0 from -0, as a step can.
func identical(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }

// isFinite reports whether v is neither NaN nor infinite. Either of those less itself is NaN, and one subtraction is
// cheaper than math.IsNaN and math.IsInf on a path that every field takes in every tick.
func isFinite(v float64) bool { return v-v == 0 }

// wrapAngle brings an angle into -π to π.
func wrapAngle(v float64) float64 {
	const turn = 2 * math.Pi
	return v - float64(turn*math.Floor(v/turn+0.5))
}
