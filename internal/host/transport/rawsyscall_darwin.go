package transport

import (
	"io"
	"net"

	"golang.org/x/sys/unix"
)

// send writes what the kernel takes at once.
func send(fd uintptr, b []byte) int {
	n, _ := unix.SendmsgN(int(fd), b, nil, nil, 0)
	return n
}

func rawSyscallReader(conn *net.TCPConn) io.Reader { return unexpectedEnd{conn} }

func rawSyscallPacketConn(conn net.PacketConn) net.PacketConn { return conn }
