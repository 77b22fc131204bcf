package scenario

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

func changesOf[T any](k *tactus.Kind[T], r *tactus.Replica) *[]tactus.Why {
	var whys []tactus.Why
	k.OnChange(r, func(c tactus.Change, _ T) { whys = append(whys, c.Why) })
	return &whys
}

func TestAPredictedEventShowsAtOnceAndOnlyOnce(t *testing.T) {
	s := newStage(t)
	c, other := s.Join("ada", netsim.Link{RTT: 200 * ms}), s.Join("bob", usual)
	var own, others []tactus.Occurrence
	shots.On(c.Replica(), func(_ Shot, when tactus.Occurrence) { own = append(own, when) })
	shots.On(other.Replica(), func(_ Shot, when tactus.Occurrence) { others = append(others, when) })
	set(c.Replica(), Stick{DX: 1})
	s.Run(3 * sec)
	tap(c, Stick{Fire: true})
	s.Run(70 * ms)
	if len(own) != 1 || !own[0].Predicted {
		t.Fatalf("after a tick and two frames: %v", own)
	}
	s.Run(2 * sec)
	if len(own) != 1 || len(others) != 1 || others[0].Predicted || others[0].Tick != own[0].Tick || others[0].Revision != 1 || c.Stats().Withdrawn != 0 {
		t.Errorf("the shooter saw %v, the other %v, and %d were withdrawn", own, others, c.Stats().Withdrawn)
	}
}

func TestEffectsThatTheServerDeniesAreWithdrawn(t *testing.T) {
	s := newStage(t)
	c := s.Join("ada", netsim.Link{RTT: 200 * ms})
	s.Run(3 * sec)
	fired, withdrawn, changes := 0, 0, changesOf(bolts, c.Replica())
	shots.On(c.Replica(), func(Shot, tactus.Occurrence) { fired++ })
	shots.OnWithdrawn(c.Replica(), func(Shot, tactus.Occurrence) { withdrawn++ })
	level.Get(s.zone).Jammed = true
	tap(c, Stick{Fire: true, Throw: true})
	s.Run(2 * sec)
	if want := []tactus.Why{tactus.Predicted, tactus.Withdrawn}; fired != 1 || withdrawn != 1 || !slices.Equal(*changes, want) {
		t.Errorf("%d fired, %d withdrawn, and the bolt was %v", fired, withdrawn, *changes)
	}
	if left := maps.Collect(bolts.View(c.Replica())); len(left) > 0 || c.Stats().Withdrawn != 2 {
		t.Errorf("%v is still drawn, and %d were counted", left, c.Stats().Withdrawn)
	}
}

func TestAPredictedSpawnFliesSteadilyThroughItsConfirmation(t *testing.T) {
	for name, o := range map[string]netsim.ClientOptions{"on time": {}, "late": lateInputs} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			c, other := s.JoinWith("ada", netsim.Link{RTT: 200 * ms}, o), s.Join("bob", usual)
			s.Run(6 * sec)
			own, others := changesOf(bolts, c.Replica()), changesOf(bolts, other.Replica())
			var path []float64
			c.OnFrame(func(r *tactus.Replica) {
				all := slices.Collect(maps.Values(maps.Collect(bolts.View(r))))
				if len(all) > 1 {
					t.Errorf("drawn twice: %v", all)
				} else if len(all) == 1 {
					path = append(path, all[0].X)
				}
			})
			tap(c, Stick{Throw: true})
			s.Run(70 * ms)
			if len(path) == 0 {
				t.Fatal("no bolt after a tick and two frames")
			}
			s.Run(3 * sec)
			for i := 1; i < len(path); i++ {
				if moved := path[i] - path[i-1]; !near(moved, 3*speed/60, 0.6) {
					t.Errorf("frame %d of %d moved it by %g", i, len(path), moved)
				}
			}
			if want := []tactus.Why{tactus.Predicted, tactus.Confirmed, tactus.Despawned}; !slices.Equal(*own, want) || len(path) < 55 {
				t.Errorf("its owner saw %v over %d frames", *own, len(path))
			}
			if want := []tactus.Why{tactus.Spawned, tactus.Despawned}; !slices.Equal(*others, want) {
				t.Errorf("the other saw %v", *others)
			}
		})
	}
}

func TestAPredictedCooldownEndsOnTheSameTickAtBothEnds(t *testing.T) {
	for _, rate := range []int{10, 30, 60, 128} {
		s := newStageWith(t, tactus.Settings{Rate: rate}, netsim.Options{})
		c := s.Join("ada", usual)
		s.Run(5 * sec)
		changes := changesOf(bolts, c.Replica())
		set(c.Replica(), Stick{Throw: true})
		s.Run(5 * sec)
		predicted := len(slices.DeleteFunc(*changes, func(w tactus.Why) bool { return w != tactus.Predicted }))
		if got := c.Stats(); predicted < 9 || predicted > 11 || got.Corrections != 0 || got.Withdrawn != 0 {
			t.Errorf("%d Hz: %d thrown, %d corrections, %d withdrawn", rate, predicted, got.Corrections, got.Withdrawn)
		}
	}
}

func TestSpawnsOfOneStepAreMatchedInOrder(t *testing.T) {
	s := newStage(t)
	level.Get(s.zone).Twin = true
	c := s.Join("ada", usual)
	s.Run(3 * sec)
	tap(c, Stick{Throw: true})
	s.Run(500 * ms)
	for id, want := range bolts.All(s.zone) {
		if got, ok := bolts.ViewOf(c.Replica(), id); !ok || !near(got.X, want.X, 50) {
			t.Errorf("bolt %d is drawn at %g, and is at %g", id, got.X, want.X)
		}
	}
	if n := len(maps.Collect(bolts.View(c.Replica()))); n != 2 || bolts.Len(s.zone) != 2 {
		t.Errorf("%d are drawn, of %d", n, bolts.Len(s.zone))
	}
}

func TestTheEffectsOfAnInputThatNeverRanAreWithdrawn(t *testing.T) {
	for name, lose := range map[string]func(*stage, *netsim.Client){
		"while the world moves": func(s *stage, _ *netsim.Client) { rocks.Spawn(s.zone, Rock{VX: 1}) },
		"while it is quiet":     func(*stage, *netsim.Client) {},
		"with the connection":   func(_ *stage, c *netsim.Client) { c.Link.Reset() },
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			c := s.Join("ada", usual)
			s.Run(3 * sec)
			withdrawn, changes := 0, changesOf(bolts, c.Replica())
			shots.OnWithdrawn(c.Replica(), func(Shot, tactus.Occurrence) { withdrawn++ })
			c.Link.Cut(sec)
			tap(c, Stick{Fire: true, Throw: true})
			s.Run(100 * ms)
			lose(s, c)
			s.Run(800 * ms)
			c.Link.Heal()
			s.Run(3 * sec)
			if withdrawn != 1 || len(*changes) != 2 || s.ship("ada").Presses != 0 || drawn(c).Presses != 0 {
				t.Errorf("%d withdrawn, the bolt was %v, and the ship is drawn as %+v", withdrawn, *changes, drawn(c))
			}
		})
	}
}

func TestAnotherPlayersEventNeverPassesForAPrediction(t *testing.T) {
	s := newStage(t)
	ada, bob := s.Join("ada", usual), s.Join("bob", usual)
	var aims []float64
	shots.On(bob.Replica(), func(shot Shot, _ tactus.Occurrence) { aims = append(aims, math.Round(shot.Aim)) })
	s.Run(3 * sec)
	// Both press with the input of the same sequence.
	for aim, c := range []*netsim.Client{ada, bob} {
		c.OnFrame(func(r *tactus.Replica) { set(r, Stick{Aim: float64(aim), Fire: r.Stats().Inputs == 120}) })
	}
	s.Run(3 * sec)
	if !slices.Equal(aims, []float64{1, 0}) {
		t.Errorf("bob saw shots with the aims %v, want his own and then ada's", aims)
	}
}

func TestPredictedEventsAreWithdrawnWithTheirWorld(t *testing.T) {
	s := newStage(t)
	c := s.Join("ada", usual)
	s.Run(3 * sec)
	fired, withdrawn := 0, 0
	shots.On(c.Replica(), func(Shot, tactus.Occurrence) { fired++ })
	shots.OnWithdrawn(c.Replica(), func(Shot, tactus.Occurrence) { withdrawn++ })
	c.Link.Cut(45 * sec)
	tap(c, Stick{Fire: true})
	s.Run(60 * sec)
	if got := c.Stats(); fired != 1 || withdrawn != 1 || got.Withdrawn != 1 || got.FullSyncs != 1 {
		t.Errorf("%d fired, %d withdrawn, %d counted, and %d fresh starts", fired, withdrawn, got.Withdrawn, got.FullSyncs)
	}
}
