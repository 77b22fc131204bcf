package zone

import (
	"net/netip"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/board"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// An Opener is who has a zone opened, if it is not open.
type Opener string

// The openers. The root package documents and exports them.
const (
	ByServer     Opener = "server"
	ByName       Opener = "name"
	ByCreateRoom Opener = "create_room"
	ByQuickMatch Opener = "quick_match"
	ByQueue      Opener = "queue"
	ByMove       Opener = "move"
)

// A Destination is a zone to go to, and how to open it. It travels between the servers of a cluster as JSON.
type Destination struct {
	// Name is empty for a new room.
	Name string
	// MustExist says that the zone is not to be opened.
	MustExist bool
	By        Opener
	// Params is JSON, or empty.
	Params string
	// Lineup is set for a queue's new room.
	Lineup *board.Lineup
	// Address is the client's that a new zone counts against, if it is valid.
	Address netip.Prefix
}

// A Booking asks for seats in a zone, on whichever server.
type Booking struct {
	To Destination
	board.Request
}

// Booked is the answer to a booking.
type Booked struct {
	Zone string
	// URL is that of the zone's server, or empty for this one.
	URL     string
	Refusal *wire.Goodbye
}

// NotOpen is the answer for a zone that had to exist, and does not.
func NotOpen() Booked {
	return Booked{Refusal: protocol.Final(protocol.CodeNoZone, "there is no such room: its code is mistyped, or it has closed")}
}

// FoundNoZone reports whether the zone was not there to be had.
func (b *Booked) FoundNoZone() bool { return b.Refusal != nil && b.Refusal.Code == protocol.CodeNoZone }

// A booking is one that a zone waits for.
type booking struct {
	deadline clock.Instant
	done     func(Booked) // nil once it has been called
	answer   atomic.Pointer[Booked]
}

func (b *booking) finish(answer Booked) {
	if done := b.done; done != nil {
		b.done = nil
		done(answer)
	}
}

// Book calls done once, on the zone's goroutine, unless the zone ends first. That is at once if the answer needs no wait.
func (z *Zone) Book(request Booking, patience time.Duration, done func(Booked)) {
	e := &z.env
	if e.host.Book == nil {
		done(noAnswer())
		return
	}
	b := &booking{deadline: e.ticker.now.Add(patience), done: done}
	posts := e.host.Posts
	e.host.Book(request, func(answer Booked) {
		b.answer.Store(&answer)
		_ = posts.Add(func() { b.finish(answer) }) // a zone that has ended has no use for it
	})
	if answer := b.answer.Load(); answer != nil {
		b.finish(*answer)
	} else {
		z.bookings = append(z.bookings, b)
	}
}

// Release tells another zone that some seats need be held no longer. If it does not hear, they expire.
func (z *Zone) Release(zone string, ids ...string) {
	if book := z.env.host.Book; book != nil && len(ids) > 0 {
		book(Booking{To: Destination{Name: zone, MustExist: true}, Request: board.Request{Release: ids}}, func(Booked) {})
	}
}

func noAnswer() Booked {
	return Booked{Refusal: protocol.Retryable(protocol.CodeTimeout, "the other zone did not answer in time")}
}

func (z *Zone) expireBookings() {
	// A callback may add more.
	for i := 0; i < len(z.bookings); i++ {
		if b := z.bookings[i]; z.env.ticker.now >= b.deadline {
			b.finish(noAnswer())
		}
	}
	z.bookings = slices.DeleteFunc(z.bookings, func(b *booking) bool { return b.done == nil })
}

// NewID returns a text that nobody can guess, for a seat or a party.
func (z *Zone) NewID() string { return z.env.newID() }
