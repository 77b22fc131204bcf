package admission

import (
	"context"
	"net/netip"

	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/internal/zone"
)

// A Client is the connection that a hello came on.
type Client struct {
	Conn  protocol.Conn
	Route protocol.Route
	// Address is what its wrong room codes count against. One that is not valid is exempt.
	Address netip.Prefix
}

// A Driver does, for one connection, all that involves zones or takes time. Its methods may block.
type Driver interface {
	// Call runs f, which calls the game's functions or reads the store. It reports false if f took too long or the
	// connection ended meanwhile. The client has then been refused.
	Call(f func(context.Context)) (ok bool)
	// Resume puts a hello to the zone of that name, if one is open on this server and holds says that the hello is
	// for one of its sessions.
	Resume(zone string, hello *wire.Hello, who zone.Identity, holds func(Sessions) bool) Answer
	// Leave passes a hello to [zone.Zone.Leave] of the zone of that name, if one is open on this server.
	Leave(zone string, hello *wire.Hello)
	// Seek sends the client on if another server has the zone, and reports whether it has answered. It opens nothing.
	Seek(zone string) (answered bool)
	// Join puts a hello to the zone at a destination, which it opens if the destination allows.
	Join(to zone.Destination, hello *wire.Hello, who zone.Identity) Answer
	// Book is a [Booker] that waits for the answer.
	Book(b zone.Booking) zone.Booked
	// Refuse ends the connection.
	Refuse(why *wire.Goodbye, cause Cause)
	// Report tells the server's operator of something that the client is not told.
	Report(cause Cause, detail string)
}

// Sessions are those of a zone, whether it is open or has closed.
type Sessions interface {
	Holds(hello *wire.Hello) bool
	HoldsFor(hello *wire.Hello, account string) bool
}

// An Answer is what has become of a hello.
type Answer int

// The answers.
const (
	// Unanswered leaves the connection open: there is no such zone, or no such session.
	Unanswered Answer = iota
	// Admitted says that the connection is in a zone, or in the hands of one that is loading.
	Admitted
	// Closed says that the client has been refused, sent on or told of its session's end.
	Closed
)

// A Cause is the kind of a refusal or a report, by which a server counts and logs it.
type Cause int

// The causes.
const (
	BadHello       Cause = iota // malformed, or for another version, game or schema
	BadName                     // a name that cannot be, a room that is not open, or what AllowZone refused
	BadData                     // join data, parameters, a filter or a party that is out of bounds
	NoMatch                     // a quick match could not open a room
	UnlistedRoom                // a quick match has opened a room that it would not find
	BadToken                    // Authenticate refused
	BadTicket                   // forged, used, out of date or another account's
	TooManyGuesses              // the address has tried too many wrong room codes
	Unavailable                 // Authenticate or AllowZone could not answer just now
	StoreFailing                // the store has been failing for some time
	Panicked                    // Authenticate or AllowZone panicked
	Goodbye                     // the client came only to leave
)
