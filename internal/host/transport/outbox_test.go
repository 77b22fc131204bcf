//go:build !js

package transport

import (
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyAPeerThatMakesNoProgressIsTooSlow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reads := make(chan struct{})
		defer close(reads)
		var cause error
		out := newOutbox(&life{limits: serverLimits(ServerOptions{})}, func([]byte) (int, error) { <-reads; return 1, nil }, func(err error) { cause = err })
		_ = out.put(nil, make([]byte, 10))
		if out.congested() {
			t.Error("congested before the writer had a turn")
		}
		for range 3 {
			<-time.After(minStall - time.Second)
			if !out.congested() || cause != nil {
				t.Fatalf("a slow reader: congested %t, %v", out.congested(), cause)
			}
			reads <- struct{}{}
		}
		<-time.After(minStall + time.Second)
		out.congested()
		if !errors.Is(cause, ErrTooSlow) {
			t.Errorf("a stopped reader: %v", cause)
		}
	})
}

func TestOutboxKeepsOrderAndGathersWhileCorked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var writes []string
		ready := make(chan struct{})
		out := newOutbox(&life{limits: clientLimits}, func(b []byte) (int, error) {
			<-ready
			writes = append(writes, "later "+string(b))
			return len(b), nil
		}, nil)
		out.try = func(b []byte) int {
			n := min(len(b), 4)
			writes = append(writes, "now "+string(b[:n]))
			return n
		}
		out.cork()
		_ = out.put(nil, []byte("ab"))
		_ = out.put(nil, []byte("cd"))
		out.uncork()
		_ = out.put(nil, []byte("efghij"))
		synctest.Wait()
		_ = out.put(nil, []byte("kl"))
		out.close(func() { writes = append(writes, "closed") })
		close(ready)
		synctest.Wait()
		if want := []string{"now abcd", "now efgh", "later ij", "later kl", "closed"}; !slices.Equal(writes, want) {
			t.Errorf("wrote %q", writes)
		}
	})
}
