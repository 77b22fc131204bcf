//go:build !js

package transport

import (
	"errors"
	"sync/atomic"
	"time"

	"github.com/quic-go/quic-go"
)

// ridePause follows a ride that was interrupted, as under flow control, which holds up streams but not datagrams.
const ridePause = time.Second

// An ackRider has acknowledgements travel with datagrams, which saves a third of the packets. quic-go adds a waiting one
// to a packet only if a stream has data. So this offers it a byte on a spare stream, and takes that back when it is asked for.
// The peer never hears of the stream.
type ackRider struct {
	spare       *quic.SendStream // nil if the peer allows none
	isRiding    atomic.Bool
	pausedUntil time.Time
}

var spareByte = []byte{0}

// ride is called just after a datagram has been queued, by one goroutine. It returns once that datagram's packet is being
// made, or at an interrupt. A deadline in place of that would cost a twentieth of the CPU, for its timer.
func (r *ackRider) ride() {
	if r.spare == nil || time.Now().Before(r.pausedUntil) {
		return
	}
	r.isRiding.Store(true)
	_, err := r.spare.WriteWithLimit(spareByte, func(int) int { return 0 })
	r.isRiding.Store(false)
	if !errors.Is(err, quic.ErrWriteLimitReached) {
		r.pausedUntil = time.Now().Add(ridePause)
		_ = r.spare.SetWriteDeadline(time.Time{})
	}
}

// interrupt ends a ride that is holding up later datagrams.
func (r *ackRider) interrupt() {
	if r.isRiding.Load() {
		_ = r.spare.SetWriteDeadline(time.Now())
	}
}
