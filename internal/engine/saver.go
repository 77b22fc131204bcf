package engine

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/keylock"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/save"
	"github.com/tactus-netcode/tactus/store"
)

// The keys of a store are a zone's name or an account, after one of these.
const (
	ZoneKey    = "zone/"
	ProfileKey = "profile/"
)

// Saves is what a driver gives a zone to load and save with.
//
// The zone then admits through [Zone.Enter]. The driver calls Step soon after Wake, and goes on doing so, and coming
// back at Deadline, after the zone has ended and until it is [Zone.Done].
type Saves struct {
	Store store.Store
	Holds keylock.Table
	// Every is the time between saves. Zero is [DefaultSaveEvery].
	Every time.Duration
	// Room says that the zone was made as a room, so that its world is not saved.
	Room bool
	// Reserve is set for a zone that a client's hello has opened. If the store has no save of it, Reserve is asked,
	// off the zone's goroutine, for room in the store. The world is then not saved before a player has joined it.
	// Unless it refuses, end is called once, when it is known whether the zone took that room.
	Reserve func(context.Context) (end func(used bool), refusal *wire.Goodbye)
	// Go runs a call of the store off the zone's goroutine.
	Go func(work func(context.Context))
	// Wake is called from any goroutine, and must not block.
	Wake func()
}

// A saver loads a zone and its players' profiles, and commits them. The store and the table answer through its inbox,
// so everything else in it belongs to the zone's goroutine.
type saver struct {
	Saves
	zone *Zone

	mu    sync.Mutex
	inbox []func()

	world   *slot // nil if only profiles are saved
	loading bool
	// provisional says that the world is new, and that nobody has joined it yet.
	provisional bool
	reserving   bool            // Reserve has been called, and has not returned
	reservation func(used bool) // from Reserve, until it is called
	postponed   []func()        // outside code that came while loading
	spoiled     error           // what is in memory must never be saved
	finished    bool
	keeping     bool

	committer
	lobby
}

// A slot is one key that the zone has claimed.
type slot struct {
	key     string
	release func() // nil once called
	granted bool

	revision store.Revision
	stored   []byte // the game's bytes at that revision, if this zone knows them
}

func newSaver(z *Zone) *saver {
	saves, game := z.host.Saves, z.rules.Game
	if saves == nil {
		return nil
	}
	persistent := game.savesWorld() && !saves.Room
	if persistent && z.rules.Persists != nil {
		z.Run(z.now, func() { persistent = z.rules.Persists(z.host.Name) })
	}
	if z.ended != nil || !persistent && game.profile == nil {
		return nil
	}
	s := &saver{Saves: *saves, zone: z, loading: persistent, lobby: lobby{byAccount: map[string]*holding{}}}
	if s.Every <= 0 {
		s.Every = DefaultSaveEvery
	}
	s.dueAt, s.notBefore = z.now.Add(s.Every), z.now
	if persistent {
		s.world = &slot{key: ZoneKey + z.host.Name}
		s.claim(s.world, keylock.Holder{Wanted: func() {}}, s.loadWorld)
	}
	return s
}

// later has the zone's goroutine run f. It is safe for concurrent use.
func (s *saver) later(f func()) {
	s.mu.Lock()
	s.inbox = append(s.inbox, f)
	s.mu.Unlock()
	s.Wake()
}

func (s *saver) takeInbox() (inbox []func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	inbox, s.inbox = s.inbox, nil
	return inbox
}

// claim takes a key and then reads it. Nothing is heard of a slot once it has been released.
// Of the holder, Wanted is called on the zone's goroutine, and Granted and Lost are not used.
func (s *saver) claim(at *slot, holder keylock.Holder, loaded func(value []byte, err error)) {
	hear := func(f func()) {
		s.later(func() {
			if at.release != nil {
				f()
			}
		})
	}
	read := func(ctx context.Context) {
		record, err := s.Store.Load(ctx, at.key)
		hear(func() {
			at.revision = record.Revision
			loaded(record.Value, err)
		})
	}
	at.release = s.Holds.Acquire(at.key, keylock.Holder{
		Granted: func() {
			hear(func() {
				if !at.granted {
					at.granted = true
					s.Go(read)
				}
			})
		},
		Wanted: func() { hear(holder.Wanted) },
		InUse:  holder.InUse,
		Polite: holder.Polite,
		Lost: func(err error) {
			hear(func() {
				if at.granted {
					s.giveUp(fmt.Errorf("lost the hold on %q: %w", at.key, err))
				} else {
					loaded(nil, err)
				}
			})
		},
	})
}

func (at *slot) letGo() {
	if at != nil && at.release != nil {
		at.release()
		at.release = nil
	}
}

// keep does all of the saver's work that is due. It runs between ticks, outside the game's code.
func (z *Zone) keep() {
	s := z.saver
	if s == nil || s.finished || s.keeping {
		return
	}
	s.keeping = true
	defer func() { s.keeping = false }()
	for _, f := range s.takeInbox() {
		f()
	}
	s.turnAway()
	s.closeIfUnwanted()
	s.checkWatched(z.now)
	s.commitIfDue()
	if s.spoke {
		s.spoke = false
		for _, p := range z.players {
			p.session.flushMail()
		}
	}
	if z.ended != nil && s.flight == nil && !s.reserving && (s.loading || s.provisional || s.spoiled != nil || s.savedEnd) {
		s.finish()
	}
}

func (s *saver) deadline() clock.Instant {
	if s == nil || s.finished {
		return clock.Never
	}
	return min(s.commitDeadline(), s.lobbyDeadline())
}

// finish gives up all that the zone holds. Its last commit has been made, or never will be.
func (s *saver) finish() {
	s.finished = true
	s.tell(s.waiting, errZoneEnded)
	s.checkWatched(clock.Never)
	s.endReservation(false)
	for _, h := range s.held {
		s.handOn(h, s.spoiled == nil)
	}
	s.world.letGo()
	s.waiting, s.held, s.postponed = nil, nil, nil
}

// spoil rules out any further commit. The store still has a zone and profiles that agree with each other.
func (s *saver) spoil(why error) {
	if s != nil && s.spoiled == nil {
		s.spoiled = why
	}
}

// giveUp ends a zone that can no longer save, without a hook. Its clients come back to the last save.
func (s *saver) giveUp(why error) {
	z := s.zone
	z.stats.AbandonedSaves++
	z.notify(SaveAbandoned, nil, why.Error())
	s.spoil(why)
	waiting := s.waiting
	if s.flight != nil {
		waiting = append(s.flight.waiting, waiting...)
	}
	s.flight, s.waiting = nil, nil
	s.tell(waiting, &commitError{text: "the zone can no longer be saved from here", cause: why})
	z.end(retryable(farewell(CodeFailed, "the zone can no longer be saved from here")))
}

// Abandon is for a driver that can wait no longer for the store. The zone is done afterwards.
func (z *Zone) Abandon(now clock.Instant, why error) {
	z.enter(now)
	if s := z.saver; s != nil && !s.finished {
		s.giveUp(why)
		z.keep()
	}
}

// Done reports whether the zone has ended, made its last commit, and let go of its name and its profiles.
func (z *Zone) Done() bool { return z.ended != nil && (z.saver == nil || z.saver.finished) }

// Loading reports whether the zone is still waiting for its save.
func (z *Zone) Loading() bool { return z.saver != nil && z.saver.loading }

// Timeline returns how long the world has lived, over all its runs.
func (z *Zone) Timeline() save.Timeline { return z.timeline }

// saveStamp is the time of a save or a load. It stays unknown on a host with no wall clock.
func (z *Zone) saveStamp() clock.WallMillis {
	if z.host.Wall == 0 {
		return 0
	}
	return z.Wall()
}

// unreadable keeps the store's own words, which may name files and hosts, for the log.
func (z *Zone) unreadable(key string, err error) *wire.Goodbye {
	z.stats.FailedLoads++
	z.notify(LoadFailed, nil, fmt.Sprintf("%q: %v", key, err))
	return retryable(farewell(CodeFailed, "the server cannot read its saves"))
}

func (z *Zone) unloadable(key string, err error) *wire.Goodbye {
	why := farewell(CodeFailed, "the save %q does not load: %v", key, err)
	z.stats.FailedLoads++
	z.notify(LoadFailed, nil, why.Reason)
	return why
}
