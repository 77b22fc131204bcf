package order

import (
	"sort"

	"github.com/tactus-netcode/tactus/clock"
)

// A Verdict is what became of an input on arrival.
type Verdict int

// The verdicts.
const (
	Queued    Verdict = iota
	Expired           // its tick had closed, so it is acknowledged without running
	Stale             // it was acknowledged before
	Duplicate         // it is in the queue already
	TooFar            // it is beyond the window; the client will repeat it
)

// A Span is the range of ticks for which the server takes inputs at some moment: those after Closed, up to Last.
type Span struct {
	Closed clock.Tick // this tick and those before it no longer wait for an input
	Last   clock.Tick // on arrival, the end of the window; in a step, the tick being run
}

// Inputs orders one player's inputs, so that the player is stepped exactly once for each tick number.
type Inputs[T any] struct {
	// Every input up to Acked has run or been dropped, and Newest is the highest sequence taken in.
	Acked, Newest clock.InputSequence
	// Stepped is the last tick for which the player was stepped.
	Stepped clock.Tick

	queue Queue[queuedInput[T]] // by rising sequence, all above Acked
}

type queuedInput[T any] struct {
	sequence clock.InputSequence
	tick     clock.Tick
	expired  bool
	value    T
}

// A Turn is the next thing to do for a player.
type Turn[T any] struct {
	Tick clock.Tick
	// Sequence is zero if the tick had no input, and is to be filled with the neutral one.
	Sequence clock.InputSequence
	Value    T
	// Dropped marks an input that must not run, because its tick was stepped or had closed.
	Dropped bool
}

// Admit takes in an input. If the verdict is Queued, the caller fills in the value that it returns.
func (w *Inputs[T]) Admit(sequence clock.InputSequence, tick clock.Tick, span Span) (Verdict, *T) {
	items := w.queue.Items()
	i := sort.Search(len(items), func(i int) bool { return items[i].sequence >= sequence })
	expired := tick <= max(span.Closed, w.Stepped)
	switch {
	case sequence <= w.Acked:
		return Stale, nil
	case i < len(items) && items[i].sequence == sequence:
		return Duplicate, nil
	case expired && i == 0:
		// Any earlier input that is still missing was for an earlier tick, so it has expired too.
		w.Acked = sequence
		w.Newest = max(w.Newest, sequence)
		return Expired, nil
	case tick > span.Last || int64(len(items)) > 4*span.Last.Sub(span.Closed):
		return TooFar, nil
	}
	w.Newest = max(w.Newest, sequence)
	w.queue.Insert(i, queuedInput[T]{sequence: sequence, tick: tick, expired: expired})
	return Queued, &w.queue.Items()[i].value
}

// Next returns the next turn of the step that runs tick span.Last, or false when there is none. A closed tick that has
// no input is filled with the neutral one. At most maxFill ticks in a row are filled; after a longer stall the earlier
// ones are skipped.
func (w *Inputs[T]) Next(span Span, maxFill int64) (Turn[T], bool) {
	fillTo := span.Closed
	if w.queue.Len() > 0 {
		head := w.queue.Items()[0]
		dropped := head.expired || head.tick <= w.Stepped
		due := head.tick == w.Stepped+1 && head.tick <= span.Last
		if dropped || due {
			w.Acked = w.queue.Pop().sequence
			if !dropped {
				w.Stepped = head.tick
			}
			return Turn[T]{Tick: head.tick, Sequence: head.sequence, Value: head.value, Dropped: dropped}, true
		}
		fillTo = min(fillTo, head.tick-1)
		// If no sequence is missing before a due input, the client skipped the ticks between, so do not wait for them.
		if head.sequence == w.Acked+1 && head.tick <= span.Last {
			fillTo = head.tick - 1
		}
	}
	if w.Stepped >= fillTo {
		return Turn[T]{}, false
	}
	w.Stepped = max(w.Stepped, fillTo.Add(-maxFill)) + 1
	return Turn[T]{Tick: w.Stepped}, true
}

// Waiting yields the inputs that wait for the ticks after this one, until a tick has none.
func (w *Inputs[T]) Waiting(after clock.Tick, yield func(*T) bool) {
	items := w.queue.Items()
	for i := range items {
		if items[i].tick != after.Add(int64(i)+1) || !yield(&items[i].value) {
			return
		}
	}
}

// Abandon acknowledges everything taken in without running it.
func (w *Inputs[T]) Abandon() {
	w.Acked = w.Newest
	w.queue = Queue[queuedInput[T]]{}
}
