package budget

import (
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

func TestTheLargestIsShedWhoeverPassesTheLimit(t *testing.T) {
	pool := NewPool(100)
	var shed []string
	open := func(name string) *Share { return pool.Open(func() { shed = append(shed, name) }) }
	small, large, middle := open("small"), open("large"), open("middle")
	if !large.Set(60) || !middle.Set(30) || !small.Set(10) || len(shed) > 0 {
		t.Fatalf("at the limit, %q were shed", shed)
	}
	if !small.Set(11) || pool.Used() != 41 {
		t.Errorf("past the limit, %d bytes are used", pool.Used())
	}
	if large.Set(1) || large.Set(0) || pool.Used() != 41 {
		t.Errorf("a share that was shed took the pool to %d bytes", pool.Used())
	}
	if middle.Set(101) {
		t.Error("a share was not told that its own growth shed it")
	}
	if !slices.Equal(shed, []string{"large", "middle"}) || pool.Shed() != 2 || pool.Used() != 11 {
		t.Errorf("shed %q, counted %d, and %d bytes are used", shed, pool.Shed(), pool.Used())
	}
}

func TestClosingGivesBytesBackOnce(t *testing.T) {
	pool := NewPool(100)
	share := pool.Open(func() { t.Error("shed") })
	share.Set(80)
	share.Close()
	share.Close()
	if share.Set(200) || pool.Used() != 0 || len(pool.shares) != 0 {
		t.Errorf("%d bytes and %d shares remain", pool.Used(), len(pool.shares))
	}
}

func TestNoPoolIsNoBound(t *testing.T) {
	share := (*Pool)(nil).Open(nil)
	defer share.Close()
	if !share.Set(1 << 30) {
		t.Error("refused")
	}
}

func TestSharesAddUpUnderContention(t *testing.T) {
	const limit = 1000
	pool := NewPool(limit)
	var told atomic.Uint64
	var workers sync.WaitGroup
	shares := make([]*Share, 8)
	for i := range shares {
		workers.Go(func() {
			dice := rand.New(rand.NewPCG(1, uint64(i)))
			for range 5000 {
				if shares[i] == nil || !shares[i].Set(dice.IntN(limit)) {
					shares[i] = pool.Open(func() { told.Add(1) })
				}
			}
		})
	}
	workers.Wait()
	if pool.Used() > limit || told.Load() == 0 || told.Load() != pool.Shed() {
		t.Errorf("%d bytes are used; %d were shed and %d told", pool.Used(), pool.Shed(), told.Load())
	}
	for _, share := range shares {
		share.Close()
	}
	if pool.Used() != 0 {
		t.Errorf("%d bytes belong to nobody", pool.Used())
	}
}
