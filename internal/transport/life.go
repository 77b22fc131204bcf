package transport

import (
	"bytes"
	"context"
	"fmt"
	"sync/atomic"
)

// limits are the largest frames that one end sends and receives.
type limits struct{ send, receive int }

var clientLimits = limits{send: MaxClientFrame, receive: MaxServerFrame}

func tooLarge(size uint64, limit int) error {
	return fmt.Errorf("%w: %d bytes, and the limit is %d", ErrTooLarge, size, limit)
}

// life is what both transports know of a connection: open, then ending with a cause, then gone.
type life struct {
	limits  limits
	dropped atomic.Uint64
	cause   atomic.Pointer[error]
	gone    context.Context // done once nothing more will be written
}

// end records why the connection is ending, and reports whether that is news. The first cause stands.
func (l *life) end(cause error) bool { return l.cause.CompareAndSwap(nil, &cause) }

func (l *life) ending() bool { return l.cause.Load() != nil }

func (l *life) why() error { return *l.cause.Load() }

// maxKeptBuffer keeps one bootstrap from pinning its size in memory.
const maxKeptBuffer = 128 << 10

// recycle empties buf for the next message.
func recycle(buf *bytes.Buffer) {
	if buf.Cap() > maxKeptBuffer {
		*buf = bytes.Buffer{}
	}
	buf.Reset()
}
