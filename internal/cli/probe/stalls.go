package probe

import (
	"math"
	"slices"
)

const (
	// minStall is how long the server must have been stopped to count as stalled.
	minStall = 300
	// stallTicks is how many ticks late a packet shows that the server is catching up. It drops all but the last
	// eight ticks that it missed, so at a high rate nothing leaves as late as minStall.
	stallTicks = 4
	// heartbeat is the longest that a running server sends nothing, unless its ticks are longer.
	heartbeat = 250
)

// A stall is a stretch of time in which the server did not run.
type stall struct{ start, end float64 }

// stalls returns those that ended since a time, in order.
//
// A process that is stopped reads no packets, so to its pings it looks like a link that held them. But each packet down
// says when it left. After a stall those times have a gap that lost packets do not fill, and it ends with late ticks.
func (m *Meter) stalls(since float64) (found []stall) {
	from := math.Inf(-1)
	for _, s := range slices.Backward(m.downs) {
		if s.arrived && s.at < since {
			from = s.at
			break
		}
	}
	downs := arrivedOrLost(m.downs, from)
	previous := -1
	for i, s := range downs {
		if !s.arrived {
			continue
		}
		if previous >= 0 {
			start := downs[previous].at + m.tickInterval
			lost := float64(i - previous - 1)
			if s.at-start > minStall+lost*heartbeat && m.catchesUp(downs[i:]) {
				found = append(found, stall{start, s.at})
			}
		}
		previous = i
	}
	return found
}

// catchesUp reports whether the first of some packets, or one that left with it, was of a tick long overdue.
func (m *Meter) catchesUp(downs []sample) bool {
	for _, s := range downs {
		if s.at > downs[0].at+arrivalSpread {
			break
		}
		if s.lag >= min(minStall, stallTicks*m.tickInterval) {
			return true
		}
	}
	return false
}

// spoiled reports whether a ping waited for the stall to end, unread or among more than the server keeps. Such a ping
// says nothing about the link, on which the way up usually takes a given delay.
func (st stall) spoiled(ping sample, usualDelay float64) bool {
	if ping.arrived {
		return ping.at < st.end && ping.at+ping.delay > st.end-arrivalSpread
	}
	return ping.at < st.end+arrivalSpread && ping.at+usualDelay > st.start-arrivalSpread
}
