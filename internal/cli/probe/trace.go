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
	// patience is how much later a packet must have been sent, and have arrived, for one that has not to count as lost.
	patience = 500
	// wobble is how far from its usual time a ping may reach the server.
	wobble = 50
	// stall is the least hold of a ping that shows the server to have stopped. It keeps only so many pings meanwhile.
	stall = 300
)

// settled returns the samples since a time whose fate is known, in order of time.
func (m *Meter) settled(since float64) (ups, downs []sample) {
	downs = judged(m.downs, since)
	var delay float64
	next, stalledUntil := 0, math.Inf(-1)
	for _, s := range judged(m.ups, since) {
		if s.arrived {
			ups, delay = append(ups, s), s.delay
			if s.lag > stall {
				stalledUntil = max(stalledUntil, s.at+s.lag+wobble)
			}
			continue
		}
		// An answer rides with the next snapshot. If that was lost, the silence says nothing about the way up.
		for next < len(downs) && (downs[next].arrived || downs[next].at < s.at+delay-wobble) {
			next++
		}
		if s.at > stalledUntil && (next == len(downs) || downs[max(0, next-1)].at > s.at+delay+wobble) {
			ups = append(ups, s)
		}
	}
	return ups, downs
}

func judged(list []sample, since float64) []sample {
	first, newest := len(list), math.Inf(-1)
	for ; first > 0 && list[first-1].at >= since; first-- {
		if s := list[first-1]; s.arrived {
			newest = max(newest, s.at)
		}
	}
	known := slices.DeleteFunc(slices.Clone(list[first:]), func(s sample) bool { return !s.arrived && s.at > newest-patience })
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
			at, up, ups = ups[0].at, &ups[0], ups[1:]
		} else {
			at, down, downs = downs[0].at, &downs[0], downs[1:]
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
