package football

import (
	"math"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
)

func TestAKickShowsBeforeTheServerHasItUnlessPredictionIsOff(t *testing.T) {
	for _, predicted := range []bool{true, false} {
		w, ada := alone(t)
		ada.Replica().SetPrediction(predicted)
		ada.disc().Body.Pos = Vec{X: -kickReach + 1}
		w.Run(2 * time.Second)

		pressed := w.Elapsed()
		ada.stick.Kick = true
		w.until("the ball is drawn moving", time.Second, func() bool { return ada.seesBall().X > 1 })
		took := w.Elapsed() - pressed
		if predicted && (took > 50*time.Millisecond || w.ball().Body.Pos.X != 0) || !predicted && took < badLink.RTT {
			t.Errorf("with prediction %v it took %v, and the server has %+v", predicted, took, w.ball())
		}
		w.Run(time.Second)
		if len(ada.kicks) != 1 {
			t.Errorf("with prediction %v, one kick was heard as %+v", predicted, ada.kicks)
		}
	}
}

func TestATapJustTooEarlyStillKicks(t *testing.T) {
	for gap, want := range map[float64]int{15: 1, 70: 0} {
		w, ada := alone(t)
		ada.disc().Body.Pos = Vec{X: -350}
		ada.stick.DX = 1
		w.Run(500 * time.Millisecond)
		w.until("the ball is near", 3*time.Second, func() bool {
			seen, _ := discs.ViewOf(ada.Replica(), ada.Replica().Entity())
			return seen.Body.Pos.X > -kickReach-gap
		})
		ada.stick.Kick = true
		w.Run(20 * time.Millisecond)
		ada.stick.Kick = false
		w.Run(time.Second)
		if len(ada.kicks) != want {
			t.Errorf("a tap %v short of the ball made %d kicks", gap, len(ada.kicks))
		}
	}
}

func TestTheBallComesBackOffAPost(t *testing.T) {
	w, ada := alone(t)
	w.ball().Body = Body{Pos: Vec{100, halfGoal}, Vel: Vec{X: maxBallSpeed}}
	w.Run(2 * time.Second)
	if len(ada.clangs) != 1 || len(ada.goals) != 0 || w.ball().Body.Vel.X >= 0 {
		t.Errorf("clangs %v and goals %v, and the ball is %+v", ada.clangs, ada.goals, w.ball())
	}
}

func TestTheBallLeavesThePitchOnlyBetweenThePosts(t *testing.T) {
	w, ada := alone(t)
	ada.Close()
	random := w.Zone("").Rand()
	scored := 0
	for range 100 {
		w.Run(time.Second / 60)
		*w.board() = Board{Phase: Celebrating, Until: w.Zone("").Now().Add(time.Hour)}
		from := Vec{halfLength - 100*random.Float64() - ballRadius, (2*random.Float64() - 1) * 140}
		aim := from.towards(Vec{halfLength, (2*random.Float64() - 1) * 2 * halfGoal})
		w.ball().Body = Body{Pos: from, Vel: aim.times(maxBallSpeed)}
		wasIn := false
		w.RunUntil(230*time.Millisecond, func() bool {
			at := w.ball().Body.Pos
			isIn := at.X > halfLength
			if (isIn || wasIn) && math.Abs(at.Y) >= halfGoal || at.X > halfLength+goalDepth {
				t.Fatalf("from %v towards %v, the ball got to %v", from, aim, at)
			}
			wasIn = isIn
			return false
		})
		if wasIn {
			scored++
		}
	}
	if scored < 20 || scored > 80 {
		t.Errorf("%d of 100 shots went in", scored)
	}
}

func TestTheCountdownEndsAsTheDiscMoves(t *testing.T) {
	w := newWorld(t, Rules(0), 1)
	ada := w.join()
	ada.stick.DX = -1
	start := ada.disc().Body.Pos.X
	until := w.board().Until
	var late time.Duration
	moved := false
	ada.OnFrame(func(r *tactus.Replica) {
		seen, _ := discs.ViewOf(r, r.Entity())
		if now, _ := r.PredictedTime(); !moved && seen.Body.Pos.X < start-0.1 {
			moved = true
			late = now.Sub(until)
		}
	})
	w.until("the disc is drawn moving", countdown, func() bool { return moved })
	if late.Abs() > 2*time.Second/60 || w.board().Phase != Countdown {
		t.Errorf("it moved %v after the count ended, with the server in phase %d", late, w.board().Phase)
	}
}
