package server

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/tactus-netcode/tactus/internal/engine"
)

func TestRemainsAreBoundedInNumberAndTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := remains{life: 30 * time.Second, most: 2}
		count := func() int {
			synctest.Wait()
			r.mu.Lock()
			defer r.mu.Unlock()
			return len(r.kept)
		}
		for range 3 {
			r.keep(new(engine.Remains))
			time.Sleep(time.Second)
		}
		for _, want := range []int{2, 1, 0} {
			if got := count(); got != want {
				t.Errorf("%d are kept, want %d", got, want)
			}
			time.Sleep(time.Duration(max(1, 28*(want-1))) * time.Second)
		}
	})
}
