package main

import (
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

// A setup is one way to play the game, on one link.
type setup struct {
	// ownOnly predicts each player's own disc, and leaves the rest to the Tick hook. Otherwise a world step does it all.
	ownOnly    bool
	inputDelay int
	link       netsim.Link
	seed       uint64
}

// A pitch is the game, running in a simulation.
type pitch struct {
	*netsim.World
	setup

	discs *tactus.Kind[Disc]
	balls *tactus.Kind[Body]
	stick *tactus.Input[Stick]

	ball  tactus.ID
	seats []tactus.ID
	// serverRuns counts the times that the physics has run on the server's ball.
	serverBall *Body
	serverRuns int
}

func openPitch(s setup) (*pitch, error) {
	game := tactus.NewGame("ball")
	p := &pitch{setup: s, discs: tactus.NewKind[Disc](game, "disc"), balls: tactus.NewKind[Body](game, "ball")}
	p.stick = tactus.NewInput(game, "stick", p.discs, func(step *tactus.Step, d *Disc, in Stick) { d.steer(in, step.DT()) })
	if !s.ownOnly {
		tactus.NewWorldStep(game, func(step *tactus.Step) { p.settle(step, step.DT()) }, p.discs, p.balls)
	}
	open := func(z *tactus.Zone) tactus.Match {
		p.ball = p.balls.Spawn(z, Body{})
		p.serverBall = p.balls.Get(z, p.ball)
		return match{p}
	}
	var err error
	settings := tactus.Settings{Rate: 60, InputDelay: s.inputDelay}
	p.World, err = netsim.New(tactus.Rules{Game: game, Settings: settings, Open: open}, netsim.Options{Seed: s.seed})
	return p, err
}

func (p *pitch) settle(in tactus.Simulation, dt float64) {
	var discs []*Disc
	for _, d := range p.discs.All(in) {
		discs = append(discs, d)
	}
	for _, ball := range p.balls.All(in) {
		settle(discs, ball, dt)
		// A client has its own copy of the ball.
		if ball == p.serverBall {
			p.serverRuns++
		}
	}
}

type match struct{ *pitch }

func (m match) Join(z *tactus.Zone, player *tactus.Player) error {
	seat := len(m.seats)
	id := m.discs.Spawn(z, Disc{Body: Body{X: float64(seat%2)*300 - 150, Y: float64(seat/2) * 60}})
	m.seats = append(m.seats, id)
	m.stick.Control(player, id)
	return nil
}

func (m match) Tick(z *tactus.Zone) {
	if m.ownOnly {
		m.settle(z, z.DT())
	}
}

// lineUp puts the ball on the centre spot, and each disc at rest in a place.
func (p *pitch) lineUp(place func(seat int) Body) {
	z := p.Zone("")
	*p.balls.Get(z, p.ball) = Body{}
	p.balls.Teleport(z, p.ball)
	for seat, id := range p.seats {
		*p.discs.Get(z, id) = Disc{Body: place(seat)}
		p.discs.Teleport(z, id)
	}
}

// screen returns the player's own disc and the ball, as a frame draws them.
func (p *pitch) screen(r *tactus.Replica) (me, ball Body, ok bool) {
	disc, ok := p.discs.ViewOf(r, r.Entity())
	ball, _ = p.balls.ViewOf(r, p.ball)
	return disc.Body, ball, ok
}

func (p *pitch) set(r *tactus.Replica, in Stick) {
	// Whole numbers and a bool can always travel.
	_ = p.stick.Set(r, in)
}

// warmUp lets the clocks settle.
func (p *pitch) warmUp() { p.Run(10 * time.Second) }
