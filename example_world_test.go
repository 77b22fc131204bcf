package tactus_test

import (
	"fmt"
	"math"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

type Body struct {
	X, Y   float64 `tactus:"lerp,step=0.1"`
	VX, VY float64 `tactus:"step=0.1"`
}

type Stick struct {
	DX, DY float64 `tactus:"min=-1,max=1,step=0.01,fade=400ms"`
}

var (
	pitch = tactus.NewGame("pitch")
	discs = tactus.NewKind[Body](pitch, "disc")
	balls = tactus.NewKind[Body](pitch, "ball")
	stick = tactus.NewInput[Body, Stick](pitch, "stick", discs, nil)
	_     = tactus.NewWorldStep(pitch, physics, discs, balls)
)

// physics runs once a tick on the server, and as prediction on each client.
func physics(step *tactus.Step) {
	for id, disc := range discs.All(step) {
		in := stick.Of(step, id)
		disc.VX += 400 * in.DX * step.DT()
		disc.VY += 400 * in.DY * step.DT()
		disc.glide(step.DT())
	}
	for _, ball := range balls.All(step) {
		ball.glide(step.DT())
		for _, disc := range discs.All(step) {
			ball.bounceOff(disc)
		}
	}
}

func (b *Body) glide(dt float64) {
	b.X += b.VX * dt
	b.Y += b.VY * dt
	b.VX *= 1 - dt
	b.VY *= 1 - dt
}

func (b *Body) bounceOff(disc *Body) {
	dx := b.X - disc.X
	dy := b.Y - disc.Y
	if apart := math.Hypot(dx, dy); apart > 0 && apart < 25 {
		b.VX = disc.VX + 50*dx/apart
		b.VY = disc.VY + 50*dy/apart
	}
}

type friendly struct{ ball tactus.ID }

func (friendly) Join(z *tactus.Zone, p *tactus.Player) error {
	stick.Control(p, discs.Spawn(z, Body{X: -30}))

	bot := z.AddBot()
	stick.Control(bot, discs.Spawn(z, Body{X: 3000}))
	return nil
}

func (m friendly) Tick(z *tactus.Zone) {
	ball := balls.Get(z, m.ball)
	for bot := range z.Bots() {
		disc := discs.Get(z, bot.Entity())
		_ = stick.SetFor(bot, Stick{DX: ball.X - disc.X, DY: ball.Y - disc.Y})
	}
}

// A player runs into a ball, and sees it move before the server has.
func ExampleNewWorldStep() {
	var ball tactus.ID
	open := func(z *tactus.Zone) tactus.Match {
		ball = balls.Spawn(z, Body{})
		return friendly{ball}
	}
	w, err := netsim.New(tactus.Rules{Game: pitch, Open: open, Settings: tactus.Settings{Rate: 60}}, netsim.Options{})
	if err != nil {
		panic(err)
	}
	r := w.Join("ada", netsim.Link{RTT: 150 * time.Millisecond}).Replica()
	w.Run(2 * time.Second)
	_ = stick.Set(r, Stick{DX: 1})
	w.RunUntil(time.Second, func() bool {
		drawn, _ := balls.ViewOf(r, ball)
		return drawn.X > 0
	})
	drawn, _ := balls.ViewOf(r, ball)
	fmt.Println("on screen:", drawn.X > 0)
	fmt.Println("on the server:", balls.Get(w.Zone(""), ball).X > 0)
	// Output:
	// on screen: true
	// on the server: false
}
