package state

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
)

type tree struct {
	Children []tree `tactus:"len=2"`
}

func TestDeclarationIsRefusedWithTheFieldsName(t *testing.T) {
	type mixedQuat struct {
		X, Y, Z float64
		W       float64 `tactus:"lerp"`
	}
	type hiddenQuat struct {
		X, Y, Z float64
		W       float64 `tactus:"owner"`
	}
	type secret struct {
		N int `tactus:"owner"`
	}
	type untagged struct {
		n int `tactus:"lerp"` //nolint:unused // only its declaration is under test
	}
	for _, c := range []struct {
		value any
		tag   string
		use   Use
		cause string
	}{
		{new(int), "", AsEntity, "*int is not supported"},
		{make(chan int), "", AsEntity, "not supported"},
		{func() {}, "", AsEntity, "not supported"},
		{1i, "", AsEntity, "not supported"},
		{uintptr(0), "", AsEntity, "not supported"},
		{unsafe.Pointer(nil), "", AsEntity, "not supported"},
		{[1]any{}, "", AsEntity, "not supported"},
		{time.Time{}, "", AsEntity, "use clock.WallMillis"},
		{clock.Instant(0), "", AsEntity, "use clock.NetworkTime"},
		{tree{}, "", AsEntity, "contains itself"},
		{[]int{}, "", AsEntity, "needs a bound"},
		{map[int]int{}, "", AsEntity, "needs a bound"},
		{map[float64]int{}, "len=2", AsEntity, "keys must be"},
		{map[time.Duration]int{}, "len=2", AsEntity, "keys must be"},
		{[]struct{}{}, "len=2", AsEntity, "no exported fields"},
		{[0]int{}, "", AsEntity, "length must be"},
		{[MaxFields + 1]bool{}, "", AsEntity, "use a slice"},
		{untagged{}, "", AsEntity, "not exported"},
		{0.0, "smooth", AsEntity, "the options are lerp"},
		{0.0, "lerp=1", AsEntity, "takes no value"},
		{0.0, "lerp,angle", AsEntity, "conflicts"},
		{0.0, "step", AsEntity, "needs a number"},
		{0.0, "step=NaN", AsEntity, "needs a number"},
		{0.0, "step=0", AsEntity, "above zero"},
		{0.0, "step=1e-20", AsEntity, "step must be"},
		{0.0, "name=", AsEntity, "needs a value"},
		{0.0, "name=other", AsEntity, "is taken"},
		{0.0, "name=__proto__", AsEntity, "is taken"},
		{0, "lerp", AsEntity, "need floats"},
		{[3]float64{}, "quat", AsEntity, "four floats"},
		{mixedQuat{}, "quat", AsEntity, "four floats"},
		{hiddenQuat{}, "quat", AsEntity, "four floats"},
		{"", "max=3", AsInput, "is len="},
		{0, "min=2,max=1", AsInput, "min is above max"},
		{0.0, "step=1,min=0.2,max=0.8", AsInput, "no step lies"},
		{0, "len=3", AsEntity, "len= needs"},
		{"", "len=1.5", AsEntity, "whole number"},
		{"", "len=1e9", AsEntity, "length must be"},
		{0.0, "vel=Other", AsEntity, "needs lerp"},
		{0.0, "lerp,vel=Missing", AsEntity, "no such field"},
		{0.0, "lerp,vel=Secret", AsEntity, "viewers cannot see"},
		{vector{}, "lerp,vel=Other", AsEntity, "same shape"},
		{0.0, "axis=z", AsEntity, "x or y"},
		{0.0, "axis=x,owner", AsEntity, "not on an axis"},
		{0, "owner", AsShared, "only in an entity"},
		{[]secret{}, "len=2", AsEntity, "outside slices"},
		{false, "press", AsEntity, "only in an input"},
		{0, "hold", AsPayload, "only in an input"},
		{0, "press", AsInput, "needs a bool"},
		{false, "press,hold", AsInput, "excludes hold"},
	} {
		fields := []reflect.StructField{
			{Name: "Other", Type: reflect.TypeFor[float64]()},
			{Name: "Culprit", Type: reflect.TypeOf(c.value), Tag: reflect.StructTag(fmt.Sprintf("tactus:%q", c.tag))},
		}
		if c.use == AsEntity {
			fields = append(fields, reflect.StructField{Name: "Secret", Type: fields[0].Type, Tag: `tactus:"owner"`})
		}
		_, err := Describe(reflect.StructOf(fields), c.use)
		if got := fmt.Sprint(err); !strings.Contains(got, "Culprit") || !strings.Contains(got, c.cause) {
			t.Errorf("%T `%s`: got %v, want the field's name and %q", c.value, c.tag, err, c.cause)
		}
	}
}

func TestNamesAndTagsAsPeopleWriteThem(t *testing.T) {
	type names struct {
		HP, ReadyAt, OwnerID, HTTPCode, IDs, X2 int
		Renamed                                 float64 `tactus:" Lerp , step = 0.5, name=r,"`
		Skipped                                 func()  `tactus:"-"`
		private                                 *int    //nolint:unused // only its declaration is under test
	}
	var got []string
	fields := described[names](AsEntity).Fields
	for _, f := range fields {
		got = append(got, f.Name)
	}
	if want := "hp readyAt ownerId httpCode ids x2 r"; strings.Join(got, " ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
	if last := fields[len(fields)-1]; last.Blend != Lerp || last.Step != 0.5 {
		t.Errorf("a loosely written tag gave %+v", last)
	}
}
