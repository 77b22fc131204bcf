package engine

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/state"
)

// Settings mirrors tactus.Settings, which documents the fields.
type Settings struct {
	Rate           int
	MaxPlayers     int
	ViewRadius     float64
	BytesPerSecond int
	CloseAfter     time.Duration
	Linger         time.Duration
	Timeout        time.Duration
	Heartbeat      time.Duration
	ReorderGrace   time.Duration
	InputWindow    time.Duration
	InputGrace     time.Duration
	MaxRewind      time.Duration
}

// Rules is everything that it takes to run a game's zones.
type Rules struct {
	Game *Game
	Settings
	// Open starts the game's side of a new zone.
	Open        func(*Zone) Hooks
	SaveVersion uint64
	Persists    func(zone string) bool
}

// Hooks are the game's code for one zone. Any may be nil.
type Hooks struct {
	Join                func(*Player) error
	Leave, Drop, Return func(*Player)
	Tick, Drain, Close  func()
	Wake                func(absence time.Duration) error
}

// RulesOf converts a tactus.Rules, checks it and fills in its defaults. The root package sets it, so that drivers
// reach the engine without the root exporting a way in.
var RulesOf func(rules any) (*Rules, error)

// Complete checks the rules, fills in their defaults, and freezes the game.
func (r *Rules) Complete() error {
	if r.Game == nil || r.Open == nil {
		return errors.New("the rules need a Game and an Open function")
	}
	r.Rate, r.MaxPlayers = cmp.Or(r.Rate, 30), cmp.Or(r.MaxPlayers, 1000)
	r.CloseAfter = cmp.Or(r.CloseAfter, 30*time.Second)
	for _, d := range []struct {
		name           string
		value          *time.Duration
		fallback, most time.Duration
	}{
		{"Linger", &r.Linger, 30 * time.Second, 24 * time.Hour},
		{"Timeout", &r.Timeout, defaultTimeout, time.Hour},
		{"Heartbeat", &r.Heartbeat, 250 * time.Millisecond, time.Minute},
		{"ReorderGrace", &r.ReorderGrace, 50 * time.Millisecond, maxReorderGrace},
		{"InputWindow", &r.InputWindow, time.Second, 5 * time.Second},
		{"InputGrace", &r.InputGrace, 250 * time.Millisecond, time.Second},
		{"MaxRewind", &r.MaxRewind, 500 * time.Millisecond, 5 * time.Second},
	} {
		if *d.value = cmp.Or(*d.value, d.fallback); *d.value < time.Millisecond || *d.value > d.most {
			return fmt.Errorf("the setting %s is %v, and must be 1ms to %v", d.name, *d.value, d.most)
		}
	}
	switch {
	case r.MaxPlayers < 0 || r.BytesPerSecond < 0:
		return errors.New("the settings MaxPlayers and BytesPerSecond must not be negative")
	case math.IsNaN(r.ViewRadius):
		return errors.New("the setting ViewRadius is not a number")
	case r.Timeout < 2*max(r.Heartbeat, time.Second/time.Duration(max(r.Rate, 1))):
		return fmt.Errorf("the setting Timeout is %v, and must be at least two heartbeats and two ticks", r.Timeout)
	}
	// Clients apply the same checks, so a schema that fails here could never be joined.
	_, err := state.ParseSchema(r.Game.Schema())
	return cmp.Or(checkRate(r.Rate), err)
}

func checkRate(rate int) error {
	if rate < clock.MinRate || rate > clock.MaxRate {
		return fmt.Errorf("a rate of %d ticks a second is not in %d to %d", rate, clock.MinRate, clock.MaxRate)
	}
	return nil
}
