package replica

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/tactus-netcode/tactus/internal/protocol"
)

// A Wish is what a client asks to join, and as whom. Package client documents the fields.
type Wish struct {
	Zone, Room                               string
	CreateRoom, QuickMatch, Browse, Spectate bool
	// QueueZone is empty for no queue.
	QueueZone string
	Party     string
	PartySize int

	JoinData, Params, Filter protocol.Data
}

// Check returns an error that names the first thing that makes no sense.
func (w *Wish) Check() error {
	var ways []string
	for _, way := range []struct {
		name  string
		isSet bool
	}{
		{"Zone or CreateRoom", w.Zone != "" || w.CreateRoom}, {"Room", w.Room != ""}, {"QuickMatch", w.QuickMatch},
		{"Queue", w.QueueZone != ""}, {"Browse", w.Browse},
	} {
		if way.isSet {
			ways = append(ways, way.name)
		}
	}
	switch {
	case len(ways) > 1:
		return fmt.Errorf("the options %s do not go together", strings.Join(ways, " and "))
	case w.Room != "" && strings.TrimSpace(w.Room) == "":
		return errors.New("the option Room is only spaces")
	case w.Params.JSON != "" && !w.CreateRoom && !w.QuickMatch:
		return errors.New("the option Params goes only with CreateRoom or QuickMatch")
	case w.Filter.JSON != "" && !w.QuickMatch && !w.Browse:
		return errors.New("the option Filter goes only with QuickMatch or Browse")
	case (w.Party != "" || w.PartySize != 0) && w.QueueZone == "":
		return errors.New("the option Party goes only with Queue")
	case w.PartySize < 0:
		return errors.New("the size of a party must not be negative")
	case w.Spectate && (w.CreateRoom || w.QuickMatch || w.QueueZone != ""):
		return errors.New("the option Spectate goes only with Zone or Room")
	}
	return cmp.Or(w.JoinData.Err, w.Params.Err, w.Filter.Err)
}

// firstZone returns the one to name in the first hello, and whether it must be open already. A game that has no such
// queue or list must refuse the client, and not open a zone of that name.
func (w *Wish) firstZone() (name string, mustExist bool) {
	switch {
	case w.Browse:
		return protocol.RoomListZone, true
	case w.QueueZone != "" || w.Room != "":
		return cmp.Or(w.QueueZone, w.Room), true
	}
	return w.Zone, false
}
