package sim

import (
	"math"

	"github.com/tactus-netcode/tactus"
)

const (
	// walkSpeed is in units a second.
	walkSpeed = 1.4
	// swerve is how far a walker's heading drifts in a second, as a standard deviation in radians.
	swerve = 1.0
	// crowdSide is that of the square in which the walkers start.
	crowdSide = 100.0
)

type walker struct {
	X, Y float64 `tactus:"lerp,step=0.01"`
}

var walkers = tactus.NewKind[walker](game, "walker")

// A crowd has each walker's heading, which drifts at random so that no client can predict it.
type crowd map[tactus.ID]float64

func newCrowd(z *tactus.Zone, size int) crowd {
	c := crowd{}
	for range size {
		id := walkers.Spawn(z, walker{X: crowdSide * z.Rand().Float64(), Y: crowdSide * z.Rand().Float64()})
		c[id] = 2 * math.Pi * z.Rand().Float64()
	}
	return c
}

func (c crowd) move(z *tactus.Zone) {
	dt := z.DT()
	for id, w := range walkers.All(z) {
		c[id] += swerve * math.Sqrt(dt) * z.Rand().NormFloat64()
		w.X += walkSpeed * dt * math.Cos(c[id])
		w.Y += walkSpeed * dt * math.Sin(c[id])
	}
}
