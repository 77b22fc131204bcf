// Package await lets a test over real sockets wait on a condition, where a sleep would fail on a busy machine.
package await

import (
	"testing"
	"time"
)

// patience is for what should take moments, or one lease of a cluster.
const patience = 90 * time.Second

// Until polls until a condition holds, and fails the test if it never does.
func Until(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for polls, timeout := time.Tick(5*time.Millisecond), time.After(patience); !holds(); {
		select {
		case <-polls:
		case <-timeout:
			t.Fatalf("gave up waiting: %s", what)
		}
	}
}
