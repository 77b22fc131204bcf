package tactus

import (
	"time"

	"github.com/tactus-netcode/tactus/save"
)

// Get returns a player's profile, to read and change from the start of Join to the end of Leave. A guest has no
// account to keep one under: it gets a zero T in each zone, which is never saved.
//
// Once [Player.Left], the profile is saved and may be in another zone. Get then returns a copy, and reports the game's
// error: in the server's log, or in the simulator's Err.
func (pr *Profile[T]) Get(p *Player) *T { return (*T)(p.core().Profile(pr.core)) }

// A Waker hears how long its world was away: from the save to now, up to [save.MaxAbsence]. Wake is called once,
// after [Rules.Open] and before any player or tick, and not for a new world. No tick is replayed.
//
// The world is only a candidate until Wake returns. An error rejects it: the save stays as it was, and the zone
// refuses each join with the reason.
type Waker interface {
	Wake(z *Zone, absence time.Duration) error
}

// Loaded reports whether the world came from a save, and which [Rules.SaveVersion] wrote that. A loaded world is
// there before [Rules.Open] is called, so Open fills the zone only if it is not ok.
func (z *Zone) Loaded() (version uint64, ok bool) { return z.core().Loaded() }

// Timeline returns how long the world has lived, absences included, and how many ticks it has run, in all its runs.
func (z *Zone) Timeline() save.Timeline { return z.core().Timeline() }

// Commit saves the zone and its players' profiles without waiting for the interval, and calls done, if it is not nil,
// once all that has happened up to now is durable. Pair it with [Request.HandleLater] to confirm a purchase only when
// no crash can take it back.
//
// Done runs once, on the zone's goroutine, and may run after the zone has closed; after a panic it does not. A write
// that fails is retried meanwhile. Every error matches [ErrOutcomeUnknown], so it can be a request's reply. It also
// matches [ErrNotSaved] if the zone saves neither its world nor any profile, or if the calling code has used a guest's
// profile, or handles a message of a guest who controls its [Kind.Avatar].
func (z *Zone) Commit(done func(error)) { z.core().Commit(done) }
