package finding

import (
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/board"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/internal/zone"
)

const (
	// listEvery is the least time between two of one client's lists.
	listEvery = 250 * time.Millisecond
	// listsPerTick bounds the work of a tick, since each list may read every room.
	listsPerTick = 250
)

// A roomList tells its clients, who are the zone's spectators, of the listed rooms that fit their filters.
type roomList struct {
	zone  *zone.Zone
	rooms rooms
	// watchers are served in turn, and last is the one whose turn it has just been.
	watchers []*watcher
	byPlayer map[*zone.Player]*watcher
	last     int
}

// A watcher is what one client has been told on its connection.
type watcher struct {
	player  *zone.Player
	shown   map[string]board.Room
	more    bool
	version uint64
	toldAt  clock.Instant
}

func newRoomList(z *zone.Zone, b *board.Board) *roomList {
	return &roomList{zone: z, rooms: rooms{board: b}, byPlayer: map[*zone.Player]*watcher{}}
}

func (l *roomList) hooks() zone.Hooks {
	return zone.Hooks{Welcomed: l.welcomed, Tick: l.tick, Drain: drain(l.zone)}
}

func (l *roomList) welcomed(p *zone.Player) {
	w := l.byPlayer[p]
	if w == nil {
		w = &watcher{player: p}
		l.byPlayer[p] = w
		l.watchers = append(l.watchers, w)
	}
	w.shown = nil
	l.rooms.refresh()
	l.tell(w)
}

func (l *roomList) tick() {
	l.watchers = slices.DeleteFunc(l.watchers, func(w *watcher) bool {
		if w.player.Gone() {
			delete(l.byPlayer, w.player)
		}
		return w.player.Gone()
	})
	if len(l.watchers) > 0 {
		l.rooms.refresh()
	}
	told := 0
	for range l.watchers {
		l.last = (l.last + 1) % len(l.watchers)
		w := l.watchers[l.last]
		isDue := w.version != l.rooms.version && l.zone.Instant().Sub(w.toldAt) >= listEvery
		if !isDue || !w.player.Connected() || w.player.IsCongested() {
			continue
		}
		l.tell(w)
		told++
		if told == listsPerTick {
			return
		}
	}
}

// tell sends a client what has changed, and on a new connection even an empty list.
func (l *roomList) tell(w *watcher) {
	filter := w.player.Identity().Filter
	var list wire.RoomList
	shown := map[string]board.Room{}
	for i := range l.rooms.all {
		room := &l.rooms.all[i]
		if room.Listing == nil || !room.Listing.Has(filter) {
			continue
		}
		if len(shown) == protocol.MaxRoomList {
			list.More = true
			break
		}
		shown[room.Name] = *room
		if old, wasShown := w.shown[room.Name]; !wasShown || !looksAlike(&old, room) {
			list.Changed = append(list.Changed, wire.Room{
				Name: room.Name, Players: uint32(room.Players), Seats: uint32(room.Seats), Spectators: uint32(room.Spectators),
				Listing: room.Listing.Packed,
			})
		}
	}
	for name := range w.shown {
		if _, stays := shown[name]; !stays {
			list.Removed = append(list.Removed, name)
		}
	}
	slices.Sort(list.Removed)
	if w.shown == nil || len(list.Changed) > 0 || len(list.Removed) > 0 || list.More != w.more {
		w.player.SendPacket(func(out *wire.ServerEnvelope) {
			out.HasRoomList = true
			out.RoomList = list
		})
	}
	w.shown = shown
	w.more = list.More
	w.version = l.rooms.version
	w.toldAt = l.zone.Instant()
}

func looksAlike(a, b *board.Room) bool {
	return a.Players == b.Players && a.Seats == b.Seats && a.Spectators == b.Spectators && a.Listing.JSON == b.Listing.JSON
}
