package linkspec

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
	"time"
)

const (
	// Lost is the delay of a packet that never arrives.
	Lost time.Duration = math.MaxInt64
	// MaxTraceRows bounds a trace. It is over five hours at one row every 10 ms.
	MaxTraceRows = 2_000_000
)

// A TraceRow gives the one-way delays of the packets sent from Time until the next row. Either may be [Lost].
type TraceRow struct{ Time, Up, Down time.Duration }

// A Trace is a recorded link. A packet takes the delay of the last row at or before the time that it is sent. A trace
// never changes, so any number of links may share one.
type Trace struct {
	rows   []TraceRow
	period time.Duration
}

// A RowError says what is wrong with one row. Index counts from 0.
type RowError struct {
	Index int
	Cause string
}

func (e *RowError) Error() string { return fmt.Sprintf("row %d: %s", e.Index+1, e.Cause) }

// NewTrace copies rows into a trace. It takes two or more, in order of time, the first at time 0 and the last within
// 24 hours. An error that is about one row is a [RowError].
func NewTrace(rows []TraceRow) (*Trace, error) {
	n := len(rows)
	if n < 2 || n > MaxTraceRows {
		return nil, fmt.Errorf("want 2 to %d rows, found %d", MaxTraceRows, n)
	}
	var before time.Duration
	for i, r := range rows {
		cause := ""
		switch {
		case i == 0 && r.Time != 0:
			cause = fmt.Sprintf("the first time is %v, and must be 0", r.Time)
		case r.Time < before:
			cause = fmt.Sprintf("time goes back, from %v to %v", before, r.Time)
		case min(r.Up, r.Down) < 0:
			cause = fmt.Sprintf("a delay is negative: %v", min(r.Up, r.Down))
		case r.Time > maxDuration, r.Up > maxDuration && r.Up != Lost, r.Down > maxDuration && r.Down != Lost:
			cause = fmt.Sprintf("a time or a delay is over the limit of %v", maxDuration)
		}
		if cause != "" {
			return nil, &RowError{i, cause}
		}
		before = r.Time
	}
	if before == 0 {
		return nil, errors.New("every row is at time 0")
	}
	if !slices.ContainsFunc(rows, func(r TraceRow) bool { return r.Down != Lost }) {
		return nil, errors.New("every packet going down is lost")
	}
	return &Trace{rows: slices.Clone(rows), period: 2*before - rows[n-2].Time}, nil
}

// Period returns the length of one pass. The last row lasts as long as the one before it, and then the trace loops.
func (t *Trace) Period() time.Duration { return t.period }

// Rows returns a copy of the rows.
func (t *Trace) Rows() []TraceRow { return slices.Clone(t.rows) }

// At returns the row that governs a packet sent at the given time.
func (t *Trace) At(sent time.Duration) TraceRow {
	// The nanosecond keeps a time that was rounded down from slipping into the row before.
	sent = (sent%t.period + t.period + time.Nanosecond) % t.period
	return t.rows[sort.Search(len(t.rows), func(i int) bool { return t.rows[i].Time > sent })-1]
}
