package netsim

import (
	"fmt"
	"strings"
	"time"

	"github.com/tactus-netcode/tactus/internal/linkmodel"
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
func (l Link) Validate() error { return linkmodel.Params(l).Validate() }

type namedLink struct {
	name string
	link Link
}

func namedLinks() []namedLink {
	const ms, s = time.Millisecond, time.Second
	return []namedLink{
		{"lan", Link{RTT: ms, Jitter: ms / 10}},
		{"broadband", Link{RTT: 30 * ms, Jitter: ms, Loss: 0.001}},
		{"wifi", Link{RTT: 40 * ms, Jitter: 5 * ms, Loss: 0.01, Stall: 100 * ms, StallEvery: 10 * s}},
		{"mobile", Link{RTT: 90 * ms, Jitter: 12 * ms, Loss: 0.02, Burst: 3, Wander: 30 * ms}},
		{"satellite", Link{RTT: 600 * ms, Jitter: 10 * ms, Loss: 0.01}},
		{"awful", Link{
			RTT: 250 * ms, Jitter: 40 * ms, Loss: 0.1, Burst: 5, Duplicate: 0.01, Outage: s, OutageEvery: 30 * s,
		}},
	}
}

// Names lists the links that [Named] knows, from the best to the worst.
func Names() []string {
	var names []string
	for _, n := range namedLinks() {
		names = append(names, n.name)
	}
	return names
}

// Named returns a typical link. The name may be in any letter case.
//
//	name       RTT     Jitter  Loss
//	lan        1 ms    0.1 ms  none
//	broadband  30 ms   1 ms    0.1%
//	wifi       40 ms   5 ms    1%; a 100 ms stall about every 10 s
//	mobile     90 ms   12 ms   2% in bursts of about 3; the base wanders by 30 ms
//	satellite  600 ms  10 ms   1%
//	awful      250 ms  40 ms   10% in bursts of about 5; 1% duplicates; a 1 s outage about every 30 s
func Named(name string) (Link, error) {
	for _, n := range namedLinks() {
		if strings.EqualFold(n.name, strings.TrimSpace(name)) {
			return n.link, nil
		}
	}
	return Link{}, fmt.Errorf("no link is named %q: choose from %s", name, strings.Join(Names(), ", "))
}
