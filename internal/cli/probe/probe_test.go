package probe

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/internal/replica"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/netsim"
)

const ms = time.Millisecond

type dot struct{ X float64 }

var (
	game = tactus.NewGame("probed")
	dots = tactus.NewKind[dot](game, "dot")
	push = tactus.NewInput(game, "push", dots, func(*tactus.Step, *dot, struct{ On bool }) {})
	fly  = tactus.NewMovingKind(game, "drone", func(step *tactus.Step, d *dot) bool {
		d.X += step.DT()
		return true
	})
)

// A scene is a game, and how it is reached.
type scene struct {
	link            netsim.Link
	client          netsim.ClientOptions
	quiet, watching bool
	rate            int
}

func (s scene) start(t *testing.T) (*netsim.World, *netsim.Client, *Probe) {
	t.Helper()
	open := tactus.OnJoin(func(z *tactus.Zone, p *tactus.Player) error {
		if !s.watching {
			push.Control(p, dots.Spawn(z, dot{}))
		}
		if !s.quiet {
			fly.Spawn(z, dot{})
		}
		return nil
	})
	w, err := netsim.New(tactus.Rules{Game: game, Settings: tactus.Settings{Rate: s.rate}, Open: open}, netsim.Options{Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	c := w.JoinWith("", s.link, s.client)
	p := Attach(c.Replica())
	c.OnFrame(p.OnFrame)
	return w, c, p
}

func named(name string) netsim.Link {
	link, _ := netsim.Named(name)
	return link
}

func near(t *testing.T, what string, got, want, share float64) {
	t.Helper()
	if math.Abs(got-want) > share*want {
		t.Errorf("seed 1: %s is %.4g, want %.4g within %.0f%%", what, got, want, 100*share)
	}
}

func TestATraceReplaysTheLinkThatItRecorded(t *testing.T) {
	mobile := named("mobile")
	for name, s := range map[string]scene{
		"playing":            {link: mobile},
		"watching":           {link: mobile, watching: true},
		"quiet":              {link: mobile, quiet: true},
		"quiet and watching": {link: mobile, quiet: true, watching: true},
		"128 Hz":             {link: mobile, rate: 128, client: netsim.ClientOptions{FPS: 144}},
		"satellite":          {link: named("satellite")},
	} {
		t.Run(name, func(t *testing.T) {
			w, c, p := s.start(t)
			w.Run(3 * time.Minute)
			trace, err := p.Trace()
			if err != nil {
				t.Fatal(err)
			}
			again, replay, _ := scene{link: netsim.Link{Trace: trace}}.start(t)
			again.Run(trace.Period())
			truth := c.Report()
			live := p.Final()
			replayed := replay.Report()
			near(t, "the live round trip", live.RTT, millis(truth.RTT), 0.05)
			near(t, "the replayed round trip", millis(replayed.RTT), live.RTT, 0.05)
			near(t, "the live loss", (live.LossUp+live.LossDown)/2, truth.Loss, 0.3)
			near(t, "the replayed loss", replayed.Loss, truth.Loss, 0.3)
		})
	}
}

func TestLossIsToldFromDelayAndByDirection(t *testing.T) {
	for name, test := range map[string]struct {
		link             netsim.Link
		up, down, jitter float64
	}{
		"lost going up":   {netsim.Link{RTT: 80 * ms, UpLoss: 0.1}, 0.1, 0, 0},
		"lost going down": {netsim.Link{RTT: 80 * ms, DownLoss: 0.1}, 0, 0.1, 0},
		"overtaken":       {netsim.Link{RTT: 80 * ms, Jitter: 30 * ms}, 0, 0, 90},
		"held":            {netsim.Link{RTT: 80 * ms, Stall: 200 * ms, StallEvery: 10 * time.Second}, 0, 0, 0},
	} {
		w, _, p := scene{link: test.link}.start(t)
		w.Run(2 * time.Minute)
		r := p.Final()
		near(t, name+": loss up", r.LossUp, test.up, 0.15)
		near(t, name+": loss down", r.LossDown, test.down, 0.15)
		if math.Abs(r.Jitter-test.jitter) > 10 {
			t.Errorf("%s: jitter is %.1f ms, want %.0f", name, r.Jitter, test.jitter)
		}
	}
}

func TestTheCauseIsNamedAndNoOther(t *testing.T) {
	type fault func(*netsim.World, *netsim.Client)
	good := named("broadband")
	overload := func(w *netsim.World, _ *netsim.Client) { w.SetTickCost(60 * ms) }
	hitches := func(w *netsim.World, c *netsim.Client) {
		for range 8 {
			c.Stall(300 * ms)
			w.Run(time.Second)
		}
	}
	for name, test := range map[string]struct {
		scene
		fault
		want []string
	}{
		"healthy":                      {scene{link: good}, nil, nil},
		"at 30 frames":                 {scene{link: good, client: netsim.ClientOptions{FPS: 30}}, nil, nil},
		"quiet":                        {scene{link: good, quiet: true, watching: true}, nil, nil},
		"lossy":                        {scene{link: netsim.Link{RTT: 30 * ms, Loss: 0.08}}, nil, []string{"link"}},
		"unsteady":                     {scene{link: netsim.Link{RTT: 30 * ms, Jitter: 30 * ms}}, nil, []string{"link"}},
		"far":                          {scene{link: netsim.Link{RTT: 300 * ms}}, nil, []string{"link"}},
		"lossy on WebSocket":           {scene{link: netsim.Link{RTT: 80 * ms, Loss: 0.08}, client: netsim.ClientOptions{Transport: "websocket"}}, nil, []string{"link"}},
		"overloaded":                   {scene{link: good}, overload, []string{"server"}},
		"overloaded and far":           {scene{link: netsim.Link{RTT: 250 * ms}}, overload, []string{"server", "link"}},
		"stalled":                      {scene{link: good}, func(w *netsim.World, _ *netsim.Client) { w.Stall(2 * time.Second) }, []string{"server"}},
		"narrow":                       {scene{link: good}, func(_ *netsim.World, c *netsim.Client) { c.Link.Set(netsim.Link{Bandwidth: 2000}) }, []string{"link"}},
		"after an outage":              {scene{link: good}, func(_ *netsim.World, c *netsim.Client) { c.Link.Cut(1500 * ms) }, []string{"link"}},
		"after an outage on WebSocket": {scene{link: good, client: netsim.ClientOptions{Transport: "websocket"}}, func(_ *netsim.World, c *netsim.Client) { c.Link.Cut(1500 * ms) }, []string{"link"}},
		"at 8 frames":                  {scene{link: good, client: netsim.ClientOptions{FPS: 8}}, nil, []string{"frames"}},
		"hitching":                     {scene{link: good}, hitches, []string{"frames"}},
		"cut off":                      {scene{link: good}, func(_ *netsim.World, c *netsim.Client) { c.Link.Cut(time.Minute) }, []string{"silence"}},
		"reconnected":                  {scene{link: good}, func(_ *netsim.World, c *netsim.Client) { c.Link.Reset() }, nil},
	} {
		w, c, p := test.start(t)
		w.Run(10 * time.Second)
		if test.fault != nil {
			test.fault(w, c)
		}
		w.Run(3 * time.Second)
		var got []string
		report := p.Live()
		for _, f := range report.Findings {
			got = append(got, f.Cause)
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("seed 1, %s: want %v:\n%s", name, test.want, report.Table())
		}
	}
}

// stampLate returns a meter that sees a stalled zone as a stopped process, which reads its packets only once it runs.
func stampLate(r *replica.Replica) *Meter {
	m := new(Meter)
	r.AddTap(replica.Tap{
		Updating: func(out *wire.ClientEnvelope) { m.Updating(millis(r.Now()), out, r.Estimator().Stats()) },
		Received: func(in *wire.ServerEnvelope) {
			seen := *in
			seen.Pongs = slices.Clone(in.Pongs)
			for i := range seen.Pongs {
				pong := &seen.Pongs[i]
				if held := time.Duration(pong.HeldUs) * time.Microsecond; held > r.Stats().TickInterval+ms {
					read := wire.JoinTime(pong.ReceivedAtNetworkTimeMs, pong.ReceivedAtNetworkTimeNs).Add(held)
					pong.ReceivedAtNetworkTimeMs, pong.ReceivedAtNetworkTimeNs = wire.SplitTime(read)
					pong.HeldUs = 0
				}
			}
			m.Received(millis(r.Now()), &seen, r.Estimator().Stats())
		},
	})
	return m
}

func TestAStoppedServerIsToldFromACutLink(t *testing.T) {
	good := named("broadband")
	for name, s := range map[string]scene{
		"playing":   {link: good},
		"WebSocket": {link: good, client: netsim.ClientOptions{Transport: "websocket"}},
		"quiet":     {link: good, quiet: true},
		"watching":  {link: good, quiet: true, watching: true},
		"10 Hz":     {link: good, rate: 10},
		"128 Hz":    {link: good, rate: 128},
		"further":   {link: netsim.Link{RTT: 150 * ms, Jitter: 5 * ms}},
	} {
		for _, length := range []time.Duration{time.Second, 2 * time.Second, 5 * time.Second} {
			for _, cause := range []string{"server", "link"} {
				t.Run(fmt.Sprint(name, " ", cause, " ", length), func(t *testing.T) {
					w, c, p := s.start(t)
					m := stampLate(p.replica)
					w.Run(3 * time.Second)
					if cause == "server" {
						w.Stall(length)
					} else {
						c.Link.Cut(length)
					}
					w.Run(length)
					// No other cause may be named, even as the fault passes out of the window.
					var causes []string
					for range 30 {
						w.Run(500 * ms)
						now := millis(p.replica.Now())
						for _, f := range Diagnose(m.Read(now-Window, now, millis(c.Stats().TickInterval)), "probe") {
							if f.Cause != "silence" {
								causes = append(causes, f.Cause)
							}
						}
					}
					if got := slices.Compact(causes); !slices.Equal(got, []string{cause}) {
						t.Errorf("seed 1: the verdicts were %v", got)
					}
				})
			}
		}
	}
}

func TestNoTraceIsMadeOfNothing(t *testing.T) {
	if _, err := new(Meter).Trace(); err == nil {
		t.Error("an empty meter gave a trace")
	}
}
