package main

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

const (
	// A match is played in rounds from a random line-up, or the ball would end up wedged in a corner.
	roundLength = 5 * time.Second
	// resetLength follows each line-up, and is not measured.
	resetLength = 700 * time.Millisecond
)

// keyToBall kicks a resting ball 40 times, and returns the median time from the key to a frame that has it moved.
func keyToBall(s setup) (time.Duration, error) {
	p, err := openPitch(s)
	if err != nil {
		return 0, err
	}
	c := p.Join("", s.link)
	random := rand.New(rand.NewPCG(s.seed, 0))
	var pressedAt time.Duration
	var waits []time.Duration
	c.OnFrame(func(r *tactus.Replica) {
		_, ball, _ := p.screen(r)
		if pressedAt != 0 && ball.X > 1 {
			waits = append(waits, p.Elapsed()-pressedAt)
			pressedAt = 0
			p.set(r, Stick{})
		}
	})
	p.warmUp()
	for range 40 {
		p.lineUp(func(int) Body { return Body{X: -27} })
		// The key falls anywhere between two frames.
		p.Run(time.Second + time.Duration(random.Int64N(int64(17*time.Millisecond))))
		pressedAt = p.Elapsed()
		p.set(c.Replica(), Stick{Kick: true})
		p.Run(time.Second)
	}
	return percentile(waits, 0.5), p.Err()
}

// A tally is what some matches were like. The kicks are of all the players, and the rest of the first.
type tally struct {
	measuring bool
	// depths are how far the player was drawn inside the ball, in the frames in which they touched.
	depths        []float64
	kicks, misses int
	// corrections counts those of any entity, and ballCorrections has the size of each of the ball's.
	corrections     uint64
	ballCorrections []float64
	bytes           uint64
}

// play adds a match, in which some players chase the ball. One who is alone does not kick.
func (t *tally) play(s setup, players int, length time.Duration) error {
	p, err := openPitch(s)
	if err != nil {
		return err
	}
	var clients []*netsim.Client
	for seat := range players {
		c := p.Join("", s.link)
		clients = append(clients, c)
		self := &player{pitch: p, rand: rand.New(rand.NewPCG(s.seed, uint64(seat))), kicks: players > 1, goal: Body{X: 300 - float64(seat%2)*600}}
		c.OnFrame(func(r *tactus.Replica) { t.frame(r, self, seat == 0) })
	}
	first := clients[0]
	p.balls.OnCorrection(first.Replica(), func(_ tactus.ID, size float64) {
		if t.measuring {
			t.ballCorrections = append(t.ballCorrections, size)
		}
	})
	p.warmUp()
	for range length / roundLength {
		random := p.Zone("").Rand()
		p.lineUp(func(seat int) Body {
			return Body{X: float64(seat%2*2-1) * (130 + 200*random.Float64()), Y: 300*random.Float64() - 150}
		})
		p.Run(resetLength)
		before := first.Stats()
		t.measuring = true
		p.Run(roundLength)
		t.measuring = false
		t.corrections += first.Stats().Corrections - before.Corrections
		t.bytes += first.Stats().BytesIn - before.BytesIn
	}
	return p.Err()
}

func (t *tally) frame(r *tactus.Replica, self *player, isFirst bool) {
	me, ball, ok := self.pitch.screen(r)
	if !ok {
		return
	}
	judged, landed := self.frame(r, me, ball)
	if !t.measuring {
		return
	}
	if judged {
		t.kicks++
	}
	if judged && !landed {
		t.misses++
	}
	if depth := touching - distance(me, ball); isFirst && depth > -0.5 {
		t.depths = append(t.depths, max(depth, 0))
	}
}

// ballCorrectionsOver returns how many of the ball's corrections were over a size, and the sum of those.
func (t *tally) ballCorrectionsOver(least float64) (count int, sum float64) {
	for _, size := range t.ballCorrections {
		if size > least {
			count++
			sum += size
		}
	}
	return count, sum
}

// percentile returns zero for no values.
func percentile[T time.Duration | float64](values []T, share float64) T {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[int(share*float64(len(values)-1))]
}
