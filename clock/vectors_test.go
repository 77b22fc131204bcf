package clock_test

import (
	"flag"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tactus-netcode/tactus/clock"
)

var update = flag.Bool("update", false, "rewrite the vectors in testdata")

// A vector is a line of a transcript: a word, then numbers. web/test/clock.test.ts says what each means.
func vector(word string, args ...float64) string {
	for _, arg := range args {
		word += " " + strconv.FormatFloat(arg, 'f', -1, 64)
	}
	return word
}

// checkVectors allows for the last digits, which fused multiply-add changes from one processor to the next.
func checkVectors(t *testing.T, name string, tolerance float64, lines []string) {
	t.Helper()
	path := "../testdata/" + name
	if *update {
		if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	near := func(a, b string) bool {
		x, errX := strconv.ParseFloat(a, 64)
		y, errY := strconv.ParseFloat(b, 64)
		return a == b || errX == nil && errY == nil && math.Abs(x-y) <= tolerance
	}
	if !slices.EqualFunc(strings.Fields(string(text)), strings.Fields(strings.Join(lines, " ")), near) {
		t.Errorf("%s is stale: run go test ./clock -update", name)
	}
}

func TestScheduleVectors(t *testing.T) {
	var lines []string
	pace := func(p clock.Pace) []float64 {
		return []float64{float64(p.Tick), float64(p.Time / 1e6), float64(p.Time % 1e6), float64(p.Rate)}
	}
	for _, rates := range [][2]int{{30, 60}, {60, 7}, {128, 240}, {239, 30}, {1, 3}} {
		for _, at := range []clock.Tick{101, clock.Tick(rates[0]*int(ninetyDays.Seconds()) + 1)} {
			changed := clock.NewSchedule(rates[0]).Change(at, rates[1])
			for _, s := range []clock.Schedule{changed, {Before: changed.After}} {
				lines = append(lines, vector("schedule", append(pace(s.Before), pace(s.After)...)...))
				for _, step := range []int64{-4, -2, -1, 0, 1, 2, 3, 4, 5, 1e8} {
					tick := at.Add(step)
					lines = append(lines,
						vector("tick", float64(tick), ms(s.TimeOf(tick)), float64(s.TimeOf(tick)/1e6), ms(s.IntervalAt(tick))))
				}
			}
		}
	}
	checkVectors(t, "clock-schedule.txt", 0, lines)
}

func TestSessionVectors(t *testing.T) {
	var lines []string
	for _, s := range []session{
		{link: plus(namedLinks["awful"].link, bloat), seed: 1, seconds: 90, rate: 10, fps: 11.3, skewPPM: 200, timer: 0.1},
		{link: plus(namedLinks["wifi"].link, during(1e3, 2e3, 60)), seed: 2, seconds: 4, rate: 30, fps: 144, timer: 1},
		{
			link: namedLinks["mobile"].link, seed: 3, seconds: 70, rate: 30, fps: 40.1, skewPPM: -400,
			stallFrom: 90, stall: 2000, sleepFrom: 5000, sleep: 62e3, lead: clock.LeadOptions{Price: span(30)},
		},
	} {
		lines = append(lines, vector("session", float64(s.rate), ms(s.lead.Price)))
		s.trace = func(call string, args ...float64) { lines = append(lines, vector(call, args...)) }
		f := s.run().last()
		lines = append(lines,
			vector("link", ms(f.link.Offset), ms(f.link.Bound), ms(f.link.RTT), ms(f.link.Jitter),
				math.Round(f.link.SkewPPM*1e4)/1e4, float64(f.link.Resyncs)),
			vector("pacer", float64(f.pacer.TargetTick), float64(f.pacer.ServerTick), float64(f.pacer.InterpolationTick),
				f.pacer.TickError, f.pacer.DriftScale, f.pacer.Alpha, ms(f.pacer.Lead), ms(f.pacer.Bias),
				float64(f.pacer.TotalTicks), float64(f.pacer.DroppedTicks), float64(f.pacer.Snaps)))
	}
	checkVectors(t, "clock-session.txt", 1e-3, lines)
}
