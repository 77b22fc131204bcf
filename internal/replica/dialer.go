package replica

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
)

const (
	firstBackoff   = 100 * time.Millisecond
	longestBackoff = 2 * time.Second
	defaultGiveUp  = 2 * time.Minute
	// joinPatience is how long a first join goes on while the server says that it is unavailable.
	joinPatience = 15 * time.Second
	// maxJoinRetries bounds the further attempts of a first join that has reason to expect a server.
	maxJoinRetries = 4
	// maxRedirects bounds those followed at once, one after another. Past it they count as a failed attempt.
	maxRedirects = 4
)

// A Dial is a connection that the driver is to make.
type Dial struct {
	URL string
	// WebSocket rules out WebTransport, which has opened and then carried nothing.
	WebSocket bool

	at      clock.Instant
	isSpare bool // it is made beside a connection that has fallen silent
}

// A dialer decides when and where to connect, and when to give up.
type dialer struct {
	url       string   // where the next attempt goes
	firstURL  string   // the game's own choice
	otherURLs []string // of the cluster's other servers
	// avoidWebTransport lasts from a fallback until a connection is lost, so that a move does not wait for it again.
	avoidWebTransport bool

	nextAt  clock.Instant // Never while dialling or connected
	current *Dial         // the one under way; there are never two

	// The attempts since the connection was lost, or the first join began.
	since               clock.Instant
	attempts, redirects int

	giveUpAfter time.Duration
	rand        *rand.Rand
}

func newDialer(o Options, now clock.Instant) dialer {
	return dialer{
		url:         o.URL,
		firstURL:    o.URL,
		nextAt:      now,
		since:       now,
		giveUpAfter: cmp.Or(o.GiveUpAfter, defaultGiveUp),
		rand:        rand.New(rand.NewPCG(o.Seed, 0)),
	}
}

func (d *dialer) start(now clock.Instant, webSocket, isSpare bool) Dial {
	d.cancelNext()
	d.current = &Dial{URL: d.url, WebSocket: webSocket || d.avoidWebTransport, at: now, isSpare: isSpare}
	return *d.current
}

// finish returns the dial that was under way. A driver that connects unasked is taken to have dialled just now.
func (d *dialer) finish(now clock.Instant) Dial {
	dial := Dial{URL: d.url, at: now}
	if d.current != nil {
		dial = *d.current
	}
	d.current = nil
	return dial
}

func (d *dialer) cancelNext() { d.nextAt = clock.Never }

func (d *dialer) welcomed(otherURLs []string) {
	d.attempts = 0
	d.redirects = 0
	d.otherURLs = slices.Clone(otherURLs)
}

// shouldRetry decides whether to connect again. A first join mostly does not, since its caller is waiting to hear why.
func (d *dialer) shouldRetry(now clock.Instant, why *wire.Goodbye, status Status, hasSeat bool) bool {
	waited := now.Sub(d.since)
	switch {
	case !why.Retry && why.Code != protocol.CodeUnavailable:
		return false
	case status.isJoined():
		return true
	case status == StatusReconnecting:
		return waited < d.giveUpAfter
	case why.Code == protocol.CodeUnavailable:
		return waited < min(d.giveUpAfter, joinPatience)
	case d.avoidWebTransport:
		return true
	}
	// A saved session is worth a few attempts. So is a redirect: its server may have died, and the one that sent the
	// client there will know better by now.
	wasRedirected := d.url != d.firstURL
	return (hasSeat || wasRedirected) && d.attempts < maxJoinRetries
}

// backOff plans the next attempt. The first to reconnect goes to the same server, and the rest round all that are known.
func (d *dialer) backOff(now clock.Instant, joining bool) {
	if d.attempts > 0 || joining {
		urls := append([]string{d.firstURL}, d.otherURLs...)
		d.url = urls[d.attempts%len(urls)]
	}
	backoff := min(firstBackoff<<min(d.attempts, 8), longestBackoff)
	d.nextAt = now.Add(time.Duration(float64(backoff) * (0.5 + d.rand.Float64())))
	d.attempts++
}

// redirect plans an attempt at once, to the same server if url is empty. It refuses one too many in a row.
func (d *dialer) redirect(now clock.Instant, url string) (ok bool) {
	d.redirects++
	if d.redirects > maxRedirects {
		d.redirects = 0
		return false
	}
	d.url = cmp.Or(url, d.url)
	d.nextAt = now
	return true
}
