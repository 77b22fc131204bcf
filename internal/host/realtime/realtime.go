// Package realtime is the machine's monotonic clock, as the pure core takes it.
package realtime

import (
	"time"

	"github.com/tactus-netcode/tactus/clock"
)

// origin lies before any reading, so that the zero instant can mean "not yet".
var origin = time.Now().Add(-time.Second)

// Now reads the clock. A step of the wall clock does not move it.
func Now() clock.Instant { return clock.Instant(time.Since(origin)) }

// Until returns how long a timer must wait for t, which may be [clock.Never].
func Until(t clock.Instant) time.Duration { return t.Sub(Now()) }
