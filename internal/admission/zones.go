package admission

import (
	"github.com/tactus-netcode/tactus/internal/board"
	"github.com/tactus-netcode/tactus/internal/finding"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/internal/zone"
)

// This file has what a gate does for zones, as opposed to hellos.

// A Booker finds or opens the zone of a booking, whose name is exact, and asks its entry for the seats. It must not
// block, and calls done once, from any goroutine.
type Booker func(b zone.Booking, done func(zone.Booked))

// Prepare puts a zone that is about to open on the board, and returns its rules and the part of its host that is the
// gate's. The destination has its name by now. If the zone dies without ending, the driver closes its entry.
func (g *Gate) Prepare(to zone.Destination, isRoom bool, book Booker) (*zone.Rules, zone.Host) {
	switch {
	case to.By == zone.ByName && isRoom:
		// The client asked another server of the cluster for a room, and was sent here with its code.
		to.By = zone.ByCreateRoom
	case to.By == zone.ByName:
		to.Params = ""
	}
	if to.Params == "" && g.options.Rules.Game.Data(game.Params) != nil {
		to.Params, _ = g.ReadParams("{}") // that has no field to be wrong
	}
	return finding.RulesFor(g.options.Rules, g.board, to.Name), zone.Host{
		Name: to.Name, Seats: g.board.Add(to.Name, to.Params, to.Lineup), Params: to.Params, OpenedBy: to.By, Move: g.Move,
		Book: func(b zone.Booking, done func(zone.Booked)) { bookTyped(book, b, done) },
	}
}

// bookTyped books a zone that the game has named, perhaps by a code that a player typed.
func bookTyped(book Booker, b zone.Booking, done func(zone.Booked)) {
	if b.To.Name == "" {
		book(b, done)
		return
	}
	name, why := ParseName(b.To.Name)
	if why != nil {
		done(zone.Booked{Refusal: why})
		return
	}
	b.To.Name = name.Text
	if name.Code == "" || name.Code == name.Text {
		book(b, done)
		return
	}
	room := b
	room.To.Name = name.Code
	room.To.MustExist = true
	book(room, func(answer zone.Booked) {
		if answer.FoundNoZone() {
			book(b, done)
		} else {
			done(answer)
		}
	})
}

// Hold is the last step of a [Booker].
func (g *Gate) Hold(entry *board.Entry, r board.Request, done func(zone.Booked)) {
	for _, id := range r.Release {
		// Its player has arrived elsewhere or has never left, so no ticket may bring it here.
		g.tickets.spend(g.calendar(), id)
	}
	entry.Hold(r, func(refusal *wire.Goodbye) {
		if refusal != nil {
			done(zone.Booked{Refusal: refusal})
		} else {
			done(zone.Booked{Zone: entry.Name()})
		}
	})
}

// Board returns the server's.
func (g *Gate) Board() *board.Board { return g.board }

// IsService reports whether the zone of that name is a queue or the list of rooms, and so none of the game's own.
func (g *Gate) IsService(name string) bool {
	return g.IsOnEachServer(name) || protocol.QueueOf(g.options.Rules.Game, name) != nil
}

// IsOnEachServer reports whether each server of a cluster has its own zone of that name.
func (g *Gate) IsOnEachServer(name string) bool {
	return protocol.IsRoomList(g.options.Rules.Game, name)
}

// Move returns what sends a player on to another zone.
func (g *Gate) Move(p *zone.Player, route zone.Route) wire.Redirect {
	name, why := ParseName(route.Zone)
	if why != nil {
		// A name that cannot be gets no ticket, and the client's next hello is told what is wrong with it.
		return wire.Redirect{Zone: route.Zone}
	}
	route.Zone = name.Text
	who := p.Identity()
	digest := p.TokenDigest()
	t := ticket{
		Account: []byte(who.Account), Claims: who.Claims, Token: digest[:],
		Route: route, From: p.ZoneName(), Epoch: p.Epoch(), Player: p.ID(),
	}
	return wire.Redirect{Zone: name.Text, Ticket: g.tickets.issue(g.calendar(), t)}
}
