package order

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestQueueActsAsASlice(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var q Queue[int]
		var model []int
		for v, n := range rapid.SliceOfN(rapid.IntRange(-9, 9), 50, 200).Draw(t, "moves") {
			if n >= 0 || len(model) == 0 {
				at := min(max(n, 0), len(model))
				q.Insert(at, v)
				model = slices.Insert(model, at, v)
			} else if got := q.Pop(); got != model[0] {
				t.Fatalf("popped %d from %v", got, model)
			} else {
				model = model[1:]
			}
			if !slices.Equal(q.Items(), model) {
				t.Fatalf("holds %v, want %v", q.Items(), model)
			}
		}
	})
}
