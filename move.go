package tactus

import (
	"cmp"
	"errors"

	"github.com/tactus-netcode/tactus/internal/zone"
)

// A Destination is where [Zone.Move] sends players.
type Destination struct {
	// Zone is a name or a [Queue.Zone], which opens if need be. The default is the default zone.
	Zone string
	// Room is a code as a player typed it, or a name. The move fails unless that zone is open.
	Room string
	// NewRoom asks for a new room instead.
	NewRoom bool
	// Params are the zone's, if it has to be opened.
	Params ParamsValue
}

// Move sends players to another zone, all or none. When the calling hook returns, it asks that zone for their seats. Once it
// has those, each player's Leave runs, and its client joins the other zone by itself. If the zone is full or cannot open,
// they stay, and a [MoveWatcher] hears of it. The wait is at most a second, or six for a new room. Meanwhile they are not among
// [Zone.Players], and their messages are held back.
//
// A player that has been kicked, or whose Leave has begun, is not moved. The error is about the destination's fields.
func (z *Zone) Move(to Destination, players ...*Player) error {
	if to.Zone != "" && to.Room != "" || to.NewRoom && to.Zone+to.Room != "" {
		return errors.New("a destination has only one of Zone, Room and NewRoom")
	}
	if err := to.Params.inner.Err; err != nil {
		return err
	}
	var moved []*zone.Player
	for _, p := range players {
		moved = append(moved, p.core())
	}
	name := cmp.Or(to.Zone, to.Room, zone.DefaultName)
	if to.NewRoom {
		name = ""
	}
	zone.Move(zone.Destination{Name: name, MustExist: to.Room != "", Params: to.Params.inner.JSON}, moved)
	return nil
}

// Move is [Zone.Move] for one player and the name of a zone.
func (p *Player) Move(name string) {
	zone.Move(zone.Destination{Name: cmp.Or(name, zone.DefaultName)}, []*zone.Player{p.core()})
}

// A MoveWatcher hears that a player could not be moved to a zone, whose name is "" for a new room. The player is where it
// was. If it goes for another reason before the move is settled, this runs just before its Leave. Without this hook the failure
// is logged.
//
// If it was the other zone's Join that refused, the player had left by then, and is sent back. So Join has run for it
// again, as a new [Player], and its entity has been given the old one's position.
type MoveWatcher interface {
	MoveFailed(z *Zone, p *Player, zone string, why *CloseError)
}
