package tactus

import (
	"iter"
	"math/rand/v2"
	"time"
	"unsafe"

	"github.com/tactus-netcode/tactus/internal/handle"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/zone"
	"github.com/tactus-netcode/tactus/playout"
	"github.com/tactus-netcode/tactus/stats"
)

// A Zone is one running world on a server: a room, a match or a region. Use it only from its own hooks and handlers,
// but for [Zone.Post].
type Zone struct{ inner zone.Zone }

func (z *Zone) core() *zone.Zone { return &z.inner }

// Name returns the zone's name or room code.
func (z *Zone) Name() string { return z.core().Name() }

// Tick returns the tick that is running or, between ticks, the last one.
func (z *Zone) Tick() clock.Tick { return z.core().Tick() }

// Now returns the network time of that tick.
func (z *Zone) Now() clock.NetworkTime { return z.core().Now() }

// DT returns the length of that tick in seconds.
func (z *Zone) DT() float64 { return 1 / float64(z.core().Schedule().RateAt(z.Tick())) }

// Wall returns the UTC of that tick: the time at which the zone started, plus network time. A step of the machine's
// clock does not move it. Use it for long cooldowns, expiry and chat lines.
func (z *Zone) Wall() clock.WallMillis { return z.core().Wall() }

// SetRate changes the tick rate. The change is announced to clients, and takes effect a second or more later.
func (z *Zone) SetRate(rate int) error { return z.core().SetRate(rate) }

// Rand returns random numbers that a simulation's seed replays.
func (z *Zone) Rand() *rand.Rand { return z.core().Rand() }

// Cutscene returns a new run that starts after a delay, which clients can show as a countdown. Put it in a shared
// state.
func (z *Zone) Cutscene(after time.Duration) playout.Cutscene {
	return playout.Cutscene{SequenceID: z.core().NextCutscene(), StartedAt: z.Now().Add(after)}
}

// Players yields the players in the order in which they joined, those whose connection has dropped included.
// It leaves out the bots, the spectators, and those who wait for a [Zone.Move].
func (z *Zone) Players() iter.Seq[*Player] {
	return eachPlayer(z.core().Players, func(p *zone.Player) bool { return !p.IsSpectator() && !p.IsMoving() })
}

// Spectators yields them in the order in which they came. See [Settings.MaxSpectators].
func (z *Zone) Spectators() iter.Seq[*Player] {
	return eachPlayer(z.core().Players, func(p *zone.Player) bool { return p.IsSpectator() && !p.IsMoving() })
}

// SetSeats says how many players the zone takes, up to [Settings.MaxPlayers], once the calling hook has returned. Nobody
// is put out, and a seat that is held for a player on the way is still good. So zero closes the door.
func (z *Zone) SetSeats(n int) { z.core().SetSeats(n) }

// Seats returns how many players the zone takes.
func (z *Zone) Seats() int { return z.core().Seats() }

// AddBot adds a player that has no client. Give it an entity with [Input.Control], and its input with [Input.SetFor].
// No hook is called for a bot, it takes none of [Settings.MaxPlayers], and it does not keep the zone open.
// [Player.Kick] removes it. A zone holds at most 4,096 bots, and one more panics.
func (z *Zone) AddBot() *Player { return handle.Cast[Player](z.core().AddBot()) }

// Bots yields the bots, oldest first.
func (z *Zone) Bots() iter.Seq[*Player] { return eachPlayer(z.core().Bots, (*zone.Player).IsBot) }

func eachPlayer(list func() []*zone.Player, chosen func(*zone.Player) bool) iter.Seq[*Player] {
	return func(yield func(*Player) bool) {
		for _, p := range list() {
			if chosen(p) && !yield(handle.Cast[Player](p)) {
				return
			}
		}
	}
}

// Post has the zone run f between two ticks. It is the one method that other goroutines may call. It returns
// [ErrZoneEnded] once the zone has begun to close. Otherwise f runs before the zone's last save, unless the zone fails
// first, as by a panic. Like any change, f's is durable only after a [Zone.Commit].
func (z *Zone) Post(f func(z *Zone)) error { return z.core().Post(func() { f(z) }) }

// Close ends the zone when the calling hook returns. The reason goes to its players, after the state as it is then, and
// the events, replies and reliable messages so far. One that is offline gets all that if it returns within
// [Settings.Linger].
func (z *Zone) Close(reason string) { z.core().Close(reason) }

// Restart ends the zone when the calling hook returns, and has its clients connect again by themselves. It is how to end a
// match as the server shuts down. They come back to a new run of a named zone, on whichever server has that by then. A room
// is gone, so those who came by a quick match get another, and the rest close.
func (z *Zone) Restart(reason string) { z.core().Restart(reason) }

// Stats returns the zone's readings.
func (z *Zone) Stats() stats.Zone { return z.core().Stats() }

// A View is a moment of the recent past, for [Kind.SeenAt]. The zero View is the present.
type View struct{ inner zone.View }

// ViewAt returns the view of any time, which is clamped to [Settings.MaxRewind].
func ViewAt(t clock.NetworkTime) View { return View{zone.ViewAt(t)} }

// TimeOf returns the time that a view shows.
func (z *Zone) TimeOf(v View) clock.NetworkTime { return z.core().TimeOf(v.inner) }

func (z *Zone) shared(k *game.Kind) unsafe.Pointer     { return z.core().Shared(k) }
func (z *Zone) emit(p *game.Payload, v unsafe.Pointer) { z.core().Emit(p, v) }
func (z *Zone) entities(*game.Kind) game.Entities      { return z.core() }
func (z *Zone) anyEntities() game.Entities             { return z.core() }

// Members must share no memory, since those of a client's replay do not.
func (z *Zone) spawn(k *game.Kind, v unsafe.Pointer) state.ID {
	if k.Member {
		k.Type.Unshare(v)
	}
	return z.core().Spawn(k, v)
}
