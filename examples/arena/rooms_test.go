package arena

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

func (w world) quickMatch(name string) *player {
	w.t.Helper()
	return w.joinWith(netsim.ClientOptions{QuickMatch: true, JoinData: entrants.With(Entrant{Name: name})})
}

func (w world) rooms() []tactus.Room[Summary] {
	browser := w.JoinWith("", badLink, netsim.ClientOptions{Browse: true})
	defer browser.Close()
	w.Run(2 * time.Second)
	rooms, _ := listing.Rooms(browser.Replica())
	return rooms
}

func TestANameIsShortAndOnOneLine(t *testing.T) {
	w := newWorld(t, nil)
	longest := strings.Repeat("語", maxName)
	for _, c := range []struct{ typed, want string }{{" \n", callSigns[0]}, {" <b>Zoë\n\x1bK ", "<b>Zoë K"}, {longest, longest}} {
		if got := w.quickMatch(c.typed).ship().Pilot.Name; got != c.want {
			t.Errorf("%q became %q", c.typed, got)
		}
	}
	long := w.JoinWith("", badLink, netsim.ClientOptions{JoinData: entrants.With(Entrant{Name: strings.Repeat("a", maxName+1)})})
	w.Run(2 * time.Second)
	if err := long.Replica().Err(); err == nil || !strings.Contains(err.Error(), "at most 16 letters") {
		t.Errorf("a name over the limit got %v", err)
	}
}

func TestQuickMatchesFillAListedRoomAndARoomForFriendsStaysPrivate(t *testing.T) {
	var gotBots []string
	w := newWorld(t, func(room string) { gotBots = append(gotBots, room) })
	private := w.joinWith(netsim.ClientOptions{CreateRoom: true}).Replica().Zone()
	ada := w.quickMatch("Ada")
	public := ada.Replica().Zone()
	w.joinWith(netsim.ClientOptions{Room: public, JoinData: NewBot(0).JoinData()})
	for range roomSeats - 2 {
		// These are the longest names in JSON, where a listing's size is measured.
		w.quickMatch(strings.Repeat("<", maxName))
	}
	w.Run(firstCountdown)
	ada.ship().Score = 3

	rooms := w.rooms()
	if len(rooms) != 1 || rooms[0].Name != public || rooms[0].Players != roomSeats {
		t.Fatalf("the list is %+v", rooms)
	}
	got := rooms[0].Listing
	if len(got.People) != listedPeople || got.People[0].Name != "Ada" || got.Bots != 1 || !got.Fighting || got.TopScore != 3 {
		t.Errorf("the listing is %+v", got)
	}
	next := w.quickMatch("Late").Replica().Zone()
	w.join()
	if want := []string{private, public, next}; !slices.Equal(gotBots, want) {
		t.Errorf("bots were sent to %q, want %q", gotBots, want)
	}
}

func TestASpectatorSeesTheShipsAndHasNone(t *testing.T) {
	w := newWorld(t, nil)
	ada := w.quickMatch("Ada")
	room := ada.Replica().Zone()
	eve := w.JoinWith("", badLink, netsim.ClientOptions{Room: room, Spectate: true})
	listed := w.rooms()[0]
	seen, _ := ships.ViewOf(eve.Replica(), ada.id())
	if seen.Pilot.Name != "Ada" || ships.Len(w.Zone(room)) != 1 || listed.Players != 1 || listed.Spectators != 1 {
		t.Errorf("the spectator sees %+v, in the room %+v", seen, listed)
	}
}

func TestPlayResumesAfterARestartWithThePlayersName(t *testing.T) {
	w := newWorld(t, nil)
	ada := w.quickMatch("Ada")
	before := ada.Replica().Zone()
	w.Drain(before)
	w.until("she flies in another room", 10*time.Second, func() bool {
		return ada.Replica().Zone() != before && ada.sees(ada).Pilot.Name == "Ada"
	})
}
