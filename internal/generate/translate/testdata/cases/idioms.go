package cases

import (
	"fmt"
	"maps"
	"slices"
)

type keys uint

const (
	leftKey keys = 1 << iota
	rightKey
	jumpKey
)

func SameClearingFlags() []keys {
	held := leftKey | rightKey | jumpKey | 1<<40
	released := rightKey
	out := []keys{held & ^released, held & ^(1 << released), held & ^(leftKey | jumpKey)}
	held &= ^jumpKey
	held &= ^released
	return append(out, held)
}

func SameInsertion() (out []float64) {
	var ranking []vec
	for i := range 9 {
		entry := vec{float64(i * 5 % 7), float64(i)}
		place, _ := slices.BinarySearchFunc(ranking, entry, func(a, b vec) int { return int(a.X - b.X) })
		ranking = slices.Insert(ranking, place, entry)
		ranking[0].Y++
	}
	ranking = slices.Insert(ranking, 2, ranking[1:4]...)
	ranking = slices.Insert(ranking, 1)
	for i := range ranking {
		ranking[i].X += float64(i)
		out = append(out, ranking[i].X, ranking[i].Y)
	}
	return out
}

func SameInsertionSharesOnlyIfThereIsRoom() ([]int, []int, []int, []int) {
	roomy := []int{1, 2, 3, 4}
	full := []int{1, 2}
	inPlace := slices.Insert(roomy[:2], 1, 9)
	moved := slices.Insert(full, 0, 9)
	return roomy, inPlace, full, moved
}

// ThrowsReadAfterInsertion: may or may not have moved
func ThrowsReadAfterInsertion() int {
	grown := append([]int{1}, 2)
	_ = slices.Insert(grown, 0, 3)
	return grown[0]
}

func PanicsInsertingPastTheEnd() []int { return slices.Insert(make([]int, 1, 4), 2, 9) }

func SameSortedKeys() ([]int64, []string, int) {
	var none map[int]bool
	numbers := slices.Sorted(maps.Keys(map[int64]bool{10: true, -1: true, 9: false}))
	names := slices.Sorted(maps.Keys(map[string]int{"😀": 1, "\uff00": 2, "b": 3, "a": 4}))
	return numbers, names, len(slices.Sorted(maps.Keys(none)))
}

func RefusedUnsortedKeys() []int {
	return slices.Collect(maps.Keys(map[int]bool{})) // RefusedUnsortedKeys: maps.Keys
}

func PanicsWithAFormattedMessage() {
	held := jumpKey
	panic(fmt.Sprintf("no such key: %d", held))
}

func SameWithoutWhatAConstantTurnsOff() int {
	const debug = false
	count := 1
	if debug && count > 0 {
		fmt.Println(count)
	}
	if !debug || count > 1 {
		count++
	}
	if !debug && count > 2 {
		count++
	}
	return count
}
