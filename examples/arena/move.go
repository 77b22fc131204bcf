package arena

import (
	"math"
	"time"

	"github.com/tactus-netcode/tactus"
)

// Lengths are in the level's units, and speeds in those a second.
const (
	shipRadius = 20
	shipSpeed  = 320
	thrust     = 2600
	dashSpeed  = 1100
	boltRadius = 7
	boltSpeed  = 720
	// A tick is moved in parts, so that even a dash cannot carry a ship's centre into a wall.
	substeps = 4

	beamCooldown = 400 * time.Millisecond
	boltCooldown = 1200 * time.Millisecond
	dashCooldown = 1800 * time.Millisecond
	boltLife     = 1800 * time.Millisecond
)

// move steps a ship, on the server and as prediction.
func move(step *tactus.Step, s *Ship, in Stick) {
	now, dt := step.Now(), step.DT()
	s.Aim = in.Aim
	tilt := math.Hypot(in.DX, in.DY)
	// The velocity moves towards the one that the stick asks for, by at most the thrust.
	dvx := in.DX/max(1, tilt)*shipSpeed - s.VX
	dvy := in.DY/max(1, tilt)*shipSpeed - s.VY
	share := thrust * dt / max(thrust*dt, math.Hypot(dvx, dvy))
	s.VX += dvx * share
	s.VY += dvy * share

	if in.Dash && s.HP > 0 && now >= s.DashAt {
		heading := in.Aim
		if tilt > 0 {
			heading = math.Atan2(in.DY, in.DX)
		}
		s.VX = math.Cos(heading) * dashSpeed
		s.VY = math.Sin(heading) * dashSpeed
		s.DashAt = now.Add(dashCooldown)
	}
	for range substeps {
		s.X += s.VX * dt / substeps
		s.Y += s.VY * dt / substeps
		slide(s, level.Get(step))
	}

	if s.HP == 0 || now < round.Get(step).Start.StartedAt {
		return
	}
	if in.Beam && now >= s.BeamAt {
		s.BeamAt = now.Add(beamCooldown)
		s.SafeUntil = 0
		shots.Emit(step, Shot{Ship: step.Entity(), X: s.X, Y: s.Y, Aim: in.Aim, At: now})
	}
	if in.Bolt && now >= s.BoltAt {
		s.BoltAt = now.Add(boltCooldown)
		s.SafeUntil = 0
		bolts.Spawn(step, Bolt{
			X: s.X, Y: s.Y, VX: math.Cos(in.Aim) * boltSpeed, VY: math.Sin(in.Aim) * boltSpeed,
			Ship: step.Entity(), Hue: s.Pilot.Hue, EndsAt: now.Add(boltLife),
		})
	}
}

// slide pushes a ship out of the walls, and leaves it its speed along them.
func slide(s *Ship, l *Level) {
	for _, w := range l.Walls {
		dx, dy := s.X-max(w.X, min(s.X, w.X+w.W)), s.Y-max(w.Y, min(s.Y, w.Y+w.H))
		if d := math.Sqrt(dx*dx + dy*dy); d > 0 && d < shipRadius {
			nx, ny := dx/d, dy/d
			into := min(0, s.VX*nx+s.VY*ny)
			s.X += nx * (shipRadius - d)
			s.Y += ny * (shipRadius - d)
			s.VX -= nx * into
			s.VY -= ny * into
		}
	}
}

// fly steps a bolt. Whether it hits a ship is for the server alone to say.
func fly(step *tactus.Step, b *Bolt) (alive bool) {
	l := level.Get(step)
	if x := b.X + b.VX*step.DT(); l.blocks(x, b.Y) {
		b.VX = -b.VX
	} else {
		b.X = x
	}
	if y := b.Y + b.VY*step.DT(); l.blocks(b.X, y) {
		b.VY = -b.VY
	} else {
		b.Y = y
	}
	return step.Now() < b.EndsAt
}
