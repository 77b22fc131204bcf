package zone

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// maxReorderGrace bounds both the setting and a client's wish.
const maxReorderGrace = time.Second

const defaultCloseAfter = 30 * time.Second

// Settings mirrors tactus.Settings, which documents the fields.
type Settings struct {
	Rate           int
	MaxPlayers     int
	MaxSpectators  int
	ViewRadius     float64
	BytesPerSecond int
	CloseAfter     time.Duration
	Linger         time.Duration
	Timeout        time.Duration
	Heartbeat      time.Duration
	ReorderGrace   time.Duration
	InputWindow    time.Duration
	InputGrace     time.Duration
	InputDelay     int
	MaxRewind      time.Duration
}

// Rules is everything that it takes to run a game's zones.
type Rules struct {
	Game *game.Game
	Settings
	// Open starts the game's side of a new zone.
	Open        func(*Zone) Hooks
	SaveVersion uint64
	Persists    func(zone string) bool
	Service     Service

	capabilities []string // that the server has
}

// Hooks are the game's code for one zone. Any may be nil.
type Hooks struct {
	Join, Spectate func(*Player) error
	MoveFailed     func(p *Player, to string, why *wire.Goodbye)
	// Welcomed hears of each connection that a player is welcomed on.
	Welcomed            func(*Player)
	Leave, Drop, Return func(*Player)
	Tick, Drain, Close  func()
	Wake                func(absence time.Duration) error
}

// RulesOf converts a tactus.Rules, checks it and fills in its defaults. The root package sets it, so that drivers
// reach a zone without the root exporting a way in.
var RulesOf func(rules any) (*Rules, error)

// Complete checks the rules, fills in their defaults, and freezes the game.
func (r *Rules) Complete() error {
	if r.Game == nil || r.Open == nil {
		return errors.New("the rules need a Game and an Open function")
	}
	r.capabilities = []string{wire.CapabilityClockSync}
	if err := r.Settings.complete(); err != nil {
		return err
	}
	if err := r.Game.CheckInputs(); err != nil {
		return err
	}
	for _, q := range r.Game.Queues() {
		if q.Rules.Seats() > r.MaxPlayers {
			return fmt.Errorf("the queue %q makes matches of %d, and the setting MaxPlayers is %d", q.Name, q.Rules.Seats(), r.MaxPlayers)
		}
	}
	// Clients apply the same checks, so a schema that fails here could never be joined.
	_, err := state.ParseSchema(r.Game.Schema())
	return err
}

func (s *Settings) complete() error {
	s.Rate = cmp.Or(s.Rate, 30)
	s.MaxPlayers = cmp.Or(s.MaxPlayers, 1000)
	s.CloseAfter = cmp.Or(s.CloseAfter, defaultCloseAfter)
	for _, d := range []struct {
		name           string
		value          *time.Duration
		fallback, most time.Duration
	}{
		{"Linger", &s.Linger, 30 * time.Second, 24 * time.Hour},
		{"Timeout", &s.Timeout, protocol.DefaultTimeout, time.Hour},
		{"Heartbeat", &s.Heartbeat, 250 * time.Millisecond, time.Minute},
		{"ReorderGrace", &s.ReorderGrace, 50 * time.Millisecond, maxReorderGrace},
		{"InputWindow", &s.InputWindow, time.Second, 5 * time.Second},
		{"InputGrace", &s.InputGrace, 250 * time.Millisecond, time.Second},
		{"MaxRewind", &s.MaxRewind, 500 * time.Millisecond, 5 * time.Second},
	} {
		*d.value = cmp.Or(*d.value, d.fallback)
		if *d.value < time.Millisecond || *d.value > d.most {
			return fmt.Errorf("the setting %s is %v, and must be 1ms to %v", d.name, *d.value, d.most)
		}
	}
	switch {
	case s.MaxPlayers < 0 || s.MaxSpectators < 0 || s.BytesPerSecond < 0:
		return errors.New("the settings MaxPlayers, MaxSpectators and BytesPerSecond must not be negative")
	case s.InputDelay < 0 || s.InputDelay > protocol.MaxInputDelay:
		return fmt.Errorf("the setting InputDelay is %d ticks, and must be 0 to %d", s.InputDelay, protocol.MaxInputDelay)
	case time.Duration(s.InputDelay)*time.Second/time.Duration(max(s.Rate, 1)) > s.InputWindow/2:
		return fmt.Errorf("the setting InputDelay is %d ticks, which is more than half of the InputWindow of %v", s.InputDelay, s.InputWindow)
	case math.IsNaN(s.ViewRadius):
		return errors.New("the setting ViewRadius is not a number")
	case s.Timeout < 2*max(s.Heartbeat, time.Second/time.Duration(max(s.Rate, 1))):
		return fmt.Errorf("the setting Timeout is %v, and must be at least two heartbeats and two ticks", s.Timeout)
	}
	return checkRate(s.Rate)
}

func checkRate(rate int) error {
	if rate < clock.MinRate || rate > clock.MaxRate {
		return fmt.Errorf("a rate of %d ticks a second is not in %d to %d", rate, clock.MinRate, clock.MaxRate)
	}
	return nil
}
