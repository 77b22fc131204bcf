package snapshot

import (
	"iter"
	"math/bits"
	"slices"
)

// A bitSet holds small numbers, and gives them back in order.
type bitSet struct {
	words []uint64
	count int
}

// reset empties the set, and gives it room for the numbers below n.
func (s *bitSet) reset(n int) {
	s.words = slices.Grow(s.words[:0], n/64+1)[:n/64+1]
	s.count = 0
	clear(s.words)
}

// add adds a number that the set does not have.
func (s *bitSet) add(i int32) {
	s.words[i>>6] |= 1 << (i & 63)
	s.count++
}

func (s *bitSet) has(i int32) bool { return s.words[i>>6]&(1<<(i&63)) != 0 }

func (s *bitSet) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range s.words {
			for ; word != 0; word &= word - 1 {
				if !yield(64*i + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}
