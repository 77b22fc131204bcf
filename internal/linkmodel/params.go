package linkmodel

import (
	"cmp"
	"fmt"
	"time"
)

const (
	// maxDuration bounds every length of time that describes a link, so that sums of them cannot overflow.
	maxDuration = 24 * time.Hour
	// maxBurst bounds the mean length of a loss burst, and with it the work of deciding one packet's fate.
	maxBurst     = 1000
	defaultQueue = 250 * time.Millisecond
)

// Params describes a link. It has the fields of netsim.Link, where they are documented, so each converts to the
// other: link.Params(l).
type Params struct {
	RTT                 time.Duration
	Up, Down            time.Duration
	Jitter              time.Duration
	Wander              time.Duration
	Loss                float64
	UpLoss, DownLoss    float64
	Burst               float64
	Duplicate           float64
	Stall, StallEvery   time.Duration
	Outage, OutageEvery time.Duration
	Bandwidth           int
	Queue               time.Duration
	Trace               *Trace
}

// Validate names the first field that makes no sense.
func (p Params) Validate() error {
	return cmp.Or(
		checkDuration("RTT", p.RTT), checkDuration("Up", p.Up), checkDuration("Down", p.Down),
		checkDuration("Jitter", p.Jitter), checkDuration("Wander", p.Wander), checkDuration("Queue", p.Queue),
		checkShare("Loss", p.Loss), checkShare("UpLoss", p.UpLoss), checkShare("DownLoss", p.DownLoss),
		checkShare("Duplicate", p.Duplicate),
		checkSpell("Stall", p.Stall, p.StallEvery), checkSpell("Outage", p.Outage, p.OutageEvery),
		check(p.Burst == 0 || p.Burst >= 1 && p.Burst <= maxBurst,
			"Burst is %v: want 0, or a mean of 1 to %d packets", p.Burst, maxBurst),
		check(p.Bandwidth >= 0, "Bandwidth is %d: want bytes a second, or 0 for no limit", p.Bandwidth),
		check(p.Trace == nil || p.Trace.period > 0, "Trace has no rows: get one from ReadTrace or NewTrace"),
	)
}

func check(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return fmt.Errorf("link: "+format, args...)
}

func checkDuration(name string, d time.Duration) error {
	return check(d >= 0 && d <= maxDuration, "%s is %v: want 0 to %v", name, d, maxDuration)
}

func checkShare(name string, share float64) error {
	return check(share >= 0 && share <= 1, "%s is %v: want a share from 0 to 1, such as 0.05 for 5%%", name, share)
}

func checkSpell(name string, length, every time.Duration) error {
	return cmp.Or(checkDuration(name, length), checkDuration(name+"Every", every),
		check(length == 0 || length < every, "%sEvery is %v: want more than %s, which is %v", name, every, name, length))
}
