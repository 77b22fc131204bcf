package football

import (
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
)

// A tally is a match that keeps count of how the game goes.
type tally struct {
	*match
	played        time.Duration
	goals, passes [2]int
	kicks         int
	// kicker kicked last, from there.
	kicker *Disc
	from   Vec
	// The ball has stayed near anchor for stuck.
	anchor            Vec
	stuck, worstStuck time.Duration
}

func (c *tally) Tick(z *tactus.Zone) {
	c.match.Tick(z)
	for _, goal := range goals.Emitted(z) {
		c.goals[goal.Team]++
		c.kicker = nil
	}
	if board.Get(z).Phase != Playing {
		return
	}
	const tick = time.Second / 60
	c.played += tick
	for _, k := range kicks.Emitted(z) {
		d := discs.Get(z, k.Disc)
		if c.kicker != nil && c.kicker != d && c.kicker.Team == d.Team && c.from.distance(k.At) > 100 {
			c.passes[d.Team]++
		}
		c.kicks++
		c.kicker = d
		c.from = k.At
	}
	for _, ball := range balls.All(z) {
		c.stuck += tick
		if ball.Body.Pos.distance(c.anchor) > 60 {
			c.anchor = ball.Body.Pos
			c.stuck = 0
		}
		c.worstStuck = max(c.worstStuck, c.stuck)
	}
}

func TestBotsPassAndScoreOnBothSidesAndKeepTheBallMoving(t *testing.T) {
	for seed := range uint64(3) {
		var c tally
		rules := Rules(teamSize)
		rules.CloseAfter = -1
		open := rules.Open
		rules.Open = func(z *tactus.Zone) tactus.Match {
			c.match = open(z).(*match)
			return &c
		}
		w := newWorld(t, rules, seed)
		w.join().Close()
		w.Run(20 * time.Minute)

		t.Logf("seed %d, %v of play: goals %v, passes %v, %d kicks, the ball in one place for at most %v",
			seed, c.played.Round(time.Second), c.goals, c.passes, c.kicks, c.worstStuck.Round(time.Second/10))
		for team := range 2 {
			scored := float64(c.goals[team]) / c.played.Minutes()
			passed := float64(c.passes[team]) / c.played.Minutes()
			if scored < 0.5 || scored > 2.5 || passed < 2 {
				t.Errorf("seed %d: team %d has %.1f goals and %.1f passes a minute", seed, team, scored, passed)
			}
		}
		if c.worstStuck > 8*time.Second {
			t.Errorf("seed %d: the ball was stuck for %v", seed, c.worstStuck)
		}
	}
}
