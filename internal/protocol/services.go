package protocol

import (
	"fmt"
	"strings"

	"github.com/tactus-netcode/tactus/internal/game"
)

// A game that lists rooms or has queues also has zones under these names, which run none of its rules.
const (
	RoomListZone    = "tactus/rooms"
	queueZonePrefix = "tactus/queue/"
)

const (
	// MaxData is the most bytes of JSON in join data, parameters, a listing or a filter.
	MaxData = 2048
	// MaxPartyCode is the most bytes in the code of a party.
	MaxPartyCode = 64
	// MaxRoomList is the most rooms that one client is shown.
	MaxRoomList = 100
)

// QueueZone returns the name of a queue's zone.
func QueueZone(queue string) string { return queueZonePrefix + queue }

// NamesQueue reports whether a name is of the kind that QueueZone returns.
func NamesQueue(zone string) bool { return strings.HasPrefix(zone, queueZonePrefix) }

// QueueOf returns the queue that has a zone of that name, or nil.
func QueueOf(g *game.Game, zone string) *game.Queue {
	name, isQueue := strings.CutPrefix(zone, queueZonePrefix)
	for _, q := range g.Queues() {
		if isQueue && q.Name == name {
			return q
		}
	}
	return nil
}

// IsRoomList reports whether a zone of that name is the game's list of rooms.
func IsRoomList(g *game.Game, zone string) bool {
	return zone == RoomListZone && g.Data(game.Listing) != nil
}

// CheckData refuses JSON that is over [MaxData].
func CheckData(text string) error {
	if len(text) > MaxData {
		return fmt.Errorf("it is %d bytes as JSON, and the limit is %d", len(text), MaxData)
	}
	return nil
}

// Data is join data, parameters or a filter on its way into a hello or a move: its JSON, or why it has none.
type Data struct {
	JSON string
	Err  error
}

// NewData checks the size of some JSON.
func NewData(noun, text string) Data {
	if err := CheckData(text); err != nil {
		return Data{Err: fmt.Errorf("the %s: %w", noun, err)}
	}
	return Data{JSON: text}
}
