package farm

import (
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/netsim"
)

type visitor struct {
	*netsim.Client
	t *testing.T
	w *netsim.World
}

func newFarm(t *testing.T) *netsim.World {
	w, err := netsim.New(Rules(), netsim.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := w.Err(); err != nil {
			t.Error(err)
		}
	})
	return w
}

func visit(t *testing.T, w *netsim.World, account, zone string) visitor {
	v := visitor{w.JoinWith(account, netsim.Link{RTT: 80 * time.Millisecond}, netsim.ClientOptions{Zone: zone}), t, w}
	w.Run(2 * time.Second)
	return v
}

func (v visitor) farmer() Farmer {
	f, _ := farmers.ViewOf(v.Replica(), v.Replica().Entity())
	return f
}

// walk goes to a place, or as far as the portal takes the farmer out of the zone.
func (v visitor) walk(to Point) {
	for zone, steps := v.Replica().Zone(), 0; zone == v.Replica().Zone() && steps < 200; steps++ {
		dx, dy := to.X-v.farmer().X, to.Y-v.farmer().Y
		if math.Hypot(dx, dy) < 25 {
			break
		}
		_ = stick.Set(v.Replica(), Stick{dx / math.Hypot(dx, dy), dy / math.Hypot(dx, dy)})
		v.w.Run(50 * time.Millisecond)
	}
	_ = stick.Set(v.Replica(), Stick{})
	v.w.Run(2 * time.Second)
}

// ask returns as the reply arrives, and fails the test unless that is a refusal with these words, or with none a success.
func ask[Q any](v visitor, request *tactus.Request[Q, struct{}], q Q, refusal string) {
	v.t.Helper()
	err, answered := errors.New("no reply"), false
	request.Send(v.Replica(), q, func(_ struct{}, result error) { err, answered = result, true })
	v.w.RunUntil(5*time.Second, func() bool { return answered })
	if (err == nil) != (refusal == "") || err != nil && !strings.Contains(err.Error(), refusal) {
		v.t.Fatalf("the reply is %v, and should be %q", err, refusal)
	}
}

func firstPlot(z *tactus.Zone) (Chore, Point) {
	for id, plot := range plots.All(z) {
		return Chore{id}, Point{plot.X, plot.Y}
	}
	panic("the zone has no plots")
}

func TestCropsGrowWhileTheServerIsDown(t *testing.T) {
	w := newFarm(t)
	ada := visit(t, w, "ada", Field)
	var greeting Welcome
	welcome.On(ada.Replica(), func(w Welcome, _ tactus.Stamp[clock.Instant]) { greeting = w })
	chore, at := firstPlot(w.Zone(Field))
	ask(ada, tend, chore, "too far")
	ada.walk(at)
	ask(ada, tend, chore, "")
	w.Restart(3 * time.Hour)
	w.Run(3 * time.Second)

	if f := ada.farmer(); greeting.Away.Round(time.Minute) != 3*time.Hour || greeting.Ripened != 1 || f.Seeds != firstSeeds-1 {
		t.Errorf("after 3 hours the farmer is %+v, and is told %+v", f, greeting)
	}
	if s := sky.Get(ada.Replica()); s.Day != 31 || plots.Len(w.Zone(Field)) != 15 {
		t.Errorf("the sky is %+v, over %d plots", s, plots.Len(w.Zone(Field)))
	}
	ada.walk(at)
	ask(ada, tend, chore, "")
	ask(ada, tend, chore, "")
	ask(ada, tend, chore, "still growing")
	w.Run(time.Minute + time.Second)
	if plot, _ := plots.ViewOf(ada.Replica(), chore.Plot); plot.Stage != Ripe || ada.farmer().Pumpkins != 1 {
		t.Errorf("a minute after sowing again: %+v, %+v", plot, ada.farmer())
	}
}

func TestAWelcomeTellsOfTheWholeAbsenceAndOnlyOfThat(t *testing.T) {
	w := newFarm(t)
	ada := visit(t, w, "ada", Field)
	// comeBack loses the link for a time, as a closed tab does, and joins in a new client.
	comeBack := func(away time.Duration, ripened int) {
		t.Helper()
		ada.Link.Cut(time.Hour)
		w.Run(away)
		ada.Close()
		ada.Client = w.Join("ada", netsim.Link{})
		var greeting Welcome
		welcome.On(ada.Replica(), func(w Welcome, _ tactus.Stamp[clock.Instant]) { greeting = w })
		w.Run(2 * time.Second)
		if (greeting.Away-away).Abs() > time.Second/2 || greeting.Ripened != ripened {
			t.Errorf("after %v, in which %d ripened, the farmer is told %+v", away, ripened, greeting)
		}
	}
	chore, at := firstPlot(w.Zone(Field))
	ada.walk(at)
	ask(ada, tend, chore, "")
	comeBack(50*time.Second, 0)
	comeBack(50*time.Second, 1)
	comeBack(50*time.Second, 0)

	// A crop that ripened while the zone was closed is old news once it has been harvested.
	visit(t, w, "bob", Field)
	ada.walk(at)
	ask(ada, tend, chore, "")
	ask(ada, tend, chore, "")
	w.Restart(time.Hour)
	w.Run(3 * time.Second)
	ada.walk(at)
	ask(ada, tend, chore, "")
	comeBack(50*time.Second, 0)
}

func TestTheBagAndTheWellsCooldownFollowThePlayer(t *testing.T) {
	w := newFarm(t)
	ada := visit(t, w, "ada", Field)
	ask(ada, wish, struct{}{}, "too far")
	ada.walk(worlds[Field].Portal)
	ada.walk(worlds[Grove].Well)
	ask(ada, wish, struct{}{}, "")

	bob := visit(t, w, "bob", Grove)
	var playheads [2]time.Duration
	for i, v := range []visitor{ada, bob} {
		now, _ := v.Replica().ServerTime()
		playheads[i], _ = sky.Get(v.Replica()).Stars.Playhead(now)
	}
	if playheads[0] < time.Second || (playheads[0]-playheads[1]).Abs() > 20*time.Millisecond {
		t.Errorf("the playheads of the wisher and of a late joiner: %v", playheads)
	}

	w.Restart(10 * time.Minute)
	w.Run(3 * time.Second)
	ada.walk(worlds[Grove].Well)
	ask(ada, wish, struct{}{}, "not listening")
	ada.walk(worlds[Grove].Portal)
	now, _ := ada.Replica().Wall()
	if f := ada.farmer(); ada.Replica().Zone() != Field || f.Seeds != firstSeeds+wishSeeds || f.WishAt.Sub(now).Round(time.Minute) != 20*time.Minute {
		t.Errorf("in %q at %d the farmer is %+v", ada.Replica().Zone(), now, f)
	}
}

func TestNothingIsSentWhileNothingChanges(t *testing.T) {
	w := newFarm(t)
	ada := visit(t, w, "ada", Field)
	before := w.Zone(Field).Stats()
	w.Run(12 * time.Second)
	if after := w.Zone(Field).Stats(); after.Snapshots != before.Snapshots || after.Ticks-before.Ticks != 120 {
		t.Errorf("in 12 still seconds: %d snapshots, %d ticks", after.Snapshots-before.Snapshots, after.Ticks-before.Ticks)
	}
	w.Run(2 * time.Second)
	if hour := sky.Get(ada.Replica()).Hour; hour != firstHour+1 {
		t.Errorf("the next hour is %d", hour)
	}
}

func TestOtherZonesAreRefused(t *testing.T) {
	if err := visit(t, newFarm(t), "ada", "moon").Replica().Err(); err == nil || !strings.Contains(err.Error(), "two zones") {
		t.Errorf("joining the moon: %v", err)
	}
}
