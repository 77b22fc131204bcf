package netsim_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus/netsim"
)

func ExampleReadTrace() {
	trace, err := netsim.ReadTrace(strings.NewReader("t_ms,up_ms,down_ms\n0,20,25.5\n50,21,\n"))
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(trace.Period(), trace.At(0).Down, trace.At(60*time.Millisecond).Down == netsim.Lost)
	// Output: 100ms 25.5ms true
}

const cleanTrace = "t_ms,up_ms,down_ms\n0.0,10.5,20.0\n20.0,,21.125\n1500.0,12.0,\n"

var savedTraces = map[string]string{
	"clean":          cleanTrace,
	"BOM and CRLF":   "\ufeff" + strings.ReplaceAll(cleanTrace, "\n", "\r\n"),
	"comments":       "# t_ms,up_ms,down_ms\n" + cleanTrace + "# a 5\" phone",
	"CR":             strings.ReplaceAll(cleanTrace, "\n", "\r"),
	"UTF-16":         "\xff\xfe" + strings.Join(strings.Split(cleanTrace, ""), "\x00") + "\x00",
	"tabs":           strings.ReplaceAll(cleanTrace, ",", "\t"),
	"decimal commas": strings.NewReplacer(",", ";", ".", ",").Replace(cleanTrace),
	"quoted commas":  "t_ms,up_ms,down_ms\n0,\"10,5\",20\n20,\"\",\"21,125\"\n1500,12,\n",
	"quoted comment": cleanTrace + "\"# a tunnel, again\",,\n",
	"by hand":        "My 5\" phone\n\nT_ms, Up_ms , DOWN_MS\n0, 10.5, 20\n,,\n  # a tunnel, 3\n20, , 21.125\n \n1500, 12,",
	"other columns":  "sep=;\nnote;down_ms;t_ms;up_ms;\n\"a;\nb\";20;0;10.5;\n;21.125;20;;\n;;1500;12;;\n",
}

func TestTracesReadTheSameHoweverSaved(t *testing.T) {
	const us = time.Microsecond
	want := []netsim.TraceRow{
		{Time: 0, Up: 10_500 * us, Down: 20_000 * us},
		{Time: 20_000 * us, Up: netsim.Lost, Down: 21_125 * us},
		{Time: 1_500_000 * us, Up: 12_000 * us, Down: netsim.Lost},
	}
	for name, text := range savedTraces {
		if trace, err := netsim.ReadTrace(strings.NewReader(text)); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if !slices.Equal(trace.Rows(), want) {
			t.Errorf("%s: got %v", name, trace.Rows())
		}
	}
}

func TestBadTraceGetsItsLineAndCause(t *testing.T) {
	const start = "title\nt_ms,up_ms,down_ms\n0,1.5,1\n\n"
	for _, c := range [][2]string{
		{"", "line 1: no header"},
		{"t_ms,up_ms\n0,1\n", "line 1: no header"},
		{"t_ms,up_ms,down_ms,Up_ms\n", "line 1: two columns are named up_ms"},
		{start, "want 2 to 2000000 rows, found 1"},
		{start + "5,fast,1", `line 5: up_ms is "fast"`},
		{start + "5,1,NaN", `line 5: down_ms is "NaN"`},
		{start + "5,1,1e300", `line 5: down_ms is "1e300"`},
		{start + "#N/A,1,1", `line 5: t_ms is "#N/A"`},
		{start + ",1,1", "line 5: t_ms is empty"},
		{start + "5,-1,1", "line 5: a delay is negative"},
		{start + "5,1,1\n4,1,1", "line 6: time goes back"},
		{start + "1e9,1,1", "line 5: a time or a delay is over the limit of 24h"},
		{start + "5,1", "line 5: has 2 of the header's 3 cells"},
		{start + "5,1,5,1,5", "line 5: has 5 cells"},
		{start + "5,\"1,1\n6,1,1", "line 5: extraneous or missing \""},
		{start + "5,\"1,5\",1", `line 5: up_ms is "1,5": line 3 has "1.5"; use one decimal mark`},
		{start + "\"1,500.0\",1,1", `line 5: t_ms is "1,500.0": want milliseconds with no unit and no separator for thousands`},
		{start + "1 500,1,1", "no separator for thousands"},
		{start + "\"1,500\",1,1", "no separator for thousands"},
		{start + "5,12 ms,1", "no unit"},
		{"t_ms,up_ms,down_ms\n0,1,1\n5,\"1,200\",1", `line 3: up_ms is "1,200": the mark could be`},
		{"t_ms|up_ms|down_ms\n0|1|1\n5|1|1", "with commas, semicolons or tabs"},
		{"T (ms),Up (ms),Down (ms)\n0,1,1\n5,1,1", "no header names the columns t_ms, up_ms and down_ms"},
		{start + "0,1,1", "every row is at time 0"},
		{"t_ms;up_ms;down_ms\n0;1;1\n1.500;1;1", `line 3: t_ms is "1.500": the mark could be`},
		{"t_ms,up_ms,down_ms\n3,1,1\n4,1,1", "line 2: the first time is 3ms"},
		{"t_ms,up_ms,down_ms\n0,1,\n4,1,", "every packet going down is lost"},
	} {
		if _, err := netsim.ReadTrace(strings.NewReader(c[0])); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%q: got %v, want %q", c[0], err, c[1])
		}
	}
	if _, err := netsim.NewTrace(make([]netsim.TraceRow, netsim.MaxTraceRows+1)); err == nil ||
		!strings.Contains(err.Error(), "found 2000001") {
		t.Errorf("past the row limit: %v", err)
	}
}

func TestTraceLoopsAndForgivesRounding(t *testing.T) {
	const ms = time.Millisecond
	trace, err := netsim.NewTrace([]netsim.TraceRow{{Up: 1}, {Time: 10 * ms, Up: 2}, {Time: 10 * ms, Up: 3}, {Time: 40 * ms, Up: 4}})
	if err != nil {
		t.Fatal(err)
	}
	for at, want := range map[time.Duration]time.Duration{
		0: 1, 10*ms - 2: 1, 10*ms - 1: 3, 40 * ms: 4, 70*ms - 2: 4, 70*ms - 1: 1, 70_010 * ms: 3, -ms: 4,
	} {
		if got := trace.At(at).Up; got != want {
			t.Errorf("at %v: row %d, want %d", at, got, want)
		}
	}
}

func FuzzReadTrace(f *testing.F) {
	for _, text := range savedTraces {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		trace, err := netsim.ReadTrace(strings.NewReader(text))
		if err != nil {
			return
		}
		if row := trace.At(trace.Period()); row.Time != 0 && row.Time != time.Nanosecond {
			t.Errorf("a new pass starts with %v", row)
		}
		var written strings.Builder
		if err := netsim.WriteTrace(&written, trace); err != nil {
			t.Fatal(err)
		}
		if again, err := netsim.ReadTrace(strings.NewReader(written.String())); err != nil || !slices.Equal(again.Rows(), trace.Rows()) {
			t.Errorf("%q did not read back the same: %v", written.String(), err)
		}
	})
}
