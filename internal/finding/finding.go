// Package finding runs the zones that help a player find a game: each queue, and the list of rooms.
//
// They are zones so that they need no protocol of their own. A client that waits there is kept alive, measured, resumed
// and moved on as any other is, and in a cluster a queue has one owner.
package finding

import (
	"github.com/tactus-netcode/tactus/internal/board"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/zone"
)

// maxQueued is the most players in one queue, and maxBrowsing the most clients that follow one server's list.
const (
	maxQueued   = 20_000
	maxBrowsing = 5000
)

// RulesFor returns the rules of the zone of that name. They are the game's, unless it is a queue or the list of rooms.
func RulesFor(rules *zone.Rules, b *board.Board, name string) *zone.Rules {
	if declared := protocol.QueueOf(rules.Game, name); declared != nil {
		rules = rules.ForService(zone.QueueService, func(z *zone.Zone) zone.Hooks { return newQueue(z, b, declared).hooks() })
		rules.MaxPlayers = maxQueued
	}
	if protocol.IsRoomList(rules.Game, name) {
		rules = rules.ForService(zone.RoomListService, func(z *zone.Zone) zone.Hooks { return newRoomList(z, b).hooks() })
		rules.MaxSpectators = maxBrowsing
	}
	return rules
}

// drain sends a service's clients to another server at once, since they have no match to finish.
func drain(z *zone.Zone) func() {
	return func() { z.Restart(protocol.ShuttingDown().Reason) }
}

// rooms is a copy of the board's, which is made again only when that has changed.
type rooms struct {
	board   *board.Board
	all     []board.Room
	version uint64
}

func (r *rooms) refresh() {
	if version := r.board.Version(); version != r.version {
		r.version = version
		r.all = r.board.Rooms()
	}
}
