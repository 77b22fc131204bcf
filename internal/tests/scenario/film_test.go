package scenario

import (
	"math"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/netsim"
	"github.com/tactus-netcode/tactus/stats"
)

// A picture is what one frame drew, beside the truth.
type picture struct {
	at, elapsed   time.Duration
	truth, render clock.NetworkTime
	// The steady rock and the player's ship, and their speeds since the last frame over their true ones.
	rock, ship           float64
	rockSpeed, shipSpeed float64
	stats                stats.Client
}

func (p picture) viewDelay() time.Duration { return p.truth.Sub(p.render) }

// A film is a client that holds its stick to the right and watches a rock fly by.
type film struct {
	*netsim.Client
	pictures []picture
}

func (s *stage) film(l netsim.Link, o netsim.ClientOptions) *film {
	rock := rocks.Spawn(s.zone, Rock{VX: speed})
	f := &film{Client: s.JoinWith("ada", l, o)}
	f.OnFrame(func(r *tactus.Replica) {
		set(r, Stick{DX: 1})
		render, ok := r.RenderTime()
		if !ok {
			return
		}
		seen, _ := rocks.ViewOf(r, rock)
		p := picture{at: s.Elapsed(), render: render, rock: seen.X, ship: drawn(f.Client).X, stats: r.Stats()}
		p.truth, _ = f.ServerTime()
		if n := len(f.pictures); n > 0 {
			last := f.pictures[n-1]
			p.elapsed = p.at - last.at
			p.rockSpeed, p.shipSpeed = (p.rock-last.rock)/p.elapsed.Seconds()/speed, (p.ship-last.ship)/p.elapsed.Seconds()/speed
		}
		f.pictures = append(f.pictures, p)
	})
	return f
}

// always fails at the first picture between two times that does not satisfy a claim, or if there is none.
func (f *film) always(t *testing.T, from, to time.Duration, claim string, holds func(picture) bool) {
	t.Helper()
	seen := false
	for _, p := range f.pictures {
		if p.at < from || p.at >= to {
			continue
		}
		seen = true
		if !holds(p) {
			t.Errorf("at %v it is not so that %s: %+v", p.at, claim, p)
			return
		}
	}
	if !seen {
		t.Errorf("no frame from %v to %v to show that %s", from, to, claim)
	}
}

// forever is after the end of any story.
const forever = time.Duration(math.MaxInt64)

func inRange(d, low, high time.Duration) bool { return d >= low && d <= high }

// flawless fails unless a report has frames and inputs, and nothing in it that a player could notice.
func flawless(t *testing.T, r netsim.Report) {
	t.Helper()
	if r.Frames == 0 || r.Inputs == 0 || r.BadFrames > 0 || r.LateInputs > 0 || r.ClockBoundHeld < 1 || r.Resets+r.Snaps+r.Corrections > 0 {
		t.Errorf("want a flawless run, got %v", r)
	}
}
