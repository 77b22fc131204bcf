//go:build !linux && !js

package transport

import "net"

// takeUDP leaves the socket as it is.
func takeUDP(conn net.PacketConn) (net.PacketConn, error) { return conn, nil }
