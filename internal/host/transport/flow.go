//go:build !js

package transport

import (
	"context"
	"sync/atomic"

	"github.com/quic-go/quic-go"
)

// A client can make the server hold a whole receive window, by leaving a gap at its start. So windows start small, and
// only those of clients that send a lot grow, out of one allowance.
const (
	initialWindow   = 32 << 10
	maxWindow       = 8 * MaxClientFrame
	maxWindowGrowth = 64 << 20
)

// windows counts by how much the receive windows of open connections have grown.
type windows struct{ grown atomic.Int64 }

func (w *windows) configure(config *quic.Config) {
	config.InitialStreamReceiveWindow = initialWindow
	config.InitialConnectionReceiveWindow = initialWindow
	config.MaxStreamReceiveWindow = maxWindow / 2
	config.MaxConnectionReceiveWindow = maxWindow
	config.AllowConnectionWindowIncrease = func(conn *quic.Conn, by uint64) bool { return w.grow(conn.Context(), int64(by)) }
}

// grow takes from the allowance, and gives it back when gone is done. It returns false if there is not enough.
func (w *windows) grow(gone context.Context, by int64) bool {
	total := w.grown.Add(by)
	if total > maxWindowGrowth {
		w.grown.Add(-by)
		return false
	}
	context.AfterFunc(gone, func() { w.grown.Add(-by) })
	return true
}
