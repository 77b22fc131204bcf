// Package board is what a server knows of its zones without asking them: who has their seats, and what they list.
// In a cluster it also has what the other servers say of theirs.
//
// A seat is taken and held here, under one lock, so that any goroutine can promise one that the zone will honour. The
// methods are safe for concurrent use.
package board

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/state"
)

// A Room is what the board says of one zone at one moment. Its slices never change.
type Room struct {
	Name string
	// Players counts the seats that are taken or held.
	Players, Seats, Spectators int
	// Listing is nil unless the zone is listed.
	Listing *state.Value
	// Params are the JSON of those that the zone was opened with.
	Params string
	// Vacancy is nil unless a queue is to refill the zone.
	Vacancy *Vacancy
	// Server is the URL of the zone's server, or empty for this one.
	Server string
}

// HasSeat reports whether one is free.
func (r *Room) HasSeat() bool { return r.Players < r.Seats }

// A Vacancy describes the free seats of a room that a queue has made.
type Vacancy struct {
	Queue string
	// Free is by team.
	Free []int
	// Rating is the mean of the room's players.
	Rating float64
	Since  clock.Instant
	// Departed are not to be given a seat again.
	Departed []Holder
}

// A Board belongs to one run of one server.
type Board struct {
	listing *state.Codec // nil for a game that lists nothing
	now     func() clock.Instant
	version atomic.Uint64

	mu      sync.Mutex
	entries map[string]*Entry
	others  map[string]*otherRoom
	// changed has the names of this server's rooms of which the others have yet to hear. It is nil until they listen.
	changed map[string]bool
	wake    func()
}

// New returns an empty board, for listings of a codec.
func New(listing *state.Codec, now func() clock.Instant) *Board {
	return &Board{listing: listing, now: now, entries: map[string]*Entry{}, others: map[string]*otherRoom{}}
}

// Version rises with each change to a room that is listed or has a vacancy.
func (b *Board) Version() uint64 { return b.version.Load() }

// Rooms returns those of every server that are listed or have a vacancy. The ones with a free seat come first, and of
// those the fullest.
func (b *Board) Rooms() []Room {
	b.mu.Lock()
	var rooms []Room
	for _, e := range b.entries {
		if e.isPublic() {
			rooms = append(rooms, e.room)
		}
	}
	for name, other := range b.others {
		if b.entries[name] == nil {
			rooms = append(rooms, other.Room)
		}
	}
	b.mu.Unlock()
	slices.SortFunc(rooms, func(a, b Room) int { return compareRooms(&a, &b) })
	return rooms
}

func compareRooms(a, b *Room) int {
	switch {
	case a.HasSeat() == b.HasSeat():
		return cmp.Or(cmp.Compare(b.Players, a.Players), cmp.Compare(a.Name, b.Name))
	case a.HasSeat():
		return -1
	}
	return 1
}

// Find returns one of this server's zones, listed or not.
func (b *Board) Find(name string) (room Room, ok bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if e := b.entries[name]; e != nil {
		return e.room, true
	}
	return Room{}, false
}

// HoldBest holds a seat in the fullest of this server's listed rooms that has one and suits, and returns its entry or nil.
func (b *Board) HoldBest(suits func(*Room) bool, seat Seat) *Entry {
	b.mu.Lock()
	defer b.mu.Unlock()
	var best *Entry
	for _, e := range b.entries {
		if e.lineup == nil && isOffered(&e.room) && (best == nil || compareRooms(&e.room, &best.room) < 0) && suits(&e.room) {
			best = e
		}
	}
	if best != nil {
		best.hold([]Seat{seat})
	}
	return best
}

// BestElsewhere returns the name of the fullest listed room of another server that had a seat and suits, or "".
func (b *Board) BestElsewhere(suits func(*Room) bool) string {
	b.mu.Lock()
	defer b.mu.Unlock()
	var best *Room
	for _, other := range b.others {
		room := &other.Room
		if room.Vacancy == nil && isOffered(room) && (best == nil || compareRooms(room, best) < 0) && suits(room) {
			best = room
		}
	}
	if best == nil {
		return ""
	}
	return best.Name
}

func isOffered(r *Room) bool { return r.Listing != nil && r.HasSeat() }

func (b *Board) noteChange(name string) {
	b.version.Add(1)
	if b.changed != nil {
		b.changed[name] = true
		b.wake()
	}
}
