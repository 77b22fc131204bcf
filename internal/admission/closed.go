package admission

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/budget"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/internal/zone"
)

// closedZones answer the clients that were away when their zone ended.
type closedZones struct {
	life   time.Duration
	most   int // past it the oldest go
	queued *budget.Pool

	mu    sync.Mutex
	zones []*closedZone // oldest first
}

type closedZone struct {
	name     string
	until    clock.Instant
	share    *budget.Share
	sessions atomic.Pointer[zone.ClosedSessions] // nil once shed
}

func (c *closedZones) keep(now clock.Instant, sessions *zone.ClosedSessions) {
	if sessions == nil {
		return
	}
	z := &closedZone{name: sessions.Name(), until: now.Add(c.life)}
	z.sessions.Store(sessions)
	z.share = c.queued.Open(func() { z.sessions.Store(nil) })
	z.share.Set(sessions.Bytes())

	c.mu.Lock()
	defer c.mu.Unlock()
	c.zones = append(c.zones, z)
	c.trim(now)
}

func (c *closedZones) expire(now clock.Instant) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.trim(now)
}

func (c *closedZones) trim(now clock.Instant) {
	n := 0
	for n < len(c.zones) && (len(c.zones)-n > c.most || c.zones[n].until <= now) {
		c.zones[n].share.Close()
		n++
	}
	c.zones = slices.Delete(c.zones, 0, n)
}

// answer reports whether a hello is for one of the sessions. If so it has answered, and closed the connection.
func (c *closedZones) answer(now clock.Instant, name string, client Client, hello *wire.Hello, holds func(Sessions) bool) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.trim(now)
	for _, z := range c.zones {
		if sessions := z.sessions.Load(); z.name == name && sessions != nil && holds(sessions) {
			sessions.Answer(client.Conn, client.Route, hello)
			return true
		}
	}
	return false
}
