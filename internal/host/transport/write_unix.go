//go:build linux || darwin

package transport

import (
	"net"
	"syscall"

	"golang.org/x/sys/unix"
)

// maxUnsent is how many unsent bytes make the kernel refuse more. Left alone it
// takes megabytes, where they go stale unseen.
const maxUnsent = 512

// eagerWriter returns a function that writes what the kernel takes at once. It is
// for one goroutine at a time, and leaves errors for an ordinary Write to find.
func eagerWriter(conn *net.TCPConn) func([]byte) int {
	raw, err := conn.SyscallConn()
	if err != nil {
		return nil
	}
	_ = raw.Control(func(fd uintptr) {
		_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_NOTSENT_LOWAT, maxUnsent)
	})
	var call struct {
		data    []byte
		written int
	}
	write := func(fd uintptr) { call.written = send(fd, call.data) }
	return func(b []byte) int {
		call.data = b
		call.written = 0
		_ = raw.Control(write)
		call.data = nil
		return call.written
	}
}

// receiveBuffer returns the size of conn's receive buffer, or 0 if that is unknown.
func receiveBuffer(conn net.PacketConn) (size int) {
	if sys, ok := conn.(syscall.Conn); ok {
		if raw, err := sys.SyscallConn(); err == nil {
			_ = raw.Control(func(fd uintptr) { size, _ = unix.GetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_RCVBUF) })
		}
	}
	return size
}
