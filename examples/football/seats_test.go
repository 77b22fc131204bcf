package football

import (
	"slices"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus/netsim"
)

// humans counts the discs that humans steer, by team.
func (w world) humans() (count [2]int) {
	w.t.Helper()
	if n := discs.Len(w.Zone("")); n != 2*teamSize {
		w.t.Fatalf("there are %d discs", n)
	}
	for _, d := range discs.All(w.Zone("")) {
		if !d.Bot {
			count[d.Team]++
		}
	}
	return count
}

func TestHumansTakeTheBotsSeatsEvenlyAndGiveThemBack(t *testing.T) {
	w := newWorld(t, Rules(teamSize), 1)
	var players []*player
	for _, want := range [][2]int{{1, 0}, {1, 1}, {2, 1}, {2, 2}} {
		players = append(players, w.join())
		if got := w.humans(); got != want {
			t.Errorf("%d players are split %v", len(players), got)
		}
	}
	players[0].Close()
	players[2].Close()
	w.until("bots have Blue's seats", 3*time.Second, func() bool { return w.humans() == [2]int{0, 2} })
	w.join()
	w.join()
	if got := w.humans(); got != [2]int{2, 2} {
		t.Errorf("the newcomers made it %v", got)
	}
}

func TestABotStandsInForAHiddenTab(t *testing.T) {
	const hidden = 8 * time.Second
	for name, hide := range map[string]func(world) *player{
		"in play": func(w world) *player {
			p := w.join()
			w.Run(time.Second)
			p.Hide(hidden)
			return p
		},
		"from the start": func(w world) *player {
			p := w.open(netsim.ClientOptions{})
			w.until("it has joined", 3*time.Second, func() bool { return len(slices.Collect(w.Zone("").Players())) > 0 })
			p.Hide(hidden)
			return p
		},
		"and then reloaded": func(w world) *player {
			p := w.join()
			p.Hide(hidden)
			w.Run(2 * quietAfter)
			p.Reload()
			p.Hide(hidden)
			return p
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, Rules(teamSize), 1)
			ada := hide(w)
			w.Run(2 * quietAfter)
			var hers *Disc
			for _, d := range discs.All(w.Zone("")) {
				if d.Player != 0 {
					hers = d
				}
			}
			if hers == nil || !hers.Bot {
				t.Fatalf("her disc is %+v", hers)
			}
			w.until("the bot runs", 3*time.Second, func() bool { return hers.Body.Vel.length() > 100 })
			w.until("she has it back", hidden, func() bool { return ada.disc() == hers && !hers.Bot })
		})
	}
}

func TestAPlayerGetsTheTeamThatItPickedWhileThatHasASeat(t *testing.T) {
	w := newWorld(t, Rules(teamSize), 1)
	orange := netsim.ClientOptions{JoinData: entrants.With(Entrant{Team: Orange, Picked: true})}
	for n, want := range []Team{Orange, Orange, Orange, Blue, Blue, Blue} {
		if got := w.joinWith(orange).disc().Team; got != want {
			t.Errorf("player %d is in team %d", n, got)
		}
	}
}

func TestWithNoBotsADiscComesAndGoesWithItsPlayer(t *testing.T) {
	w, ada := alone(t)
	seen := func() (n int) {
		for range discs.View(ada.Replica()) {
			n++
		}
		return n
	}
	bob := w.join()
	w.until("there are two discs", time.Second, func() bool { return seen() == 2 })
	bob.Close()
	w.until("there is one", 3*time.Second, func() bool { return seen() == 1 })
}
