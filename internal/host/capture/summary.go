package capture

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
)

const (
	// maxKinds bounds the rows of a summary. Real captures have a few dozen.
	maxKinds = 10_000
	// timeLayout is in UTC, to line up with a server's log.
	timeLayout = "2006-01-02 15:04:05.000"
)

type kind struct{ executable, direction, packet string }

type total struct {
	count, bytes, largest int
	gap, gapEnd           int64
	newest                map[int]int64 // the last time in each file; across files, another client's packets would hide a gap
}

// A Summary adds up lines by executable, direction and packet. The zero value is ready to use.
type Summary struct {
	totals      map[kind]*total
	count       int
	first, last int64
}

// Add counts a line of a file.
func (s *Summary) Add(file int, l Line) error {
	if s.totals == nil {
		s.totals = map[kind]*total{}
		s.first = l.Timestamp
		s.last = l.Timestamp
	}
	k := kind{l.Executable, l.Direction, l.Packet}
	t := s.totals[k]
	if t == nil {
		if len(s.totals) == maxKinds {
			return fmt.Errorf("over %d kinds of line: these are not captures of Tactus", maxKinds)
		}
		t = &total{newest: map[int]int64{}}
		s.totals[k] = t
	}
	if before, ok := t.newest[file]; ok && l.Timestamp-before > t.gap {
		t.gap = l.Timestamp - before
		t.gapEnd = l.Timestamp
	}
	t.newest[file] = l.Timestamp
	t.count++
	t.bytes += l.PayloadLen
	t.largest = max(t.largest, l.PayloadLen)
	s.count++
	s.first = min(s.first, l.Timestamp)
	s.last = max(s.last, l.Timestamp)
	return nil
}

// Write prints a table. Rates are over the time from the first line to the last.
func (s *Summary) Write(w io.Writer) error {
	if s.count == 0 {
		_, err := fmt.Fprintln(w, "no packets")
		return err
	}
	seconds := float64(s.last-s.first) / 1000
	rate := func(n int) string {
		if seconds == 0 {
			return "-"
		}
		return fmt.Sprintf("%.1f", float64(n)/seconds)
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "%d packets in %.3f s, from %s UTC\n\n", s.count, seconds, utc(s.first))
	fmt.Fprintln(table, "EXECUTABLE\tDIRECTION\tPACKET\tCOUNT\tPER S\tBYTES\tBYTES/S\tLARGEST\tLONGEST GAP")
	for _, k := range slices.SortedFunc(maps.Keys(s.totals), func(a, b kind) int {
		return cmp.Or(cmp.Compare(a.executable, b.executable), cmp.Compare(a.direction, b.direction), cmp.Compare(a.packet, b.packet))
	}) {
		t := s.totals[k]
		gap := "-"
		if t.gap > 0 {
			gap = fmt.Sprintf("%d ms, until %s", t.gap, utc(t.gapEnd)[len(time.DateOnly)+1:])
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%s\t%d\t%s\t%d\t%s\n",
			plain(k.executable), plain(k.direction), plain(k.packet), t.count, rate(t.count), t.bytes, rate(t.bytes), t.largest, gap)
	}
	return table.Flush()
}

func utc(ms int64) string { return time.UnixMilli(ms).UTC().Format(timeLayout) }

// plain replaces control characters, since a capture may come from a player and is printed to a terminal.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
