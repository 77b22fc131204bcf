package findtest

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

var (
	forDuel  = netsim.ClientOptions{Queue: duel}
	forTrios = netsim.ClientOptions{Queue: trios}
)

func inParty(code string, size int) netsim.ClientOptions {
	return netsim.ClientOptions{Queue: trios, Party: tactus.Party{Code: code, Size: size}}
}

func (w *world) team(c *netsim.Client) int {
	team, ok := w.player(c).Team()
	equal(w.t, "having a team", ok, true)
	return team
}

func TestAQueueMatchesOnArrival(t *testing.T) {
	w := newWorld(t)
	var heard []string
	o := forDuel
	o.Setup = func(r *tactus.Replica) {
		r.OnStatus(func(s tactus.Status) { heard = append(heard, string(s)) })
		r.OnQueue(func(s tactus.QueueStatus) { heard = append(heard, fmt.Sprintf("%+v", s)) })
		r.OnEnter(func() { heard = append(heard, "enter") })
	}
	ada := w.play("ada 1500", o)
	wantStatus(t, ada, tactus.Queued)
	bob := w.play("bob 1520", forDuel)
	wantTogether(t, ada, bob)
	equal(t, "what it heard", fmt.Sprint(heard), "[queued {Waiting:1 Missing:0 Found:false} {Waiting:2 Missing:0 Found:true} reconnecting enter playing]")
	equal(t, "the teams", w.team(ada)+w.team(bob), 1)
	room := w.Zone(ada.Replica().Zone())
	equal(t, "the mode", setups.Of(room).Mode, "duel")
	equal(t, "the opener", room.OpenedBy(), tactus.OpenedByQueue)
	w.wantLog("ada joins "+room.Name(), "bob joins "+room.Name())

	bob.Close()
	wantClosed(t, w.play("eve", netsim.ClientOptions{Room: room.Name()}), tactus.CodeFull, "its queue has matched")
}

func TestTheSearchWidensWithWaitingAndRoundTripsCount(t *testing.T) {
	for _, test := range []struct {
		rating    string
		roundTrip time.Duration
		wait      time.Duration
	}{{"1650", 80 * ms, 10 * sec}, {"1500", 380 * ms, 10 * sec}, {"1600", 280 * ms, 15 * sec}} {
		w := newWorld(t)
		ada := w.join("ada 1500", forDuel)
		bob := w.JoinWith("bob "+test.rating, netsim.Link{RTT: test.roundTrip}, forDuel)
		w.Run(test.wait - sec)
		wantStatus(t, ada, tactus.Queued)
		w.Run(4 * sec)
		wantTogether(t, ada, bob)
	}
}

func TestARatingMayComeFromTheProfile(t *testing.T) {
	w := newWorld(t)
	var clients []*netsim.Client
	for i, gold := range []int{100, 500, 505} {
		c := w.play(fmt.Sprint("p", i), netsim.ClientOptions{})
		purses.Get(w.player(c)).Gold = gold
		w.player(c).Move(rich.Zone())
		clients = append(clients, c)
	}
	w.Run(60 * sec)
	wantStatus(t, clients[0], tactus.Queued)
	wantTogether(t, clients[1], clients[2])
	equal(t, "its gold", purses.Get(w.player(clients[2])).Gold, 505)
}

func TestAPartyWaitsForAllAndStaysTogetherInEvenTeams(t *testing.T) {
	w := newWorld(t)
	var status tactus.QueueStatus
	o := inParty("Foxes", 2)
	o.Setup = func(r *tactus.Replica) { r.OnQueue(func(s tactus.QueueStatus) { status = s }) }
	ada := w.join("ada 1520", o)
	all := []*netsim.Client{ada}
	for i, rating := range []int{1500, 1505, 1535, 1540} {
		all = append(all, w.join(fmt.Sprint("p", i, " ", rating), forTrios))
	}
	w.Run(5 * sec)
	equal(t, "the status", status, tactus.QueueStatus{Waiting: 5, Missing: 1})
	bob := w.play("bob 1520", inParty(" foxes", 2))
	wantTogether(t, append(all, bob)...)
	equal(t, "the friend's team", w.team(bob), w.team(ada))
	sums := [2]float64{}
	for _, c := range append(all, bob) {
		sums[w.team(c)] += rating(w.player(c))
	}
	equal(t, "the gap between the teams", math.Abs(sums[0]-sums[1]), 30)

	wantClosed(t, w.play("cat", inParty("many", 4)), tactus.CodeInvalid, "a party of 4 is too large")
	wantClosed(t, w.play("cat", inParty("", 2)), tactus.CodeInvalid, "a party needs")
	w.play("cat", inParty("pair", 2))
	w.play("dan", inParty("pair", 2))
	wantClosed(t, w.play("eve", inParty("pair", 2)), tactus.CodeRefused, "has its 2 players")
}

func TestPlayersThatAZoneMovesToAQueueAreAParty(t *testing.T) {
	w := newWorld(t)
	var friends, others []*netsim.Client
	for i := range 4 {
		friends = append(friends, w.play(fmt.Sprint("f", i), netsim.ClientOptions{}))
		others = append(others, w.play(fmt.Sprint("o", i), forTrios))
	}
	z := w.Zone("")
	w.log = nil
	_ = z.Move(tactus.Destination{Zone: trios.Zone()}, slices.Collect(z.Players())...)
	w.Run(sec)
	equal(t, "the first failure", w.log[0], "f0 cannot go to tactus/queue/trios: invalid")

	// The third never gets there.
	friends[2].Link.Cut(time.Hour)
	_ = z.Move(tactus.Destination{Zone: trios.Zone()}, slices.Collect(z.Players())[:3]...)
	w.Run(10 * sec)
	wantStatus(t, friends[0], tactus.Queued)
	w.Run(8 * sec)
	wantTogether(t, append(others, friends[:2]...)...)
	equal(t, "the friend's team", w.team(friends[0]), w.team(friends[1]))
}

func TestAPlayerKeepsItsPlaceIfAnotherFailsToTurnUp(t *testing.T) {
	w := newWorld(t)
	ada := w.play("ada 1500", forDuel)
	w.Run(20 * sec)
	found := false
	bob := w.play("bob 1800", forDuel)
	// Ada's gap reaches Bob just after his link has gone.
	w.Run(2 * sec)
	bob.Link.Cut(time.Hour)
	ada.Replica().OnQueue(func(s tactus.QueueStatus) { found = found || s.Found })
	w.Run(6 * sec)
	equal(t, "a match was found", found, true)
	wantStatus(t, ada, tactus.Queued)
	equal(t, "the zones", len(w.Zones()), 0)

	// Only the gap that Ada has waited for reaches Cat.
	wantTogether(t, ada, w.play("cat 1250", forDuel))
}

func TestASeatWhosePlayerNeverComesIsRefilledFirst(t *testing.T) {
	w := newWorld(t)
	ada := w.play("ada 1500", forDuel)
	w.Run(20 * sec)
	bob := w.join("bob 1500", forDuel)
	w.RunUntil(5*sec, func() bool { return len(w.Zones()) > 0 })
	bob.Link.Cut(time.Hour)
	w.Run(14 * sec)
	dan := w.play("dan 1050", forDuel)
	w.Run(2 * sec)
	// Dan has waited longer than Cat, and suits it as well, but Ada's match has waited longest.
	wantTogether(t, ada, w.play("cat 1120", forDuel))
	wantStatus(t, dan, tactus.Queued)
}

func TestAnEmptySeatIsRefilledUntilTheRoomClosesItsDoor(t *testing.T) {
	w := newWorld(t)
	ada, bob := w.play("ada", forDuel), w.play("bob", forDuel)
	team := w.team(bob)
	bob.Close()
	cat := w.play("cat", forDuel)
	wantTogether(t, ada, cat)
	equal(t, "the newcomer's team", w.team(cat), team)

	w.Zone(ada.Replica().Zone()).SetSeats(0)
	cat.Close()
	dan := w.play("dan", forDuel)
	w.Run(5 * sec)
	wantStatus(t, dan, tactus.Queued)
}

func TestAPlayerCancelsOrKeepsItsPlaceThroughAnOutageAndAReload(t *testing.T) {
	w := newWorld(t)
	ada, bob := w.play("ada 1000", forDuel), w.play("bob 2000", forDuel)
	bob.Close()
	ada.Link.Cut(15 * sec)
	w.Run(20 * sec)
	ada.Reload()
	cat := w.play("cat 2000", forDuel)
	w.Run(sec)
	wantStatus(t, cat, tactus.Queued)
	wantTogether(t, ada, w.play("dan 1200", forDuel))

	w.Restart(0)
	w.Run(2 * sec)
	wantTogether(t, cat, w.play("eve 2000", forDuel))
}

func TestAQueueWhoseRoomsFailToOpenKeepsItsPlayers(t *testing.T) {
	opened := 0
	w, err := netsim.New(tactus.Rules{Game: game, Open: func(*tactus.Zone) tactus.Match {
		opened++
		panic("no map")
	}}, netsim.Options{})
	if err != nil {
		t.Fatal(err)
	}
	ada := w.JoinWith("ada", usual, forDuel)
	w.JoinWith("bob", usual, forDuel)
	w.Run(10 * sec)
	wantStatus(t, ada, tactus.Queued)
	if opened < 2 || opened > 5 {
		t.Errorf("it has tried %d rooms in 10 s", opened)
	}
}

func (w *world) queueFiveForTrios() {
	for i := range 5 {
		w.join(fmt.Sprint("p", i, " 1000"), forTrios)
	}
	w.Run(10 * sec)
}

func TestAPartyThatAMoveHasMadeOutlastsTheQueuesRestart(t *testing.T) {
	for name, stop := range map[string]func(*netsim.World, string){"drain": (*netsim.World).Drain, "crash": (*netsim.World).Crash} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			// Alone, they would be far from everyone.
			ada, bob := w.play("ada 0", netsim.ClientOptions{}), w.play("bob 2000", netsim.ClientOptions{})
			_ = w.Zone("").Move(tactus.Destination{Zone: trios.Zone()}, w.player(ada), w.player(bob))
			w.Run(2 * sec)
			stop(w.World, trios.Zone())
			w.Run(5 * sec)
			w.queueFiveForTrios()
			wantTogether(t, ada, bob)
			equal(t, "the team", w.team(ada), w.team(bob))
		})
	}
}

func TestAnAccountThatQueuesAgainIsInThePartyThatItNamesNow(t *testing.T) {
	w := newWorld(t)
	w.play("ada 1000", inParty("typo", 2)).Link.Cut(time.Hour)
	ada, bob := w.play("ada 1000", inParty("foxes", 2)), w.play("bob 1000", inParty("foxes", 2))
	w.queueFiveForTrios()
	wantTogether(t, ada, bob)
}

func TestFriendsWhoGiveTheirPartyTwoSizesAreToldSo(t *testing.T) {
	w := newWorld(t)
	w.play("ada", inParty("foxes", 2))
	wantClosed(t, w.play("bob", inParty("foxes", 3)), tactus.CodeRefused, "its size as 2, and not 3")
}

func TestARoomThatWantsNoRefillsStillGetsItsMatch(t *testing.T) {
	w := newWorld(t, func(r *tactus.Rules, _ *netsim.Options) {
		open := r.Open
		r.Open = func(z *tactus.Zone) tactus.Match {
			z.SetSeats(0)
			return open(z)
		}
	})
	wantTogether(t, w.play("ada", forDuel), w.play("bob", forDuel))
}

func TestARoomIsNotRefilledWithOneWhoWasPutOutOfIt(t *testing.T) {
	w := newWorld(t)
	ada, bob := w.play("ada", forDuel), w.play("bob", forDuel)
	w.player(bob).Kick("cheating")
	w.Run(sec)
	wantStatus(t, w.play("bob", forDuel), tactus.Queued)
	wantTogether(t, ada, w.play("cat", forDuel))
}
