// Package netsim runs a game's zones and clients in virtual time, over modelled or recorded links.
//
// It drives the same code as packages server and client, so what a test sees here is what players would. Nothing
// sleeps, and everything follows from the seed: the same seed gives the same bytes.
package netsim

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/admission"
	"github.com/tactus-netcode/tactus/internal/keylock"
	"github.com/tactus-netcode/tactus/internal/storekey"
	"github.com/tactus-netcode/tactus/internal/zone"
	"github.com/tactus-netcode/tactus/store"
)

// Options configure a [World]. The zero value works.
type Options struct {
	// Seed decides the links, the zones' random numbers, and everything else that is left to chance.
	Seed uint64
	// Start is the server's calendar time when the world begins. The default is the start of 2030.
	Start time.Time
	// TimerSlack is the most by which the server's timers fire late.
	TimerSlack time.Duration
	// Store keeps the saves. The default is a new [store.Memory]. Give two worlds the same one to test that a new
	// release of a game loads what the last one saved.
	Store store.Store
	// SaveEvery is the time between saves. The default is 30 s.
	SaveEvery time.Duration
	// Authenticate and AllowZone are as in package server, and take no time. With no Authenticate, the token that a
	// client joins with is its account.
	Authenticate func(ctx context.Context, token string) (account string, err error)
	AllowZone    func(account, zone string) error
	// SavedZones is as in the Limits of package server.
	SavedZones int
	// OnPacket sees every envelope as it is sent. The bytes last for the call.
	OnPacket func(Packet)
}

// A Packet is one envelope between a client and the server.
type Packet struct {
	Client *Client
	// Up is towards the server.
	Up, Reliable bool
	Bytes        []byte
}

// A World is one server and its clients. It is not safe for concurrent use.
type World struct {
	rules   *zone.Rules
	options Options
	rand    *rand.Rand
	now     clock.Instant
	errs    []error
	steps   *Steps

	zones    []*zoneRunner
	clients  []*Client // that may still have something to do, by number
	joined   int       // how many clients there have been
	gate     *admission.Gate
	restarts int
	// The server does nothing until stalledUntil, and each tick takes it tickCost.
	stalledUntil clock.Instant
	tickCost     time.Duration

	locks      keylock.Local
	storeDelay time.Duration
}

// maxErrors bounds what [World.Err] reports.
const maxErrors = 16

// New returns a world at time zero, with no zone open.
func New(rules tactus.Rules, o Options) (*World, error) {
	o.Start = cmp.Or(o.Start, time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC))
	if o.Store == nil {
		o.Store = new(store.Memory)
	}
	core, err := bindRules(rules, o.Store)
	if err != nil {
		return nil, err
	}
	w := &World{rules: core, options: o, rand: rand.New(rand.NewPCG(o.Seed, 0x7ac705))}
	w.openGate()
	return w, nil
}

// bindRules checks a game's rules, and that the store is not another game's.
func bindRules(rules tactus.Rules, s store.Store) (*zone.Rules, error) {
	core, err := zone.RulesOf(rules)
	if err != nil || !core.Game.Saves() {
		return core, err
	}
	return core, storekey.BindGame(context.Background(), s, core.Game.Name())
}

// Elapsed returns the virtual time since the world began.
func (w *World) Elapsed() time.Duration { return w.now.Sub(0) }

// Err returns the game's own faults so far: panics, with their stacks, state that could not be sent, saves that did
// not load, and a profile that was used after its player had left. A server logs these and carries on, so a test should
// check that it is nil.
func (w *World) Err() error { return errors.Join(w.errs...) }

// Run lets virtual time pass.
func (w *World) Run(d time.Duration) { w.RunUntil(d, nil) }

// RunUntil lets virtual time pass until done returns true, and reports whether that was within the limit.
func (w *World) RunUntil(limit time.Duration, done func() bool) bool {
	end := w.now.Add(limit)
	for done == nil || !done() {
		next, at := w.next()
		if at > end {
			w.now = max(w.now, end)
			return false
		}
		w.now = max(w.now, at)
		next.act()
	}
	return true
}

// An actor is a zone or a client, with its connections.
type actor interface{ act() }

// next picks whoever is due first. At a tie zones go before clients, and each in the order of their making.
func (w *World) next() (first actor, at clock.Instant) {
	at = clock.Never
	for _, z := range w.zones {
		if due := z.due(); due < at {
			first = z
			at = due
		}
	}
	for _, c := range w.clients {
		if due := c.due(); due < at {
			first = c
			at = due
		}
	}
	return first, at
}

// addClient keeps a client's place in the order, if it was forgotten and has been reloaded.
func (w *World) addClient(c *Client) {
	i, present := slices.BinarySearchFunc(w.clients, c.number, func(o *Client, number int) int { return cmp.Compare(o.number, number) })
	if !present {
		w.clients = slices.Insert(w.clients, i, c)
	}
}

func (w *World) removeClient(c *Client) {
	w.clients = slices.DeleteFunc(w.clients, func(o *Client) bool { return o == c })
}

// Stall stops every zone for a while, as a long hook or a collection of garbage would. Packets wait, and keep their true
// time of arrival.
func (w *World) Stall(d time.Duration) { w.stalledUntil = w.now.Add(d) }

// SetTickCost makes each tick take this long from now on. Above the tick interval, the server is overloaded.
func (w *World) SetTickCost(d time.Duration) { w.tickCost = max(d, 0) }

func (w *World) bytes(n int) (b []byte) {
	for len(b) < n {
		b = binary.LittleEndian.AppendUint64(b, w.rand.Uint64())
	}
	return b[:n]
}
