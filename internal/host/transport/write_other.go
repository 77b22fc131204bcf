//go:build !linux && !darwin && !js

package transport

import (
	"net"
)

// eagerWriter returns nil: here every write goes through the outbox's goroutine.
func eagerWriter(*net.TCPConn) func([]byte) int { return nil }

// receiveBuffer returns 0, for unknown.
func receiveBuffer(net.PacketConn) int { return 0 }
