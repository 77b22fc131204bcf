//go:build !js

package transport

import (
	"sync"
	"time"
)

// backlog estimates what waits inside quic-go, which tells only how many bytes it
// has sent. Those include acknowledgements and resends, so the estimate errs low and
// always drains. The error does not build up, since the estimate stops at zero.
type backlog struct {
	mu      sync.Mutex
	waiting uint64
	sent    uint64    // the connection's total at the last look
	since   time.Time // when waiting was last 0
}

// add notes size bytes about to be handed over.
func (b *backlog) add(size int, sent uint64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.subtractSent(sent)
	if b.waiting == 0 {
		b.since = time.Now()
	}
	b.waiting += uint64(size)
}

// stale reports whether bytes have waited longer than handOverTime, which scheduling alone would not explain.
func (b *backlog) stale(sent uint64) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.subtractSent(sent)
	return b.waiting > 0 && time.Since(b.since) > handOverTime
}

func (b *backlog) subtractSent(sent uint64) {
	if sent > b.sent {
		b.waiting -= min(b.waiting, sent-b.sent)
		b.sent = sent
	}
}
