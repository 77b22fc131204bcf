package board

import (
	"sync/atomic"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// A Lineup says that a queue has made a room, which then takes only those whom the queue sends.
type Lineup struct {
	Queue           string
	Teams, TeamSize int
}

// A Status is what a zone says of itself.
type Status struct {
	Seats, Spectators int
	Listing           *state.Value
}

// An Entry is one of this server's zones.
type Entry struct {
	board  *Board
	name   string
	lineup *Lineup
	// holds is the length of held, which a tick reads without the lock.
	holds atomic.Int32

	// The board's lock guards the rest.
	room Room
	// opened says that the zone has given its first status. Until then requests wait.
	opened  bool
	waiting []waitingRequest
	closed  *wire.Goodbye

	taken int
	held  map[string]heldSeat
	// heldFor has the ID of each account's held seat.
	heldFor map[Holder]string
	hasHeld bool
	// teams and ratings count and sum the seats that are taken or held, if there is a lineup.
	teams       []int
	ratings     float64
	vacantSince clock.Instant
	departed    []Holder
}

type heldSeat struct {
	Seat
	since clock.Instant
}

type waitingRequest struct {
	Request
	done    func(refusal *wire.Goodbye)
	refusal *wire.Goodbye
}

// Add makes the entry of a zone that is about to open. The lineup may be nil.
func (b *Board) Add(name, params string, lineup *Lineup) *Entry {
	e := &Entry{
		board: b, name: name, lineup: lineup, room: Room{Name: name, Params: params},
		held: map[string]heldSeat{}, heldFor: map[Holder]string{}, vacantSince: clock.Never,
	}
	if lineup != nil {
		e.teams = make([]int, lineup.Teams)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.entries[name] = e
	return e
}

// Name returns the zone's.
func (e *Entry) Name() string { return e.name }

// Lineup returns nil unless a queue has made the zone.
func (e *Entry) Lineup() *Lineup { return e.lineup }

// Update takes a zone's status. The first one answers the requests that have waited, before anyone else sees the zone.
func (e *Entry) Update(s Status) {
	e.change(func() {
		e.opened = true
		e.room.Seats = s.Seats
		e.room.Spectators = s.Spectators
		e.room.Listing = s.Listing
	})
}

// Close takes the zone off the board, for a reason that those who wait for it are given. Its held seats stay good.
func (e *Entry) Close(why *wire.Goodbye) {
	e.change(func() {
		if e.closed != nil {
			return
		}
		e.closed = why
		if e.opened {
			// The same name may well open again.
			e.closed = protocol.Retryable(why.Code, "%s", why.Reason)
		}
		if e.board.entries[e.name] == e {
			delete(e.board.entries, e.name)
		}
	})
}

// change runs f under the lock, and then answers the requests that need wait no longer.
func (e *Entry) change(f func()) {
	for _, r := range e.changeLocked(f) {
		r.done(r.refusal)
	}
}

func (e *Entry) changeLocked(f func()) (answered []waitingRequest) {
	e.board.mu.Lock()
	defer e.board.mu.Unlock()
	wasPublic := e.isPublic()
	f()
	if e.opened || e.closed != nil {
		answered = e.waiting
		e.waiting = nil
	}
	for i := range answered {
		r := &answered[i]
		r.refusal = e.refusalOf(&r.Request)
		if r.refusal == nil {
			e.hold(r.Seats)
		}
	}
	e.describe(wasPublic)
	return answered
}

func (e *Entry) isPublic() bool {
	return e.closed == nil && (e.room.Listing != nil || e.room.Vacancy != nil)
}

// describe brings the room into line with the seats.
func (e *Entry) describe(wasPublic bool) {
	e.holds.Store(int32(len(e.held)))
	e.room.Players = e.taken + len(e.held)
	e.room.Vacancy = e.vacancy()
	if wasPublic || e.isPublic() {
		e.board.noteChange(e.room.Name)
	}
}

func (e *Entry) vacancy() *Vacancy {
	if e.lineup == nil || e.room.Players == e.lineup.Teams*e.lineup.TeamSize {
		e.vacantSince = clock.Never
		return nil
	}
	// A room that everyone has left is no match to join.
	if e.taken == 0 || !e.room.HasSeat() {
		return nil
	}
	v := &Vacancy{Queue: e.lineup.Queue, Rating: e.ratings / float64(e.room.Players), Since: e.vacantSince, Departed: e.departed}
	for _, players := range e.teams {
		v.Free = append(v.Free, e.lineup.TeamSize-players)
	}
	return v
}
