package board

import (
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// HoldTime is how long a seat waits for its player.
const HoldTime = 15 * time.Second

// A Seat is one player's place in a zone.
type Seat struct {
	// ID is what its player shows. It is empty for a seat that was not held.
	ID string
	// The rest is set by a queue. Waited is the longest that anyone of the player's match had waited there.
	Team   int
	Rating float64
	Waited time.Duration
}

// A Request asks for seats, all or none.
type Request struct {
	Seats []Seat
	// Listed asks only if the zone is still listed, and Queue only if that queue has made it.
	Listed bool
	Queue  string
}

// Hold holds seats for [HoldTime]. It calls done once, which is at once unless the zone has yet to open.
func (e *Entry) Hold(r Request, done func(refusal *wire.Goodbye)) {
	e.change(func() { e.waiting = append(e.waiting, waitingRequest{Request: r, done: done}) })
}

func (e *Entry) refusalOf(r *Request) *wire.Goodbye {
	switch {
	case e.closed != nil:
		return e.closed
	case len(r.Seats) == 0:
		return nil
	case r.Listed && e.room.Listing == nil, r.Queue != "" && (e.lineup == nil || e.lineup.Queue != r.Queue):
		return protocol.Final(protocol.CodeNoZone, "the room is not on offer")
	case r.Queue == "" && e.lineup != nil:
		return onlyFromQueue()
	case e.taken+len(e.held)+len(r.Seats) > e.room.Seats:
		return e.full()
	}
	if e.lineup == nil {
		return nil
	}
	teams := slices.Clone(e.teams)
	for _, seat := range r.Seats {
		if seat.Team < 0 || seat.Team >= len(teams) || teams[seat.Team] == e.lineup.TeamSize {
			return protocol.Final(protocol.CodeFull, "the team is full")
		}
		teams[seat.Team]++
	}
	return nil
}

func (e *Entry) full() *wire.Goodbye {
	if e.room.Seats == 0 {
		return protocol.Final(protocol.CodeFull, "the zone takes no more players")
	}
	return protocol.Final(protocol.CodeFull, "the zone is full: it takes %d players", e.room.Seats)
}

func onlyFromQueue() *wire.Goodbye {
	return protocol.Final(protocol.CodeRefused, "the room takes only the players that its queue has matched")
}

func (e *Entry) hold(seats []Seat) {
	for _, seat := range seats {
		e.held[seat.ID] = heldSeat{Seat: seat, since: e.board.now()}
		e.count(seat, 1)
	}
	e.describe(e.isPublic())
}

func (e *Entry) count(seat Seat, by int) {
	if e.lineup != nil {
		e.teams[seat.Team] += by
		e.ratings += float64(by) * seat.Rating
	}
}

// Refusal returns what Take would refuse with just now, or nil.
func (e *Entry) Refusal(id string) *wire.Goodbye {
	e.board.mu.Lock()
	defer e.board.mu.Unlock()
	return e.refusalToTake(id)
}

func (e *Entry) refusalToTake(id string) *wire.Goodbye {
	_, isHeld := e.held[id]
	switch {
	case isHeld:
		return nil
	case e.lineup != nil:
		return onlyFromQueue()
	case e.taken+len(e.held) >= e.room.Seats:
		return e.full()
	}
	return nil
}

// Take gives a player the seat that is held under an ID, or else a free one.
func (e *Entry) Take(id string) (seat Seat, refusal *wire.Goodbye) {
	e.change(func() {
		refusal = e.refusalToTake(id)
		if refusal == nil {
			seat = e.held[id].Seat
			delete(e.held, id)
			e.taken++
		}
	})
	return seat, refusal
}

// Free gives back a seat that was taken.
func (e *Entry) Free(seat Seat) {
	e.change(func() {
		e.taken--
		e.count(seat, -1)
		e.vacantSince = min(e.vacantSince, e.board.now())
	})
}

// Release gives back a seat if it is still held.
func (e *Entry) Release(id string) {
	if id != "" && e.HasHolds() {
		e.change(func() { e.release(id) })
	}
}

// release dates the vacancy from when its match began to wait, so that those who did come keep their place in the queue.
func (e *Entry) release(id string) {
	seat, isHeld := e.held[id]
	if !isHeld {
		return
	}
	delete(e.held, id)
	e.count(seat.Seat, -1)
	e.vacantSince = min(e.vacantSince, seat.since.Add(-seat.Waited))
}

// HasHolds reports whether anyone is on the way to the zone.
func (e *Entry) HasHolds() bool { return e.holds.Load() > 0 }

// Expire gives back the seats whose players have not come in time, and returns how many.
func (e *Entry) Expire(now clock.Instant) (expired int) {
	var late []string
	if e.HasHolds() {
		late = e.heldBefore(now.Add(-HoldTime))
	}
	for _, id := range late {
		e.Release(id)
	}
	return len(late)
}

func (e *Entry) heldBefore(at clock.Instant) (ids []string) {
	e.board.mu.Lock()
	defer e.board.mu.Unlock()
	for id, seat := range e.held {
		if seat.since <= at {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}
