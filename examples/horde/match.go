package horde

import (
	"fmt"

	"github.com/tactus-netcode/tactus"
)

const (
	crowdSize = 3000
	// Each player is sent the whole crowd, so a few of them are as much work as a large game.
	maxPlayers = 16

	// Budgets are in bytes a second. The page's slider has the same range.
	minBudget     = 4_000
	defaultBudget = 32_000
	maxBudget     = 128_000
)

// Rules returns the horde's rules.
func Rules() tactus.Rules {
	settings := tactus.Settings{MaxPlayers: maxPlayers, BytesPerSecond: defaultBudget}
	return tactus.Rules{Game: Game, Settings: settings, Open: open}
}

type match struct{ crowd []wanderer }

func open(z *tactus.Zone) tactus.Match {
	m := &match{}
	for range crowdSize {
		m.crowd = append(m.crowd, newWanderer(z))
	}
	// Another player is worth watching from further away than a walker is.
	visitors.SetWeight(z, 8)
	setBudget.Handle(z, changeBudget)
	return m
}

func changeBudget(p *tactus.Player, b Budget) (Budget, error) {
	if b.BytesPerSecond < minBudget || b.BytesPerSecond > maxBudget {
		return Budget{}, fmt.Errorf("a budget of %d bytes a second is not in %d to %d", b.BytesPerSecond, minBudget, maxBudget)
	}
	p.SetBytesPerSecond(b.BytesPerSecond)
	return b, nil
}

func (m *match) Join(z *tactus.Zone, p *tactus.Player) error {
	start := Person{X: between(z, -3, 3), Y: between(z, -3, 3)}
	stick.Control(p, visitors.Spawn(z, start))
	return nil
}

func (m *match) Tick(z *tactus.Zone) {
	var avoid []Person
	for _, visitor := range visitors.All(z) {
		avoid = append(avoid, *visitor)
	}
	for i := range m.crowd {
		m.crowd[i].move(z, avoid)
	}
}
