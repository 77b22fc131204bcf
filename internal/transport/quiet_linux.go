package transport

import (
	"io"
	"net"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A game server is idle between packets, and an ordinary system call from an idle process wakes the runtime's monitor
// thread, which then polls every 20 µs. That costs more than the call. These calls cannot block, so they go untold.

// send writes what the kernel takes at once. Linux looks at maxUnsent only when it starts a segment, and without
// MSG_EOR would add up to 64 KiB to an unsent one.
func send(fd uintptr, b []byte) int {
	n, _, errno := unix.RawSyscall6(unix.SYS_SENDTO, fd, uintptr(unsafe.Pointer(unsafe.SliceData(b))), uintptr(len(b)), unix.MSG_EOR|unix.MSG_NOSIGNAL, 0, 0)
	if errno != 0 {
		return 0
	}
	return int(n)
}

// quietReader returns conn's Read, for one goroutine at a time.
func quietReader(conn *net.TCPConn) func([]byte) (int, error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return conn.Read
	}
	var into []byte
	var n uintptr
	var errno unix.Errno
	receive := func(fd uintptr) bool {
		n, _, errno = unix.RawSyscall6(unix.SYS_RECVFROM, fd, uintptr(unsafe.Pointer(unsafe.SliceData(into))), uintptr(len(into)), 0, 0, 0)
		return errno != unix.EAGAIN
	}
	return func(b []byte) (int, error) {
		if len(b) == 0 {
			return 0, nil
		}
		into = b
		err := raw.Read(receive)
		switch into = nil; {
		case err != nil:
			return 0, err
		case errno != 0:
			return 0, os.NewSyscallError("read", errno)
		case n == 0:
			return 0, io.EOF
		}
		return int(n), nil
	}
}
