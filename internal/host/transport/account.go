package transport

import (
	"sync"

	"github.com/tactus-netcode/tactus/internal/budget"
)

// An account adds up the queues of one connection, so that the server's budget measures the connection, and cuts it off
// (sheds it), as a whole.
type account struct {
	share *budget.Share // nil on a client

	mu    sync.Mutex
	bytes int
}

// add notes that the queues have grown or shrunk. It reports false once the connection has been shed, or is gone.
func (a *account) add(bytes int) bool {
	if a.share == nil {
		return true
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.bytes += bytes
	return a.share.Set(a.bytes)
}

// A Charger is a [Conn] that a wrapper with a queue of its own can charge to [ServerOptions.Queued].
type Charger interface {
	// Charge adds bytes to what is queued for the connection, or takes them off if negative. If the connection is
	// shed for it, Serve returns [ErrShed].
	Charge(bytes int)
}
