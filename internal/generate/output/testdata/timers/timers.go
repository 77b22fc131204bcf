// Package timers is a game whose times are no whole number of microseconds.
package timers

import (
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
)

type Gun struct {
	Wait  time.Duration
	At    clock.NetworkTime
	Shots int
}

var (
	Game = tactus.NewGame("timers")
	_    = tactus.NewMovingKind(Game, "gun", func(step *tactus.Step, g *Gun) bool {
		g.Advance(step.DT())
		return true
	})
)

// Advance leaves Wait below zero for a tick before each shot. At 60 Hz six ticks are 4 ns short of the cooldown.
func (g *Gun) Advance(dt float64) {
	if g.Wait <= 0 {
		g.Wait += 100 * time.Millisecond
		g.Shots++
	}
	g.Wait -= time.Duration(dt * float64(time.Second))
	g.At = g.At.Add(time.Duration(dt * float64(time.Second)))
}
