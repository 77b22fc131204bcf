package snapshot

import (
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/budget"
)

const (
	// burst is how much of its rate a session can save up for a busy tick.
	burst = 100 * time.Millisecond
	// leastAllowance keeps a snapshot worth its header. Under a budget that does not cover it, ticks are skipped.
	leastAllowance = 256
	// firstAllowance is that of a snapshot which starts the view, or starts it again.
	firstAllowance = 32 << 10
	// headerBytes is a little over what a snapshot takes besides its entities and events.
	headerBytes = 96
)

// An allowance says how many bytes a session may be sent in a tick, by the game's budget and by what its link carries.
type allowance struct {
	link linkRate
	// budgeted and linked hold what has been sent and is not yet covered by the budget, and by the link's rate.
	budgeted, linked budget.Bucket
}

func saved(rate float64, m *Moment) float64 {
	return rate * max(burst, 2*m.Schedule.IntervalAt(m.Tick)).Seconds()
}

// isSpent reports whether the budget has nothing left. The link's rate never skips a tick, since it is only a guess.
func (a *allowance) isSpent(m *Moment, bytesPerSecond int) bool {
	rate := float64(bytesPerSecond)
	return rate > 0 && a.budgeted.Level(rate, m.Now) >= saved(rate, m)
}

// A room is a number of bytes in one snapshot. A view that fits in whole is sent as it is, which spares the session a
// tracker. Otherwise the tracker fills chosen, which is no larger.
type room struct{ whole, chosen int }

// bytes returns this tick's allowance, and whether the link has set it.
func (a *allowance) bytes(m *Moment, bytesPerSecond int) (r room, byLink bool) {
	most := saved(a.link.rate, m)
	level := a.linked.Level(a.link.rate, m.Now)
	if level > most {
		// What was urgent, and went over the rate, is not held against the rest for long.
		a.linked.Add(int(most - level))
	}
	whole := most - level
	chosen := whole
	if !a.link.hasBase() {
		// The first round trip becomes the base, so a choice, which would take all that is saved, must not lengthen it.
		chosen = a.link.rate*m.Schedule.IntervalAt(m.Tick).Seconds() - level
	}
	byLink = true
	if rate := float64(bytesPerSecond); rate > 0 {
		byBudget := saved(rate, m) - a.budgeted.Level(rate, m.Now)
		byLink = chosen <= byBudget
		whole = min(whole, byBudget)
		chosen = min(chosen, byBudget)
	}
	return room{whole: max(int(whole), leastAllowance), chosen: max(int(chosen), leastAllowance)}, byLink
}

func (a *allowance) spend(n, bytesPerSecond int) {
	a.linked.Add(n)
	a.link.now.sent += n
	if bytesPerSecond > 0 {
		a.budgeted.Add(n)
	}
}

func (a *allowance) connect(now clock.Instant) {
	a.link = newLinkRate(now)
	a.linked = budget.Bucket{}
}
