package cases

import (
	"cmp"
	"slices"
)

type vec struct{ X, Y float64 }

func (v vec) plus(o vec) vec {
	v.X += o.X
	v.Y += o.Y
	return v
}

func (v *vec) scale(k float64) { v.X, v.Y = v.X*k, v.Y*k }

type counter int

func (c *counter) next() int {
	*c++
	return int(*c)
}

type body struct {
	vec
	counter
	path  [2]vec
	other *body
	x     int
}

func SameCopies() []float64 {
	a := body{vec: vec{1, 2}}
	b := a
	b.X = 5
	b.path[1].Y = 7
	grid := [2][2]vec{}
	row := grid[0]
	row[0].X = 3
	sum := a.plus(b.vec)
	return []float64{a.X, a.path[1].Y, b.X, grid[0][0].X, row[0].X, sum.X, a.Y}
}

func SamePointersSeeAssignments() []float64 {
	var a body
	inner := &a.path[1]
	y := &a.path[1].Y
	a = body{path: [2]vec{1: {3, 4}}}
	*y++
	a.other = &a
	a.other.scale(2)
	inner.scale(2)
	n := 1.0
	p := &n
	pp := &p
	**pp += 2
	first := a.next()
	return []float64{inner.X, a.path[1].Y, n, float64(first), float64(a.counter), float64(a.x), *new(2.5)}
}

func overwrite(v vec, p *vec) float64 {
	p.X = 9
	return v.X
}

func keep(v vec) *vec { return &v }

func SameArgumentsAreCopies() []float64 {
	v := vec{1, 2}
	before := overwrite(v, &v)
	kept := keep(v)
	bound := v.plus
	v.X = 20
	return []float64{before, kept.X, bound(vec{}).X, vec.plus(v, v).X}
}

func SameSwaps() ([]int, []float64) {
	s := []int{0, 1, 2}
	i := 0
	i, s[i] = 2, 9
	s[0], s[i] = s[i], s[0]
	a, b := vec{1, 2}, vec{3, 4}
	p := &a
	a, b = b, a
	p, p.X = &b, 8
	a = vec{a.Y, a.X}
	return s, []float64{a.X, a.Y, b.X, p.Y}
}

func SameSlicesShare() ([]int, []int, [4]int, int, bool, bool) {
	array := [4]int{1, 2, 3, 4}
	s := array[1:3]
	s[0] = 20
	s = append(s, 40)
	moved := append(s, 50)
	moved[0] = 7
	copy(array[1:], array[:])
	p := &s[2]
	*p += 100
	var none []int
	return s, moved, array, cap(s[:1:2]), none[:0] == nil, []int{} == nil
}

func SameGrowing() (out []float64) {
	var all []vec
	for i := range 20 {
		all = append(all, vec{X: float64(i)})
		for j := range all {
			p := &all[j]
			p.Y += p.X
			all[j].X++
		}
	}
	all = append(all[:3], all[9:]...)
	for queue := all; len(queue) > 0; queue = queue[1:] {
		out = append(out, queue[0].X, queue[0].Y)
	}
	clear(all[:2])
	return append(out, all[1].X, all[2].X)
}

func SamePackageSlices() ([]int, []float64, int, bool) {
	var s []int
	for i := range 300 {
		s = append(s, i*i*7919%101)
	}
	sorted := slices.Clone(s)
	slices.Sort(sorted)
	sorted = slices.Delete(slices.Compact(sorted), 1, 3)
	vs := make([]vec, len(s))
	for i, n := range s {
		vs[i] = vec{float64(n), float64(i)}
	}
	slices.SortFunc(vs, func(a, b vec) int { return cmp.Compare(a.X, b.X) })
	slices.Reverse(vs)
	var ys []float64
	for _, v := range slices.Backward(vs) {
		ys = append(ys, v.Y)
	}
	at, found := slices.BinarySearch(sorted, slices.Max(s))
	return sorted, ys, at + slices.Index(s, 41), found && slices.Contains(vs, vs[3])
}

type cell struct {
	x, y int
	name string
}

var costs = map[cell]vec{{1, 2, "a"}: {3, 4}}

func SameMaps() ([]float64, int, bool, bool, int64) {
	m := map[string]vec{}
	v := vec{1, 2}
	m["a"] = v
	v.X = 5
	got, ok := m["a"]
	got.Y = 9
	m["gone"] = v
	delete(m, "gone")
	var none map[int64]int64
	_, there := none[1]
	counts := map[int64]int64{1 << 60: 1}
	counts[1<<60]++
	return []float64{m["a"].X, m["a"].Y, m["b"].X, costs[cell{1, 2, "a"}].Y, costs[cell{1, 2, ""}].Y}, len(m) + len(none), ok, there, counts[1<<60]
}

func SameStrings() (string, int, []bool) {
	a, b := "\uffff", "🚀"
	return min(a, b) + "\"\\*/" + max("x", b), len(a + b), []bool{a < b, a == b, a+"x" >= a, "" < a}
}

func SameEquality() []bool {
	a, b := vec{1, 2}, vec{1, 2}
	zero := 0.0
	p := &a
	return []bool{a == b, p == &a, p == &b, [2]vec{a, b} != [2]vec{b, a}, vec{X: zero / zero} == vec{X: zero / zero}, any(a) == any(b), any(1) == any(int8(1))}
}

// ThrowsWriteAfterAppend: used after append
func ThrowsWriteAfterAppend() int {
	s := append([]int(nil), 1, 2, 3)
	t := append(s, 4)
	t[0] = 9
	return s[0]
}

// ThrowsTwoAppends: used after append
func ThrowsTwoAppends() (int, int) {
	s := append([]int(nil), 1, 2, 3)
	t := append(s, 4)
	u := append(s, 5)
	return t[3], u[3]
}

// ThrowsPointerAcrossAppend: used after append
func ThrowsPointerAcrossAppend() float64 {
	s := append([]body(nil), body{})
	p := &s[0].path[1]
	s = append(s, body{})
	p.X = 1
	return s[0].path[1].X
}

// ThrowsGrownCapacity: leaves open the capacity
func ThrowsGrownCapacity() int { return cap(append([]int{1}, 2)) }

func PanicsPastASlice() int {
	s := make([]int, 2, 5)
	return s[2]
}

func PanicsPastAnArray() int {
	var a [2]int
	i := -1
	a[i] = 1
	return a[0]
}

func PanicsOnNilPointer() vec {
	var p *vec
	return *p
}

func PanicsOnNilMap() {
	var m map[int]int
	m[1] = 1
}

func SameSliceToArray() []float64 {
	s := []vec{{1, 2}, {3, 4}, {5, 6}}
	a := [2]vec(s[1:])
	s[1].X = 9
	a[1].Y = 8
	return []float64{a[0].X, s[2].Y, float64(len(a))}
}

func PanicsShortSliceToArray() [2]float64 { return [2]float64(make([]float64, 1, 4)) }

func SameComparisonWithNewPointer() []bool {
	p := &vec{1, 2}
	return []bool{p == &vec{1, 2}, &[1]int{1} != nil}
}

func SameInterfacesBesideBoxedScalarPointer() []bool {
	var a, b any = new(float64), int32(1)
	return []bool{a == b, b == any(int32(1))}
}

// ThrowsScalarPointersInInterfaces: cannot be compared
func ThrowsScalarPointersInInterfaces() bool {
	var v vec
	return any(&v.X) == any(&v.X)
}
