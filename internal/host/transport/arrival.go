package transport

import "time"

// maxSlew is more than the wall clock drifts from the monotonic one between two reads of a socket.
const maxSlew = time.Millisecond

// An arrivalClock turns the kernel's stamps into ages. The stamps are on the wall clock, which may step.
type arrivalClock struct{ lastRead time.Time }

// read notes a read of the socket, and returns how long its bytes had waited. That is zero with no stamp, or across a step.
func (c *arrivalClock) read(now, stamp time.Time) time.Duration {
	last := c.lastRead
	c.lastRead = now
	if stamp.IsZero() {
		return 0
	}
	// A time that is rounded has no monotonic reading.
	return ageOf(now.Round(0).Sub(stamp), now.Round(0).Sub(last.Round(0)), now.Sub(last))
}

// ageOf is given an age on the wall clock, and the time since the last read on that clock and on the monotonic one.
func ageOf(age, wallElapsed, elapsed time.Duration) time.Duration {
	if (wallElapsed - elapsed).Abs() > maxSlew {
		return 0
	}
	return min(max(age, 0), elapsed)
}
