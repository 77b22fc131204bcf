package scenario

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

func TestRoundTripIgnoresSlowAndStalledFrames(t *testing.T) {
	for _, story := range []struct {
		fps     float64
		stallAt time.Duration
	}{{10, 0}, {60, 100 * ms}, {60, 170 * ms}, {60, 300 * ms}, {60, 4 * sec}, {10, 4100 * ms}} {
		t.Run(fmt.Sprint(story), func(t *testing.T) {
			s := newStage(t)
			f := s.film(usual, netsim.ClientOptions{FPS: story.fps})
			s.Run(story.stallAt)
			if story.stallAt > 0 {
				f.Stall(3 * sec)
			}
			s.Run(6 * sec)
			f.always(t, 0, forever, "the round trip is the link's", func(p picture) bool {
				return !p.stats.Clock.Synchronised || inRange(p.stats.Clock.RTT, 75*ms, 85*ms)
			})
			if !f.Replica().Synchronised() {
				t.Error("no round trip was measured")
			}
		})
	}
}

func TestAnAsymmetricPathCostsNothing(t *testing.T) {
	for _, up := range []time.Duration{10 * ms, 90 * ms} {
		s := newStage(t)
		f := s.film(netsim.Link{Up: up, Down: 100*ms - up}, netsim.ClientOptions{})
		s.Run(15 * sec)
		r := f.Report()
		flawless(t, r)
		if r.ClockErrorP99 < 39*ms || !inRange(r.InputDelay-up, 0, 20*ms) || !inRange(r.ViewDelay-(100*ms-up), 0, 44*ms) {
			t.Errorf("%v up: want a clock 40 ms off, and each delay near that of its own direction: %v", up, r)
		}
	}
}

func TestClockErrorDoesNotGrowInAnHourOfSkew(t *testing.T) {
	s := newStageWith(t, tactus.Settings{Rate: 5}, netsim.Options{Seed: 1})
	rocks.Spawn(s.zone, Rock{VX: speed})
	c := s.JoinWith("ada", usual, netsim.ClientOptions{FPS: 5, SkewPPM: 200})
	s.Run(time.Minute)
	first := c.Report()
	c.ResetReport()
	s.Run(59 * time.Minute)
	rest, got := c.Report(), c.Stats()
	flawless(t, rest)
	if rest.ClockErrorP99 > first.ClockErrorP99 || rest.ClockErrorP99 > ms/10 || !near(got.Clock.SkewPPM, 200, 2) {
		t.Errorf("first minute %v\nthe rest %v\n%+v", first, rest, got.Clock)
	}
}

func TestTimelinesSettleAfterAStepInRoundTrip(t *testing.T) {
	const rise, fall = 6 * sec, 16 * sec
	s := newStage(t)
	f := s.film(netsim.Link{RTT: 40 * ms}, netsim.ClientOptions{})
	s.Run(rise)
	f.Link.Set(netsim.Link{RTT: 240 * ms})
	s.Run(fall - rise)
	f.Link.Set(netsim.Link{RTT: 40 * ms})
	s.Run(15 * sec)
	settled := func(oneWay time.Duration) func(picture) bool {
		return func(p picture) bool {
			return inRange(p.viewDelay()-oneWay, 0, 44*ms) && inRange(p.stats.Pacer.Lead-oneWay, 0, 25*ms) &&
				inRange(p.stats.Clock.RTT-2*oneWay, -ms, ms) && near(p.rockSpeed, 1, 0.03) && near(p.shipSpeed, 1, 0.03)
		}
	}
	f.always(t, rise+3*sec, fall, "all has settled on the long path", settled(120*ms))
	f.always(t, fall+10*sec, forever, "all has settled on the short path", settled(20*ms))
	f.always(t, fall, forever, "the view's delay only falls", func(p picture) bool { return p.rockSpeed > 0.97 })
	if r := f.Report(); r.BackwardFrames > 0 || r.Snaps > 0 || r.ClockBoundHeld < 1 {
		t.Error(r)
	}
}

func TestNoInputIsLateAtZeroLatency(t *testing.T) {
	for i, rate := range []int{10, 30, 60, 128} {
		s := newStageWith(t, tactus.Settings{Rate: rate}, netsim.Options{Seed: uint64(i)})
		f := s.film(netsim.Link{}, netsim.ClientOptions{FPS: 59.94, Transport: transports[i%2]})
		s.Run(8 * sec)
		flawless(t, f.Report())
		if s.zone.Stats().LateInputs > 0 {
			t.Errorf("%d Hz, from the very first input: %+v", rate, s.zone.Stats())
		}
	}
}

func TestLateTimersLoseNoTickInAnHour(t *testing.T) {
	s := newStageWith(t, tactus.Settings{Rate: 60, CloseAfter: -1}, netsim.Options{Seed: 1, TimerSlack: 2 * ms})
	s.Run(time.Hour)
	if got := s.zone.Stats(); got.Ticks < 215_999 || got.Ticks > 216_001 || got.DroppedTicks > 0 {
		t.Errorf("%d ticks, and %d dropped", got.Ticks, got.DroppedTicks)
	}
}

func TestClientsRecoverFromAServerStall(t *testing.T) {
	s := newStage(t)
	f := s.film(usual, netsim.ClientOptions{})
	s.Run(6 * sec)
	ticksAt, most := map[time.Duration]int{}, 0
	s.onTick = func(*tactus.Zone) {
		ticksAt[s.Elapsed()]++
		most = max(most, ticksAt[s.Elapsed()])
	}
	s.Stall(2 * sec)
	s.Run(4 * sec)
	if dropped := s.zone.Stats().DroppedTicks; most != 8 || dropped != 52 || f.Report().BackwardFrames > 0 {
		t.Errorf("%d ticks at once and %d dropped, want 8 and 52; %v", most, dropped, f.Report())
	}
	f.ResetReport()
	s.Run(3 * sec)
	flawless(t, f.Report())
	f.always(t, 10*sec, forever, "both delays are as before", func(p picture) bool {
		return p.viewDelay() < 90*ms && p.stats.Pacer.Lead < 65*ms
	})
}

func TestNetworkTimeKeepsPaceOnAnOverloadedServer(t *testing.T) {
	s := newStageWith(t, tactus.Settings{Rate: 60}, netsim.Options{Seed: 1})
	f := s.film(usual, netsim.ClientOptions{})
	s.Run(5 * sec)
	before := s.zone.Stats()
	s.SetTickCost(sec / 45)
	s.Run(30 * sec)
	got, r := s.zone.Stats(), f.Report()
	if ran := got.Ticks - before.Ticks; !near(float64(ran), 1350, 10) || !near(float64(got.DroppedTicks), 450, 16) {
		t.Errorf("%d ticks ran and %d were dropped, want 1350 and 450", ran, got.DroppedTicks)
	}
	if behind := s.Elapsed() - s.zone.Now().Sub(0); behind > 250*ms {
		t.Errorf("network time is %v behind", behind)
	}
	if r.Snaps > 0 || r.BackwardFrames > 0 || r.ClockBoundHeld < 1 || r.ClockErrorP99 > 2*ms || r.BadFrames > 0.02 || f.Stats().ServerLag < 100*ms {
		t.Errorf("%v; the server's lag reads %v", r, f.Stats().ServerLag)
	}
}

func TestSteadyMotionIsDrawnSteadilyAtAnyFrameRate(t *testing.T) {
	for _, fps := range []float64{144, 30, 59.94} {
		s := newStageWith(t, tactus.Settings{Rate: 60}, netsim.Options{Seed: 1})
		f := s.film(usual, netsim.ClientOptions{FPS: fps})
		s.Run(10 * sec)
		flawless(t, f.Report())
		f.always(t, 5*sec, forever, fmt.Sprint("motion is steady at ", fps), func(p picture) bool {
			return near(p.rockSpeed, 1, 0.035) && near(p.shipSpeed, 1, 0.01)
		})
	}
}

func TestPrecisionIsTheSameAfterNinetyDays(t *testing.T) {
	after := func(age time.Duration) []picture {
		s := newStageWith(t, tactus.Settings{CloseAfter: -1}, netsim.Options{Seed: 1})
		s.Stall(age)
		s.Run(age)
		f := s.film(usual, netsim.ClientOptions{})
		s.Run(8 * sec)
		flawless(t, f.Report())
		return f.pictures
	}
	young, old := after(sec), after(90*24*time.Hour)
	if len(young) != len(old) {
		t.Fatalf("%d frames, and %d", len(young), len(old))
	}
	for i, y := range young {
		o := old[i]
		clockError := func(p picture) time.Duration { return p.stats.ServerTime.Sub(p.truth) }
		if (y.viewDelay()-o.viewDelay()).Abs() > 10*time.Microsecond || (clockError(y)-clockError(o)).Abs() > 10*time.Microsecond ||
			!near(y.rock, o.rock, 0.002) || !near(y.ship, o.ship, 0.002) {
			t.Fatalf("frame %d in the first minute: %+v\nafter 90 days: %+v", i, y, o)
		}
	}
}

func TestAPacketFromBeforeARestartIsDropped(t *testing.T) {
	s := newStage(t)
	f := s.film(usual, netsim.ClientOptions{})
	entered := 0
	f.Replica().OnEnter(func() { entered++ })
	s.Run(20 * sec)
	var oldArrives time.Duration
	f.Link.Watch(func(p netsim.Transit) { oldArrives = max(oldArrives, p.Sent+p.Delay) })
	f.Link.Set(netsim.Link{Up: 40 * ms, Down: 4 * sec})
	s.Run(100 * ms)
	f.Link.Set(usual)
	s.Crash("")
	if !s.RunUntil(3*sec, func() bool { return entered == 2 }) || oldArrives < s.Elapsed()+sec {
		t.Fatalf("at %v the client has entered %d worlds, and the old packet arrives at %v", s.Elapsed(), entered, oldArrives)
	}
	rocks.Spawn(s.Zone(""), Rock{X: -1000, VX: -speed})
	from := s.Elapsed() + 500*ms
	s.Run(6 * sec)
	f.always(t, from, forever, "only the new run is drawn", func(p picture) bool {
		return p.truth.Sub(0) < 10*sec && inRange(p.viewDelay(), 40*ms, 120*ms) && p.rock <= 0 && p.ship < 1000 &&
			p.stats.View.Resets == 0 && p.stats.Clock.Resyncs == 0 && p.stats.Pacer.Snaps == 0
	})
}

func TestAChangeOfTickRateDoesNotShow(t *testing.T) {
	for seed := range uint64(4) {
		s := newStageWith(t, tactus.Settings{Rate: 10}, netsim.Options{Seed: seed})
		f := s.film(usual, netsim.ClientOptions{FPS: []float64{60, 144}[seed%2]})
		s.Run(5 * sec)
		for _, rate := range []int{60, 10} {
			if err := s.zone.SetRate(rate); err != nil {
				t.Fatal(err)
			}
			s.Run(5 * sec)
			if f.Stats().Pacer.Rate != rate {
				t.Errorf("seed %d: the client runs at %d Hz, want %d", seed, f.Stats().Pacer.Rate, rate)
			}
		}
		flawless(t, f.Report())
		f.always(t, 5*sec, forever, "nothing jumps", func(p picture) bool {
			return near(p.rockSpeed, 1, 0.115) && near(p.shipSpeed, 1, 0.115) && p.stats.Reconnects == 0
		})
	}
}

// The core reads the calendar once, when a zone starts, and a client never does. So all that a step of a wall clock
// can change is that one reading.
func TestTheWallClockMovesNoFrame(t *testing.T) {
	run := func(step time.Duration) (pictures []picture, order []int, wall time.Time) {
		start := time.Date(2030, 6, 1, 12, 0, 0, 0, time.UTC).Add(step)
		s := newStageWith(t, tactus.Settings{}, netsim.Options{Seed: 1, Start: start})
		s.onTick = func(z *tactus.Zone) { notes.Emit(z, Note{N: int(z.Tick())}) }
		f := s.film(netsim.Link{RTT: 80 * ms, Jitter: 20 * ms, Loss: 0.05}, netsim.ClientOptions{})
		notes.On(f.Replica(), func(n Note, _ tactus.Occurrence) { order = append(order, n.N, len(f.pictures)) })
		s.Run(3 * sec)
		now, _ := f.Replica().Wall()
		return f.pictures, order, now.Time()
	}
	want, wantOrder, noon := run(0)
	for _, step := range []time.Duration{time.Hour, -time.Hour} {
		got, order, wall := run(step)
		if !slices.Equal(got, want) || !slices.Equal(order, wantOrder) || len(order) == 0 || wall.Sub(noon) != step {
			t.Errorf("a step of %v changed the frames or the order, or read as %v", step, wall.Sub(noon))
		}
	}
}

func TestNotSynchronisedIsAStateToReadAndWaitOn(t *testing.T) {
	s := newStage(t)
	c := s.Join("ada", usual)
	r := c.Replica()
	known := func() (n int) {
		_, server := r.ServerTime()
		_, render := r.RenderTime()
		_, wall := r.Wall()
		_, since := r.Since(1)
		_, sinceDrawn := r.SinceDrawn(1)
		for _, ok := range []bool{server, render, wall, since, sinceDrawn, r.Synchronised()} {
			if ok {
				n++
			}
		}
		return n
	}
	s.RunUntil(sec, func() bool { return r.Status() == tactus.Playing })
	if known() != 0 {
		t.Errorf("with only the bootstrap, %d readings claim to be times", known())
	}
	if !s.RunUntil(sec, r.Synchronised) || s.Elapsed() > 250*ms {
		t.Fatalf("synchronised: %v, at %v", r.Synchronised(), s.Elapsed())
	}
	s.Run(20 * ms)
	if now, _ := r.ServerTime(); known() != 6 || (now.Sub(0)-s.Elapsed()).Abs() > 20*ms {
		t.Errorf("%d of 6 readings are ok, and the server's time reads %v at %v", known(), now, s.Elapsed())
	}
}
