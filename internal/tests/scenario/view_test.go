package scenario

import (
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/netsim"
	"github.com/tactus-netcode/tactus/stats"
)

func liveHeap() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

func TestAHiddenTabKeepsItsSessionAndResetsOnce(t *testing.T) {
	const shown = 5*sec + 10*time.Minute
	s := newStage(t)
	s.onTick = func(z *tactus.Zone) { notes.Emit(z, Note{N: int(z.Tick())}) }
	f := s.film(usual, netsim.ClientOptions{})
	missed, heard := 0, []int{}
	f.Replica().OnMissed(func() { missed++ })
	notes.On(f.Replica(), func(n Note, _ tactus.Occurrence) { heard = append(heard, n.N) })
	s.Run(5 * sec)
	f.Hide(10 * time.Minute)
	s.Run(4 * time.Minute)
	heap := liveHeap()
	s.Run(6*time.Minute - sec)
	if grown := liveHeap() - heap; grown > 256<<10 {
		t.Errorf("memory grew by %d bytes in the last 6 minutes", grown)
	}
	s.Run(4 * sec)
	if got := f.Stats(); !slices.Equal(s.hooks, []string{"join ada"}) || got.View.Resets != 1 || got.Reconnects > 0 {
		t.Errorf("hooks %v, %+v", s.hooks, got)
	}
	if missed != 1 || !slices.IsSorted(heard) || heard[len(heard)-1] < int(s.zone.Tick())-4 {
		t.Errorf("told %d times of missed events, and heard %d of them", missed, len(heard))
	}
	f.always(t, shown, forever, "the view is of the present", func(p picture) bool { return p.viewDelay() < 100*ms })
	f.always(t, shown+sec, forever, "all moves at its own speed", func(p picture) bool {
		return near(p.rockSpeed, 1, 0.11) && near(p.shipSpeed, 1, 0.11)
	})
}

func TestAJumpDeliversTheEventsItPassesAtOnceAndInOrder(t *testing.T) {
	s := newStage(t)
	s.onTick = func(z *tactus.Zone) { notes.Emit(z, Note{N: int(z.Tick())}) }
	f := s.film(usual, netsim.ClientOptions{})
	var ticks, frames []int
	f.Replica().OnMissed(func() { t.Error("events were missed") })
	notes.On(f.Replica(), func(n Note, _ tactus.Occurrence) { ticks, frames = append(ticks, n.N), append(frames, len(f.pictures)) })
	s.Run(5 * sec)
	resumes := len(f.pictures)
	f.Stall(2 * sec)
	s.Run(3 * sec)
	for i, tick := range ticks {
		if tick != ticks[0]+i || tick >= 150 && tick <= 206 && frames[i] != resumes {
			t.Fatalf("event %d is of tick %d, in frame %d; frames resumed with %d", i, tick, frames[i], resumes)
		}
	}
	if len(ticks) < 230 || f.Stats().View.Resets != 1 {
		t.Errorf("%d events, %+v", len(ticks), f.Stats().View)
	}
	f.always(t, 7*sec+20*ms, forever, "there is no fast-forward", func(p picture) bool { return near(p.rockSpeed, 1, 0.11) })
}

func TestALaptopsSleepIsOneSnap(t *testing.T) {
	for _, asleep := range []time.Duration{sec, 5 * sec, 20 * sec} {
		s := newStage(t)
		f := s.film(usual, netsim.ClientOptions{})
		s.Run(6 * sec)
		f.Sleep(asleep)
		s.Run(asleep + 5*sec)
		if got := f.Stats(); got.Clock.Resyncs != 1 || got.Pacer.Snaps != 1 || got.View.Resets != 1 || f.Report().BackwardFrames > 0 {
			t.Errorf("after %v asleep: %+v", asleep, got)
		}
		f.always(t, 6*sec+asleep+1500*ms, forever, "the client is in the present", func(p picture) bool {
			return p.stats.ServerTime.Sub(p.truth).Abs() < 2*ms && p.viewDelay() < 100*ms
		})
	}
}

func TestSnapshotCallbacksFireOnArrivalAndThenInOrderOnTheRenderClock(t *testing.T) {
	s := newStage(t)
	f := s.film(netsim.Link{RTT: 80 * ms, Jitter: 25 * ms}, netsim.ClientOptions{})
	r := f.Replica()
	var arrived, reached []clock.SnapshotID
	r.OnArrival(func(snapshot stats.Snapshot) { arrived = append(arrived, snapshot.ID) })
	r.OnSnapshot(func(snapshot stats.Snapshot) {
		if render, _ := r.RenderTime(); render < snapshot.Time || !snapshot.Repaired && !slices.Contains(arrived, snapshot.ID) {
			t.Errorf("%+v was reached at render time %v", snapshot, render)
		}
		reached = append(reached, snapshot.ID)
		if int(snapshot.ID) != len(reached) {
			t.Errorf("snapshot %d was reached in place %d", snapshot.ID, len(reached))
		}
	})
	s.Run(5 * sec)
	if slices.IsSorted(arrived) || len(reached) < 130 {
		t.Errorf("arrived %v, and %d were reached", arrived, len(reached))
	}
}

func TestAProjectilesLifeShowsAtItsOwnRenderTimes(t *testing.T) {
	s := newStage(t)
	f := s.film(usual, netsim.ClientOptions{})
	var bolt tactus.ID
	s.onTick = func(z *tactus.Zone) {
		switch z.Tick() {
		case 90:
			bolt = bolts.Spawn(z, Bolt{Life: 100})
		case 96:
			bolts.Get(z, bolt).Life = -100
			shots.Emit(z, Shot{X: bolts.Get(z, bolt).X})
		}
	}
	var story []string
	r := f.Replica()
	happened := func(what string, tick clock.Tick) {
		since, _ := r.SinceDrawn(tick)
		story = append(story, what)
		if !inRange(since, 0, 18*ms) {
			t.Errorf("%s showed %v after its tick was drawn", what, since)
		}
	}
	bolts.OnChange(r, func(c tactus.Change, _ Bolt) {
		happened(string(c.Why), map[tactus.Why]clock.Tick{tactus.Spawned: 90, tactus.Despawned: 97}[c.Why])
	})
	shots.On(r, func(shot Shot, _ tactus.Occurrence) {
		if b, _ := bolts.ViewOf(r, bolt); b.Life != -100 || !near(b.X, shot.X, 0.01) {
			t.Errorf("the hit at %v showed with the bolt drawn as %+v", shot.X, b)
		}
		happened("hit", 96)
	})
	f.OnFrame(func(r *tactus.Replica) {
		since, _ := r.SinceDrawn(90)
		until, _ := r.SinceDrawn(97)
		if _, shown := bolts.ViewOf(r, bolt); shown != (since >= 0 && until < 0) {
			t.Errorf("%v after its spawn the bolt is shown: %v", since, shown)
		}
	})
	s.Run(4 * sec)
	if !slices.Equal(story, []string{"spawned", "hit", "despawned"}) {
		t.Error(story)
	}
}

func TestTheFinalStateArrivesThoughItsSnapshotIsLost(t *testing.T) {
	for _, cut := range []time.Duration{40 * ms, 400 * ms, 3 * sec} {
		s := newStage(t)
		rock := rocks.Spawn(s.zone, Rock{VX: speed})
		c := s.Join("ada", usual)
		s.Run(2*sec + 10*ms)
		c.Link.Cut(cut)
		s.Run(30 * ms)
		final := rocks.Get(s.zone, rock)
		final.VX = 0
		s.Run(cut + 2*sec)
		if got, _ := rocks.ViewOf(c.Replica(), rock); !near(got.X, final.X, 0.0051) || !c.Stats().Quiet {
			t.Errorf("after a cut of %v the rock is drawn at %v, and rests at %v; quiet: %v", cut, got.X, final.X, c.Stats().Quiet)
		}
	}
}

func TestEveryReadingOfTheViewIsTrue(t *testing.T) {
	s := newStage(t)
	f := s.film(usual, netsim.ClientOptions{FPS: 50})
	r := f.Replica()
	toFrame := func(d time.Duration) picture {
		s.Run(d)
		n := len(f.pictures)
		s.RunUntil(sec, func() bool { return len(f.pictures) > n })
		return f.pictures[n]
	}
	check := func(what string, got, want, within time.Duration) {
		t.Helper()
		if (got - want).Abs() > within {
			t.Errorf("%s reads %v, want %v", what, got, want)
		}
	}
	if early := toFrame(150 * ms).stats.View; early.FPSReady {
		t.Errorf("after a few frames: %+v", early)
	}

	p := toFrame(5 * sec)
	got, view, interval := p.stats, p.stats.View, sec/30
	since, _ := r.Since(30)
	until, _ := r.Since(300)
	sinceDrawn, _ := r.SinceDrawn(30)
	check("the server's time", got.ServerTime.Sub(0), p.at, ms/10)
	check("the render time", view.RenderTime.Sub(0), p.render.Sub(0), 0)
	check("the view delay", got.ViewDelay, p.viewDelay(), ms/10)
	check("the adjustment", view.Adjustment, view.RenderTime.Sub(view.LocalRenderTime), 0)
	check("the tick's length", got.TickInterval, interval, 0)
	check("the time into the tick", got.IntoTick, p.at%interval, ms/10)
	check("the time since a tick", since, p.at-sec, ms/10)
	check("the time until a tick", -until, 10*sec-p.at, ms/10)
	check("the time since a tick was drawn", sinceDrawn, p.at-sec-p.viewDelay(), 0)
	check("the frame time", view.FrameTime, 20*ms, time.Microsecond)
	if got.Snapshot.Tick != clock.Tick(p.render.Sub(0)/interval) || got.Snapshot.Entities < 2 || got.Snapshot.Bytes < 20 {
		t.Errorf("at render time %v the snapshot is %+v", p.render, got.Snapshot)
	}
	if !view.Interpolating || !view.FPSReady || !near(view.FPS, 50, 0.01) || view.Waits+view.Resets+view.Stutters > 0 || view.OutOfSync > 0 {
		t.Errorf("on a steady link: %+v", view)
	}

	f.Link.Cut(400 * ms)
	view = toFrame(300 * ms).stats.View
	if view.Interpolating || view.Waits != 1 {
		t.Errorf("in a cut: %+v", view)
	}
	view = toFrame(3 * sec).stats.View
	check("the longest wait", view.LongestWait, 400*ms, 40*ms)
	check("the total wait", view.TotalWait, view.LongestWait, 20*ms)

	f.Stall(70 * ms)
	f.Link.Set(netsim.Link{RTT: 200 * ms})
	view = toFrame(300 * ms).stats.View
	if view.Stutters != 1 || view.OutOfSync < 3 {
		t.Errorf("after a long frame, on a path that has just grown: %+v", view)
	}
	r.ResetView()
	if after := toFrame(0).stats.View; after.Resets != view.Resets+1 {
		t.Errorf("resets went from %d to %d", view.Resets, after.Resets)
	}
}
