package scenario

import (
	"maps"
	"testing"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

// countChanges counts, from now on, why citizens appear to a client and disappear.
func (w *town) countChanges(c *netsim.Client) map[tactus.Why]int {
	counts := map[tactus.Why]int{}
	w.citizens.OnChange(c.Replica(), func(change tactus.Change, _ Citizen) { counts[change.Why]++ })
	return counts
}

func TestAnEntityThatIsHiddenBrieflyInACrowdEntersAgain(t *testing.T) {
	w := newTown(t, tactus.Settings{BytesPerSecond: 16_000}, netsim.Options{}, 1000)
	spy := w.citizens.Spawn(w.zone, Citizen{X: 1})
	hidden := false
	w.citizens.VisibleIf(w.zone, func(_ *tactus.Player, id tactus.ID, _ *Citizen) bool { return !hidden || id != spy })
	ada := w.Join("ada", netsim.Link{RTT: 150 * ms})
	w.Run(3 * sec)
	got := w.countChanges(ada)
	for range 5 {
		hidden = true
		w.Run(70 * ms)
		hidden = false
		w.Run(500 * ms)
	}
	if !maps.Equal(got, map[tactus.Why]int{tactus.Left: 5, tactus.Entered: 5}) || ada.Stats().Deferred == 0 {
		t.Errorf("the changes were %v, with %d deferred", got, ada.Stats().Deferred)
	}
}

func TestEntitiesEnterWhenTheRadiusOfAStillViewIsLifted(t *testing.T) {
	const citizens = 50
	w := newTown(t, tactus.Settings{ViewRadius: 5}, netsim.Options{}, citizens)
	w.resting = true
	ada := w.Join("ada", usual)
	w.Run(3 * sec)
	outside := citizens - count(w.citizens, ada)
	got := w.countChanges(ada)
	w.players["ada"].SetViewRadius(0)
	w.Run(sec)
	if !maps.Equal(got, map[tactus.Why]int{tactus.Entered: outside}) {
		t.Errorf("%d were out of view, and the changes were %v", outside, got)
	}
}
