// Driver prints what each case returns, as main.ts does. The test adds a file that lists them.
package main

import (
	"fmt"
	"math"
	"reflect"
	"strings"
)

var all []any

func main() {
	for _, f := range all {
		fmt.Println(run(f))
	}
}

func run(f any) (line string) {
	defer func() {
		if recover() != nil {
			line = "panic"
		}
	}()
	var words []string
	for _, result := range reflect.ValueOf(f).Call(nil) {
		words = show(words, result)
	}
	return strings.Join(words, " ")
}

func show(words []string, v reflect.Value) []string {
	switch v.Kind() {
	case reflect.Array, reflect.Slice:
		for i := range v.Len() {
			words = show(words, v.Index(i))
		}
		return words
	case reflect.Int64:
		return append(words, fmt.Sprint(v.Int()))
	case reflect.Uint64:
		return append(words, fmt.Sprint(v.Uint()))
	case reflect.Bool, reflect.String:
		return append(words, fmt.Sprint(v))
	}
	x := v.Convert(reflect.TypeFor[float64]()).Float()
	if math.IsNaN(x) {
		return append(words, "NaN")
	}
	return append(words, fmt.Sprintf("%x", math.Float64bits(x)))
}
