package tactus

import (
	"fmt"
	"unsafe"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/state"
)

// A Listing is what a zone tells those who are not in it, such as its mode. A zone is private until it publishes one.
// Only a listed zone is in the list of rooms, and only such a one is found by a quick match.
type Listing[T any] struct{ core *game.Payload }

// NewListing declares the game's one type of listing. An empty struct will do, since the list has the seats anyway.
func NewListing[T any](g *Game) *Listing[T] { return &Listing[T]{declareData[T](g, game.Listing)} }

// Publish lists a zone, or changes its listing, when the calling hook returns. Anyone who may join the game can then
// read it and the zone's code. An unchanged listing costs next to nothing, so Tick may publish one every time.
func (l *Listing[T]) Publish(z *Zone, listing T) { z.core().Publish(l.core, unsafe.Pointer(&listing)) }

// Withdraw makes a zone private again. Those who have its code can still join it; to stop that, see [Zone.SetSeats].
func (l *Listing[T]) Withdraw(z *Zone) { z.core().Unlist() }

// A Filter chooses rooms by their listings, in a client's options. The zero value takes any.
type Filter struct{ inner protocol.Data }

// Where returns a filter for the listings that agree with an example in each field that is not zero there. To ask for a
// field to be zero, give its Go name as well.
func (l *Listing[T]) Where(example T, zeroFields ...string) Filter {
	fields, err := l.core.Codec.FilterOf(unsafe.Pointer(&example), zeroFields)
	if err != nil {
		return Filter{protocol.Data{Err: fmt.Errorf("the filter: %w", err)}}
	}
	return Filter{protocol.NewData("filter", state.FieldsJSON(fields))}
}

// A Room is one listed zone, as a client sees it.
type Room[T any] struct {
	// Name is its code, or its name.
	Name string
	// Players counts those on their way too.
	Players, Seats, Spectators int
	Listing                    T
}

// Rooms returns what a client that is [Browsing] has been told, in order of name. That is at most 100, and more says
// that others fit its filter too. The fullest of those that have a seat are shown first.
func (l *Listing[T]) Rooms(r *Replica) (rooms []Room[T], more bool) {
	listed, more := r.core().Rooms(l.core)
	for _, room := range listed {
		rooms = append(rooms, Room[T]{
			Name: room.Name, Players: int(room.Players), Seats: int(room.Seats), Spectators: int(room.Spectators),
			Listing: unpack[T](l.core.Codec, room.Listing),
		})
	}
	return rooms, more
}

// OnChange adds a callback for each change of [Listing.Rooms].
func (l *Listing[T]) OnChange(r *Replica, f func()) (remove func()) { return r.core().OnRooms(f) }
