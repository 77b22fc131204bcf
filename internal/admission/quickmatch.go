package admission

import (
	"encoding/hex"
	"fmt"
	"slices"
	"sync"

	"github.com/tactus-netcode/tactus/internal/board"
	"github.com/tactus-netcode/tactus/internal/keylock"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/internal/zone"
)

const (
	// maxPassed is how many rooms one quick match may pass over, for AllowZone or because they have just closed. It then
	// makes a new one.
	maxPassed = 8
	// maxElsewhere is how many rooms of other servers it asks, whose seats may have gone since the board heard of them.
	maxElsewhere = 3
)

// A quickMatch is one hello's search for a seat.
type quickMatch struct {
	*request
	who  zone.Identity
	seat board.Seat
	// passed has the rooms that have turned out not to do.
	passed []string
	asked  int
}

func (r *request) quickMatch(who zone.Identity) Answer {
	m := quickMatch{request: r, who: who, seat: board.Seat{ID: hex.EncodeToString(r.options.Secret()), Holder: who.Holder()}}
	m.who.Seat = m.seat.ID
	for len(m.passed) <= 2*maxPassed {
		if a := m.try(); a != Unanswered {
			return a
		}
	}
	return r.refuse(protocol.Retryable(protocol.CodeUnavailable, "each room that was found has closed"), NoMatch)
}

// try prefers the room that the client was last in, and then those that have players. Of those, this server's come
// first, since their seats are certain.
func (m *quickMatch) try() Answer {
	wasIn := func(room *board.Room) bool { return m.hello.Zone != "" && room.Name == m.name.Text }
	hasPlayers := func(room *board.Room) bool { return room.Players > 0 }
	for _, preferred := range []func(*board.Room) bool{wasIn, hasPlayers} {
		suits := func(room *board.Room) bool { return preferred(room) && m.suits(room) }
		if entry := m.board.HoldBest(suits, m.seat); entry != nil {
			return m.enterHeld(entry)
		}
		if name := m.board.BestElsewhere(suits); name != "" && m.asked < maxElsewhere {
			return m.askElsewhere(name)
		}
	}
	return m.holdOrCreate()
}

// suits lets the parameters stand in for a filter that was not given, so that nobody who asks for one mode gets another.
func (m *quickMatch) suits(room *board.Room) bool {
	switch {
	case len(m.passed) >= maxPassed || slices.Contains(m.passed, room.Name):
		return false
	case m.hello.Filter == "" && m.params != "":
		return room.Params == m.params
	}
	return room.Listing.Has(m.who.Filter)
}

// enterHeld joins a listed room of this server.
func (m *quickMatch) enterHeld(entry *board.Entry) (a Answer) {
	allowed, answered := m.mayJoin(m.who.Account, entry.Name())
	switch {
	case !answered:
		a = Closed
	case allowed:
		a = m.enter(zone.Booked{Zone: entry.Name()})
	default:
		m.passed = append(m.passed, entry.Name())
	}
	if a != Admitted {
		entry.Release(m.seat.ID)
	}
	return a
}

func (m *quickMatch) askElsewhere(name string) Answer {
	m.asked++
	allowed, answered := m.mayJoin(m.who.Account, name)
	if !answered {
		return Closed
	}
	if !allowed {
		m.passed = append(m.passed, name)
		return Unanswered
	}
	booked := m.book(zone.Destination{Name: name, MustExist: true, By: zone.ByQuickMatch}, true)
	if booked.Zone == "" {
		m.board.NoteFull(name)
		return Unanswered
	}
	return m.enter(booked)
}

// holdOrCreate makes a room only if this server has none with a seat. Those who want the same take turns at that, so a
// rush of players fills one room before it opens the next.
func (m *quickMatch) holdOrCreate() Answer {
	allowed, answered := m.mayJoin(m.who.Account, "")
	if !answered {
		return Closed
	}
	entry, booked := m.holdOrCreateInTurn(allowed)
	switch {
	case entry != nil:
		return m.enterHeld(entry)
	case !allowed:
		return m.refuse(m.disallowed, BadName)
	case booked.Refusal != nil:
		return m.refuse(booked.Refusal, NoMatch)
	}
	return m.enter(booked)
}

func (m *quickMatch) holdOrCreateInTurn(mayCreate bool) (*board.Entry, zone.Booked) {
	granted := make(chan struct{})
	holder := keylock.Holder{Granted: sync.OnceFunc(func() { close(granted) }), Wanted: func() {}}
	release := m.creating.Acquire(state.FieldsJSON(m.who.Filter)+m.params, holder)
	defer release()
	<-granted
	entry := m.board.HoldBest(m.suits, m.seat)
	if entry != nil || !mayCreate {
		return entry, zone.Booked{}
	}
	booked := m.book(zone.Destination{By: zone.ByQuickMatch, Params: m.params, Address: m.who.Address}, false)
	if room, ok := m.board.Find(booked.Zone); ok && len(m.passed) < maxPassed && (room.Listing == nil || !m.suits(&room)) {
		m.driver.Report(UnlistedRoom, fmt.Sprintf("nobody else will be matched to %s, unless it publishes a listing that fits the filter", room.Name))
	}
	return nil, booked
}

func (m *quickMatch) book(to zone.Destination, listed bool) zone.Booked {
	return m.driver.Book(zone.Booking{To: to, Request: board.Request{Seats: []board.Seat{m.seat}, Listed: listed}})
}

// enter takes the client to the seat that is held for it.
func (m *quickMatch) enter(booked zone.Booked) Answer {
	if booked.URL != "" {
		t := ticket{
			Account: []byte(m.who.Account), Claims: m.who.Claims, Token: digestOf(m.hello.Token),
			Route: zone.Route{Zone: booked.Zone, Seat: m.seat.ID, MustExist: true},
		}
		protocol.Redirect(m.client.Conn, wire.Redirect{URL: booked.URL, Zone: booked.Zone, Ticket: m.tickets.issue(m.calendar(), t)})
		return Closed
	}
	m.passed = append(m.passed, booked.Zone)
	return m.driver.Join(zone.Destination{Name: booked.Zone, MustExist: true, By: zone.ByQuickMatch}, m.hello, m.who)
}
