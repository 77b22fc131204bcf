package order

import (
	"fmt"

	"github.com/tactus-netcode/tactus/clock"
)

// MaxOutbox and MaxOutboxBytes bound the reliable messages that one end has sent and not had acknowledged.
const (
	MaxOutbox      = 1024
	MaxOutboxBytes = 4 << 20
)

// An Outbox numbers reliable messages and keeps them until they are acknowledged, so that a new connection can
// repeat them.
//
// The messages kept have consecutive sequences that end at Newest.
type Outbox[T any] struct {
	Newest clock.MessageSequence

	kept   Queue[retained[T]]
	bytes  int
	unsent int // how many at the back have not gone out on this connection
}

// Fits reports whether there is room for a message of this size.
func (o *Outbox[T]) Fits(size int) bool {
	return o.kept.Len() < MaxOutbox && o.bytes+size <= MaxOutboxBytes
}

// Bytes returns the size of the messages kept.
func (o *Outbox[T]) Bytes() int { return o.bytes }

// Add keeps a message, whose sequence is one more than Newest was.
func (o *Outbox[T]) Add(v T, size int) {
	o.Newest++
	o.kept.Push(retained[T]{value: v, size: size})
	o.bytes += size
	o.unsent++
}

// Next returns the oldest message that has not gone out on this connection.
func (o *Outbox[T]) Next() (v T, ok bool) {
	if o.unsent == 0 {
		return v, false
	}
	o.unsent--
	return o.kept.Items()[o.kept.Len()-1-o.unsent].value, true
}

// Rewind makes everything kept go out again.
func (o *Outbox[T]) Rewind() { o.unsent = o.kept.Len() }

// Acknowledge forgets the messages up to a sequence.
func (o *Outbox[T]) Acknowledge(sequence clock.MessageSequence) error {
	if sequence > o.Newest {
		return fmt.Errorf("acknowledges message %d, and the newest sent is %d", sequence, o.Newest)
	}
	for clock.MessageSequence(o.kept.Len()) > o.Newest-sequence {
		o.bytes -= o.kept.Pop().size
	}
	o.unsent = min(o.unsent, o.kept.Len())
	return nil
}

// Forgotten returns the newest sequence that is no longer kept.
func (o *Outbox[T]) Forgotten() clock.MessageSequence {
	return o.Newest - clock.MessageSequence(o.kept.Len())
}

// Kept returns the messages that have not been acknowledged.
func (o *Outbox[T]) Kept() []T { return values(o.kept.Items()) }

// Each yields the messages kept, for the caller to change in ways that leave their size.
func (o *Outbox[T]) Each(yield func(*T) bool) {
	items := o.kept.Items()
	for i := range items {
		if !yield(&items[i].value) {
			return
		}
	}
}
