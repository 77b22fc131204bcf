package football

import (
	"slices"
	"testing"
	"time"
)

// shoot sends the ball into the goal that a team attacks.
func (w world) shoot(team Team) {
	w.ball().Body = Body{Pos: Vec{X: 400 * team.forward()}, Vel: Vec{X: 300 * team.forward()}}
}

func TestAGoalCountsOnceAndTheOtherTeamKicksOff(t *testing.T) {
	w, ada := alone(t)
	bob := w.join()
	bob.disc().Body.Pos.Y = 200
	ada.stick = Stick{DX: 1, Kick: true}
	w.untilPhase(Celebrating, 5*time.Second)
	left := w.board().Left
	ada.disc().Body.Pos = w.ball().Body.Pos.plus(Vec{X: discRadius})
	w.Run(time.Second)
	if at := w.ball().Body.Pos; at.X < halfLength {
		t.Errorf("the ball was kicked out of the net, to %v", at)
	}
	w.untilPhase(Countdown, celebration+time.Second)
	w.Run(time.Second)
	for _, p := range []*player{ada, bob} {
		seen := board.Get(p.Replica())
		if !slices.Equal(p.goals, []Goal{{Blue, "Ada"}}) || seen.Score != [2]int{1, 0} || p.seesBall() != (Vec{}) {
			t.Errorf("goals %v, the board %+v, and the ball at %v", p.goals, seen, p.seesBall())
		}
	}
	if bob.disc().Body.Pos.length() >= ada.disc().Body.Pos.length() {
		t.Errorf("Orange kicks off from %v, and Blue waits at %v", bob.disc().Body.Pos, ada.disc().Body.Pos)
	}
	w.untilPhase(Playing, countdown)
	if got := w.board().Until.Sub(w.Zone("").Now()); (got - left).Abs() > time.Millisecond {
		t.Errorf("the clock stopped at %v, and went on from %v", left, got)
	}
}

func TestAGoalThatWasOnlyPredictedIsNotCelebrated(t *testing.T) {
	w, ada := alone(t)
	w.ball().Body = Body{Pos: Vec{X: 100}, Vel: Vec{X: 600}}
	w.until("the ball is drawn in the net", 2*time.Second, func() bool { return ada.seesBall().X > halfLength+ballRadius })
	if w.board().Phase != Playing {
		t.Fatal("the server was there first")
	}
	// This stands for a save that the client could not foresee.
	w.ball().Body.Vel.X = -200
	celebrated := w.RunUntil(2*time.Second, func() bool {
		seen := board.Get(ada.Replica())
		return len(ada.goals) > 0 || seen.Phase != Playing || seen.Score != [2]int{}
	})
	if celebrated || ada.seesBall().X > halfLength {
		t.Errorf("goals %v, the board %+v, and the ball at %v", ada.goals, board.Get(ada.Replica()), ada.seesBall())
	}
}

func TestTheLeaderWinsAtFullTimeAndANewMatchStarts(t *testing.T) {
	w, ada := alone(t)
	w.shoot(Orange)
	w.untilPhase(FullTime, matchLength+celebration+countdown+time.Second)
	w.Run(time.Second)
	if seen := board.Get(ada.Replica()); seen.Phase != FullTime || seen.Score != [2]int{0, 1} {
		t.Errorf("at full time the player sees %+v", seen)
	}
	w.shoot(Blue)
	w.untilPhase(Countdown, intermission)
	if b := w.board(); b.Score != [2]int{} || b.Left != matchLength || !slices.Equal(ada.goals, []Goal{{Team: Orange}}) {
		t.Errorf("the next match starts with %+v, after the goals %v", b, ada.goals)
	}
}

func TestALevelMatchGoesOnUntilTheNextGoal(t *testing.T) {
	w, _ := alone(t)
	w.board().Until = w.Zone("").Now()
	w.Run(5 * time.Second)
	if w.board().Phase != Playing {
		t.Fatalf("a draw ended as %+v", w.board())
	}
	w.shoot(Blue)
	w.untilPhase(FullTime, time.Second)
}
