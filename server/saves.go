package server

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tactus-netcode/tactus/internal/host/realtime"
	"github.com/tactus-netcode/tactus/internal/keylock"
	"github.com/tactus-netcode/tactus/internal/storekey"
	"github.com/tactus-netcode/tactus/internal/zone"
)

// storeTimeout is how long one call of the store may take. A commit that runs out is repeated.
const storeTimeout = 30 * time.Second

var errNoTimeToSave = errors.New("the server is stopping, and can wait no longer for the store")

// prepareSaves checks that what the game saves has somewhere to go. A cluster brings its own store, and its own table
// of who holds the keys.
func (s *Server) prepareSaves() error {
	o := &s.options
	game := s.rules.Game
	s.locks = new(keylock.Local)
	switch {
	case o.SaveEvery < 0:
		return fmt.Errorf("the option SaveEvery is %v, and must not be negative", o.SaveEvery)
	case game.Saves() && o.Store == nil && o.Cluster == nil:
		return errors.New("the game saves, so the server needs Options.Store or Options.Cluster: " +
			"use filestore.Open, or new(store.Memory) for saves that end with the process")
	case game.HasProfile() && o.Authenticate == nil:
		return errors.New("the game has profiles, so the server needs Options.Authenticate: " +
			"without it every player is a guest, whose profile is never saved")
	case !game.Saves() || o.Store == nil || o.Cluster != nil:
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	return storekey.BindGame(ctx, o.Store, game.Name())
}

func (z *zoneRunner) newSaves(to destination) *zone.Saves {
	s := z.server
	if !s.rules.Game.Saves() {
		return nil
	}
	reserve, cancel := s.gate.Reserver(to.Destination)
	context.AfterFunc(z.life, cancel)
	return &zone.Saves{
		Store: s.gate.Store(), Locks: z, Every: s.options.SaveEvery, Room: to.room, Reserve: reserve,
		Go: z.callStore, Wake: z.inbox.signal,
	}
}

// callStore does nothing for a zone that has been given up, whose keys others may have by now.
func (z *zoneRunner) callStore(work func(context.Context)) {
	if z.stuck.Load() {
		return
	}
	go func() {
		ctx, cancel := context.WithTimeout(z.life, storeTimeout)
		defer cancel()
		work(ctx)
	}()
}

// Acquire is the server's table of keys, with each claim ending if the zone is given up.
func (z *zoneRunner) Acquire(key string, h keylock.Holder) (release func()) {
	if z.stuck.Load() {
		return func() {}
	}
	return z.holdUntilGivenUp(z.server.locks.Acquire(key, h))
}

// abandonSaves ends the retries of the zones that are still trying to save, and names each that ended unsaved.
func abandonSaves(zones []*zoneRunner) (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	for _, z := range zones {
		z.inbox.addTask(func() { z.core.Abandon(realtime.Now(), errNoTimeToSave) })
	}
	for _, z := range zones {
		switch {
		case !wait(ctx, z.done):
		case z.stuck.Load():
			err = errors.Join(err, fmt.Errorf("the zone %q was stuck in the game's code: the log has its stack", z.name))
		case z.readings().AbandonedSaves > 0:
			err = errors.Join(err, fmt.Errorf("the zone %q ended without its last save: the log has the cause", z.name))
		}
	}
	return err
}
