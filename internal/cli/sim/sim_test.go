package sim

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"math"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus/netsim"
)

const ms, sec = time.Millisecond, time.Second

func named(t testing.TB, name string) netsim.Link {
	l, err := netsim.Named(name)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func run(t testing.TB, o Options) *Result {
	t.Helper()
	r, err := Run(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// recorded makes a link from a delay for each 20 ms, the same both ways.
func recorded(t *testing.T, length time.Duration, delay func(at time.Duration) time.Duration) netsim.Link {
	var rows []netsim.TraceRow
	for at := time.Duration(0); at < length; at += 20 * ms {
		rows = append(rows, netsim.TraceRow{Time: at, Up: delay(at), Down: delay(at)})
	}
	trace, err := netsim.NewTrace(rows)
	if err != nil {
		t.Fatal(err)
	}
	return netsim.Link{Trace: trace}
}

// frameRows returns the rows that have all three times.
func frameRows(t *testing.T, file *bytes.Buffer) (rows [][3]float64) {
	cells, err := csv.NewReader(file).ReadAll()
	if err != nil || strings.Join(cells[0], ",") != "true_ms,render_ms,newest_ms" {
		t.Fatalf("%v, header %q", err, cells[:min(1, len(cells))])
	}
	for _, line := range cells[1:] {
		if len(rows) == 0 && line[1] == "" && line[2] == "" {
			continue
		}
		var row [3]float64
		for i, cell := range line {
			row[i], err = strconv.ParseFloat(cell, 64)
			if err != nil || cell[len(cell)-4] != '.' {
				t.Fatalf("the row %q is not three numbers with three decimals", line)
			}
		}
		rows = append(rows, row)
	}
	return rows
}

func TestFramesFollowTheTraceAndAddUpToTheReport(t *testing.T) {
	link := recorded(t, 7*sec, func(at time.Duration) time.Duration {
		if at >= 3*sec && at < 3300*ms {
			return netsim.Lost
		}
		return 20*ms + time.Duration(at.Milliseconds()/20*7919%37)*ms
	})
	var file bytes.Buffer
	r := run(t, Options{Link: link, Duration: 20 * sec, Client: netsim.ClientOptions{FPS: 59.94}, Frames: &file})
	rows := frameRows(t, &file)
	var frames, bad, delay float64
	for i, row := range rows {
		if row[0] < 5000 {
			continue
		}
		newest := 0.0
		for tick := range time.Duration(600) {
			if sent := time.Duration(int64(tick)) * sec / 30; millis(sent)+millis(link.Trace.At(sent).Down) <= row[0] {
				newest = millis(sent)
			}
		}
		if step := row[0] - rows[i-1][0]; math.Abs(row[2]-newest) > 0.001 || row[1] > row[2] || math.Abs(step-1000/59.94) > 0.002 {
			t.Fatalf("frame %v after %v: by the trace the newest snapshot is %.3f", row, rows[i-1], newest)
		}
		if speed := (row[1] - rows[i-1][1]) / (row[0] - rows[i-1][0]); speed < 0.85 || speed > 1.15 {
			bad++
		}
		frames, delay = frames+1, delay+row[0]-row[1]
	}
	if float64(r.Frames) != frames || bad == 0 || r.BadFrames != bad/frames || math.Abs(millis(r.ViewDelay)-delay/frames) > 0.001 {
		t.Errorf("the rows have %v frames, %v bad, %.3f ms behind; the report has %v", frames, bad, delay/frames, r.Report)
	}
}

func TestFramesGoOnThroughAnOutageThatOutlastsTheSession(t *testing.T) {
	link := recorded(t, 70*sec, func(at time.Duration) time.Duration {
		if at > 6*sec && at < 55*sec {
			return netsim.Lost
		}
		return 30 * ms
	})
	var file bytes.Buffer
	r := run(t, Options{Link: link, Frames: &file})
	rows := frameRows(t, &file)
	for i := 1; i < len(rows); i++ {
		if rows[i][1] < rows[i-1][1] {
			t.Fatalf("render time went back, from %v to %v", rows[i-1], rows[i])
		}
	}
	if last := rows[len(rows)-1]; r.Options.Duration != 70*sec || last[0]-last[1] > 100 || r.BadFrames < 0.7 || r.ClockBoundHeld < 1 {
		t.Errorf("the last frame of %v is %v; %v", r.Options.Duration, last, r.Report)
	}
}

func TestAConstantLinkHasNoBadFrameAtAnyRate(t *testing.T) {
	seed := uint64(0)
	for _, rate := range []int{1, 10, 30, 60, 128} {
		for _, fps := range []float64{24, 59.94, 60, 144} {
			seed++
			client := netsim.ClientOptions{FPS: fps, TimerResolution: time.Duration(seed%3/2) * ms}
			r := run(t, Options{Link: netsim.Link{RTT: 80 * ms}, Seed: seed, Duration: 12 * sec, Rate: rate, Client: client})
			if r.BadFrames > 0 || r.LateInputs > 0 || r.ViewDelay > 50*ms+sec/time.Duration(rate) || r.RTT != 80*ms || r.Loss != 0 {
				t.Errorf("%s: %v", r.title(), r.Report)
			}
		}
	}
}

func TestTheBoundHoldsAndRenderTimeNeverGoesBack(t *testing.T) {
	for i, name := range netsim.Names() {
		for _, client := range []netsim.ClientOptions{{SkewPPM: 450, TimerResolution: ms}, {SkewPPM: -450, Transport: "websocket"}} {
			r := run(t, Options{Name: name, Link: named(t, name), Seed: uint64(i), Duration: 40 * sec, Client: client})
			if r.ClockBoundHeld < 1 || r.BackwardFrames > 0 {
				t.Errorf("%s: %v", r.title(), r.Report)
			}
		}
	}
}

func TestTheClockIsWithinAMillisecondOnWifi(t *testing.T) {
	for seed := range uint64(3) {
		w, _ := netsim.New(rules(30, 0), netsim.Options{Seed: seed})
		c := w.JoinWith("", named(t, "wifi"), netsim.ClientOptions{SkewPPM: 200})
		w.Run(30 * sec)
		c.ResetReport()
		w.Run(30 * sec)
		if c.Report().ClockErrorP99 >= ms || c.Report().Frames == 0 {
			t.Error(c.Report())
		}
	}
}

func TestAdaptiveDelaysMatchTheBestFixedOnes(t *testing.T) {
	bloated := recorded(t, time.Minute, func(at time.Duration) time.Duration { return 15*ms + max(0, 15*sec-(at-30*sec).Abs())/100 })
	for _, test := range []struct {
		name           string
		link           netsim.Link
		from, to, step time.Duration
		within         float64
	}{
		{"mobile", named(t, "mobile"), 40 * ms, 130 * ms, 15 * ms, 1.05},
		{"a queue that fills and drains", bloated, 40 * ms, 200 * ms, 40 * ms, 0.7},
	} {
		costs := func(fixed time.Duration) (view, input float64) {
			o := Options{Link: test.link, Seed: 1, Duration: time.Minute}
			o.Client.View.Delay, o.Client.Lead.Fixed = fixed, fixed
			r := run(t, o)
			return millis(r.ViewDelay) + 2000*r.BadFrames, millis(r.InputDelay) + 1000*r.LateInputs
		}
		view, input := costs(0)
		for fixed := test.from; fixed <= test.to; fixed += test.step {
			if v, in := costs(fixed); view > 1.05*v || input > test.within*in {
				t.Errorf("%s: the view costs %.1f and inputs %.1f, but %.1f and %.1f when fixed at %v", test.name, view, input, v, in, fixed)
			}
		}
	}
}

func TestMemoryIsFlat(t *testing.T) {
	var heap []int64
	run(t, Options{Link: named(t, "mobile"), Duration: 6 * time.Minute, Plot: true, Progress: func(done, _ time.Duration) {
		if done == time.Minute || done == 6*time.Minute {
			var m runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&m)
			heap = append(heap, int64(m.HeapAlloc))
		}
	}})
	if len(heap) != 2 || heap[1]-heap[0] > 64<<10 {
		t.Errorf("the heap after 1 and 6 minutes: %v", heap)
	}
}

func TestARunEndsWithItsContext(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	_, err := Run(ctx, Options{Duration: MaxDuration, Progress: func(time.Duration, time.Duration) { stop() }})
	if !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestADeadLinkIsAnErrorAndNotAPerfectReport(t *testing.T) {
	for duration, want := range map[time.Duration]string{8 * sec: "no snapshot", time.Hour: "gave up"} {
		if _, err := Run(t.Context(), Options{Link: netsim.Link{Loss: 1}, Duration: duration}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: %v, want %q", duration, err, want)
		}
	}
}

// BenchmarkAnHour reports how many times faster than real time one client is simulated.
func BenchmarkAnHour(b *testing.B) {
	for b.Loop() {
		run(b, Options{Link: named(b, "wifi"), Duration: time.Hour})
	}
	b.ReportMetric(float64(b.N)*time.Hour.Seconds()/b.Elapsed().Seconds(), "×real-time")
}
