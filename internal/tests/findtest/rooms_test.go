package findtest

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

func listOf(c *netsim.Client) string {
	rooms, _ := posters.Rooms(c.Replica())
	var lines []string
	for _, r := range rooms {
		lines = append(lines, fmt.Sprintf("%s %d/%d+%d", r.Listing.Mode, r.Players, r.Seats, r.Spectators))
	}
	slices.Sort(lines)
	return strings.Join(lines, ", ")
}

func TestAListFollowsTheRoomsThatFitItsFilter(t *testing.T) {
	w := newWorld(t)
	changes := 0
	all := w.play("eve", netsim.ClientOptions{Browse: true, Setup: func(r *tactus.Replica) { posters.OnChange(r, func() { changes++ }) }})
	waiting := w.play("eve", netsim.ClientOptions{Browse: true, Filter: posters.Where(Poster{Mode: "tag"}, "Started")})
	wantStatus(t, all, tactus.Browsing)
	wantLists := func(ofAll, ofWaiting string) {
		t.Helper()
		w.Run(sec)
		equal(t, "the whole list", listOf(all), ofAll)
		equal(t, "the filtered list", listOf(waiting), ofWaiting)
	}

	w.play("max", netsim.ClientOptions{})
	w.CreateRoom(setups.With(Setup{Mode: "tag", Hidden: true}))
	wantLists("", "")
	equal(t, "the calls while nothing is listed", changes, 1)
	tag := w.Zone(w.CreateRoom(setups.With(Setup{Mode: "tag", Seats: 4})))
	race := w.Zone(w.CreateRoom(setups.With(Setup{Mode: "race", Seats: 2})))
	w.join("ada", netsim.ClientOptions{Room: tag.Name()})
	w.join("bob", netsim.ClientOptions{Room: race.Name(), Spectate: true})
	wantLists("race 0/2+1, tag 1/4+0", "tag 1/4+0")
	posters.Publish(tag, Poster{Mode: "tag", Started: true})
	wantLists("race 0/2+1, tag 1/4+0", "")

	all.Link.Cut(15 * sec)
	posters.Withdraw(tag)
	w.Run(18 * sec)
	wantLists("race 0/2+1", "")
	race.Close("over")
	wantLists("", "")
	w.wantLog("max joins main", "ada joins "+tag.Name())
}

func TestALongListShowsTheFullestRoomsThatHaveASeat(t *testing.T) {
	w := newWorld(t)
	var codes []string
	for range 120 {
		codes = append(codes, w.CreateRoom(setups.With(Setup{Seats: 2})))
	}
	slices.Sort(codes)
	w.join("ada", netsim.ClientOptions{Room: codes[119]})
	w.join("bob", netsim.ClientOptions{Room: codes[0]})
	w.join("cat", netsim.ClientOptions{Room: codes[0]})
	rooms, more := posters.Rooms(w.play("eve", netsim.ClientOptions{Browse: true}).Replica())
	if len(rooms) != 100 || !more || rooms[0].Name != codes[1] || rooms[99].Name != codes[119] {
		t.Errorf("%d rooms from %s to %s, and more is %v", len(rooms), rooms[0].Name, rooms[len(rooms)-1].Name, more)
	}
}

func TestARushOfQuickMatchesFillsEachRoom(t *testing.T) {
	w := newWorld(t, func(r *tactus.Rules, _ *netsim.Options) { r.Rate = 5 })
	// Zones are busy, and profiles slow, so that many seats are only held.
	w.SetTickCost(150 * ms)
	w.SetStoreDelay(300 * ms)
	var clients []*netsim.Client
	for i := range 100 {
		clients = append(clients, w.join(fmt.Sprint("p", i), netsim.ClientOptions{QuickMatch: true, FPS: 5, Params: setups.With(Setup{Seats: 6})}))
	}
	w.Run(4 * sec)
	sizes := map[string]int{}
	for _, c := range clients {
		wantStatus(t, c, tactus.Playing)
		sizes[c.Replica().Zone()]++
	}
	equal(t, "the rooms' sizes", fmt.Sprint(slices.Sorted(maps.Values(sizes))), "[4"+strings.Repeat(" 6", 16)+"]")
}

func TestAQuickMatchTakesOnlyARoomThatFits(t *testing.T) {
	w := newWorld(t, func(_ *tactus.Rules, o *netsim.Options) {
		o.AllowZone = func(account, zone string) error {
			if account == "banned" && zone != "" || account == "guest" && zone == "" {
				return errors.New("not for you")
			}
			return nil
		}
	})
	wants := func(mode string) netsim.ClientOptions {
		return netsim.ClientOptions{QuickMatch: true, Params: setups.With(Setup{Mode: mode})}
	}
	wantClosed(t, w.play("guest", wants("tag")), tactus.CodeNoZone, "not for you")
	w.CreateRoom(setups.With(Setup{Mode: "tag", Hidden: true}))
	ada, bob := w.play("ada", wants("tag")), w.play("bob", wants("race"))
	wantTogether(t, ada, w.play("cat", wants("tag")), w.play("guest", wants("tag")))
	byFilter := netsim.ClientOptions{QuickMatch: true, Filter: posters.Where(Poster{Mode: "race"}), Params: setups.With(Setup{Mode: "race", Seats: 9})}
	wantTogether(t, bob, w.play("dan", byFilter))
	// With no wish, it takes the fullest.
	wantTogether(t, ada, w.play("eve", netsim.ClientOptions{QuickMatch: true}))
	equal(t, "the zones", len(w.Zones()), 3)

	wantStatus(t, w.play("banned", wants("tag")), tactus.Playing)
	w.Zone(bob.Replica().Zone()).SetSeats(0)
	w.Run(sec)
	wantStatus(t, w.play("fay", wants("race")), tactus.Playing)
	equal(t, "the zones", len(w.Zones()), 5)
}

func TestAQuickMatchThatOpensAnUnlistedRoomIsTheGamesError(t *testing.T) {
	w, err := netsim.New(tactus.Rules{Game: game, Open: tactus.OnJoin(func(*tactus.Zone, *tactus.Player) error { return nil })}, netsim.Options{})
	if err != nil {
		t.Fatal(err)
	}
	c := w.JoinWith("ada", usual, netsim.ClientOptions{QuickMatch: true})
	w.Run(sec)
	wantStatus(t, c, tactus.Playing)
	if err := w.Err(); err == nil || !strings.Contains(err.Error(), "publishes a listing") {
		t.Errorf("the error is %v", err)
	}
}

func TestAGameThatListsNothingSaysSo(t *testing.T) {
	plain := tactus.NewGame("plain")
	w, err := netsim.New(tactus.Rules{Game: plain, Open: tactus.OnJoin(func(*tactus.Zone, *tactus.Player) error { return nil })}, netsim.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for reason, o := range map[string]netsim.ClientOptions{
		"lists no rooms": {QuickMatch: true}, "NewListing": {Browse: true}, "no queue": {Queue: duel},
		"declares no joinData": {JoinData: hellos.With(Hello{Hat: 1})},
	} {
		c := w.JoinWith("", usual, o)
		w.Run(sec)
		wantClosed(t, c, tactus.CodeInvalid, reason)
	}
	equal(t, "the zones", len(w.Zones()), 0)
}

func TestASeatThatJoinRefusesIsFreeAgain(t *testing.T) {
	w := newWorld(t)
	w.onJoin = func(_ *tactus.Zone, p *tactus.Player) error {
		if p.Account() == "rude" {
			return errors.New("mind your name")
		}
		return nil
	}
	pair := netsim.ClientOptions{QuickMatch: true, Params: setups.With(Setup{Seats: 2})}
	w.play("ada", pair)
	wantClosed(t, w.play("rude", pair), tactus.CodeRefused, "mind your name")
	// A second device takes the account's own player over, and needs no seat.
	ada := w.play("ada", pair)
	wantTogether(t, ada, w.play("bob", pair))
}
