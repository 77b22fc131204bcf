package cases

import "iter"

func SameLabels() (out []int32) {
outer:
	for i := int32(0); i < 5; i++ {
		for j := range int32(5) {
			switch {
			case j == 1:
				continue
			case j == 3:
				continue outer
			case i == 3:
				break outer
			case i == 1:
				break
			default:
				out = append(out, -1)
			}
			out = append(out, i*10+j)
		}
	}
	return out
}

func SameSwitches() (out []int) {
	for i := range 5 {
		switch n := i * 2; n {
		default:
			out = append(out, -1)
			fallthrough
		case 0, 2:
			out = append(out, n)
		case 4:
		}
		switch (vec{X: float64(i)}) {
		case vec{1, 0}:
			out = append(out, 100)
		}
	}
	return out
}

func SameLoopVariables() (out []float64) {
	var closures []func() float64
	var pointers []*vec
	var counts []*int
	for v, n := (vec{}), 0; v.X < 3; v.X, n = v.X+1, n+2 {
		closures = append(closures, func() float64 { return v.X })
		pointers = append(pointers, &v)
		counts = append(counts, &n)
	}
	for i, v := range [2]vec{{5, 6}, {7, 8}} {
		closures = append(closures, func() float64 { return v.Y + float64(i) })
		i += 10
	}
	for _, f := range closures {
		out = append(out, f())
	}
	for i, p := range pointers {
		out = append(out, p.X, float64(*counts[i]))
	}
	return out
}

func SameRangeCopiesAnArray() (out []int) {
	a := [3]int{1, 2, 3}
	for i, n := range a {
		a[2] = 9 + i
		out = append(out, n)
	}
	var last, value int
	for last, value = range &a {
		a[2]++
	}
	var none *[2]int
	for i := range none {
		out = append(out, i)
	}
	return append(out, last, value)
}

func SameCallsInLiterals() ([]float64, [3]int, []int32) {
	var c counter
	v := vec{Y: float64(c.next()), X: float64(c.next())}
	a := [3]int{2: c.next(), 0: c.next()}
	s := make([]int32, 9)
	s[c.next()] += int32(c.next())
	return []float64{v.X, v.Y}, a, s
}

func SameShadowing() (int, int) {
	in, class, Math, at := 1, 2, 3, 4
	x := 1
	{
		y := x
		x := x + y
		in += x
	}
	return in + class + Math + at, x
}

func escaping() (n int, read func() int) {
	read = func() int { return n }
	return 5, read
}

func pair() (int, vec) { return 1, vec{2, 3} }

func widen() (any, any) { return pair() }

func add(n int, v vec) float64 { return float64(n) + v.X }

func total(all ...int) (sum int) {
	for _, n := range all {
		sum += n
	}
	return
}

func factorial(n int64) int64 {
	if n == 0 {
		return 1
	}
	return n * factorial(n-1)
}

func SameFunctions() (int, float64, int, int64, int) {
	_, read := escaping()
	n, _ := widen()
	return read(), add(pair()), total() + total(1, 2) + total([]int{3}...), factorial(25), n.(int)
}

type shape interface{ area() float64 }

type growing interface {
	shape
	grow(by float64)
}

type square struct{ side float64 }

func (s square) area() float64 { return s.side * s.side }

type circle struct{ r float64 }

func (c *circle) area() float64   { return 3 * c.r * c.r }
func (c *circle) grow(by float64) { c.r += by }

type labelled struct{ shape }

var unit shape = square{1}

func SameInterfaces() (out []float64) {
	s := square{2}
	all := []shape{s, &s, &circle{1}, labelled{square{1}}, nil, (*circle)(nil)}
	s.side = 3
	for _, each := range all[:5] {
		if g, ok := each.(growing); ok {
			g.grow(1)
		}
		switch v := each.(type) {
		case nil:
			out = append(out, -1)
		case square:
			v.side = 10
			out = append(out, v.area(), each.area())
		case *square, labelled:
			out = append(out, v.area())
		default:
			area := v.area
			out = append(out, area())
		}
	}
	if all[5] != nil && all[0] == shape(square{2}) {
		out = append(out, 1)
	}
	return out
}

type stack[T any] struct{ items []T }

func (s *stack[T]) push(item T) { s.items = append(s.items, item) }

func (s *stack[T]) pop() (item T) {
	item, s.items = s.items[len(s.items)-1], s.items[:len(s.items)-1]
	return item
}

func half[T ~int8 | ~float32 | ~int64](x T) T { return (x + T(100)) / 2 }

func areas[S shape](all ...S) (sum float64) {
	for _, s := range all {
		sum += s.area()
	}
	return sum
}

func SameGenerics() (float64, int8, float32, int64, float64) {
	var s stack[vec]
	v := vec{1, 2}
	s.push(v)
	v.X = 7
	s.push(v)
	s.pop()
	f := half[float32]
	return s.pop().X, half(int8(99)), f(0.1), half[int64](3), areas(square{2}) + areas(&circle{1}) + areas[shape](square{3}) + unit.area()
}

func upTo(n int) iter.Seq2[int, vec] {
	return func(yield func(int, vec) bool) {
		var v vec
		for i := range n {
			v.X++
			if !yield(i, v) {
				return
			}
		}
	}
}

func SameIterators() (out []float64) {
outer:
	for i, v := range upTo(9) {
		v.X *= 2
		for j := range upTo(9) {
			switch {
			case j == 1:
				continue
			case i == 1:
				continue outer
			case i == 4:
				return append(out, -1)
			}
			if j == 3 {
				break
			}
			out = append(out, v.X+float64(j))
		}
	}
	return nil
}

var (
	squares = tableOf(4)
	doubled = squares[3] * 2
	scaler  = times(3)
	origin  vec
)

func tableOf(n int) (table []float64) {
	for i := range n {
		table = append(table, float64(i*i))
	}
	table[0] = -1
	return table
}

func times(k float64) func(float64) float64 { return func(x float64) float64 { return k * x } }

func first(of []float64) float64 { return of[0] }

func SamePackageVariables() []float64 {
	v := origin
	v.scale(2)
	return []float64{doubled, first(squares), scaler(2), v.X}
}

func SameOrderWhereGoFixesIt() (bool, int, float64) {
	var c counter
	ok := c == 0 && c.next() == 1 && c == 1
	v := vec{1, 2}
	v.Y += float64(c.next()) + v.plus(v).X
	return ok, c.next()*10 + c.next(), v.Y
}

func SameAfterNarrowing() int {
	n := 1
	change := func() { n = 2 }
	if n == 1 {
		change()
		if n == 2 {
			return 3
		}
	}
	return 4
}

func PanicsOnWrongType() int { return any("text").(int) }

func PanicsOnRequest() { panic("stop") }

func largest(all []vec) vec {
	for _, v := range all {
		return v
	}
	return vec{}
}

func SameRangeValuesAreCopies() (out []float64) {
	array := [2]vec{{1, 2}, {3, 4}}
	all := array[:]
	for i, v := range all {
		array[i].X = 10
		out = append(out, v.X)
	}
	for i, v := range all {
		all[i].scale(2)
		out = append(out, v.X)
	}
	found := largest(all)
	found.X = 0
	return append(out, all[0].X)
}

func firstIf(condition bool, v any) bool { return condition && v != nil }

func lengthOf(s []int32) int32 { return int32(len(s)) }

func SameLessThanBeforeComma() []bool {
	a, b := int32(1), int32(2)
	return []bool{a < b, firstIf(a < b, lengthOf([]int32{a})), firstIf(b < a, lengthOf([]int32{b}))}
}
