package server

import (
	"slices"
	"sync"
	"time"

	"github.com/tactus-netcode/tactus/internal/engine"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// remains answer the clients that were away when their zone ended.
type remains struct {
	life time.Duration
	most int // past it the oldest go

	mu   sync.Mutex
	kept []*remnant // oldest first
}

type remnant struct {
	*engine.Remains
	expiry *time.Timer
}

func (r *remains) keep(of *engine.Remains) {
	if of == nil {
		return
	}
	rest := &remnant{Remains: of}
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.kept) == r.most {
		r.kept[0].expiry.Stop()
		r.kept = slices.Delete(r.kept, 0, 1)
	}
	r.kept = append(r.kept, rest)
	rest.expiry = time.AfterFunc(r.life, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.kept = slices.DeleteFunc(r.kept, func(o *remnant) bool { return o == rest })
	})
}

func (r *remains) answer(c *connection, zone string, hello *wire.Hello) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.ContainsFunc(r.kept, func(rest *remnant) bool { return rest.Name() == zone && rest.Answer(c.conn, c.carriage(), hello) })
}
