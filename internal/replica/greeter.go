package replica

import "github.com/tactus-netcode/tactus/internal/wire"

// maxClientID is the largest integer that JavaScript holds exactly.
const maxClientID = 1<<53 - 1

// A greeter marks each hello of one client, so that the server can put them in order and tell them from those of
// another device.
type greeter struct {
	clientID uint64
	attempt  uint32 // of the newest hello
	// reconnecting is set once the join that the caller asked for is over. Any later hello is the client's own doing.
	reconnecting bool
}

func newGreeter(random uint64) greeter { return greeter{clientID: random%maxClientID + 1} }

// next returns the start of a new hello.
func (g *greeter) next() wire.Hello {
	g.attempt++
	return wire.Hello{
		MinVersion: wire.Version, MaxVersion: wire.Version, Capabilities: []string{wire.CapabilityClockSync},
		ClientID: g.clientID, Attempt: g.attempt, Reconnecting: g.reconnecting,
	}
}
