package tactus

import (
	"time"

	"github.com/tactus-netcode/tactus/internal/handle"

	"github.com/tactus-netcode/tactus/internal/zone"
)

// Rules is what a server or a simulation needs to run a game's zones.
type Rules struct {
	Game *Game
	// Open makes the game's side of each new zone. It may spawn entities and install handlers.
	Open func(z *Zone) Match
	Settings

	// SaveVersion is written into every save. A save of a higher one is refused, so raise it with a change that an
	// older server must not load and write back.
	SaveVersion uint64
	// Persists says which zones keep their world, in a game that has persistent kinds or shared states. The default
	// is every named zone. A room never does. Profiles are saved either way. Many zones may call it at once.
	Persists func(zone string) bool
}

// Settings hold for every zone of a game. Each zero field takes its default.
type Settings struct {
	// Rate is the ticks a second that a zone starts with, from 1 to 240. The default is 30.
	Rate int
	// MaxPlayers is how many a zone takes, unless it calls [Zone.SetSeats]. The default is 1,000.
	MaxPlayers int
	// MaxSpectators is how many may watch a zone besides. The default is none.
	MaxSpectators int
	// ViewRadius limits what each player is sent to the entities this near its own. It applies to the kinds that
	// have fields tagged axis=x and axis=y. One that has entered stays until it is 5% farther away. The default is no
	// limit; see also [SeesNothing].
	ViewRadius float64
	// BytesPerSecond is each player's budget for snapshots. Over it, the entities that matter least wait for a
	// later snapshot. The default is what each player's link carries.
	BytesPerSecond int
	// CloseAfter is how long a zone may be empty before it closes. The default is 30 s, and negative is never.
	CloseAfter time.Duration
	// Linger is how long a player stays after its connection drops, waiting for it to return. The default is 30 s.
	Linger time.Duration
	// Timeout is the silence after which a connection counts as lost. The default is 10 s.
	Timeout time.Duration
	// Heartbeat is the silence after which the next tick sends a heartbeat. The default is 250 ms.
	Heartbeat time.Duration
	// ReorderGrace is how long a client waits for a missing snapshot before it asks for it. The default is 50 ms.
	ReorderGrace time.Duration
	// InputWindow is how far ahead of the server an input may be. The default is 1 s.
	InputWindow time.Duration
	// InputGrace is how long a tick waits for a late input before it is filled. The world step does not wait, and
	// repeats a player's last input for this long. The default is 250 ms.
	InputGrace time.Duration
	// InputDelay is how many ticks a client waits before it predicts with an input, from 0 to 15. Each makes the
	// corrections of a world step smaller, and the controls that much slower. The default is none.
	InputDelay int
	// MaxRewind caps lag compensation. The default is 500 ms.
	MaxRewind time.Duration
}

// A Match is the game's side of one zone. It may also implement any of [Leaver], [Dropper], [Returner], [Drainer],
// [Closer], [Waker], [Usher] and [MoveWatcher]. A method that has one of their names and could never be called, for its signature or its
// receiver, is an error that ends the zone as it opens.
type Match interface {
	// Join hears of a new player. An error refuses it, and is the reason that its client is given. What Join spawned
	// is then despawned, and what it changed in the profiles and persistent state that it fetched is taken back.
	Join(z *Zone, p *Player) error
	// Tick runs once a tick, after the players' inputs, the motions and the world step, and before the snapshots.
	Tick(z *Zone)
}

// An Usher hears of a new spectator, in place of Join, and may refuse it in the same way. No other hook but MoveFailed is
// called for a spectator.
type Usher interface {
	Spectate(z *Zone, p *Player) error
}

// A Leaver hears that a player is going for good. The entity that it controls is despawned afterwards, unless its kind
// is persistent or Leave calls [Player.Release]. Those that it merely owns stay, with no owner.
type Leaver interface {
	Leave(z *Zone, p *Player)
}

// A Dropper hears that a player's connection is lost. After a drop comes either Return or, once [Settings.Linger] has
// passed, Leave.
type Dropper interface {
	Drop(z *Zone, p *Player)
}

// A Returner hears that a player whose connection was lost is back.
type Returner interface {
	Return(z *Zone, p *Player)
}

// A Drainer hears that the server is shutting down and takes no more players. The match may play on until the
// server's deadline, and calls [Zone.Restart] or [Zone.Close] when it is done. A persistent zone whose match is no Drainer is saved and
// closed at once.
type Drainer interface {
	Drain(z *Zone)
}

// A Closer hears that its zone is ending, after every player has left. It is not called after a panic.
type Closer interface {
	Close(z *Zone)
}

func init() {
	zone.RulesOf = func(v any) (*zone.Rules, error) {
		rules := v.(Rules)
		core := &zone.Rules{Game: rules.Game.core(), Settings: zone.Settings(rules.Settings)}
		core.SaveVersion = rules.SaveVersion
		core.Persists = rules.Persists
		if rules.Open != nil {
			core.Open = func(z *zone.Zone) zone.Hooks { return hooksOf(rules.Open(handle.Cast[Zone](z)), handle.Cast[Zone](z)) }
		}
		return core, core.Complete()
	}
}

// OnJoin returns a [Rules.Open] for a game whose zones need nothing but a Join hook.
func OnJoin(join func(z *Zone, p *Player) error) func(*Zone) Match {
	return func(*Zone) Match { return joinOnly(join) }
}

type joinOnly func(*Zone, *Player) error

func (j joinOnly) Join(z *Zone, p *Player) error { return j(z, p) }
func (joinOnly) Tick(*Zone)                      {}
