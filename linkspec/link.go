// Package linkspec describes a bad network: its delay and loss, or a recording of them.
//
// Package netsim plays a game over a [Link] in virtual time, and has these types under the same names, with typical
// links and a reader of traces. Package server passes real connections through one, and so needs no simulator.
package linkspec

import (
	"cmp"
	"fmt"
	"time"
)

const (
	// maxDuration bounds every length of time that describes a link, so that sums of them cannot overflow.
	maxDuration = 24 * time.Hour
	// maxBurst bounds the mean length of a loss burst, and with it the work of deciding one packet's fate.
	maxBurst = 1000
)

// A Link describes the network between one client and its server. The zero Link is perfect: it delivers everything
// at once. Up is towards the server. No duration may be over 24 hours.
type Link struct {
	// RTT is the base round trip. Each direction takes half.
	RTT time.Duration
	// Up and Down, where not zero, replace half of RTT as that direction's base delay.
	Up, Down time.Duration
	// Jitter is the mean of an exponentially distributed delay that is added to each packet apart, so packets can
	// overtake each other.
	Jitter time.Duration
	// Wander is the width of a band around the base round trip, in which it drifts over tens of seconds.
	Wander time.Duration

	// Loss is the share of packets lost in each direction, from 0 to 1.
	Loss float64
	// UpLoss and DownLoss, where not zero, replace Loss in that direction.
	UpLoss, DownLoss float64
	// Burst is the mean length of a run of losses, in packets at 30 a second, up to 1,000. A burst is a spell of
	// time, so it takes more packets from a faster sender. With zero, each packet is lost independently.
	Burst float64
	// Duplicate is the share of datagrams that arrive twice.
	Duplicate float64

	// Stall is how long packets are held, both ways, before they are released. It happens once in each StallEvery,
	// at a random moment.
	Stall, StallEvery time.Duration
	// Outage is how long every packet is lost, both ways. It happens once in each OutageEvery, at a random moment.
	Outage, OutageEvery time.Duration

	// Bandwidth limits each direction, in bytes a second, counting 60 bytes of headers a packet. Zero is no limit.
	Bandwidth int
	// Queue is the longest that a packet waits for Bandwidth; one that would wait longer is lost. Zero means 250 ms.
	Queue time.Duration

	// Trace replays recorded delays and losses, with no congestion window. Any other field that is set adds to
	// them: an RTT moves the server of a Wi-Fi recording further away.
	Trace *Trace
}

// Validate returns an error that names the first field that makes no sense, such as a negative delay or a loss
// above 1.
func (l Link) Validate() error {
	return cmp.Or(
		checkDuration("RTT", l.RTT), checkDuration("Up", l.Up), checkDuration("Down", l.Down),
		checkDuration("Jitter", l.Jitter), checkDuration("Wander", l.Wander), checkDuration("Queue", l.Queue),
		checkShare("Loss", l.Loss), checkShare("UpLoss", l.UpLoss), checkShare("DownLoss", l.DownLoss),
		checkShare("Duplicate", l.Duplicate),
		checkPeriodic("Stall", l.Stall, l.StallEvery), checkPeriodic("Outage", l.Outage, l.OutageEvery),
		check(l.Burst == 0 || l.Burst >= 1 && l.Burst <= maxBurst,
			"Burst is %v: want 0, or a mean of 1 to %d packets", l.Burst, maxBurst),
		check(l.Bandwidth >= 0, "Bandwidth is %d: want bytes a second, or 0 for no limit", l.Bandwidth),
		check(l.Trace == nil || l.Trace.period > 0, "Trace has no rows: get one from netsim.ReadTrace or NewTrace"),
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

func checkPeriodic(name string, length, every time.Duration) error {
	return cmp.Or(checkDuration(name, length), checkDuration(name+"Every", every),
		check(length == 0 || length < every, "%sEvery is %v: want more than %s, which is %v", name, every, name, length))
}
