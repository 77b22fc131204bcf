package zone

import (
	"context"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/board"
	"github.com/tactus-netcode/tactus/internal/budget"
	"github.com/tactus-netcode/tactus/internal/keylock"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/store"
)

// A Host is what a driver gives one run of one zone. Any function or pointer but Secret may be nil.
type Host struct {
	Name  string
	Epoch clock.Epoch
	// Start is when network time is zero, and Wall is the UTC of that moment.
	Start clock.Instant
	Wall  clock.WallMillis
	// Seed starts the game's own random numbers.
	Seed [32]byte
	// Secret returns fresh random bytes that nobody can guess.
	Secret func() []byte
	// OtherURLs returns what else leads to this zone.
	OtherURLs func() []string
	// Posts holds the functions that other goroutines have for the zone.
	Posts *Posts
	// Notify hears what is worth a log record.
	Notify func(Notice)
	// Move returns what sends a player who has left on to another zone. It is called once the player's profile is
	// durable, which may be after the zone has ended. With none, the client is sent there with no ticket.
	Move func(p *Player, to Route) wire.Redirect
	// Book asks for seats in another zone. It must not block, and calls done once, from any goroutine.
	Book func(b Booking, done func(Booked))
	// Seats is the zone's entry on the server's board.
	Seats *board.Entry
	// Params is JSON that has been checked, or empty.
	Params   string
	OpenedBy Opener
	// Saves is nil for a zone that neither loads nor saves.
	Saves *Saves
	// Queued bounds what all sessions of the server hold for their clients.
	Queued *budget.Pool
	// Progress is raised for each player in work that grows with their number, so that a driver can tell a long turn
	// from one that will never end.
	Progress *atomic.Uint64
	// Input hears of each of a player's inputs as it runs or is dropped.
	Input func(player uint64, sequence clock.InputSequence, tick clock.Tick, ran bool)
	// Record is asked before each call of a step or motion function. What it returns, if not nil, is given the call.
	Record func(Function) (keep func(Call))
}

// Saves is what a driver gives a zone to load and save with.
//
// The driver calls Step soon after Wake. It goes on doing so, and coming back at Deadline, after the zone has ended and
// until it is [Zone.Done].
type Saves struct {
	Store store.Store
	Locks keylock.Table
	// Every is the time between saves. Zero is the default.
	Every time.Duration
	// Room says that the zone was made as a room, so that its world is not saved.
	Room bool
	// Reserve is set for a zone that a client's hello has opened. If the store has no save of it, Reserve is asked,
	// off the zone's goroutine, for room in the store. The world is then not saved before a player has joined it, or
	// the game has posted to it or committed it. Unless it refuses, end is called once, when it is known whether the zone took that room.
	Reserve func(context.Context) (end func(used bool), refusal *wire.Goodbye)
	// Go runs a call of the store off the zone's goroutine.
	Go func(work func(context.Context))
	// Wake is called from any goroutine, and must not block.
	Wake func()
}

// An Identity is what the driver has established about a hello.
type Identity struct {
	// Account is empty for a guest.
	Account string
	// Claims is the JSON of what else was learnt from the token, or nil.
	Claims []byte
	// Address is the client's, if that counts against a limit.
	Address netip.Prefix

	// JoinData, Filter and Party are what the client says, within their bounds. A move may have set the party instead.
	JoinData  *state.Value
	Filter    map[string]string
	Party     Party
	Spectator bool
	// Seat is the ID of the one that is held for it, or empty.
	Seat string

	// From is the zone that moved the player here or, if Returned is set, that has refused it.
	From     string
	Returned *Return
	// Home is the ID of the seat that From holds for the player, until it hears that the player has arrived.
	Home string
	// SendBack is set if a refusal is to send the player back to that zone. It reports whether it has done so.
	SendBack func(why *wire.Goodbye) (sent bool)
	// Spend is set if all this comes from the hello's ticket. It uses that up, or reports that it was used already.
	Spend func() bool
	// Reserve, if set, is asked before a new player joins. Unless it refuses, release is called once that player is gone.
	Reserve func() (release func(), refusal *wire.Goodbye)
}

// SendBackFor takes the player back to the zone that it was moved from, if the refusal calls for that, and reports
// whether it has.
func (who *Identity) SendBackFor(why *wire.Goodbye) (sent bool) {
	if who.SendBack == nil || isWorthRetrying(why) || why.Code == protocol.CodeReplaced || why.Code == protocol.CodeLeft {
		return false
	}
	return who.SendBack(why)
}

// Holder returns what the account's seats are held under.
func (who *Identity) Holder() board.Holder { return board.HolderOf(who.Account) }
