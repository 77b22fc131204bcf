package netsim

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/tactus-netcode/tactus/linkspec"
)

// A Trace is a recorded link, from [ReadTrace] or [NewTrace]. A packet takes the delay of the last row at or before
// the time that it is sent. The last row lasts as long as the one before it, and then the trace loops.
// [linkspec.Trace] has its methods.
type Trace = linkspec.Trace

// A TraceRow has three durations: the Time from which it holds, and the one-way delays Up and Down. Either delay may
// be [Lost].
type TraceRow = linkspec.TraceRow

const (
	// Lost is the delay of a packet that never arrives.
	Lost = linkspec.Lost
	// MaxTraceRows bounds a trace: 2,000,000 rows, over five hours at one every 10 ms.
	MaxTraceRows = linkspec.MaxTraceRows
)

// NewTrace makes a trace from two rows or more, in order of time, the first at time 0 and the last within 24 hours.
func NewTrace(rows []TraceRow) (*Trace, error) {
	t, err := linkspec.NewTrace(rows)
	if err != nil {
		return nil, fmt.Errorf("trace: %w", err)
	}
	return t, nil
}

// WriteTrace writes t as the CSV that [ReadTrace] reads back exactly.
func WriteTrace(w io.Writer, t *Trace) error {
	out := bufio.NewWriter(w)
	// A bufio.Writer keeps its first error for Flush.
	_, _ = out.WriteString("t_ms,up_ms,down_ms\n")
	for _, r := range t.Rows() {
		_, _ = fmt.Fprintf(out, "%s,%s,%s\n", formatMillis(r.Time), formatMillis(r.Up), formatMillis(r.Down))
	}
	return out.Flush()
}

func formatMillis(d time.Duration) string {
	if d == Lost {
		return ""
	}
	return strconv.FormatFloat(float64(d)/float64(time.Millisecond), 'f', -1, 64)
}
