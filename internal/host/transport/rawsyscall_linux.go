package transport

import (
	"io"
	"net"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A game server is idle between packets, and an ordinary system call from an idle process wakes the runtime's monitor
// thread, which then polls every 20 µs. That costs more than the call. RawSyscall skips the scheduler and so avoids it,
// which is safe because the socket is non-blocking.

// send writes what the kernel takes at once. Linux looks at maxUnsent only when it starts a segment, and without
// MSG_EOR would add up to 64 KiB to an unsent one.
func send(fd uintptr, b []byte) int {
	n, _, errno := unix.RawSyscall6(unix.SYS_SENDTO, fd, uintptr(unsafe.Pointer(unsafe.SliceData(b))), uintptr(len(b)), unix.MSG_EOR|unix.MSG_NOSIGNAL, 0, 0)
	if errno != 0 {
		return 0
	}
	return int(n)
}

// rawSyscallReader reads conn as [unexpectedEnd] would, for one goroutine at a time.
func rawSyscallReader(conn *net.TCPConn) io.Reader {
	raw, err := conn.SyscallConn()
	if err != nil {
		return unexpectedEnd{conn}
	}
	r := &rawReader{raw: raw}
	r.try = r.receive
	return r
}

// A rawReader keeps a call's arguments and results in one struct, so that a read allocates nothing and misses the
// cache once.
type rawReader struct {
	raw   syscall.RawConn
	try   func(fd uintptr) bool // the method receive, stored so that a read allocates no closure
	into  []byte
	n     uintptr
	errno unix.Errno
}

func (r *rawReader) receive(fd uintptr) bool {
	r.n, _, r.errno = unix.RawSyscall6(unix.SYS_RECVFROM, fd, uintptr(unsafe.Pointer(unsafe.SliceData(r.into))), uintptr(len(r.into)), 0, 0, 0)
	return r.errno != unix.EAGAIN
}

func (r *rawReader) Read(b []byte) (int, error) {
	if len(b) == 0 {
		return 0, nil
	}
	r.into = b
	err := r.raw.Read(r.try)
	r.into = nil
	switch {
	case err != nil:
		return 0, err
	case r.errno != 0:
		return 0, os.NewSyscallError("read", r.errno)
	case r.n == 0:
		return 0, io.ErrUnexpectedEOF
	}
	return int(r.n), nil
}
