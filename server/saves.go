package server

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tactus-netcode/tactus/internal/engine"
	"github.com/tactus-netcode/tactus/internal/hold"
	"github.com/tactus-netcode/tactus/internal/realtime"
	"github.com/tactus-netcode/tactus/store"
)

// storeTimeout is how long one call of the store may take. A commit that runs out is repeated.
const storeTimeout = 30 * time.Second

var errNoTimeToSave = errors.New("the server is stopping, and can wait no longer for the store")

// prepareSaves chooses the store, and the table of who holds its keys. A cluster brings its own of both.
func (s *Server) prepareSaves() error {
	o := &s.options
	if o.Store == nil && o.Cluster == nil {
		if o.Store = new(store.Memory); s.rules.Game.Saves() {
			o.Logger.Warn("the server has no store, so saves and profiles last only as long as the process")
		}
	}
	s.holds = new(hold.Local)
	if o.SaveEvery < 0 {
		return fmt.Errorf("the option SaveEvery is %v, and must not be negative", o.SaveEvery)
	}
	return nil
}

func (z *zone) saves() *engine.Saves {
	s := z.server
	_, room, _ := engine.ZoneName(z.name)
	return &engine.Saves{
		Store: s.options.Store, Holds: s.holds, Every: s.options.SaveEvery, Room: room, Wake: z.inbox.rouse,
		Go: func(work func(context.Context)) {
			go func() {
				ctx, cancel := context.WithTimeout(s.stopped, storeTimeout)
				defer cancel()
				work(ctx)
			}()
		},
	}
}

// abandonSaves ends the retries of the zones that are still trying to save, and names each that ended unsaved.
func abandonSaves(zones []*zone) (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	for _, z := range zones {
		z.inbox.addTask(func() { z.core.Abandon(realtime.Now(), errNoTimeToSave) })
	}
	for _, z := range zones {
		if wait(ctx, z.done) && z.readings().AbandonedSaves > 0 {
			err = errors.Join(err, fmt.Errorf("the zone %q ended without its last save: the log has the cause", z.name))
		}
	}
	return err
}
