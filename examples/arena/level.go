package arena

import "math"

// Every wall is thicker than a bolt flies in a tick. The first four fence the floor in.
var floor = Level{Width: 1600, Height: 1000, Walls: []Wall{
	{-40, -40, 1680, 40}, {-40, 1000, 1680, 40}, {-40, 0, 40, 1000}, {1600, 0, 40, 1000},
	{740, 440, 120, 120},
	{320, 240, 240, 40}, {320, 280, 40, 120},
	{1040, 240, 240, 40}, {1240, 280, 40, 120},
	{320, 720, 240, 40}, {320, 600, 40, 120},
	{1040, 720, 240, 40}, {1240, 600, 40, 120},
	{780, 0, 40, 120}, {780, 880, 40, 120},
}}

type point struct{ x, y float64 }

// Each pad has room to fly off in every direction. The first two face each other, so a duel starts in plain sight.
var pads = []point{
	{570, 500}, {160, 500}, {1030, 500}, {1440, 500}, {800, 280}, {800, 720},
	{160, 160}, {1440, 840}, {1440, 160}, {160, 840},
}

func (l *Level) blocks(x, y float64) bool {
	for _, w := range l.Walls {
		if x > w.X && x < w.X+w.W && y > w.Y && y < w.Y+w.H {
			return true
		}
	}
	return false
}

// A ray starts at a point, and has a direction of length 1.
type ray struct{ x, y, dx, dy float64 }

func rayFrom(x, y, angle float64) ray { return ray{x, y, math.Cos(angle), math.Sin(angle)} }

// reach returns how far the ray goes before it meets a wall. It tests each by the slab method.
func (r ray) reach(l *Level) float64 {
	nearest := l.Width + l.Height
	for _, w := range l.Walls {
		x0, x1 := (w.X-r.x)/r.dx, (w.X+w.W-r.x)/r.dx
		y0, y1 := (w.Y-r.y)/r.dy, (w.Y+w.H-r.y)/r.dy
		if in, out := max(min(x0, x1), min(y0, y1)), min(max(x0, x1), max(y0, y1)); in >= 0 && in <= out {
			nearest = min(nearest, in)
		}
	}
	return nearest
}

// closestApproach returns where, within its first length units, the ray comes nearest to a point, and how near that is.
func (r ray) closestApproach(x, y, length float64) (along, gap float64) {
	along = max(0, min(length, (x-r.x)*r.dx+(y-r.y)*r.dy))
	return along, math.Hypot(r.x+r.dx*along-x, r.y+r.dy*along-y)
}
