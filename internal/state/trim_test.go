package state

import "testing"

func TestAPoolKeepsFewSpareCopiesOfALargeWorld(t *testing.T) {
	for _, c := range []struct{ was, is, want int }{{1000, 1000, 8}, {100_000, 100_000, 2}, {100_000, 1000, 0}} {
		pool := NewPool([]*Layout{NewLayout(rockType, Viewed)}, 8)
		var frames []*Frame
		for range 10 {
			f := pool.Get()
			f.Tables[0].reserve(c.was)
			frames = append(frames, f)
		}
		newest := pool.Get()
		newest.Tables[0].IDs = make([]ID, c.is)
		for _, f := range frames {
			f.Release()
		}
		newest.TrimPool()
		if len(pool.free) != c.want {
			t.Errorf("a world of %d that was %d keeps %d spare frames, want %d", c.is, c.was, len(pool.free), c.want)
		}
	}
}
