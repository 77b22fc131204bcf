package order

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/tests/golden"
)

type ids = []clock.SnapshotID

// put stages snapshots whose value is their ID, and whose time is ten times that.
func put(s *Stage[clock.SnapshotID], now clock.NetworkTime, list ...clock.SnapshotID) (fresh ids) {
	for _, id := range list {
		if ok, _ := s.Put(id, clock.NetworkTime(id)*10, now, id); ok {
			fresh = append(fresh, id)
		}
	}
	return fresh
}

func drain(s *Stage[clock.SnapshotID], render clock.NetworkTime) (out ids) {
	for id, ok := s.Next(render); ok; id, ok = s.Next(render) {
		out = append(out, id)
	}
	return out
}

func want[T comparable](t *testing.T, what string, got []T, wanted ...T) {
	t.Helper()
	if !slices.Equal(got, wanted) {
		t.Errorf("%s: got %v, want %v", what, got, wanted)
	}
}

func TestStageWaitsForGapsAndForTheRenderClock(t *testing.T) {
	s := NewStage[clock.SnapshotID](2)
	want(t, "fresh", put(s, 0, 1, 2, 5, 3, 5, 3), 5, 3)
	want(t, "before its time", drain(s, 29))
	want(t, "up to the gap", drain(s, 100), 3)
	want(t, "fresh", put(s, 0, 3, 4), 4)
	want(t, "at its time", drain(s, 40), 4)
	want(t, "with no clock", drain(s, NoClock), 5)
}

func TestGapIsMissingAfterItsOwnGrace(t *testing.T) {
	s := NewStage[clock.SnapshotID](0)
	put(s, 100, 4)
	put(s, 120, 7)
	put(s, 140, 2) // splits a gap, and does not make it younger
	for _, c := range []struct {
		now, next clock.NetworkTime
		missing   ids
	}{{149, 150, nil}, {150, 170, ids{1, 3}}, {170, NoClock, ids{1, 3, 5, 6}}, {NoClock, NoClock, ids{1, 3, 5, 6}}} {
		if got, next := s.Missing(nil, c.now, 50); !slices.Equal(got, c.missing) || next != c.next {
			t.Errorf("at %d: %v and %d, want %v and %d", c.now, got, next, c.missing, c.next)
		}
	}
}

func TestGapFoundWithNoClockHasExpiredOnceThereIsOne(t *testing.T) {
	s := NewStage[clock.SnapshotID](0)
	put(s, NoClock, 2)
	got, _ := s.Missing(nil, 0, time.Second)
	want(t, "missing", got, 1)
}

func TestForgoneGapsAreSkippedAndNotAskedFor(t *testing.T) {
	s := NewStage[clock.SnapshotID](0)
	put(s, 0, 2, 5, 7)
	s.Forgo(5)
	s.Forgo(3)
	got, _ := s.Missing(nil, NoClock, 0)
	want(t, "missing", got, 6)
	want(t, "applied", drain(s, NoClock), 2, 5)
}

func TestStageIsBounded(t *testing.T) {
	s := NewStage[clock.SnapshotID](0)
	put(s, 0, LastSnapshotID)
	if got, _ := s.Missing(nil, NoClock, 0); len(got) != MaxMissing || got[0] != 1 {
		t.Errorf("a huge gap asks for %v", got)
	}
	for id := range clock.SnapshotID(MaxStaged) {
		if _, overflowed := s.Put(id+2, 0, 0, id+2); overflowed != (id == MaxStaged-1) {
			t.Fatalf("snapshot %d overflowed: %v", id+2, overflowed)
		}
	}
	if next, _ := s.Next(0); next != 3 || s.Len() != MaxStaged-1 {
		t.Errorf("after an overflow the log goes on at %d, with %d waiting", next, s.Len())
	}
}

func TestStageAsksForExactlyWhatIsMissingAndGivesEachOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := NewStage[clock.SnapshotID](0)
		var log, lost, all ids
		seen := map[clock.SnapshotID]bool{}
		newest := clock.SnapshotID(0)
		for _, n := range rapid.SliceOf(rapid.IntRange(1, 40)).Draw(t, "arrivals") {
			id := clock.SnapshotID(n)
			if fresh := len(put(s, 0, id)) > 0; fresh == seen[id] {
				t.Fatalf("snapshot %d is fresh: %v", id, fresh)
			}
			seen[id], newest = true, max(newest, id)
			log = append(log, drain(s, clock.NetworkTime(rapid.IntRange(0, 400).Draw(t, "render")))...)
		}
		for id := range newest {
			all = append(all, id+1)
			if !seen[id+1] {
				lost = append(lost, id+1)
			}
		}
		if got, _ := s.Missing(nil, 50, 50); !slices.Equal(got, lost) {
			t.Fatalf("asks for %v, want %v", got, lost)
		}
		put(s, 0, lost...)
		log = append(log, drain(s, NoClock)...)
		if !slices.Equal(log, all) {
			t.Fatalf("the log is %v", log)
		}
	})
}

// TestVectors writes a stage's life for TypeScript to reproduce. Times are milliseconds, and null is NoClock.
func TestVectors(t *testing.T) {
	const ms = clock.NetworkTime(time.Millisecond)
	millis := func(t clock.NetworkTime) any {
		if t == NoClock {
			return nil
		}
		return t / ms
	}
	var out bytes.Buffer
	r, s := rand.New(rand.NewPCG(1, 0)), NewStage[clock.SnapshotID](0)
	for i := range 200 {
		id, now := clock.SnapshotID(max(i/2+r.IntN(8)-3, 0)), clock.NetworkTime(i)*10*ms
		if i%50 < 5 {
			now = NoClock
		}
		if i == 195 {
			id += 2 * MaxMissing
		}
		line := map[string]any{"id": id, "time": id * 20, "now": millis(now)}
		line["fresh"], _ = s.Put(id, clock.NetworkTime(id)*20*ms, now, id)
		if r.IntN(20) == 0 {
			s.Forgo(id)
			line["forgo"] = true
		}
		missing, expires := s.Missing(ids{}, now, 30*time.Millisecond)
		line["missing"], line["expires"], line["applied"] = missing, millis(expires), append(ids{}, drain(s, now)...)
		if err := json.NewEncoder(&out).Encode(line); err != nil {
			t.Fatal(err)
		}
	}
	golden.Check(t, "../../testdata/stage.jsonl", out.Bytes())
}
