package football

import (
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

func (w world) quickMatch(name string) *player {
	w.t.Helper()
	return w.joinWith(netsim.ClientOptions{QuickMatch: true, JoinData: named(name)})
}

func (w world) rooms() []tactus.Room[Summary] {
	browser := w.JoinWith("", badLink, netsim.ClientOptions{Browse: true})
	defer browser.Close()
	w.Run(2 * time.Second)
	rooms, _ := listing.Rooms(browser.Replica())
	return rooms
}

func TestANameIsShortAndOnOneLine(t *testing.T) {
	w := newWorld(t, Rules(0), 1)
	for _, c := range []struct{ typed, want string }{{" \n", "Guest 1"}, {" <b>Zoë\n\x1bK ", "<b>Zoë K"}} {
		if got := w.quickMatch(c.typed).disc().Name; got != c.want {
			t.Errorf("%q became %q", c.typed, got)
		}
	}
	long := w.open(netsim.ClientOptions{JoinData: named("thirteen long")})
	w.Run(2 * time.Second)
	if err := long.Replica().Err(); err == nil || !strings.Contains(err.Error(), "at most 12 letters") {
		t.Errorf("a name over the limit got %v", err)
	}
}

func TestQuickMatchesMeetInAListedRoomAndARoomForFriendsStaysPrivate(t *testing.T) {
	w := newWorld(t, Rules(0), 1)
	w.joinWith(netsim.ClientOptions{CreateRoom: true})
	room := w.quickMatch("Ada").Replica().Zone()
	w.quickMatch("Bob")
	w.quickMatch("Cy")
	w.Run(countdown)
	board.Get(w.Zone(room)).Score = [2]int{2, 1}
	want := tactus.Room[Summary]{
		Name: room, Players: 3, Seats: 2 * teamSize,
		Listing: Summary{Phase: Playing, Score: [2]int{2, 1}, Blue: "Ada, Cy", Orange: "Bob"},
	}
	if got := w.rooms(); len(got) != 1 || got[0] != want {
		t.Errorf("the list is %+v", got)
	}
}

func TestAFullRoomCanBeWatchedAndTheSeventhPlayerGetsAnother(t *testing.T) {
	w := newWorld(t, Rules(teamSize), 1)
	var last *player
	for range 2 * teamSize {
		// These are the longest names in bytes.
		last = w.quickMatch(strings.Repeat("😀", maxName))
	}
	room := last.Replica().Zone()
	eve := w.JoinWith("", badLink, netsim.ClientOptions{Room: room, Spectate: true})
	if got := w.rooms(); len(got) != 1 || got[0].Players != 2*teamSize || got[0].Spectators != 1 {
		t.Errorf("the list is %+v", got)
	}
	if _, sees := discs.ViewOf(eve.Replica(), last.Replica().Entity()); !sees || eve.Replica().Entity() != 0 {
		t.Errorf("the spectator sees a disc: %v, and steers %d", sees, eve.Replica().Entity())
	}
	if w.quickMatch("Late").Replica().Zone() == room {
		t.Error("a seventh player got into the room")
	}
	last.Close()
	w.Run(time.Second)
	if got := w.joinWith(netsim.ClientOptions{Room: room, JoinData: named("Next")}).disc(); got.Name != "Next" {
		t.Errorf("the free seat went to %+v", got)
	}
}

func TestPlayResumesAfterARestartWithThePlayersName(t *testing.T) {
	w := newWorld(t, Rules(teamSize), 1)
	ada := w.quickMatch("Ada")
	before := ada.Replica().Zone()
	w.Drain(before)
	w.until("she plays in another room", 10*time.Second, func() bool {
		own, _ := discs.ViewOf(ada.Replica(), ada.Replica().Entity())
		return ada.Replica().Zone() != before && own.Name == "Ada"
	})
}
