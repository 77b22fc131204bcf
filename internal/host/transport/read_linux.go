package transport

import (
	"io"
	"net"
	"os"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// An eagerReader reads a TCP socket without ever blocking, whatever the socket's own mode. Any goroutine may read, one
// at a time, while another waits in whenReadable.
type eagerReader struct {
	raw syscall.RawConn
	// receive is the method of that name, stored so that a read allocates no closure.
	receive func(fd uintptr)
	into    []byte
	n       int
	errno   unix.Errno
	header  unix.Msghdr
	data    unix.Iovec

	// isLimited says that the reader is in readOnce, and hasRead that its one call has been made.
	isLimited, hasRead bool

	control  stampMessage
	arrivals arrivalClock
	// waited is how long the bytes that were read last had been in the kernel.
	waited time.Duration
}

func newEagerReader(conn *net.TCPConn) *eagerReader {
	raw, err := conn.SyscallConn()
	if err != nil {
		return nil
	}
	r := &eagerReader{raw: raw}
	r.receive = r.receiveOn
	return r
}

// whenReadable calls read now, and each time that more has arrived, until that reports the end.
func (r *eagerReader) whenReadable(read func() (ended bool)) error {
	return r.raw.Read(func(uintptr) bool { return read() })
}

// readOnce has the reads of f make one system call between them. A second would nearly always find nothing, and what
// it misses is found by the next poll, or wakes whenReadable.
func (r *eagerReader) readOnce(f func()) {
	r.isLimited = true
	r.hasRead = false
	f()
	r.isLimited = false
}

func (r *eagerReader) Read(b []byte) (int, error) {
	if r.isLimited && r.hasRead {
		return 0, errWouldBlock
	}
	r.hasRead = true
	r.into = b
	err := r.raw.Control(r.receive)
	r.into = nil
	switch {
	case err != nil:
		return 0, err
	case r.errno == unix.EAGAIN:
		return 0, errWouldBlock
	case r.errno != 0:
		return 0, os.NewSyscallError("recvmsg", r.errno)
	case r.n == 0:
		return 0, io.EOF
	}
	return r.n, nil
}

func (r *eagerReader) receiveOn(fd uintptr) {
	r.data.Base = unsafe.SliceData(r.into)
	r.data.SetLen(len(r.into))
	r.control = stampMessage{}
	r.header = unix.Msghdr{Iov: &r.data, Iovlen: 1, Control: (*byte)(unsafe.Pointer(&r.control))}
	r.header.SetControllen(int(unsafe.Sizeof(r.control)))
	r.n, r.errno = callWithoutWaiting(unix.SYS_RECVMSG, fd, &r.header, 0)
	r.data.Base = nil
	r.waited = r.arrivals.read(time.Now(), r.control.time())
}

// A stampMessage is the control message that says when the kernel got the newest of the bytes that were read.
type stampMessage struct {
	header unix.Cmsghdr
	stamp  unix.Timespec
}

// time is zero if the kernel has given no stamp.
func (m *stampMessage) time() time.Time {
	if m.header.Level != unix.SOL_SOCKET || m.header.Type != unix.SCM_TIMESTAMPNS {
		return time.Time{}
	}
	return time.Unix(m.stamp.Unix())
}

// setWakeBytes has the kernel wake nobody for fewer bytes than that, though it still does for the connection's end. What
// waits is then stamped as it arrives.
func (r *eagerReader) setWakeBytes(n int) (ok bool) {
	_ = r.raw.Control(func(fd uintptr) {
		ok = unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_TIMESTAMPNS, min(n-1, 1)) == nil
		ok = ok && unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_RCVLOWAT, n) == nil
	})
	return ok
}
