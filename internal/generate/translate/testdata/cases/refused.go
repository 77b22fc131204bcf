package cases

import (
	"fmt"
	"math"
	oldrand "math/rand"
	"math/rand/v2"
	"reflect"
	"slices"
	"sort"
	"strconv"
	"time"
	"unsafe"
)

func RefusedGoroutine() {
	go total() // RefusedGoroutine: goroutine
}

func RefusedChannel() int {
	return len(make(chan int)) // RefusedChannel: channel
}

func RefusedSelect() {
	select {} // RefusedSelect: channel
}

func RefusedDefer() { deferring() }

func deferring() {
	defer total() // RefusedDefer: defer
}

func RefusedRecover() {
	recover() // RefusedRecover: recover
}

func RefusedGoto() {
	goto end // RefusedGoto: goto
end:
}

func RefusedUnsafe() float64 {
	n := int64(1)
	return *(*float64)(unsafe.Pointer(&n)) // RefusedUnsafe: unsafe
}

func RefusedReflect() bool {
	return reflect.DeepEqual(1, 2) // RefusedReflect: reflect.DeepEqual
}

func RefusedFmt() {
	fmt.Println() // RefusedFmt: fmt.Println
}

func RefusedNow() int64 {
	return time.Now().Unix() // RefusedNow: time.Now
}

func RefusedRand() float64 {
	return rand.Float64() // RefusedRand: rand.Float64
}

func RefusedOldRand() int {
	return oldrand.Intn(3) // RefusedOldRand: rand.Intn
}

func RefusedMapRange() {
	for range costs { // RefusedMapRange: ranging over a map
	}
}

func RefusedInsideALibrary() []int {
	return slices.Replace([]int{1}, 0, 1, 2) // RefusedInsideALibrary: slices.Replace
}

func RefusedComplex() bool {
	c := 1i // RefusedComplex: complex
	return c == 0
}

func RefusedHugeInt() int {
	return math.MaxInt // RefusedHugeInt: 2^53
}

func RefusedFloatKey() int {
	return map[float64]int{}[1] // RefusedFloatKey: key
}

func RefusedScalarPointers() bool {
	var v vec
	return &v.X == &v.Y // RefusedScalarPointers: cannot be compared
}

func RefusedReadBesideCall() int {
	var c counter
	return int(c) + c.next() // RefusedReadBesideCall: leaves open
}

func RefusedReadBesideClosure() float64 {
	v := &vec{}
	move := func() float64 { v.scale(2); return 1 }
	v.X += move() // RefusedReadBesideClosure: leaves open
	return v.X
}

func RefusedIndexBesideCall() {
	s := make([]int, 3)
	i := 0
	s[i] = func() int { i++; return 1 }() // RefusedIndexBesideCall: leaves open
}

type mover interface{ move() float64 }

func (v *vec) move() float64 {
	*v = vec{1, 1}
	return 0
}

func RefusedReadBesideMethod() (vec, float64) {
	var v vec
	m := mover(&v)
	return v, m.move() // RefusedReadBesideMethod: leaves open
}

var (
	setInInit  float64
	tuned      = 1.0
	written    = 0
	edited     = []float64{1}
	aliased    = []vec{{}}
	sorted     = []int{2, 1}
	pointed    = vec{}
	registry   = map[string]int{}
	linked     string
	nextTicket = tickets()
	boxed      = mover(&vec{})
)

type holder struct{ items []vec }

func init() {
	setInInit = 3
	registry["a"] = 1
}

func onTheServer(h *holder, edit func([]float64)) {
	tuned = 2
	edit(edited)
	h.items = aliased
	sort.Ints(sorted)
	pointed.scale(2)
	boxed.move()
}

func elsewhere(h holder) {
	h.items[0].X = 1
	onTheServer(&h, func(s []float64) { s[0] = 2 })
}

func tickets() func() int {
	n := 0
	return func() int {
		n++ // RefusedStatefulClosure: changes what it has captured
		return n
	}
}

func RefusedSetInInit() float64 {
	return setInInit // RefusedSetInInit: may be written
}

func RefusedFilledInInit() int {
	return registry["a"] // RefusedFilledInInit: may be written
}

func RefusedWrittenByServer() float64 {
	return tuned // RefusedWrittenByServer: may be written
}

func RefusedWrite() {
	written++ // RefusedWrite: may be written
}

func RefusedWrittenByCallback() float64 {
	return edited[0] // RefusedWrittenByCallback: may be written
}

func RefusedWrittenThroughField() float64 {
	return aliased[0].X // RefusedWrittenThroughField: may be written
}

func RefusedWrittenByLibrary() int {
	return sorted[0] // RefusedWrittenByLibrary: may be written
}

func RefusedWrittenByMethod() float64 {
	return pointed.X // RefusedWrittenByMethod: may be written
}

func RefusedWrittenThroughInterface() float64 {
	return boxed.(*vec).X // RefusedWrittenThroughInterface: may be written
}

func RefusedSetByLinker() string {
	return linked // RefusedSetByLinker: no initialiser
}

func RefusedStatefulClosure() int { return nextTicket() }

var (
	chunked  = []int16{1, 2}
	digits   = []byte{0}
	shallow  = []*particle{{}}
	original = []uint32{2, 1}
)

func throughTheLibrary() {
	for chunk := range slices.Chunk(chunked, 1) {
		chunk[0] = 3
	}
	strconv.AppendInt(digits[:0], 7, 10)
	slices.Concat(shallow, shallow)[0].position.X = 1
}

func RefusedWrittenThroughChunk() int16 {
	return chunked[0] // RefusedWrittenThroughChunk: may be written
}

func RefusedFilledByLibrary() byte {
	return digits[0] // RefusedFilledByLibrary: may be written
}

func RefusedWrittenThroughShallowCopy() float64 {
	return shallow[0].position.X // RefusedWrittenThroughShallowCopy: may be written
}

func SameSortingACopy() ([]uint32, []uint32) {
	both := slices.Concat(original, original)
	slices.Sort(both)
	return both, original
}

func RefusedReceive() int {
	return <-make(chan int) // RefusedReceive: channel
}

func RefusedPrint() {
	println() // RefusedPrint: built-in function println
}

func RefusedWallClock() bool {
	var start time.Time // RefusedWallClock: time.Time
	return start.IsZero()
}

func bounds() (int, int) { return 1, 2 }

func RefusedResultsAsVariadicArguments() int {
	return total(bounds()) // RefusedResultsAsVariadicArguments: results of one call
}

func RefusedResultsAsBuiltinArguments() int {
	return max(bounds()) // RefusedResultsAsBuiltinArguments: results of one call
}

func wrap[T any](value T) any {
	type box struct{ value T } // RefusedTypeInGenericFunction: inside a generic function
	return box{value}
}

func RefusedTypeInGenericFunction() any { return wrap(1) }
