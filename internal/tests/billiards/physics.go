package main

import (
	"iter"
	"math"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus"
)

const (
	radius   = 15
	halfSide = 250
	// A ball is potted this near to a corner, along both sides.
	pocket = 20
	push   = 900
)

func play(step *tactus.Step) {
	for id, d := range discs.All(step) {
		steer(step, d, stick.Of(step, id))
	}
	bodies := make([]*Body, 0, discs.Len(step)+balls.Len(step))
	for _, d := range discs.All(step) {
		bodies = append(bodies, &d.Body)
	}
	for _, b := range balls.All(step) {
		bodies = append(bodies, &b.Body)
	}
	for _, b := range bodies {
		roll(b, cloth.Get(step).Drag, step.DT())
	}
	noteTouches(step)
	for i, a := range bodies {
		for _, b := range bodies[i+1:] {
			collide(a, b)
		}
	}
	potBalls(step)
}

func tickLength(step *tactus.Step) time.Duration {
	return time.Duration(step.DT() * float64(time.Second))
}

func steer(step *tactus.Step, d *Disc, in Stick) {
	d.Body.Vel.X += in.DX * push * step.DT()
	d.Body.Vel.Y += in.DY * push * step.DT()
	d.tick = step.Tick()
	d.Wait = max(0, d.Wait-tickLength(step))
	if !in.Chalk || d.Wait > 0 || step.Now() < d.ChalkAt {
		return
	}
	d.Wait = time.Second / 7
	d.ChalkAt = step.Now().Add(in.Delay / 3)
	chalks.Despawn(step, d.Chalk)
	d.Chalk = chalks.Spawn(step, Chalk{Pos: d.Body.Pos, Left: time.Second / 3})
	// The new entity can be reached at once.
	chalks.Get(step, d.Chalk).From = idOf(d, discs.All(step))
}

func idOf[T any](entity *T, all iter.Seq2[tactus.ID, *T]) tactus.ID {
	for id, other := range all {
		if other == entity {
			return id
		}
	}
	return 0
}

func roll(b *Body, drag, dt float64) {
	slide(&b.Pos.X, &b.Vel.X, drag, dt)
	slide(&b.Pos.Y, &b.Vel.Y, drag, dt)
}

func slide(place, speed *float64, drag, dt float64) {
	*speed *= max(0, min(1-drag*dt, 1))
	*place += *speed * dt
	if math.Abs(*place) > halfSide {
		*place = math.Copysign(halfSide, *place)
		*speed = -*speed
	}
}

func touches(a, b Vec) bool {
	return (a.X-b.X)*(a.X-b.X)+(a.Y-b.Y)*(a.Y-b.Y) < 4*radius*radius
}

func noteTouches(step *tactus.Step) {
nextDisc:
	for id, d := range discs.All(step) {
		for ballID, b := range balls.All(step) {
			if !touches(d.Body.Pos, b.Body.Pos) || slices.Contains(d.Touched, ballID) {
				continue
			}
			b.Hits++
			d.Touched = append([]tactus.ID{ballID}, d.Touched[:min(3, len(d.Touched))]...)
			clacks.EmitAbout(step, id, Clack{At: b.Body.Pos})
			continue nextDisc
		}
	}
}

func collide(a, b *Body) {
	if !touches(a.Pos, b.Pos) || a.Pos == b.Pos {
		return
	}
	apart := Vec{b.Pos.X - a.Pos.X, b.Pos.Y - a.Pos.Y}
	distance := math.Sqrt(apart.X*apart.X + apart.Y*apart.Y)
	normal := Vec{apart.X / distance, apart.Y / distance}
	closing := max(0, (a.Vel.X-b.Vel.X)*normal.X+(a.Vel.Y-b.Vel.Y)*normal.Y)
	a.Pos.add(normal, distance/2-radius)
	b.Pos.add(normal, radius-distance/2)
	a.Vel.add(normal, -closing)
	b.Vel.add(normal, closing)
}

func (v *Vec) add(direction Vec, length float64) {
	v.X += direction.X * length
	v.Y += direction.Y * length
}

func potBalls(step *tactus.Step) {
	for id, b := range balls.All(step) {
		if min(math.Abs(b.Body.Pos.X), math.Abs(b.Body.Pos.Y)) < halfSide-pocket {
			continue
		}
		replace(step, id, b.Body.Vel)
		scoreOf(step).At = step.Now()
	}
}

// replace could be called by a match's Tick too.
func replace(in tactus.Simulation, id tactus.ID, speed Vec) {
	balls.Despawn(in, id)
	next := balls.Spawn(in, Ball{Body: Body{Vel: speed}})
	pots.Emit(in, Pot{Gone: id, Next: next})
	s := scoreOf(in)
	s.Potted++
	s.Last = next
}

func scoreOf(in tactus.Scope) *Score { return score.Get(in) }

// brake reaches its own entity by two ways, which must be one pointer.
func brake(step *tactus.Step, d *Disc, in Brake) {
	if !in.On {
		return
	}
	same := discs.Get(step, step.Entity())
	same.Wait += time.Millisecond / 3
	d.Wait *= 2
	d.Wait %= time.Second
	if last := balls.Get(step, scoreOf(step).Last); last != nil {
		last.Body = Body{Pos: d.Body.Pos}
		balls.Teleport(step, scoreOf(step).Last)
	}
	d.Body = Body{}
	step.Teleport()
}

func follow(step *tactus.Step, c *Chalk) bool {
	if d := discs.Get(step, c.From); d != nil {
		c.Pos = d.Body.Pos
	}
	c.Left -= tickLength(step)
	return c.Left > 0
}

// cheer reads a member from outside the world step, by the helper through which the world step writes it.
func cheer(step *tactus.Step, f *Fan) bool {
	f.Joy += scoreOf(step).Potted
	return scoreOf(step).At < step.Now()
}
