// Package order puts what crosses a lossy link back in sequence: snapshots, inputs, fragments and messages.
package order

// A Queue is first in, first out, and reuses its memory. Its owner bounds it.
type Queue[T any] struct {
	items []T
	head  int
}

// Items returns the contents, oldest first. The slice lasts until the next push.
func (q *Queue[T]) Items() []T { return q.items[q.head:] }

// Len returns the number of items.
func (q *Queue[T]) Len() int { return len(q.items) - q.head }

// Push adds an item at the back.
func (q *Queue[T]) Push(v T) {
	// When at least half of a full slice has been popped, the rest moves to the front instead of growing it.
	if len(q.items) == cap(q.items) && q.head*2 >= len(q.items) {
		n := copy(q.items, q.Items())
		clear(q.items[n:])
		q.items = q.items[:n]
		q.head = 0
	}
	q.items = append(q.items, v)
}

// Insert adds an item before the i-th.
func (q *Queue[T]) Insert(i int, v T) {
	q.Push(v)
	items := q.Items()
	copy(items[i+1:], items[i:])
	items[i] = v
}

// Pop removes and returns the oldest item.
func (q *Queue[T]) Pop() T {
	var zero T
	v := q.items[q.head]
	q.items[q.head] = zero
	q.head++
	return v
}
