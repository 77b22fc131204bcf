// Package admission decides where a hello goes: back to its session, into a zone, or nowhere. It knows names and room
// codes, tokens, quick matches, the tickets of moved players, and the sessions of zones that have closed.
//
// Packages server and netsim share it. It is pure: each gives it a [Driver] for whatever takes time.
package admission

import (
	"cmp"
	"context"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/board"
	"github.com/tactus-netcode/tactus/internal/budget"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/keylock"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/internal/zone"
	"github.com/tactus-netcode/tactus/store"
)

// Options are what a gate is made of. Any function but Now and Secret may be nil.
type Options struct {
	Rules *zone.Rules
	// Authenticate and AllowZone are the game's, as package server documents them.
	Authenticate func(ctx context.Context, token string) (account string, err error)
	AllowZone    func(account, zone string) error

	// Now reads the driver's clock, on which Start is the calendar time of the instant zero.
	Now   func() clock.Instant
	Start time.Time
	// Secret returns at least 16 fresh random bytes that nobody can guess.
	Secret func() []byte
	// TicketKey seals tickets. The servers of a cluster share it.
	TicketKey []byte

	// Store is nil for a game that saves nothing.
	Store store.Store
	// SavedZones is how many zones the store may hold before clients can add no more. Zero is the default.
	SavedZones int
	// ClosedZones is how many closed zones are kept for the clients that missed their end.
	ClosedZones int
	// Queued counts what those hold. Nil is no bound.
	Queued *budget.Pool
}

// A Gate is one server's admission. It is safe for concurrent use.
type Gate struct {
	options Options
	tickets *tickets
	closed  *closedZones
	guesses *codeGuesses
	store   *watchedStore // nil for a game that saves nothing
	quota   *zoneQuota
	board   *board.Board
	// creating is where quick matches take turns to make a room.
	creating keylock.Local
}

// New returns a gate that knows of no session yet.
func New(o Options) *Gate {
	g := &Gate{
		options: o,
		tickets: newTickets(o.TicketKey, o.Secret, o.Rules.Linger),
		closed:  &closedZones{life: o.Rules.Linger, most: o.ClosedZones, queued: o.Queued},
		guesses: new(codeGuesses),
	}
	var listing *state.Codec
	if declared := o.Rules.Game.Data(game.Listing); declared != nil {
		listing = declared.Codec
	}
	g.board = board.New(listing, o.Now)
	if o.Store != nil {
		g.store = &watchedStore{Store: o.Store, now: o.Now}
		g.quota = &zoneQuota{store: g.store, limit: cmp.Or(o.SavedZones, defaultSavedZones(o.AllowZone != nil))}
	}
	return g
}

// Store returns the store for zones to use, or nil. The gate learns from their calls whether it works.
func (g *Gate) Store() store.Store {
	if g.store == nil {
		return nil
	}
	return g.store
}

// CheckStore returns an error while the store has been failing for some time. It may read the store.
func (g *Gate) CheckStore(ctx context.Context) error {
	if g.store == nil {
		return nil
	}
	return g.store.check(ctx)
}

// Reserver returns the [zone.Saves.Reserve] of a zone that is opened for a destination. A zone may die without ending
// its reservation, so the driver calls cancel once the zone is gone, however that came about.
func (g *Gate) Reserver(to zone.Destination) (reserve func(context.Context) (func(used bool), *wire.Goodbye), cancel func()) {
	name, _ := ParseName(to.Name)
	switch {
	case to.By == zone.ByServer:
		return nil, func() {}
	case to.By == zone.ByMove && name.Code == "" || to.Name == zone.DefaultName:
		// The game chose the name. A code may instead be that of a room which has closed, and anyone can make rooms.
		return func(context.Context) (func(bool), *wire.Goodbye) { return func(bool) {}, nil }, func() {}
	}
	r := &reservation{quota: g.quota}
	reserve = func(ctx context.Context) (func(bool), *wire.Goodbye) { return r.end, r.begin(ctx, g.options.Now()) }
	return reserve, func() { r.end(false) }
}

// RefusedSavedZones counts the zones that clients could not add to the store.
func (g *Gate) RefusedSavedZones() uint64 {
	if g.quota == nil {
		return 0
	}
	return g.quota.refused.Load()
}

// Keep takes over the sessions of a zone that is done, for the rules' Linger.
func (g *Gate) Keep(z *zone.Zone) { g.closed.keep(g.options.Now(), z.TakeClosedSessions()) }

// Expire frees the closed zones whose time is up. None of them answers a hello, whether or not it is called.
func (g *Gate) Expire() { g.closed.expire(g.options.Now()) }

// calendar counts from the start, so that a step of the machine's clock expires no ticket.
func (g *Gate) calendar() time.Time { return g.options.Start.Add(g.options.Now().Sub(0)) }
