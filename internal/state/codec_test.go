package state

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"unsafe"

	"pgregory.net/rapid"
)

func TestBitsRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		numbers := rapid.SliceOf(rapid.Int64Range(-2*MaxSteps, 2*MaxSteps)).Draw(t, "numbers")
		var w Writer
		for _, n := range numbers {
			w.Int(n)
			w.Bool(n%2 == 0)
		}
		r := NewReader(w.Bytes())
		for _, n := range numbers {
			if got, even := r.Int(), r.Bool(); got != n || even != (n%2 == 0) {
				t.Fatalf("read %d and %v for %d", got, even, n)
			}
		}
		if err := r.Finish(); err != nil {
			t.Fatal(err)
		}
	})
}

func TestPayloadRoundTrips(t *testing.T) {
	codec := NewCodec(letterType)
	rapid.Check(t, func(t *rapid.T) {
		sent := drawn(t).value(letterType).Interface().(letter)
		b, err := codec.Marshal(unsafe.Pointer(&sent))
		var got letter
		if err = errors.Join(err, codec.Unmarshal(b, unsafe.Pointer(&got)), codec.Unmarshal(b, nil)); err != nil {
			t.Fatal(err)
		}
		sent.Half = math.Floor(sent.Half + 0.5)
		for i, p := range sent.Route {
			sent.Route[i] = vector{math.Floor(2*p.X+0.5) / 2, math.Floor(2*p.Y+0.5) / 2}
		}
		if !reflect.DeepEqual(got, sent) {
			t.Fatalf("got  %+v\nwant %+v", got, sent)
		}
		if again, _ := codec.Marshal(unsafe.Pointer(&got)); !bytes.Equal(again, b) {
			t.Fatalf("the same value packed as %x and %x", b, again)
		}
		for _, bad := range [][]byte{b[:len(b)-1], append(b, 0)} {
			if err := codec.Unmarshal(bad, nil); !errors.Is(err, ErrMalformed) {
				t.Fatalf("%d bytes in place of %d: %v", len(bad), len(b), err)
			}
		}
	})
}

func TestHalvesRoundUp(t *testing.T) {
	l := NewLayout(rockType, Viewed)
	for _, c := range [][2]float64{{0.25, 0.5}, {-0.25, 0}, {-0.75, -0.5}, {0.75, 1}, {-0.26, -0.5}, {-0.1, 0}} {
		got := load[rock](l, capture(t, l, rock{X: c[0]})).X
		if math.Float64bits(got) != math.Float64bits(c[1]) {
			t.Errorf("%v in steps of 0.5 is %v, want %v", c[0], got, c[1])
		}
	}
}

func TestPayloadThatCannotTravelNamesItsField(t *testing.T) {
	for want, v := range map[string]letter{
		"Text has 17 bytes":       {Text: strings.Repeat("a", 17)},
		"Text is not valid UTF-8": {Text: "\xff"},
		"Half is NaN":             {Half: math.NaN()},
		"Half is 1e+16":           {Half: 1e16},
		"Route has 3 elements":    {Route: make([]vector, 3)},
		"Route field Y is NaN":    {Route: []vector{{Y: math.Inf(1)}}},
		"Rows has 3 elements":     {Rows: map[uint8][]float64{1: nil, 2: nil, 3: nil}},
	} {
		if _, err := NewCodec(letterType).Marshal(unsafe.Pointer(&v)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestRangeHoldsInBothDirectionsAndIncludesItsEnds(t *testing.T) {
	type loose struct{ Pull float32 }
	type strict struct {
		Pull float32 `tactus:"min=-0.1,max=0.1"`
	}
	codec := NewCodec(described[strict](AsPayload))
	for pull, ok := range map[float32]bool{0.1: true, -0.1: true, 0.1001: false, -0.1001: false} {
		_, sendErr := codec.Marshal(unsafe.Pointer(&strict{pull}))
		b, _ := NewCodec(described[loose](AsPayload)).Marshal(unsafe.Pointer(&loose{pull}))
		if readErr := codec.Unmarshal(b, nil); (sendErr == nil) != ok || (readErr == nil) != ok {
			t.Errorf("%v: sending gave %v and reading %v", pull, sendErr, readErr)
		}
	}
}
