package arena

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/netsim"
)

func TestShipsFlyButCannotFireInTheCountdown(t *testing.T) {
	w := newWorld(t, nil)
	ada, bob := w.join(), w.join()
	start := round.Get(w.Zone("")).Start
	if got := round.Get(bob.Replica()).Start; got != start || start.StartedAt <= w.Zone("").Now() {
		t.Fatalf("the later player counts down to %+v, and the zone to %+v", got, start)
	}
	from := ada.ship().X
	ada.stick = Stick{DX: -1, Beam: true, Bolt: true}
	w.until("the countdown is nearly over", firstCountdown, func() bool {
		return start.StartedAt.Sub(w.Zone("").Now()) < 50*time.Millisecond
	})
	if s := ada.ship(); s.X > from-100 || s.BeamAt != 0 || s.BoltAt != 0 {
		t.Errorf("from x = %v, the countdown left %+v", from, s)
	}
	w.until("the weapons fire", time.Second, func() bool { return ada.ship().BeamAt != 0 && ada.ship().BoltAt != 0 })
}

func TestRoundEndsWithAWinnerAndTheNextStartsLevel(t *testing.T) {
	w, ada, bob := duel(t)
	ada.ship().Score, bob.ship().Score = 2, 3
	first := round.Get(w.Zone("")).Start
	w.until("the round is over", roundLength, func() bool { return round.Get(ada.Replica()).Start != first })
	if got := round.Get(ada.Replica()).Winner; got != bob.ship().Pilot || ada.sees(bob).Score != 3 {
		t.Errorf("%+v won, and the best score shows as %d", got, ada.sees(bob).Score)
	}
	w.Run(intermission)
	if ada.ship().Score != 0 || bob.ship().Score != 0 {
		t.Error("scores were carried into the next round")
	}
	ada.ship().Score, bob.ship().Score = 1, 1
	if got := leader(w.Zone("")); got != (Pilot{}) {
		t.Errorf("%+v leads a draw", got)
	}
}

func TestDashKeepsItsCooldownWithNoCorrection(t *testing.T) {
	w, ada, _ := duel(t)
	ada.ResetReport()
	var ready []clock.NetworkTime
	for turn := range 300 {
		heading := float64(turn / 10)
		ada.stick = Stick{DX: math.Cos(heading), DY: math.Sin(heading), Dash: true}
		w.Run(50 * time.Millisecond)
		s := ada.ship()
		ready = append(ready, s.DashAt)
		if floor.blocks(s.X, s.Y) {
			t.Fatalf("in a wall at %v, %v", s.X, s.Y)
		}
	}
	if dashes := len(slices.Compact(ready[10:])); dashes != 9 || ada.Report().Corrections > 0 {
		t.Errorf("%d dashes in 15 s, want 9: %v", dashes, ada.Report())
	}
}

func TestReloadIsTheSameShipWithItsScore(t *testing.T) {
	w, ada, _ := duel(t)
	id := ada.id()
	ada.ship().Score = 4
	ada.Reload()
	w.Run(2 * time.Second)
	if s := ada.sees(ada); ada.id() != id || s.Score != 4 || s.Away || ships.Len(w.Zone("")) != 2 {
		t.Errorf("ship %d came back as %d: %+v", id, ada.id(), s)
	}
}

func TestPadsHaveRoomAllRound(t *testing.T) {
	for _, pad := range pads {
		for degrees := range 360 {
			if room := rayFrom(pad.x, pad.y, float64(degrees)*math.Pi/180).reach(&floor); room < 150 {
				t.Fatalf("pad %v has a wall %.0f away at %d°", pad, room, degrees)
			}
		}
	}
}

func TestBotsFight(t *testing.T) {
	w := newWorld(t, nil)
	for n := range 3 {
		bot := NewBot(n)
		w.JoinWith("", badLink, netsim.ClientOptions{JoinData: bot.JoinData()}).OnInput(bot.Frame)
	}
	w.Run(time.Minute)
	for _, s := range ships.All(w.Zone("")) {
		t.Logf("%s: %d", s.Pilot.Name, s.Score)
		if s.Score == 0 || !s.Pilot.Bot {
			t.Errorf("after a minute: %+v", s)
		}
	}
}

func TestACorrectionsSizeIsHowFarTheShipMoved(t *testing.T) {
	w, ada, _ := duel(t)
	ada.ResetReport()
	ada.ship().X += 3
	ada.ship().Y += 4
	w.Run(time.Second)
	if got := ada.Report(); got.Corrections != 1 || math.Abs(got.LargestCorrection-5) > 0.01 {
		t.Errorf("a move of 5 px gives %v", got)
	}
}
