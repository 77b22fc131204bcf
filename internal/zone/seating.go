package zone

import (
	"bytes"
	"fmt"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/board"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// seating is a zone's side of its entry on the board. What the game's code sets there is published once that code has
// returned, so that nobody is matched to a room that is half set up.
type seating struct {
	entry   *board.Entry
	status  board.Status
	changed bool
}

func newSeating(e *env) seating {
	s := seating{entry: e.host.Seats, status: board.Status{Seats: e.rules.MaxPlayers}}
	if s.entry == nil {
		s.entry = board.New(nil, func() clock.Instant { return e.ticker.now }).Add(e.host.Name, "", nil)
	}
	if l := s.entry.Lineup(); l != nil {
		s.status.Seats = l.Teams * l.TeamSize
	}
	return s
}

func (s *seating) publish() {
	if s.changed {
		s.changed = false
		s.entry.Update(s.status)
	}
}

func (s *seating) addSpectators(n int) {
	s.status.Spectators += n
	s.changed = true
}

// SetSeats says how many players the zone takes from now on, up to the rules' MaxPlayers.
func (z *Zone) SetSeats(n int) {
	n = min(max(n, 0), z.env.rules.MaxPlayers)
	z.seating.changed = z.seating.changed || n != z.seating.status.Seats
	z.seating.status.Seats = n
}

// Seats returns how many players the zone takes.
func (z *Zone) Seats() int { return z.seating.status.Seats }

// Publish lists the zone. A listing that cannot travel is the game's error, and leaves the last one in place.
func (z *Zone) Publish(declared *game.Payload, listing unsafe.Pointer) {
	declared.MustBeIn(z.world.game)
	packed, err := declared.Codec.Marshal(listing)
	last := z.seating.status.Listing
	if err == nil && last != nil && bytes.Equal(packed, last.Packed) {
		return
	}
	var value *state.Value
	if err == nil {
		value = declared.Codec.Describe(packed)
		err = protocol.CheckData(value.JSON)
	}
	if err != nil {
		z.env.badState("listing of", z.Name(), err)
		return
	}
	z.seating.status.Listing = value
	z.seating.changed = true
}

// Unlist makes the zone private.
func (z *Zone) Unlist() {
	z.seating.changed = z.seating.changed || z.seating.status.Listing != nil
	z.seating.status.Listing = nil
}

// Params returns those that the zone was opened with, packed.
func (z *Zone) Params(declared *game.Payload) []byte {
	declared.MustBeIn(z.world.game)
	if z.params == nil {
		z.params = valueOrDefault(declared, z.env.host.Params)
	}
	return z.params.Packed
}

// OpenedBy returns who has had the zone opened.
func (z *Zone) OpenedBy() Opener { return z.env.host.OpenedBy }

// JoinData returns what the player's client said as it joined, packed.
func (p *Player) JoinData(declared *game.Payload) []byte {
	declared.MustBeIn(p.world.game)
	if p.identity.JoinData == nil {
		p.identity.JoinData = valueOrDefault(declared, "")
	}
	return p.identity.JoinData.Packed
}

// valueOrDefault reads JSON that has been checked already.
func valueOrDefault(declared *game.Payload, text string) *state.Value {
	value, err := declared.Codec.ParseJSON(text)
	if err != nil {
		panic(fmt.Sprintf("tactus: the %s: %v", declared.Name, err))
	}
	return value
}

// Team returns the one that a queue has put the player in.
func (p *Player) Team() (team int, ok bool) { return p.seat.Team, p.isMatched }

// IsSpectator reports whether the player only watches.
func (p *Player) IsSpectator() bool { return p.identity.Spectator }

// seat gives a new player its seat, or a spectator its place. What a later step refuses, [Zone.unseat] takes back.
func (z *Zone) seat(p *Player) (refusal *wire.Goodbye) {
	most := z.env.rules.MaxSpectators
	switch {
	case !p.IsSpectator():
		p.seat, refusal = z.seating.entry.Take(p.identity.Seat, p.identity.Holder())
		p.isMatched = z.seating.entry.Lineup() != nil
		return refusal
	case most == 0:
		return protocol.Final(protocol.CodeRefused, "the zone takes no spectators")
	case z.seating.status.Spectators >= most:
		return protocol.Final(protocol.CodeFull, "the zone is full: it takes %d spectators", most)
	}
	z.seating.addSpectators(1)
	return nil
}

// unseat keeps the seat held if it is given an ID for that.
func (z *Zone) unseat(p *Player, heldAs string) {
	switch {
	case p.IsSpectator():
		z.seating.addSpectators(-1)
	case !p.IsBot():
		z.seating.entry.Free(p.seat, heldAs)
	}
}
