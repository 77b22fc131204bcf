package zone

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/state"
)

const maxBots = 4096

// A bot stands in for the session of a player whose inputs the game supplies.
type bot struct {
	life     life
	steering *steering // nil until it is needed
	bits     state.Writer
}

func (b *bot) steeringFor(in *game.Input) *steering {
	if b.steering == nil || b.steering.input != in {
		b.steering = newSteering(in)
	}
	return b.steering
}

// AddBot adds a player that has no client.
func (z *Zone) AddBot() *Player {
	if len(z.roster.bots) == maxBots {
		panic(fmt.Sprintf("tactus: a zone holds at most %d bots", maxBots))
	}
	p := &Player{env: &z.env, world: &z.world, events: &z.events, id: z.roster.nextID(), bot: new(bot)}
	p.bot.life.connect()
	z.roster.add(p)
	return p
}

// Bots returns the bots, oldest first.
func (z *Zone) Bots() []*Player { return z.roster.bots }

// dismissBots removes those that the game has kicked.
func (z *Zone) dismissBots() {
	for _, p := range z.roster.bots {
		if p.bot.life.isEnding() {
			z.dismiss(p)
			p.bot.life.finish()
		}
	}
}

// IsBot reports whether the game supplies the player's inputs.
func (p *Player) IsBot() bool { return p.bot != nil }

// SetInput gives a bot its input for the coming ticks. After an error the input stays as it was.
func (p *Player) SetInput(in *game.Input, value unsafe.Pointer) error {
	in.MustBeIn(p.world.game)
	switch {
	case !p.IsBot():
		return errors.New("the player is no bot, so its client sets its input")
	case p.Gone():
		return ErrPlayerLeft
	case p.input != in:
		return errors.New("the bot has not been given an entity with this input's Control")
	}
	s := p.steering()
	if err := in.Layout.Capture(s.scratch, value, s.newest, &p.bot.bits); err != nil {
		return err
	}
	// This brings the numbers into their ranges. Capture has refused those that it would.
	_, _ = in.Layout.Enforce(s.scratch)
	s.take(s.scratch, View{})
	return nil
}
