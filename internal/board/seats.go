package board

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
)

const (
	// HoldTime is how long a seat waits for its player.
	HoldTime = 15 * time.Second
	// maxDeparted is how many of those who have left it a queue's room remembers.
	maxDeparted = 32
)

// A Seat is one player's place in a zone.
type Seat struct {
	// ID is what its player shows. It is empty for a seat that was not held.
	ID string
	// Holder has at most one seat held in a zone.
	Holder Holder
	// The rest is set by a queue. Waited is the longest that anyone of the player's match had waited there.
	Team   int
	Rating float64
	Waited time.Duration
}

// A Holder stands for an account, in a form that is short and can travel as JSON. It is empty for a guest.
type Holder string

// HolderOf returns an account's.
func HolderOf(account string) Holder {
	if account == "" {
		return ""
	}
	digest := sha256.Sum256([]byte(account))
	return Holder(hex.EncodeToString(digest[:12]))
}

// A Request asks for seats, all or none.
type Request struct {
	Seats []Seat
	// Listed asks only if the zone is still listed, and Queue only if that queue has made it.
	Listed bool
	Queue  string
	// Release has the IDs of seats that need be held no longer.
	Release []string
}

// Hold holds seats for [HoldTime]. It calls done once, which is at once unless the zone has yet to open.
func (e *Entry) Hold(r Request, done func(refusal *wire.Goodbye)) {
	e.change(func() {
		for _, id := range r.Release {
			e.release(id)
		}
		e.waiting = append(e.waiting, waitingRequest{Request: r, done: done})
	})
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
	}
	replaced := e.heldForAnyOf(r.Seats)
	// A queue's room gets the match that it was made for, even if it wants no other player.
	isFirstLineup := e.lineup != nil && !e.hasHeld
	if e.taken+len(e.held)-len(replaced)+len(r.Seats) > e.room.Seats && !isFirstLineup {
		return e.full()
	}
	if e.lineup == nil {
		return nil
	}
	teams := slices.Clone(e.teams)
	for _, seat := range replaced {
		teams[seat.Team]--
	}
	for _, seat := range r.Seats {
		if seat.Team < 0 || seat.Team >= len(teams) || teams[seat.Team] == e.lineup.TeamSize {
			return protocol.Final(protocol.CodeFull, "the team is full")
		}
		teams[seat.Team]++
	}
	return nil
}

// heldForAnyOf returns the seats that are held already for the holders of some others.
func (e *Entry) heldForAnyOf(seats []Seat) (held []Seat) {
	for _, seat := range seats {
		if id, ok := e.heldFor[seat.Holder]; ok {
			held = append(held, e.held[id].Seat)
		}
	}
	return held
}

func (e *Entry) full() *wire.Goodbye {
	if e.room.Seats == 0 {
		return protocol.Final(protocol.CodeFull, "the zone takes no more players")
	}
	return protocol.Final(protocol.CodeFull, "the zone is full: it takes %d players", e.room.Seats)
}

func onlyFromQueue() *wire.Goodbye {
	return protocol.Final(protocol.CodeFull, "the room takes only the players that its queue has matched")
}

func (e *Entry) hold(seats []Seat) {
	for _, replaced := range e.heldForAnyOf(seats) {
		e.release(replaced.ID)
	}
	for _, seat := range seats {
		e.held[seat.ID] = heldSeat{Seat: seat, since: e.board.now()}
		if seat.Holder != "" {
			e.heldFor[seat.Holder] = seat.ID
		}
		e.hasHeld = true
		e.count(seat, 1)
	}
	e.describe(e.isPublic())
}

func (e *Entry) unhold(seat Seat) {
	delete(e.held, seat.ID)
	delete(e.heldFor, seat.Holder)
}

func (e *Entry) count(seat Seat, by int) {
	if e.lineup != nil {
		e.teams[seat.Team] += by
		e.ratings += float64(by) * seat.Rating
	}
}

// Refusal returns what Take would refuse with just now, or nil.
func (e *Entry) Refusal(id string, holder Holder) *wire.Goodbye {
	e.board.mu.Lock()
	defer e.board.mu.Unlock()
	_, refusal := e.seatFor(id, holder)
	return refusal
}

func (e *Entry) seatFor(id string, holder Holder) (Seat, *wire.Goodbye) {
	held, isHeld := e.held[id]
	if !isHeld {
		held, isHeld = e.held[e.heldFor[holder]]
	}
	switch {
	case isHeld:
		return held.Seat, nil
	case e.lineup != nil:
		return Seat{}, onlyFromQueue()
	case e.taken+len(e.held) >= e.room.Seats:
		return Seat{}, e.full()
	}
	return Seat{Holder: holder}, nil
}

// Take gives a player the seat that is held under an ID or for its account, or else a free one.
func (e *Entry) Take(id string, holder Holder) (seat Seat, refusal *wire.Goodbye) {
	e.change(func() {
		seat, refusal = e.seatFor(id, holder)
		if refusal == nil {
			e.unhold(seat)
			e.taken++
		}
	})
	return seat, refusal
}

// Free gives back a seat that was taken. With an ID, it stays held under that, for a player who may be sent back.
func (e *Entry) Free(seat Seat, heldAs string) {
	e.change(func() {
		e.taken--
		e.count(seat, -1)
		e.noteDeparture(seat.Holder)
		if heldAs == "" {
			e.vacantSince = min(e.vacantSince, e.board.now())
			return
		}
		seat.ID = heldAs
		seat.Waited = 0
		e.hold([]Seat{seat})
	})
}

// noteDeparture keeps a queue from refilling a room with one who has left it, or was put out.
func (e *Entry) noteDeparture(holder Holder) {
	if e.lineup != nil && holder != "" {
		recent := e.departed[max(len(e.departed)-maxDeparted+1, 0):]
		e.departed = append(slices.Clone(recent), holder)
	}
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
	e.unhold(seat.Seat)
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
