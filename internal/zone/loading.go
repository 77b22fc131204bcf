package zone

import (
	"context"
	"errors"
	"fmt"

	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/savecodec"
	"github.com/tactus-netcode/tactus/internal/storekey"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/internal/zone/saver"
	"github.com/tactus-netcode/tactus/save"
)

// Loading reports whether the zone is still waiting for its save.
func (z *Zone) Loading() bool { return z.storage != nil && z.storage.phase == loading }

// Loaded reports whether the world came from a save, and of which version.
func (z *Zone) Loaded() (version uint64, ok bool) {
	if z.storage == nil {
		return 0, false
	}
	return z.storage.loadedVersion, z.storage.loaded
}

// openStorage gives a zone that saves anything its storage, and starts to load a persistent world.
func (z *Zone) openStorage() {
	e := &z.env
	saves := e.host.Saves
	if saves == nil || e.rules.Service == RoomListService {
		return
	}
	persistent := z.world.game.SavesWorld() && !saves.Room && e.rules.Service == NoService
	if persistent && e.rules.Persists != nil {
		z.Run(e.ticker.now, func() { persistent = e.rules.Persists(e.host.Name) })
	}
	if z.hasEnded() || !persistent && !z.world.game.HasProfile() {
		return
	}
	options := saver.Options{Store: saves.Store, Locks: saves.Locks, Every: saves.Every, Go: saves.Go, Wake: saves.Wake}
	z.storage = &storage{saver: saver.New(options, e.ticker.now), phase: active, profiles: newProfiles()}
	if persistent {
		z.storage.phase = loading
		z.storage.worldKey = z.storage.saver.Lock(storekey.Zone+e.host.Name, saver.LockOptions{Reserve: reserverOf(saves)})
	}
}

// A noRoom carries the refusal of [Saves.Reserve] through the saver.
type noRoom struct{ goodbye *wire.Goodbye }

func (n noRoom) Error() string { return n.goodbye.Reason }

func reserverOf(saves *Saves) func(context.Context) (func(bool), error) {
	if saves.Reserve == nil {
		return nil
	}
	return func(ctx context.Context) (func(bool), error) {
		end, refusal := saves.Reserve(ctx)
		if refusal != nil {
			return nil, noRoom{refusal}
		}
		return end, nil
	}
}

// onWorldRead opens the zone on what the store holds. A zone that ends before the game has accepted the world writes
// nothing.
func (z *Zone) onWorldRead(event saver.Event) {
	e := &z.env
	s := z.storage
	if z.hasEnded() {
		return
	}
	if refused, ok := errors.AsType[noRoom](event.Err); ok {
		z.end(refused.goodbye)
		return
	}
	if event.Err != nil {
		z.end(unreadable(e, event.Key, event.Err))
		return
	}
	// The wait for the store is part of the absence, and not a run of dropped ticks.
	e.ticker.restart()
	if err := z.openOn(event.Value); err != nil {
		z.end(unloadable(e, event.Key, err))
	}
	if z.hasEnded() {
		return
	}

	s.phase = active
	if len(event.Value) == 0 && e.host.Saves.Reserve != nil {
		s.phase = provisional
	}
	// The first commit fences out any earlier owner, and makes the absence part of the save.
	s.saveSoon()
	// Open may have closed the zone.
	z.Run(e.ticker.now, func() {})
	for _, f := range s.postponed {
		z.Run(e.ticker.now, f)
	}
	s.postponed = nil
	z.retryPendingJoins(func(*joinRequest) bool { return true })
}

// openOn calls the game's Open on a saved world, or on a new one if value is empty.
func (z *Zone) openOn(value []byte) error {
	defer z.recoverPanic()
	e := &z.env
	s := z.storage
	if len(value) == 0 {
		z.callOpen()
		return nil
	}
	return new(save.Timeline).Load(value, e.ticker.saveStamp(), func(c save.Candidate) error {
		w, version, err := decodeWorld(e.rules, c.Game)
		if err != nil {
			return err
		}
		z.world = w
		e.ticker.timeline = c.Timeline
		s.loaded = true
		s.loadedVersion = version
		z.callOpen()
		if z.hooks.Wake != nil {
			if err := z.hooks.Wake(c.Absence); err != nil {
				return err
			}
		}
		e.notify(WorldLoaded, fmt.Sprintf("after an absence of %v", c.Absence))
		warnOfCarried(e, s.worldKey, w.carried)
		return nil
	})
}

// warnOfCarried names what the save under a key holds and the game does not declare.
func warnOfCarried(e *env, key *saver.Key, carried *savecodec.Carried) {
	if names := carried.String(); names != "" {
		e.notify(SaveCarried, fmt.Sprintf("%q: %s", key.Name(), names))
	}
}

// unreadable keeps the store's own words, which may name files and hosts, for the log.
func unreadable(e *env, key *saver.Key, err error) *wire.Goodbye {
	e.stats.FailedLoads++
	e.notify(LoadFailed, fmt.Sprintf("%q: %v", key.Name(), err))
	return protocol.Retryable(protocol.CodeFailed, "the server cannot read its saves")
}

func unloadable(e *env, key *saver.Key, err error) *wire.Goodbye {
	why := protocol.Final(protocol.CodeFailed, "the save %q does not load: %v", key.Name(), err)
	e.stats.FailedLoads++
	e.notify(LoadFailed, why.Reason)
	return why
}
