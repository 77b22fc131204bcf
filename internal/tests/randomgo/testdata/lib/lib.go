// Package lib is translated with each random program. It has the probe, the guards that keep results defined, and
// generic code for the programs to instantiate.
package lib

// A Site numbers a report in a program's text.
type Site int32

// A Probe takes a program's reports. Each language supplies its own.
type Probe struct {
	Number   func(Site, float64)
	Signed   func(Site, int64)
	Unsigned func(Site, uint64)
	Bool     func(Site, bool)
	Text     func(Site, string)
	// Near takes a number whose last places may differ.
	Near func(Site, float64)
	// Calls counts those of Tap.
	Calls int32
}

// Tap reports that it was called, and returns its argument.
func Tap[T any](o *Probe, site Site, v T) T {
	o.Calls++
	o.Number(site, float64(o.Calls))
	return v
}

type Integer interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~int | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uint
}

type Float interface{ ~float32 | ~float64 }

type Number interface{ Integer | Float }

func NonZero[T Integer](n T) T {
	if n == 0 {
		return 1
	}
	return n
}

func NotNaN[T Float](x T) T {
	if x != x {
		return 0
	}
	return x
}

// Normal leaves out the smallest numbers, whose logarithm the translation does not give.
func Normal(x float64) float64 {
	if x > 0 && x < 0x1p-1022 {
		return 0
	}
	return x
}

// Short keeps a string from doubling in a loop.
func Short[T ~string](s T) T {
	if len(s) > 40 {
		return "long"
	}
	return s
}

func Within[T Float](x, least, limit T) T {
	if x >= least && x < limit {
		return x
	}
	return least
}

// Same hides from the compiler that a value is a constant.
func Same[T any](v T) T { return v }

func Zero[T any]() (zero T) { return }

func AddressOf[T any](v T) *T { return &v }

func Exchange[T any](p *T, v T) T {
	old := *p
	*p = v
	return old
}

func Either[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

func Other[T comparable](v, a, b T) T { return Either(v == a, b, a) }

func Always[P, R any](result R) func(P) R { return func(P) R { return result } }

func Apply[P, R any](f func(P) R, argument P) R { return f(argument) }

func Convert[To Number, From Integer](n From) To { return To(n) }

func Blend[T Number](a, b T) T { return a + (b-a)*3/7 }

func Sum[T Number](all ...T) (total T) {
	for _, n := range all {
		total += n
	}
	return total
}

func Scramble[T Integer](n T, count uint8) T {
	n ^= n << (count % 70)
	n *= 101
	return ^n>>3 - n%5
}

type Pair[A, B any] struct {
	First  A
	Second B
}

func PairOf[A, B any](a A, b B) Pair[A, B] { return Pair[A, B]{a, b} }

func (p Pair[A, B]) Swapped() Pair[B, A] { return PairOf(p.Second, p.First) }

type Stack[T any] struct{ items []T }

func (s *Stack[T]) Push(v T) { s.items = append(s.items, v) }

func (s *Stack[T]) Pop() (top T, ok bool) {
	if len(s.items) == 0 {
		return top, false
	}
	top = s.items[len(s.items)-1]
	s.items = s.items[:len(s.items)-1]
	return top, true
}

// A List is empty when it is nil.
type List[T any] struct {
	value T
	next  *List[T]
}

func (l *List[T]) With(v T) *List[T] { return &List[T]{next: l, value: v} }

func (l *List[T]) Reversed() (head *List[T]) {
	for l != nil {
		l.next, head, l = head, l, l.next
	}
	return head
}

func (l *List[T]) All(yield func(T) bool) {
	for ; l != nil && yield(l.value); l = l.next {
	}
}
