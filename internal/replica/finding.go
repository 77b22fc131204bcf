package replica

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// A roomList is a client's copy of the listed rooms.
type roomList struct {
	byName map[string]wire.Room
	more   bool
	// isCurrent says that the connection has brought a list, so that the next one only changes it.
	isCurrent bool
	// isQueued says that a call of the game's callbacks is waiting, which is enough for any number of changes.
	isQueued bool
}

func (l *roomList) apply(listing *game.Payload, list *wire.RoomList) error {
	if listing == nil {
		return errors.New("a list of rooms, and the game has no listing")
	}
	if !l.isCurrent {
		l.byName = map[string]wire.Room{}
		l.isCurrent = true
	}
	for _, name := range list.Removed {
		delete(l.byName, name)
	}
	for _, room := range list.Changed {
		if err := listing.Codec.Unmarshal(room.Listing, nil); err != nil {
			return fmt.Errorf("the listing of %.64q: %w", room.Name, err)
		}
		room.Listing = slices.Clone(room.Listing)
		l.byName[room.Name] = room
	}
	l.more = list.More
	if len(l.byName) > protocol.MaxRoomList {
		return fmt.Errorf("a list of more than %d rooms", protocol.MaxRoomList)
	}
	return nil
}

func (r *Replica) receiveRoomList(list *wire.RoomList) error {
	if err := r.rooms.apply(r.session.server.Data(game.Listing), list); err != nil {
		return err
	}
	r.setStatus(StatusBrowsing)
	if !r.rooms.isQueued {
		r.rooms.isQueued = true
		r.callbacks.later(func() {
			r.rooms.isQueued = false
			callAll(&r.callbacks.onRooms)
		})
	}
	return nil
}

// Rooms returns the listed ones in order of name, and whether the server has more.
func (r *Replica) Rooms(listing *game.Payload) (rooms []wire.Room, more bool) {
	listing.MustBeIn(r.game)
	byName := func(a, b wire.Room) int { return cmp.Compare(a.Name, b.Name) }
	return slices.SortedFunc(maps.Values(r.rooms.byName), byName), r.rooms.more
}

// OnRooms adds a callback for each change of the list of rooms.
func (r *Replica) OnRooms(f func()) (remove func()) { return r.callbacks.onRooms.add(f) }

// receiveQueueStatus answers at once, since a match waits for that.
func (r *Replica) receiveQueueStatus(status wire.QueueStatus) {
	r.greeter.wish.Party = status.Party
	r.greeter.wish.PartySize = int(status.PartySize)
	r.messages.oweAck()
	r.flushMessages()
	r.setStatus(StatusQueued)
	if r.callbacks.backlog() < maxBacklog/2 {
		r.callbacks.later(func() {
			for f := range r.callbacks.onQueue.all {
				f(status)
			}
		})
	}
}

// OnQueue adds a callback for each status that a queue sends.
func (r *Replica) OnQueue(f func(wire.QueueStatus)) (remove func()) {
	return r.callbacks.onQueue.add(f)
}
