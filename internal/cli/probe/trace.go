package probe

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/netsim"
)

const (
	// lostAfter is how much later a packet must have been sent, and have arrived, for one that has not to count as lost.
	lostAfter = 500
	// arrivalSpread is how far from its usual time a ping may reach the server.
	arrivalSpread = 50
)

// settled returns the samples since a time whose fate is known, in order of time.
func (m *Meter) settled(since float64) (ups, downs []sample) {
	downs = arrivedOrLost(m.downs, since)
	var delay float64
	next := 0
	stalledUntil := math.Inf(-1)
	stalls := m.stalls(since)
	for _, s := range arrivedOrLost(m.ups, since) {
		for len(stalls) > 0 && stalls[0].end+arrivalSpread <= s.at {
			stalls = stalls[1:]
		}
		if len(stalls) > 0 && stalls[0].spoiled(s, delay) {
			continue
		}
		if s.arrived {
			ups = append(ups, s)
			delay = s.delay
			// A zone that is stalled keeps only a few pings, so the others from that time do not count as lost.
			if s.lag > minStall {
				stalledUntil = max(stalledUntil, s.at+s.lag+arrivalSpread)
			}
			continue
		}
		// An answer rides with the next snapshot. If that was lost, the silence says nothing about the way up.
		for next < len(downs) && (downs[next].arrived || downs[next].at < s.at+delay-arrivalSpread) {
			next++
		}
		if s.at > stalledUntil && (next == len(downs) || downs[max(0, next-1)].at > s.at+delay+arrivalSpread) {
			ups = append(ups, s)
		}
	}
	return ups, downs
}

// arrivedOrLost leaves out the samples that may still be on their way.
func arrivedOrLost(list []sample, since float64) []sample {
	first := len(list)
	newest := math.Inf(-1)
	for ; first > 0 && list[first-1].at >= since; first-- {
		if s := list[first-1]; s.arrived {
			newest = max(newest, s.at)
		}
	}
	known := slices.DeleteFunc(slices.Clone(list[first:]), func(s sample) bool { return !s.arrived && s.at > newest-lostAfter })
	slices.SortStableFunc(known, func(a, b sample) int { return cmp.Compare(a.at, b.at) })
	return known
}

// Trace returns the link so far, to a tenth of a millisecond, with a row for each packet either way.
func (m *Meter) Trace() (*netsim.Trace, error) {
	tenths := func(ms float64) time.Duration { return time.Duration(math.Round(ms*10)) * 100 * time.Microsecond }
	fate := func(s sample) time.Duration {
		if !s.arrived {
			return netsim.Lost
		}
		return tenths(s.delay)
	}
	ups, downs := m.settled(math.Inf(-1))
	var rows []netsim.TraceRow
	var up, down *sample
	var start float64
	for len(ups) > 0 || len(downs) > 0 {
		var at float64
		if len(downs) == 0 || len(ups) > 0 && ups[0].at <= downs[0].at {
			at = ups[0].at
			up = &ups[0]
			ups = ups[1:]
		} else {
			at = downs[0].at
			down = &downs[0]
			downs = downs[1:]
		}
		if rows == nil {
			start = at
		}
		if up != nil && down != nil {
			rows = append(rows, netsim.TraceRow{Time: tenths(at - start), Up: fate(*up), Down: fate(*down)})
		}
	}
	if len(rows) < 2 || rows[len(rows)-1].Time == 0 {
		return nil, errors.New("too few packets were measured for a trace")
	}
	return netsim.NewTrace(rows)
}
