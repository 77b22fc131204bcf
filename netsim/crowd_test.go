package netsim_test

import (
	"math"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

type Speck struct {
	X, Y float64 `tactus:"lerp,step=0.01"`
}

var (
	swarm  = tactus.NewGame("swarm")
	midges = tactus.NewKind[Speck](swarm, "midge")
	stones = tactus.NewKind[Speck](swarm, "stone")
)

const swarmSize = 300

// A swarmMatch moves every midge at random in each tick, so all of them always want sending.
type swarmMatch struct{}

func (swarmMatch) Join(*tactus.Zone, *tactus.Player) error { return nil }

func (swarmMatch) Tick(z *tactus.Zone) {
	for _, m := range midges.All(z) {
		m.X += z.Rand().NormFloat64()
		m.Y += z.Rand().NormFloat64()
	}
}

// watchSwarm returns a client at the start of its report.
func watchSwarm(t *testing.T, budget int) (*netsim.World, *netsim.Client) {
	rules := tactus.Rules{Game: swarm, Settings: tactus.Settings{BytesPerSecond: budget}, Open: func(z *tactus.Zone) tactus.Match {
		for i := range swarmSize {
			midges.Spawn(z, Speck{X: float64(i)})
			stones.Spawn(z, Speck{Y: float64(i)})
		}
		return swarmMatch{}
	}}
	w, err := netsim.New(rules, netsim.Options{Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	c := w.Join("ada", netsim.Link{RTT: 40 * milli})
	w.Run(5 * time.Second)
	return w, c
}

func TestTheReportGivesWhatWasDeferredAndItsAge(t *testing.T) {
	w, c := watchSwarm(t, 0)
	w.Run(2 * time.Second)
	if r := c.Report(); r.Deferred != 0 || r.DeferredAge != 0 {
		t.Errorf("with no budget: %v", r)
	}

	w, c = watchSwarm(t, 6000)
	var frames, waiting int
	var waited time.Duration
	c.OnFrame(func(r *tactus.Replica) {
		frames++
		for id := range midges.View(r) {
			if age, _ := midges.Age(r, id); age > 0 {
				waiting++
				waited += age
			}
		}
	})
	w.Run(4 * time.Second)
	r := c.Report()
	deferred := float64(waiting) / float64(frames)
	age := waited / time.Duration(max(waiting, 1))
	if deferred < swarmSize/2 || math.Abs(r.Deferred-deferred) > 0.05*deferred || (r.DeferredAge-age).Abs() > age/10 {
		t.Errorf("the frames had %.1f midges waiting, %v old: %v", deferred, age, r)
	}
}

func TestBytesByKindAreThoseOfTheReportsTime(t *testing.T) {
	w, c := watchSwarm(t, 6000)
	check := func(when string) {
		t.Helper()
		before := midges.BytesSent(w.Zone(""))
		w.Run(4 * time.Second)
		sent := float64(midges.BytesSent(w.Zone("")) - before)
		got := c.BytesByKind()
		if sent == 0 || math.Abs(float64(got["midge"])-sent) > 0.05*sent {
			t.Errorf("%s: the zone sent %v bytes of midges, and the client has %v", when, sent, got)
		}
	}
	check("at first")
	if got := c.BytesByKind(); len(got) != 2 || got["stone"] > got["midge"]/100 {
		t.Errorf("the stones lie still, but the bytes are %v", got)
	}
	c.ResetReport()
	check("after a reset")
	c.ResetReport()
	c.Reload()
	check("after a reload")
}
