package twin

import (
	"math"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
)

// This game has a world step. Its functions have copies in web/test/twin-games.ts.

type Disc struct {
	X      float64 `tactus:"lerp,step=0.01,axis=x"`
	Y      float64 `tactus:"lerp,step=0.01,axis=y"`
	VX, VY float64 `tactus:"step=0.01"`
	Heat   float32 `tactus:"lerp"`
	Rest   time.Duration
	Kicks  int `tactus:"owner"`
}

type Ball struct {
	X, Y   float64 `tactus:"lerp,step=0.01"`
	VX, VY float64 `tactus:"step=0.01"`
	// Spark is that of the last kick, which the next puts out.
	Spark tactus.ID
}

type Score struct {
	Goals    int
	ResumeAt clock.NetworkTime
}

type Wind struct {
	X float64 `tactus:"step=0.5"`
}

type Pad struct {
	DX, DY float64 `tactus:"step=0.01,min=-1,max=1,fade=150ms"`
	Kick   bool    `tactus:"press"`
	Power  int8    `tactus:"min=1,max=3,hold,owner"`
}

type Touch struct {
	By, With tactus.ID
	X        float64 `tactus:"step=0.1"`
}

const (
	halfPitch = 12.0
	reach     = 3.0
	contact   = 2.0
)

var (
	pitch  = tactus.NewGame("pitch")
	discs  = tactus.NewKind[Disc](pitch, "disc")
	balls  = tactus.NewKind[Ball](pitch, "ball")
	sparks = tactus.NewMovingKind(pitch, "spark", rise)
	// Carts are no members.
	carts = tactus.NewKind[Mote](pitch, "cart")
	score = tactus.NewShared[Score](pitch, "score")
	wind  = tactus.NewShared[Wind](pitch, "wind")
	pad   = tactus.NewInput(pitch, "pad", discs, run)
	wheel = tactus.NewInput(pitch, "wheel", carts, drive)
	kicks = tactus.NewEvent[Touch](pitch, "kick")
	bumps = tactus.NewEvent[Touch](pitch, "bump")
	goals = tactus.NewEvent[Note](pitch, "goal")
	_     = tactus.NewWorldStep(pitch, physics, discs, balls, sparks, score)

	pitchCast = &cast{name: "pitch", listen: listenToPitch, view: viewPitch}
)

func run(step *tactus.Step, d *Disc, in Pad) {
	if step.Now() < score.Get(step).ResumeAt {
		return
	}
	d.VX += (in.DX*9 - d.VX) * 0.2
	d.VY += (in.DY*9 - d.VY) * 0.2
	d.X += d.VX * step.DT()
	d.Y += d.VY * step.DT()
	d.Heat = float32(float64(d.Heat) * 0.9)
	d.Rest = max(0, d.Rest-33_333_333)
}

func drive(step *tactus.Step, c *Mote, in Pad) { c.X += in.DX * 5 * step.DT() }

func rise(step *tactus.Step, s *Mote) bool {
	s.Y += 4 * step.DT()
	s.Life--
	return s.Life > 0
}

func physics(step *tactus.Step) {
	for a, first := range discs.All(step) {
		for b, second := range discs.All(step) {
			if a < b {
				separate(step, Touch{By: a, With: b, X: first.X}, first, second)
			}
		}
	}
	for id, ball := range balls.All(step) {
		for by, disc := range discs.All(step) {
			kick(step, by, disc, ball)
		}
		roll(step, id, ball)
	}
}

func separate(step *tactus.Step, touch Touch, a, b *Disc) {
	dx, dy := b.X-a.X, b.Y-a.Y
	apart := math.Sqrt(dx*dx + dy*dy)
	if apart >= contact || apart == 0 {
		return
	}
	a.VX = -dx / apart * 12
	b.VX = dx / apart * 12
	a.X -= dx / apart * (contact - apart)
	b.Y += dy / apart * (contact - apart)
	bumps.EmitAbout(step, touch.With, touch)
}

func kick(step *tactus.Step, by tactus.ID, disc *Disc, ball *Ball) {
	in := pad.Of(step, by)
	dx, dy := ball.X-disc.X, ball.Y-disc.Y
	apart := math.Sqrt(dx*dx + dy*dy)
	if !in.Kick || disc.Rest > 0 || apart >= reach || apart == 0 {
		return
	}
	ball.VX = dx / apart * float64(8+in.Power)
	ball.VY = dy / apart * 4
	disc.Rest = 10 * 33_333_333
	disc.Heat = 1
	disc.Kicks++
	if old := sparks.Get(step, ball.Spark); old != nil && old.Life > 3 {
		sparks.Despawn(step, ball.Spark)
	}
	ball.Spark = sparks.Spawn(step, Mote{X: ball.X, Y: ball.Y, Life: 20 + sparks.Len(step)})
	kicks.Emit(step, Touch{By: by, With: ball.Spark, X: ball.X})
}

func roll(step *tactus.Step, id tactus.ID, ball *Ball) {
	ball.VX = ball.VX*0.95 + wind.Get(step).X*step.DT()
	ball.VY *= 0.95
	ball.X += ball.VX * step.DT()
	ball.Y += ball.VY * step.DT()
	if math.Abs(ball.X) < halfPitch && math.Abs(ball.Y) < halfPitch {
		return
	}
	s := score.Get(step)
	s.Goals++
	s.ResumeAt = step.Now().Add(300 * ms)
	*ball = Ball{}
	balls.Teleport(step, id)
	goals.Emit(step, Note{N: s.Goals})
}

func listenToPitch(c *recorder) {
	r := c.replica()
	discs.OnChange(r, changes[Disc](c, "disc"))
	balls.OnChange(r, changes[Ball](c, "ball"))
	sparks.OnChange(r, changes[Mote](c, "spark"))
	carts.OnChange(r, changes[Mote](c, "cart"))
	discs.OnCorrection(r, corrections(c, "disc"))
	balls.OnCorrection(r, corrections(c, "ball"))
	sparks.OnCorrection(r, corrections(c, "spark"))
	carts.OnCorrection(r, corrections(c, "cart"))
	listenTo(c, kicks, "kick")
	listenTo(c, bumps, "bump")
	listenTo(c, goals, "goal")
}

func listenTo[T any](c *recorder, event *tactus.Event[T], name string) {
	event.On(c.replica(), func(e T, when tactus.Occurrence) { c.note(name, e, when) })
	event.OnWithdrawn(c.replica(), func(e T, when tactus.Occurrence) { c.note("un"+name, e, when) })
}

func viewPitch(r *tactus.Replica) []any {
	return []any{*score.Get(r), *wind.Get(r), view(r, discs), view(r, balls), view(r, sparks), view(r, carts)}
}
