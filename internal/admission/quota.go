package admission

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/storekey"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/store"
)

// recountEvery is how soon the quota learns of the zones that moves and other servers have added, and of those that an
// operator has deleted.
const recountEvery = time.Minute

// defaultSavedZones is low for a game that lets anyone name any zone.
func defaultSavedZones(checksNames bool) int {
	if checksNames {
		return 1_000_000
	}
	return 1000
}

// A zoneQuota keeps clients from adding zones to the store without bound.
type zoneQuota struct {
	store store.Store
	limit int

	// Zones end their reservations without the lock, which is held while the store is read.
	saved, reserved atomic.Int64
	refused         atomic.Uint64

	mu        sync.Mutex
	recountAt clock.Instant
}

// reserve takes room for one more zone, until release is called.
func (q *zoneQuota) reserve(ctx context.Context, now clock.Instant) *wire.Goodbye {
	q.mu.Lock()
	defer q.mu.Unlock()
	if now >= q.recountAt {
		saved, err := q.count(ctx)
		if err != nil {
			return storeFailing()
		}
		q.saved.Store(int64(saved))
		q.recountAt = now.Add(recountEvery)
	}
	if q.reserved.Load()+q.saved.Load() >= int64(q.limit) {
		q.refused.Add(1)
		return protocol.Final(protocol.CodeFull, "the server keeps %d saved zones, and has no room for a new one", q.limit)
	}
	q.reserved.Add(1)
	return nil
}

func (q *zoneQuota) release() { q.reserved.Add(-1) }

func (q *zoneQuota) noteSaved() { q.saved.Add(1) }

// count returns how many zones the store holds, up to the limit. A store lists deleted keys too, and it takes a read of each to tell,
// so they are left out only where that decides.
func (q *zoneQuota) count(ctx context.Context) (int, error) {
	keys, err := q.store.Keys(ctx, storekey.Zone)
	if err != nil || len(keys) < q.limit {
		return len(keys), err
	}
	saved := 0
	for _, key := range keys {
		record, err := q.store.Load(ctx, key)
		if err != nil {
			return 0, err
		}
		if len(record.Value) > 0 {
			saved++
		}
		if saved == q.limit {
			break
		}
	}
	return saved, nil
}

// A reservation is one zone's room in the quota. It may be ended more than once, and even before it has begun.
type reservation struct {
	quota *zoneQuota

	mu          sync.Mutex
	held, ended bool
}

func (r *reservation) begin(ctx context.Context, now clock.Instant) *wire.Goodbye {
	refusal := r.quota.reserve(ctx, now)
	if refusal != nil {
		return refusal
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ended {
		r.quota.release()
	} else {
		r.held = true
	}
	return nil
}

// end gives the room back. With used, the zone has been saved, and counts as that from now on.
func (r *reservation) end(used bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if used {
		r.quota.noteSaved()
	}
	if r.held {
		r.quota.release()
	}
	r.held = false
	r.ended = true
}
