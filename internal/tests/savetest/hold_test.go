package savetest

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus/internal/handle"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/keylock"
	"github.com/tactus-netcode/tactus/internal/zone"
	"github.com/tactus-netcode/tactus/netsim"
)

// A lease is a table of one claim, which the test grants and takes away.
type lease struct {
	keylock.Holder
	released int
}

func (l *lease) Acquire(_ string, h keylock.Holder) func() {
	l.Holder = h
	return func() { l.released++ }
}

// leased opens a zone on a host with no wall clock. Run lets a second pass.
func leased(t *testing.T, d *disk, l *lease) (z *zone.Zone, run func()) {
	rules, err := zone.RulesOf(tactus.Rules{Game: game, Open: func(*tactus.Zone) tactus.Match { return new(grove) }})
	check(t, err)
	z = zone.New(rules, zone.Host{Name: "a", Secret: func() []byte { return nil }, Saves: &zone.Saves{
		Store: d, Locks: l, Wake: func() {}, Go: func(work func(context.Context)) { work(t.Context()) },
	}})
	var now clock.Instant
	return z, func() {
		for range 100 {
			now = now.Add(10 * time.Millisecond)
			z.Step(now)
			z.Flush(now)
		}
	}
}

func TestAZoneThatLosesItsLeaseWritesNoMore(t *testing.T) {
	d, l := new(disk), new(lease)
	z, run := leased(t, d, l)
	run()
	equal(t, "loading before the grant", z.Loading(), true)
	l.Granted()
	run()
	lost, result := errors.New("the lease ran out"), errPending
	d.fail, sky.Get(handle.Cast[tactus.Zone](z)).Rain = errors.New("timed out"), 1
	z.Commit(func(err error) { result = err })
	run()

	l.Lost(lost)
	d.fail, d.tries = nil, nil
	run()
	equal(t, "the commit is told why", errors.Is(result, lost), true)
	equal(t, "its outcome is unknown", errors.Is(result, tactus.ErrOutcomeUnknown), true)
	equal(t, "writes since", len(d.tries), 0)
	equal(t, "done", z.Done(), true)
	equal(t, "releases", l.released, 1)
}

func TestAHostWithNoWallClockCreditsNoAbsence(t *testing.T) {
	d, l := new(disk), new(lease)
	z, run := leased(t, d, l)
	l.Granted()
	run()
	z.Drain(0)
	run()

	g := newGrove(t, func(_ *tactus.Rules, o *netsim.Options) { o.Store = d })
	equal(t, "timeline", g.Zone("a").Timeline(), z.Timeline())
	equal(t, "absences", fmt.Sprint(g.absences), "[0s]")
}
