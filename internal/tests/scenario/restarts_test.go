package scenario

import (
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

// setbacks are the ways in which a server comes to give up on the snapshots in flight.
var setbacks = map[string]func(*netsim.Client){
	"a reset": func(c *netsim.Client) { c.Link.Reset() },
	"a cut":   func(c *netsim.Client) { c.Link.Cut(2500 * ms) },
	"a stall": func(c *netsim.Client) { c.Stall(2500 * ms) },
}

func TestASetbackWhileLoadingTakesNoEntityAway(t *testing.T) {
	for name, setback := range setbacks {
		for _, after := range []time.Duration{700 * ms, 2700 * ms, 3500 * ms} {
			w := newTown(t, tactus.Settings{Rate: 20}, netsim.Options{}, 6000)
			w.resting = true
			for range 60 {
				w.notices.Spawn(w.zone, Notice{Text: randomText(w.zone.Rand(), 9000)})
			}
			ada := w.JoinWith("ada", netsim.Link{RTT: 200 * ms}, netsim.ClientOptions{FPS: 10})
			changes := 0
			w.citizens.OnChange(ada.Replica(), func(tactus.Change, Citizen) { changes++ })
			w.notices.OnChange(ada.Replica(), func(tactus.Change, Notice) { changes++ })
			w.Run(after)
			setback(ada)
			w.Run(12 * sec)
			if changes != 6060 || count(w.notices, ada) != 60 {
				t.Errorf("%s after %v: %d changes, and %d notices", name, after, changes, count(w.notices, ada))
			}
		}
	}
}

func TestAValueNeverGoesBackAfterASetback(t *testing.T) {
	// The smaller crowds fit until they change their names, which is while the client is away.
	for citizens, renameAfter := range map[int]time.Duration{200: 250 * ms, 210: 2400 * ms, 5000: 0} {
		for name, setback := range setbacks {
			w := newTown(t, tactus.Settings{}, netsim.Options{}, citizens)
			w.onTick = func(z *tactus.Zone) {
				for _, c := range w.citizens.All(z) {
					c.Mood++
				}
			}
			ada := w.JoinWith("ada", netsim.Link{RTT: 200 * ms}, netsim.ClientOptions{FPS: 10})
			moods := map[tactus.ID]int{}
			falls := 0
			ada.OnFrame(func(r *tactus.Replica) {
				for id, c := range w.citizens.View(r) {
					if c.Mood < moods[id] {
						falls++
					}
					moods[id] = c.Mood
				}
			})
			w.Run(4 * sec)
			setback(ada)
			w.Run(renameAfter)
			for id, c := range w.citizens.All(w.zone) {
				if id < 200 {
					c.Name = randomText(w.zone.Rand(), 250)
				}
			}
			w.Run(4 * sec)
			if falls > 0 || len(moods) < citizens {
				t.Errorf("%d citizens and %s: a mood fell %d times, among %d", citizens, name, falls, len(moods))
			}
		}
	}
}

func TestAReconnectKeepsWhatHasComeOfALargeValue(t *testing.T) {
	for _, transport := range transports {
		w := newTown(t, tactus.Settings{}, netsim.Options{}, 10)
		text := randomText(w.zone.Rand(), 900_000)
		w.charter.Get(w.zone).Text = text
		ada := w.JoinWith("ada", megabit, netsim.ClientOptions{FPS: 10, Transport: transport})
		for range 4 {
			w.Run(4 * sec)
			ada.Link.Reset()
		}
		w.Run(4 * sec)
		if ada.Replica().Status() != tactus.Playing || w.charter.Get(ada.Replica()).Text != text || ada.Stats().BytesIn > 1_000_000 {
			t.Errorf("%s: it is %s after %d bytes", transport, ada.Replica().Status(), ada.Stats().BytesIn)
		}
	}
}
