package load

import (
	"errors"
	"strings"
	"testing"
	"time"
)

// played returns a client's reading after some seconds of 30 snapshots and inputs, and so many frames, a second.
func played(seconds, fps uint64) Reading {
	r := Reading{frames: fps * seconds, at: time.Unix(int64(seconds), 0)}
	r.Snapshots = 30 * seconds
	r.Inputs = 30 * seconds
	r.LateInputs = 3 * seconds
	r.BytesIn = 4000 * seconds
	r.View.Frames = fps * seconds
	r.View.BadFrames = 3 * seconds
	return r
}

func report(before, after []Reading) Report {
	f := &Fleet{bots: []*bot{{}, {}}, failures: map[string]int{}}
	return f.Report(2, before, after)
}

func TestAReportCoversOnlyTheTimeBetweenItsReadings(t *testing.T) {
	slow := played(12, FPS)
	slow.Snapshots -= 100
	r := report([]Reading{played(2, FPS), played(2, FPS)}, []Reading{played(12, FPS), slow})
	if r.Seconds != 10 || r.SnapshotsPerSecond != 25 || r.WorstSnapshotsPerSecond != 20 || r.BytesDownPerSecond != 4000 ||
		r.BadFrames != 0.05 || r.LateInputs != 0.1 || r.Saturated || strings.Contains(r.String(), "bottleneck") {
		t.Errorf("%+v", r)
	}
}

func TestAGeneratorThatMissesFramesSaysSo(t *testing.T) {
	start := []Reading{played(0, 0), played(0, 0)}
	if r := report(start, []Reading{played(10, 45), played(10, 45)}); !strings.Contains(r.String(), "bottleneck: it missed 25%") {
		t.Error(r)
	}
	kicked := played(10, 1)
	kicked.Err = errors.New("kicked")
	if r := report(start, []Reading{played(10, FPS), kicked}); r.Saturated || r.Closed != 1 || r.Failures["kicked"] != 1 {
		t.Errorf("a closed client runs no frames, which is not the generator's fault: %+v", r)
	}
}
