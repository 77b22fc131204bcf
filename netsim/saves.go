package netsim

import (
	"context"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/keylock"
	"github.com/tactus-netcode/tactus/internal/zone"
)

// maxLoadWait is how long [World.Zone] lets a zone wait for its save.
const maxLoadWait = time.Minute

// SetStoreDelay makes each call of the store take this long from now on.
func (w *World) SetStoreDelay(d time.Duration) { w.storeDelay = max(d, 0) }

// Restart kills the server, as [World.Crash] does a zone, and starts it again. A write that was under way may or may
// not have landed.
//
// The downtime passes only on the server's calendar, so a week costs nothing to simulate and clients reconnect at
// once. A negative one is a clock that was set back.
func (w *World) Restart(downtime time.Duration) {
	for _, z := range slices.Clone(w.zones) {
		z.crash()
	}
	w.options.Start = w.options.Start.Add(downtime)
	w.restarts++
	w.openGate()
}

// Upgrade restarts the server with the rules of a new release. The clients that have joined keep the game that they
// had, as pages that stay open do.
func (w *World) Upgrade(rules tactus.Rules) error {
	core, err := bindRules(rules, w.options.Store)
	if err != nil {
		return err
	}
	w.rules = core
	w.Restart(0)
	return nil
}

// A disk is what one zone has asked of the store, and the keys that it holds.
type disk struct {
	calls  []storeCall
	claims []*claim
}

type storeCall struct {
	at   clock.Instant
	work func(context.Context)
}

type claim struct{ release func() }

func (z *zoneRunner) saves(to zone.Destination, isRoom bool) *zone.Saves {
	w := z.w
	reserve, cancel := w.gate.Reserver(to)
	z.claims = append(z.claims, &claim{cancel})
	return &zone.Saves{
		Store: w.gate.Store(), Locks: z, Every: w.options.SaveEvery, Room: isRoom, Reserve: reserve,
		Go:   func(work func(context.Context)) { z.calls = append(z.calls, storeCall{w.now.Add(w.storeDelay), work}) },
		Wake: func() { z.inbox.Push(func() {}) },
	}
}

// Acquire is the world's table of keys. It remembers each claim, so that a crash can end it.
func (z *zoneRunner) Acquire(key string, h keylock.Holder) (release func()) {
	c := &claim{z.w.locks.Acquire(key, h)}
	z.claims = append(z.claims, c)
	return func() {
		z.claims = slices.DeleteFunc(z.claims, func(o *claim) bool { return o == c })
		c.release()
	}
}

func (z *zoneRunner) diskDue() clock.Instant {
	due := clock.Never
	for _, c := range z.calls {
		due = min(due, c.at)
	}
	return due
}

func (z *zoneRunner) runDisk() {
	z.calls = slices.DeleteFunc(z.calls, func(c storeCall) bool {
		if c.at <= z.w.now {
			c.work(context.Background())
		}
		return c.at <= z.w.now
	})
}

func (z *zoneRunner) powerOff() {
	for _, c := range z.calls {
		if z.w.rand.IntN(2) == 0 {
			c.work(context.Background())
		}
	}
	for _, c := range z.claims {
		c.release()
	}
	z.disk = disk{}
}
