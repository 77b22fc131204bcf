package netsim

import (
	"fmt"
	"strings"
	"time"

	"github.com/tactus-netcode/tactus/linkspec"
)

// A Link describes the network between one client and its server. The zero Link is perfect. [linkspec.Link] explains
// its fields:
//
//	delay     RTT, Up, Down, Jitter, Wander
//	loss      Loss, UpLoss, DownLoss, Burst, Duplicate
//	pauses    Stall, StallEvery, Outage, OutageEvery
//	capacity  Bandwidth, Queue
//	replay    Trace
type Link = linkspec.Link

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
		{"thin", Link{RTT: 90 * ms, Jitter: 12 * ms, Loss: 0.02, Burst: 3, Wander: 30 * ms, Bandwidth: 500_000 / 8}},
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
//	thin       90 ms   12 ms   as mobile, and it carries only half a megabit a second each way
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
