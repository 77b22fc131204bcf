package randomsteps

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/tactus-netcode/tactus/internal/state"
)

// scales are the sizes of random floats. Mixing them brings things near each other, and gives exact zeros.
var scales = []float64{0, 1, 30, 30, 1000}

// fields returns the indexes of a struct's fields that travel. It remembers them, since reading tags is slow.
func (r *recorder) fields(t reflect.Type) []int {
	indexes, known := r.travelling[t]
	if known {
		return indexes
	}
	for i := range t.NumField() {
		if _, travels := state.WireName(t.Field(i)); travels {
			indexes = append(indexes, i)
		}
	}
	r.travelling[t] = indexes
	return indexes
}

func (r *recorder) fill(t *state.Type, v reflect.Value) {
	switch t.Kind {
	case state.Bool:
		v.SetBool(r.random.IntN(2) == 0)
	case state.String:
		v.SetString(strings.Repeat("a", r.random.IntN(4)))
	case state.Int, state.Float:
		v.Set(r.scalar(t).Convert(v.Type()))
	case state.Struct:
		for i, index := range r.fields(v.Type()) {
			r.fill(t.Fields[i], v.Field(index))
		}
	case state.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for range r.random.IntN(3) {
			key := reflect.New(v.Type().Key()).Elem()
			elem := reflect.New(v.Type().Elem()).Elem()
			r.fill(t.Key, key)
			r.fill(t.Elem, elem)
			v.SetMapIndex(key, elem)
		}
	case state.Slice:
		length := r.random.IntN(min(t.Len, 16) + 1)
		v.Set(reflect.MakeSlice(v.Type(), length, length))
		fallthrough
	case state.Array:
		for i := range v.Len() {
			r.fill(t.Elem, v.Index(i))
		}
	}
}

func (r *recorder) scalar(t *state.Type) reflect.Value {
	switch {
	case t.Kind == state.Int && t.Step != 0:
		// A cooldown may end just before the step, with it, or just after.
		offset := time.Duration(r.random.IntN(5)-3) * time.Duration(r.random.IntN(1e9))
		if t.Unit == "duration" {
			return reflect.ValueOf(offset)
		}
		return reflect.ValueOf(r.now + offset)
	case t.Kind == state.Int && r.tame:
		return reflect.ValueOf(int64(max(t.Range[0], min(float64(r.random.IntN(2)), t.Range[1]))))
	case t.Kind == state.Int:
		return reflect.ValueOf(int64(max(t.Range[0], min(float64(r.random.IntN(6)-2), t.Range[1]))))
	}
	x := scales[r.random.IntN(len(scales))] * (2*r.random.Float64() - 1)
	if t.Range != nil {
		x = max(t.Range[0], min(x, t.Range[1]))
	}
	return reflect.ValueOf(x)
}

// value records a value. A string is known by its length, and a map's entries are in the order of their keys.
func (r *recorder) value(t *state.Type, v reflect.Value) {
	switch t.Kind {
	case state.Struct:
		for i, index := range r.fields(v.Type()) {
			r.value(t.Fields[i], v.Field(index))
		}
	case state.Map:
		r.number(float64(v.Len()))
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return cmp.Compare(inPageUnits(t.Key, a), inPageUnits(t.Key, b)) })
		for _, key := range keys {
			r.value(t.Key, key)
			r.value(t.Elem, v.MapIndex(key))
		}
	case state.Array, state.Slice:
		r.number(float64(v.Len()))
		for i := range v.Len() {
			r.value(t.Elem, v.Index(i))
		}
	default:
		r.number(inPageUnits(t, v))
	}
}

func inPageUnits(t *state.Type, v reflect.Value) float64 {
	switch {
	case t.Kind == state.String:
		return float64(v.Len())
	case t.Kind == state.Bool && v.Bool():
		return 1
	case t.Kind == state.Bool:
		return 0
	case t.Kind == state.Int && t.Step != 0:
		return float64(v.Int()) / 1e6
	}
	return v.Convert(reflect.TypeFor[float64]()).Float()
}
