package main

import "github.com/tactus-netcode/tactus"

var rules = tactus.Rules{Game: game, Open: func(*tactus.Zone) tactus.Match { return match{} }}

// A match is the server's side of one zone.
type match struct{}

func (match) Join(z *tactus.Zone, p *tactus.Player) error {
	stick.Control(p, ships.Spawn(z, Ship{X: 100 + 600*z.Rand().Float64(), Y: 100 + 300*z.Rand().Float64()}))
	return nil
}

func (match) Tick(z *tactus.Zone) {
	for cause, shot := range shots.Emitted(z) {
		// The ships where the shooter saw them, not where they are by now.
		for id, target := range ships.SeenAt(z, cause.View) {
			if id != cause.Entity && shot.hits(target) {
				ships.Get(z, cause.Entity).Score++
			}
		}
	}
}
