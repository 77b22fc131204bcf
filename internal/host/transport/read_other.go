//go:build !linux && !js

package transport

import "net"

// newEagerReader has none to give: here a goroutine for each connection blocks in its reads.
func newEagerReader(net.Conn) (_ reader, ok bool) { return nil, false }
