package arena

import (
	"math"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
)

func TestBeamHitsAMovingShipWhereItIsDrawn(t *testing.T) {
	w, ada, bob := duel(t)
	ada.target, ada.stick.Beam = bob, true
	for turn := range 40 {
		bob.ship().HP, bob.stick.DY = fullHP, float64(1-2*((turn+1)/2%2))
		w.Run(400 * time.Millisecond)
	}
	ada.stick.Beam = false
	w.Run(time.Second)

	elsewhere := 0
	for _, r := range ada.rewinds {
		if math.Hypot(r.LiveX-r.X, r.LiveY-r.Y) > shipRadius {
			elsewhere++
		}
	}
	if fired := len(ada.rewinds); fired < 35 || len(ada.hits) != fired || elsewhere < fired/2 {
		t.Errorf("of %d shots %d hit, and %d needed the rewind", fired, len(ada.hits), elsewhere)
	}
	if len(bob.rewinds) > 0 {
		t.Error("the target was sent the shooter's rewinds")
	}
}

func TestBeamStopsAtTheFirstThingInItsWay(t *testing.T) {
	w, ada, bob := duel(t)
	cy := w.join()
	cy.place(550, 510)
	w.Run(shieldTime)
	ada.target, ada.stick.Beam = bob, true
	w.until("the ship in front is hit", time.Second, func() bool { return cy.ship().HP < fullHP })

	cy.place(160, 160)
	bob.place(1030, 500) // behind the block in the middle
	ada.stick.Beam = false
	w.Run(time.Second)
	ada.stick.Beam = true
	w.Run(2 * time.Second)
	if hp := bob.ship().HP; hp != fullHP {
		t.Errorf("a ship behind another, and then behind a wall, has %d HP", hp)
	}
}

func TestKillScoresAndTheVictimRespawnsShielded(t *testing.T) {
	w, ada, bob := duel(t)
	ada.target, ada.stick.Beam = bob, true
	w.until("the victim hears of the kill", 3*time.Second, func() bool { return len(bob.kills) > 0 })
	want := Kill{By: ada.ship().Pilot, Victim: bob.ship().Pilot, Ship: bob.id(), Weapon: "beam"}
	if bob.kills[0] != want || ada.ship().Score != 1 {
		t.Errorf("got %+v and a score of %d, want %+v and 1", bob.kills, ada.ship().Score, want)
	}

	wreck := ada.sees(bob)
	w.until("the wreck moves", 2*wreckTime, func() bool { return ada.sees(bob).X != wreck.X })
	if seen, pad := ada.sees(bob), bob.ship(); math.Hypot(seen.X-pad.X, seen.Y-pad.Y) > 0.1 || seen.HP != fullHP {
		t.Errorf("drawn as %+v on its way to %v, %v", seen, pad.X, pad.Y)
	}

	bob.place(660, 500)
	w.Run(shieldTime * 3 / 4)
	if hp := bob.ship().HP; hp != fullHP {
		t.Errorf("%d HP under the shield", hp)
	}
	w.until("the shield is down", shieldTime, func() bool { return bob.ship().HP < fullHP })
}

func TestBoltShowsAtOnceAndHitsOffAWall(t *testing.T) {
	w, ada, bob := duel(t)
	bob.place(200, 500)
	ada.place(600, 500)
	w.Run(time.Second)
	var story []tactus.Why
	bolts.OnChange(ada.Replica(), func(c tactus.Change, _ Bolt) { story = append(story, c.Why) })

	ada.stick = Stick{Bolt: true} // away from the target, at the block in the middle
	w.until("the bolt shows", 70*time.Millisecond, func() bool { return len(story) > 0 })
	if bolts.Len(w.Zone("")) > 0 {
		t.Error("the bolt waited for the server")
	}
	ada.stick.Bolt = false
	w.Run(2 * time.Second)
	if hp := bob.ship().HP; hp != fullHP-boltWeapon.damage || ada.ship().HP != fullHP {
		t.Errorf("the target has %d HP and the shooter %d", hp, ada.ship().HP)
	}
	if len(story) != 3 || story[0] != tactus.Predicted || story[1] != tactus.Confirmed || story[2] != tactus.Despawned {
		t.Errorf("the bolt was %v", story)
	}
}
