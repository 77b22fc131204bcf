//go:build !linux && !darwin && !js

package transport

import (
	"io"
	"net"
)

// eagerWriter returns nil: here every write goes through the outbox's goroutine.
func eagerWriter(*net.TCPConn) func([]byte) int { return nil }

func rawSyscallReader(conn *net.TCPConn) io.Reader { return unexpectedEnd{conn} }

func rawSyscallPacketConn(conn net.PacketConn) net.PacketConn { return conn }

// receiveBuffer returns 0, for unknown.
func receiveBuffer(net.PacketConn) int { return 0 }
