package transport

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/tactus-netcode/tactus/internal/budget"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// limits are what one end of a connection allows.
type limits struct {
	send, receive int           // the largest frames
	keep          int           // the largest read buffer that is kept between frames
	stall         time.Duration // how long waiting bytes may make no progress
	queued        *budget.Pool  // bounds what waits to be sent on all connections
	unfinished    *budget.Pool  // bounds the frames that are on their way in
}

var clientLimits = limits{send: MaxClientFrame, receive: wire.MaxServerFrame, keep: 128 << 10, stall: clientPatience}

var errUnfinished = fmt.Errorf("%w: the server has no room for the rest of its frame", ErrTooSlow)

func tooLarge(size uint64, limit int) error {
	return fmt.Errorf("%w: %d bytes, and the limit is %d", ErrTooLarge, size, limit)
}

// life is what both transports know of a connection: open, then ending with a cause, then gone.
type life struct {
	limits   limits
	dropped  atomic.Uint64
	cause    atomic.Pointer[error]
	gone     context.Context // done once nothing more will be written
	queued   account
	incoming frameBuffer
}

// begin counts the connection's memory against its limits until it is gone, and then empties its queues.
func (l *life) begin(abort func(error), queues ...*outbox) {
	l.queued.share = l.limits.queued.Open(func() { abort(ErrShed) })
	l.incoming.share = l.limits.unfinished.Open(func() { abort(errUnfinished) })
	context.AfterFunc(l.gone, func() {
		for _, queue := range queues {
			queue.discard()
		}
		l.queued.share.Close()
		l.incoming.share.Close()
	})
}

func (l *life) setLimits(lim limits) {
	l.limits = lim
	l.incoming = frameBuffer{keep: lim.keep, most: lim.receive}
}

// Charge implements [Charger].
func (l *life) Charge(bytes int) { l.queued.add(bytes) }

// end records why the connection is ending, unless a cause is already recorded. It reports whether this one is the first.
func (l *life) end(cause error) bool { return l.cause.CompareAndSwap(nil, &cause) }

func (l *life) ending() bool { return l.cause.Load() != nil }

func (l *life) why() error { return *l.cause.Load() }
