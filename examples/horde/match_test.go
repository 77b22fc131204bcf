package horde

import (
	"maps"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

var link = netsim.Link{RTT: 60 * time.Millisecond, Jitter: 2 * time.Millisecond}

func newWorld(t *testing.T) *netsim.World {
	t.Helper()
	w, err := netsim.New(Rules(), netsim.Options{Seed: 1})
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

// join returns a client that has the whole crowd.
func join(t *testing.T, w *netsim.World) *netsim.Client {
	t.Helper()
	c := w.JoinWith("", link, netsim.ClientOptions{FPS: 30})
	if !w.RunUntil(5*time.Second, func() bool { return c.Replica().Loaded() == 1 }) {
		t.Fatalf("only %v of the crowd has arrived", c.Replica().Loaded())
	}
	return c
}

// ask returns the server's answer to a request for a budget.
func ask(t *testing.T, w *netsim.World, c *netsim.Client, budget int) (refusal error) {
	t.Helper()
	answered := false
	setBudget.Send(c.Replica(), Budget{BytesPerSecond: budget}, func(_ Budget, err error) {
		answered = true
		refusal = err
	})
	if !w.RunUntil(time.Second, func() bool { return answered }) {
		t.Fatal("no answer")
	}
	return refusal
}

// meanAge is that of the walkers whose distance from the player is in a range.
func meanAge(r *tactus.Replica, from, to float64) time.Duration {
	own, _ := visitors.ViewOf(r, r.Entity())
	var sum time.Duration
	var count int
	for id, p := range walkers.View(r) {
		if distance := math.Hypot(p.X-own.X, p.Y-own.Y); distance >= from && distance < to {
			age, _ := walkers.Age(r, id)
			sum += age
			count++
		}
	}
	return sum / time.Duration(count)
}

func TestEachPlayerGetsItsOwnBudgetAndWhatIsNearIsFreshest(t *testing.T) {
	w := newWorld(t)
	thrifty := join(t, w)
	usual := join(t, w)
	if err := ask(t, w, thrifty, 8000); err != nil {
		t.Fatal(err)
	}
	w.Run(2 * time.Second)
	thrifty.ResetReport()
	usual.ResetReport()
	w.Run(4 * time.Second)

	for budget, c := range map[uint64]*netsim.Client{8000: thrifty, defaultBudget: usual} {
		if rate := c.BytesByKind()["walker"] / 4; rate > budget || rate < budget*3/4 {
			t.Errorf("a budget of %d gave %d bytes of walkers a second", budget, rate)
		}
		near := meanAge(c.Replica(), 0, 10)
		far := meanAge(c.Replica(), 40, math.Inf(1))
		if near > far/2 || far == 0 {
			t.Errorf("at a budget of %d, near walkers are %v old, and far ones %v", budget, near, far)
		}
		if seen := len(maps.Collect(walkers.View(c.Replica()))); seen != crowdSize {
			t.Errorf("at a budget of %d the player sees %d walkers", budget, seen)
		}
	}
	if thrifty.Report().DeferredAge < 2*usual.Report().DeferredAge {
		t.Errorf("the smaller budget gave %v\nand the larger %v", thrifty.Report(), usual.Report())
	}
}

func TestABudgetOutsideTheSlidersRangeIsRefused(t *testing.T) {
	w := newWorld(t)
	c := join(t, w)
	for _, budget := range []int{-1, 0, minBudget - 1, maxBudget + 1} {
		if err := ask(t, w, c, budget); err == nil || !strings.Contains(err.Error(), "not in 4000 to 128000") {
			t.Errorf("%d: %v", budget, err)
		}
	}
	for _, budget := range []int{minBudget, maxBudget} {
		if err := ask(t, w, c, budget); err != nil {
			t.Errorf("%d: %v", budget, err)
		}
	}
}

func TestAPlayerRunsToTheEdgeUncorrectedOnTheSmallestBudget(t *testing.T) {
	w := newWorld(t)
	c := join(t, w)
	if err := ask(t, w, c, minBudget); err != nil {
		t.Fatal(err)
	}
	c.OnInput(func(r *tactus.Replica) { _ = stick.Set(r, Stick{DX: 1}) })
	w.Run(12 * time.Second)
	own := visitors.Get(w.Zone(""), c.Replica().Entity())
	if own.X != halfSide || c.Stats().Corrections != 0 {
		t.Errorf("the player is at %v, after %d corrections", *own, c.Stats().Corrections)
	}
}

func TestTheCrowdKeepsWalkingAndStaysSpreadOut(t *testing.T) {
	w := newWorld(t)
	z := w.Zone("")
	w.Run(25 * time.Second)
	before := map[tactus.ID]Person{}
	for id, p := range walkers.All(z) {
		before[id] = *p
	}
	w.Run(time.Second)

	var walking, central int
	for id, p := range walkers.All(z) {
		moved := math.Hypot(p.X-before[id].X, p.Y-before[id].Y)
		fromCentre := max(math.Abs(p.X), math.Abs(p.Y))
		if moved > 2 || fromCentre > halfSide {
			t.Fatalf("a walker went from %v to %v in a second", before[id], *p)
		}
		if moved > 0.5 {
			walking++
		}
		if fromCentre < halfSide/2 {
			central++
		}
	}
	if walking < crowdSize*3/4 || walking == crowdSize || central < crowdSize/5 || central > crowdSize/3 {
		t.Errorf("%d walkers are walking, and %d are in the central quarter", walking, central)
	}
}
