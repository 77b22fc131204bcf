package scenario

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/netsim"
)

func (r *rink) drawnSkater(c *netsim.Client, account string) Skater {
	s, _ := r.skaters.ViewOf(c.Replica(), r.players[account].Entity())
	return s
}

func TestAloneWithAPuckOnACleanLinkNothingIsCorrected(t *testing.T) {
	for _, rules := range []rinkRules{
		{Settings: tactus.Settings{Rate: 30}},
		{Settings: tactus.Settings{Rate: 60}, ownSteps: true, wraps: true},
		{Settings: tactus.Settings{Rate: 60, InputDelay: 3}},
	} {
		r := newRink(t, rules)
		puck := r.pucks.Spawn(r.zone, Puck{X: 0, Y: 3})
		ada, diary := r.joinWithDiary("ada", far)
		r.Run(3 * sec)
		ada.OnFrame(func(replica *tactus.Replica) {
			me := r.drawnSkater(ada, "ada")
			target, _ := r.pucks.ViewOf(replica, puck)
			r.press(ada, Keys{DX: (target.X - me.X) / 20, DY: (target.Y - me.Y) / 20, Throw: r.Elapsed()%sec < 50*ms})
		})
		r.Run(30 * sec)
		if s := ada.Stats(); s.Corrections+s.Withdrawn > 0 || s.Replays < 500 || r.board.Get(r.zone).Hits == 0 {
			t.Errorf("%+v: %d corrections and %d withdrawals in %d replays, of %v", rules.Settings, s.Corrections, s.Withdrawn, s.Replays, diary.heard)
		}
	}
}

func TestAPushMovesThePuckBeforeTheServerKnows(t *testing.T) {
	r := newRink(t, rinkRules{})
	puck := r.pucks.Spawn(r.zone, Puck{X: -100 + 2*rinkRadius})
	ada := r.Join("ada", far)
	r.Run(3 * sec)
	r.press(ada, Keys{DX: 1})
	r.Run(70 * ms)
	drawn, _ := r.pucks.ViewOf(ada.Replica(), puck)
	if server := r.pucks.Get(r.zone, puck); drawn.VX <= 0 || server.VX != 0 {
		t.Errorf("the puck is drawn as %v, and is %v", drawn, server)
	}
}

func TestAKindOutsideTheWorldStepIsInterpolated(t *testing.T) {
	r := newRink(t, rinkRules{})
	zamboni := r.zambonis.Spawn(r.zone, Puck{})
	r.onTick = func(z *tactus.Zone) { r.zambonis.Get(z, zamboni).X = z.Now().Sub(0).Seconds() }
	ada := r.Join("ada", far)
	r.Run(3 * sec)
	drawn, _ := r.zambonis.ViewOf(ada.Replica(), zamboni)
	if render, _ := ada.Replica().RenderTime(); !near(drawn.X, render.Sub(0).Seconds(), 0.05) {
		t.Errorf("at the render time %v it is drawn at %v", render, drawn.X)
	}
}

func TestAWorldTickWaitsForNobodyAndLosesNoPress(t *testing.T) {
	for _, hiccup := range []time.Duration{200 * ms, 600 * ms} {
		r := newRink(t, rinkRules{ownSteps: true})
		ada := r.Join("ada", usual)
		r.Run(3 * sec)
		r.press(ada, Keys{DX: 0.5})
		r.Run(sec)
		last := r.skater("ada").X
		longest := 0.0
		r.onTick = func(*tactus.Zone) {
			longest = max(longest, r.skater("ada").X-last)
			last = r.skater("ada").X
		}
		ada.Link.Cut(hiccup)
		for range 3 {
			r.press(ada, Keys{DX: 0.5, Throw: true})
			r.Run(30 * ms)
			r.press(ada, Keys{DX: 0.5})
			r.Run(30 * ms)
		}
		r.Run(sec)
		// Its top speed is 150 a second.
		if s := r.skater("ada"); s.Darts != 3 || longest > 150.0/60 || r.zone.Stats().LateInputs == 0 {
			t.Errorf("after %v, 3 presses threw %d darts, and one tick moved the skater by %.1f", hiccup, s.Darts, longest)
		}
	}
}

func TestALatePressStaysPredictedWhileItIsOnItsWay(t *testing.T) {
	r := newRink(t, rinkRules{drag: -1})
	r.pucks.Spawn(r.zone, Puck{Y: -100, VX: 1})
	ada := r.JoinWith("ada", far, lateInputs)
	r.Run(3 * sec)
	var thrown []int
	ada.OnFrame(func(*tactus.Replica) { thrown = append(thrown, r.drawnSkater(ada, "ada").Darts) })
	r.throw(ada)
	r.Run(sec)
	if !slices.Equal(slices.Compact(thrown[2:]), []int{1}) || ada.Stats().Withdrawn > 0 || ada.Stats().LateInputs == 0 {
		t.Errorf("the frames had %v darts thrown, and %d things were withdrawn", thrown, ada.Stats().Withdrawn)
	}
}

func TestAnotherPlayersInputIsRepeatedOrFadesAsItsTagSays(t *testing.T) {
	for name, c := range map[string]struct {
		keys      Keys
		corrected bool
	}{
		"repeated": {keys: Keys{DX: 0.25}},
		"faded":    {keys: Keys{DY: 0.25}, corrected: true},
	} {
		r := newRink(t, rinkRules{})
		ada := r.Join("ada", far)
		bob := r.Join("bob", far)
		r.Run(3 * sec)
		r.press(bob, c.keys)
		r.Run(sec)
		ada.ResetReport()
		r.Run(sec)
		own := r.drawnSkater(bob, "bob")
		seen := r.drawnSkater(ada, "bob")
		report := ada.Report()
		if slower := seen.VY < own.VY-5; (report.Corrections > 0) != c.corrected || slower != c.corrected || !near(seen.X, own.X, 2) {
			t.Errorf("%s: bob draws %v, and ada draws %v after %d corrections", name, own.Puck, seen.Puck, report.Corrections)
		}
	}
}

func TestInputsThatComeEarlyAreRelayedAhead(t *testing.T) {
	// On a fast link, a delay of six ticks is longer than the way from one player to the other.
	r := newRink(t, rinkRules{Settings: tactus.Settings{InputDelay: 6}})
	ada := r.Join("ada", netsim.Link{RTT: 10 * ms})
	bob := r.Join("bob", netsim.Link{RTT: 10 * ms})
	bob.OnFrame(func(*tactus.Replica) { r.press(bob, Keys{DX: math.Sin(10 * r.Elapsed().Seconds())}) })
	r.Run(15 * sec)
	if report := ada.Report(); report.Corrections > 0 || r.skater("bob").X == -100 {
		t.Errorf("bob is at %v, and ada's report is %v", r.skater("bob").X, report)
	}
}

func TestInputDelayIsTheSameOnAnyLink(t *testing.T) {
	for _, rtt := range []time.Duration{0, 150 * ms} {
		var waits [2]time.Duration
		for i, delay := range []int{0, 3} {
			r := newRink(t, rinkRules{Settings: tactus.Settings{InputDelay: delay}})
			ada := r.Join("ada", netsim.Link{RTT: rtt})
			r.Run(5 * sec)
			r.press(ada, Keys{DX: 1})
			r.RunUntil(sec, func() bool { return r.drawnSkater(ada, "ada").VX > 0 })
			waits[i] = r.Elapsed() - 5*sec
			ada.OnInput(func(*tactus.Replica) { r.press(ada, Keys{DX: 1}) })
			ada.ResetReport()
			r.Run(2 * sec)
			if reported := ada.Report().KeyToOwnScreen; (reported - 8*ms - time.Duration(delay)*sec/60).Abs() > 2*ms {
				t.Errorf("with %d ticks of delay at %v, the report has %v from a key to the screen", delay, rtt, reported)
			}
		}
		if extra := waits[1] - waits[0]; (extra - 50*ms).Abs() > 17*ms {
			t.Errorf("at %v, three ticks of delay added %v", rtt, extra)
		}
	}
}

func TestAShotThatLivesInsideOneReplayIsShown(t *testing.T) {
	r := newRink(t, rinkRules{dartLife: -7})
	ada, diary := r.joinWithDiary("ada", far)
	bob := r.Join("bob", far)
	r.Run(3 * sec)
	frames := 0
	ada.OnFrame(func(replica *tactus.Replica) {
		for range r.darts.View(replica) {
			frames++
		}
	})
	r.throw(bob)
	r.Run(2 * sec)
	if wrong := balance(diary, r.called); frames == 0 || len(diary.heard) != 2 || len(wrong) > 0 || slices.Contains(diary.darts, tactus.Withdrawn) {
		t.Errorf("the dart was drawn in %d frames, as %v; ada heard %v", frames, diary.darts, diary.heard)
	}
}

func TestAWorldSpawnKeepsItsPlaceThroughItsConfirmation(t *testing.T) {
	r := newRink(t, rinkRules{dartLife: 30})
	ada, diary := r.joinWithDiary("ada", far)
	bob := r.Join("bob", far)
	r.Run(3 * sec)
	var places []float64
	ada.OnFrame(func(replica *tactus.Replica) {
		for _, dart := range r.darts.View(replica) {
			if dart.By == replica.Entity() {
				places = append(places, dart.X)
			}
		}
	})
	// Bob's dart is the older, and ada hears of it while her own is still a prediction.
	r.throw(bob)
	r.Run(50 * ms)
	r.throw(ada)
	r.Run(2 * sec)
	for i := 2; i < len(places); i++ {
		if moved := places[i] - places[i-1]; !near(moved, 400.0/60, 0.7) {
			t.Errorf("frame %d moved the dart by %.1f", i, moved)
		}
	}
	if len(places) < 35 || len(diary.withdrawn) > 0 || ada.Stats().Withdrawn > 0 {
		t.Errorf("it was drawn in %d frames, and ada was told %v", len(places), diary.darts)
	}
}

func TestTheWorldStepLeaksNoSecret(t *testing.T) {
	var ada *netsim.Client
	var packets [][]byte
	r := newRink(t, rinkRules{Settings: tactus.Settings{ViewRadius: 70}, onPacket: func(p netsim.Packet) {
		if !p.Up && p.Client == ada {
			packets = append(packets, slices.Clone(p.Bytes))
		}
	}})
	ada = r.Join("ada", usual)
	r.Run(sec)
	bob := r.Join("bob", usual)
	r.Run(sec)
	// The third lane is out of ada's sight.
	cy := r.Join("cy", usual)
	r.press(bob, Keys{Sign: "sign of bob"})
	r.Run(3 * sec)
	if seen := r.drawnSkater(ada, "bob"); seen.Y != 50 || seen.Plan != "" || r.drawnSkater(ada, "ada").Plan != "plan of ada" {
		t.Errorf("ada draws bob as %+v", seen)
	}
	for _, packet := range packets {
		if containsAtAnyShift(packet, []byte("of bob")) || containsAtAnyShift(packet, []byte("of cy")) {
			t.Fatal("a secret went to ada")
		}
	}

	packets = nil
	r.press(cy, Keys{DY: 1})
	r.Run(sec)
	for _, packet := range packets {
		var in wire.ServerEnvelope
		if err := in.Unmarshal(packet); err != nil || in.HasStateSnapshot {
			t.Fatalf("what a hidden player pressed made a snapshot for ada: %v", err)
		}
	}
	if len(packets) == 0 || r.skater("cy").VY == 0 {
		t.Error("nothing was tried")
	}
}

func TestRoundingMembersNeitherStopsSlowMotionNorKeepsABallRolling(t *testing.T) {
	frictionless := newRink(t, rinkRules{drag: -1})
	outwards := frictionless.pucks.Spawn(frictionless.zone, Puck{X: 100, VX: 0.01})
	inwards := frictionless.pucks.Spawn(frictionless.zone, Puck{X: 200, VX: -0.01})
	frictionless.Join("ada", usual)
	frictionless.Run(100 * sec)
	// That is 1/300 of a viewer's step in each tick.
	for id, want := range map[tactus.ID]float64{outwards: 101, inwards: 199} {
		if got := frictionless.pucks.Get(frictionless.zone, id).X; !near(got, want, 0.02) {
			t.Errorf("a slow puck is at %v, want %v", got, want)
		}
	}

	r := newRink(t, rinkRules{})
	puck := r.pucks.Spawn(r.zone, Puck{Y: -50, VX: 200})
	ada := r.Join("ada", usual)
	r.Run(20 * sec)
	if got := r.pucks.Get(r.zone, puck); got.VX != 0 || !near(got.X, 200, 0.1) || !ada.Stats().Quiet {
		t.Errorf("the puck is %v, and the session is quiet: %v", got, ada.Stats().Quiet)
	}
}

func TestACountdownOnPredictedTimeEndsAsTheWorldMoves(t *testing.T) {
	for _, delay := range []int{0, 3} {
		r := newRink(t, rinkRules{Settings: tactus.Settings{InputDelay: delay}})
		ada := r.Join("ada", far)
		r.Run(3 * sec)
		r.board.Get(r.zone).StartsAt = r.zone.Now().Add(2*sec - ms)
		r.Run(sec)
		r.press(ada, Keys{DX: 1})
		var endedAt, movedAt time.Duration
		ada.OnFrame(func(replica *tactus.Replica) {
			if now, _ := replica.PredictedTime(); endedAt == 0 && now >= r.board.Get(replica).StartsAt {
				endedAt = r.Elapsed()
			}
			if movedAt == 0 && r.drawnSkater(ada, "ada").X > -100 {
				movedAt = r.Elapsed()
			}
		})
		r.Run(2 * sec)
		if endedAt == 0 || movedAt < endedAt || movedAt > endedAt+17*ms {
			t.Errorf("with a delay of %d, the count ended at %v and the skater moved at %v", delay, endedAt, movedAt)
		}
	}
}

func TestEachKindsCorrectionsHaveASizeAndFadeAsSet(t *testing.T) {
	for fade, leftAfter100ms := range map[time.Duration]float64{0: 0, 240 * ms: 0.35, 3 * sec: 0.92} {
		r := newRink(t, rinkRules{})
		puck := r.pucks.Spawn(r.zone, Puck{})
		ada := r.Join("ada", far)
		r.pucks.SetCorrectionFade(ada.Replica(), fade)
		var sizes []float64
		r.pucks.OnCorrection(ada.Replica(), func(_ tactus.ID, size float64) { sizes = append(sizes, size) })
		r.Run(6 * sec)
		*r.pucks.Get(r.zone, puck) = Puck{X: 30, Y: 40}
		r.RunUntil(sec, func() bool { return len(sizes) > 0 })
		r.Run(101 * ms)
		drawn, _ := r.pucks.ViewOf(ada.Replica(), puck)
		if left := 1 - drawn.X/30; !slices.Equal(sizes, []float64{50}) || !near(left, leftAfter100ms, 0.05) {
			t.Errorf("with a fade of %v, %.2f of the corrections %v is left", fade, left, sizes)
		}
		if report := ada.Report(); report.MeanCorrection != 50 || report.LargestCorrection != 50 || ada.Stats().CorrectionSum != 50 {
			t.Errorf("the report is %v", report)
		}
	}
}

func TestTheTicksThatAFrameRunsAreBounded(t *testing.T) {
	for _, c := range []struct {
		rtt time.Duration
		fps float64
	}{{700 * ms, 60}, {1500 * ms, 60}, {150 * ms, 8}} {
		r := newRink(t, rinkRules{Settings: tactus.Settings{InputWindow: 5 * sec}, drag: -1})
		puck := r.pucks.Spawn(r.zone, Puck{Y: -100, VX: 10})
		ada := r.JoinWith("ada", netsim.Link{RTT: c.rtt}, netsim.ClientOptions{FPS: c.fps})
		r.Run(10 * sec)
		var steps, most, total, frames int
		r.onStep = func(*tactus.Step) { steps++ }
		ada.OnInput(func(*tactus.Replica) { steps = 0 })
		ada.OnFrame(func(*tactus.Replica) {
			most = max(most, steps)
			total += steps
			frames++
		})
		r.Run(10 * sec)
		drawn, _ := r.pucks.ViewOf(ada.Replica(), puck)
		mean := float64(total) / float64(frames)
		if most > 64 || mean > 17+60/c.fps || !near(drawn.X, r.pucks.Get(r.zone, puck).X, 10) {
			t.Errorf("%+v: a frame ran %.1f ticks, and at most %d; the puck is drawn at %v", c, mean, most, drawn.X)
		}
	}
}

func TestAWorldThatEmitsInEveryTickReplaysOnceAFrameAtMost(t *testing.T) {
	r := newRink(t, rinkRules{Settings: tactus.Settings{InputWindow: 5 * sec}})
	ada, diary := r.joinWithDiary("ada", netsim.Link{RTT: 700 * ms})
	r.Run(5 * sec)
	var steps, most int
	last := r.zone.Tick() + 400
	first := last - 299
	r.onStep = func(step *tactus.Step) {
		steps++
		if step.Tick() >= first && step.Tick() <= last {
			r.calls.Emit(step, Call{N: int(step.Tick())})
		}
	}
	ada.OnInput(func(*tactus.Replica) { steps = 0 })
	ada.OnFrame(func(*tactus.Replica) { most = max(most, steps) })
	r.Run(10 * sec)
	if most > 64 || len(diary.heard) != 300 || len(diary.withdrawn) > 0 {
		t.Errorf("a frame ran %d ticks; of 300 events, %d were heard and %d withdrawn", most, len(diary.heard), len(diary.withdrawn))
	}
}

func TestAStepThatReachesTooFarIsTheGamesError(t *testing.T) {
	for want, misuse := range map[string]func(*tactus.Step, *tactus.Kind[Puck]){
		`the kind "outsider", which was not given`: func(step *tactus.Step, outsiders *tactus.Kind[Puck]) { outsiders.Len(step) },
		"call the Teleport of a kind":              func(step *tactus.Step, _ *tactus.Kind[Puck]) { step.Teleport() },
		"put its kind in NewWorldStep":             nil,
	} {
		g := tactus.NewGame("misuse")
		pucks := tactus.NewKind[Puck](g, "puck")
		outsiders := tactus.NewMovingKind(g, "outsider", func(step *tactus.Step, _ *Puck) bool { return misuse != nil || pucks.Len(step) > 0 })
		tactus.NewWorldStep(g, func(step *tactus.Step) { misuse(step, outsiders) }, pucks)
		w, err := netsim.New(tactus.Rules{Game: g, Open: tactus.OnJoin(nil)}, netsim.Options{})
		if err != nil {
			t.Fatal(err)
		}
		outsiders.Spawn(w.Zone(""), Puck{})
		w.Run(sec)
		if got := fmt.Sprint(w.Err()); !strings.Contains(got, want) {
			t.Errorf("want %q, got %.200s", want, got)
		}
	}
}

func TestRulesThatMakeNoSenseForAWorldStepAreRefused(t *testing.T) {
	for want, settings := range map[string]tactus.Settings{
		`its kind "puck" is not in the world step`: {},
		"must be 0 to 15":                          {InputDelay: 16},
		"more than half of the InputWindow":        {InputDelay: 6, Rate: 10},
	} {
		g := tactus.NewGame("senseless")
		tactus.NewInput[Puck, Keys](g, "keys", tactus.NewKind[Puck](g, "puck"), nil)
		_, err := netsim.New(tactus.Rules{Game: g, Settings: settings, Open: tactus.OnJoin(nil)}, netsim.Options{})
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestASpawnSharesNoSliceOrMapWithItsSource(t *testing.T) {
	type cell struct {
		Ages  [1][]int         `tactus:"len=1"`
		Marks map[string][]int `tactus:"len=1"`
	}
	g := tactus.NewGame("cells")
	cells := tactus.NewKind[cell](g, "cell")
	tactus.NewWorldStep(g, func(step *tactus.Step) {
		for _, c := range cells.All(step) {
			c.Ages[0][0]++
			c.Marks["age"][0]++
			if c.Ages[0][0] == 100 && cells.Len(step) < 4 {
				cells.Spawn(step, *c)
			}
		}
	}, cells)
	open := tactus.OnJoin(func(z *tactus.Zone, _ *tactus.Player) error {
		template := cell{Ages: [1][]int{{0}}, Marks: map[string][]int{"age": {0}}}
		cells.Spawn(z, template)
		cells.Spawn(z, template)
		return nil
	})
	w, err := netsim.New(tactus.Rules{Game: g, Open: open}, netsim.Options{})
	if err != nil {
		t.Fatal(err)
	}
	ada := w.Join("ada", far)
	w.Run(6 * sec)
	got := ada.Stats()
	if n := cells.Len(w.Zone("")); n != 4 || got.Replays == 0 || got.Corrections > 0 || w.Err() != nil {
		t.Errorf("%d cells, with %d corrections in %d replays: %v", n, got.Corrections, got.Replays, w.Err())
	}
}
