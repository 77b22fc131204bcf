package transport

import "time"

const (
	// readInterval is the time between two reads of a busy UDP socket. A packet waits half of it, on average.
	readInterval = 3 * time.Millisecond
	// A socket is busy while such reads would each find minPacketsPerRead, as judged over each paceWindow.
	minPacketsPerRead = 3
	paceWindow        = 200 * time.Millisecond
)

// A readPace tells whether so many packets come that it pays to read them together.
type readPace struct {
	isBusy  bool
	since   time.Time
	packets int
}

func (p *readPace) count(now time.Time, packets int) {
	p.packets += packets
	if elapsed := now.Sub(p.since); elapsed >= paceWindow {
		p.isBusy = time.Duration(p.packets/minPacketsPerRead)*readInterval >= elapsed
		p.since = now
		p.packets = 0
	}
}
