package transport

import (
	"io"
	"net"
	"os"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/tactus-netcode/tactus/internal/prefetch"
)

// An eagerReader reads a TCP socket without ever blocking, whatever the socket's own mode. Any goroutine may read, one
// at a time, while another waits in whenReadable.
type eagerReader struct {
	raw syscall.RawConn
	// receive is the method receiveOn, stored so that a read allocates no closure.
	receive func(fd uintptr)
	into    []byte
	n       int
	errno   unix.Errno
	header  unix.Msghdr
	data    unix.Iovec

	control  stampMessage
	arrivals arrivalClock
	age      time.Duration // of the bytes that were read last
}

// newEagerReader is not ok for a connection that hides its TCP socket.
func newEagerReader(conn net.Conn) (_ reader, ok bool) {
	tcp, ok := conn.(*net.TCPConn)
	if !ok {
		return nil, false
	}
	raw, err := tcp.SyscallConn()
	if err != nil {
		return nil, false
	}
	r := &eagerReader{raw: raw}
	r.receive = r.receiveOn
	return r, true
}

func (r *eagerReader) whenReadable(read func() (ended bool)) error {
	return r.raw.Read(func(uintptr) bool { return read() })
}

func (r *eagerReader) waited() time.Duration { return r.age }

func (r *eagerReader) listMemory(set *prefetch.Set) {
	prefetch.Add(set, r)
	prefetch.AddClosure(set, r.receive)
}

func (r *eagerReader) Read(b []byte) (int, error) {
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
	r.n, r.errno = recvmsg(fd, &r.header)
	r.data.Base = nil
	r.age = r.arrivals.read(time.Now(), r.control.time())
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

// setWakeBytes also has the kernel stamp each arrival, while bytes may be left to wait.
func (r *eagerReader) setWakeBytes(n int) (ok bool) {
	_ = r.raw.Control(func(fd uintptr) {
		ok = unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_TIMESTAMPNS, min(n-1, 1)) == nil
		ok = ok && unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_RCVLOWAT, n) == nil
	})
	return ok
}
