package transport

import (
	"cmp"
	"errors"
	"net"
	"os"
	"syscall"
	"time"

	"golang.org/x/net/ipv4"
	"golang.org/x/sys/unix"
)

// A udpSocket is the server's, as quic-go uses it. Go's poller wakes a thread for each packet of a socket that it knows, even
// if nobody is reading. So this one is outside the poller, which watches an epoll instance instead. The socket is in that
// only while it is quiet. While it is busy, it is read at a steady pace.
type udpSocket struct {
	// UDPConn is closed. It gives the address, and fails the calls that quic-go does not make.
	*net.UDPConn
	file  *os.File
	raw   syscall.RawConn
	batch *ipv4.PacketConn

	epoll    *os.File
	epollRaw syscall.RawConn

	// quic-go reads from one goroutine, which owns these.
	pace      readPace
	isWatched bool
	isDrained bool
}

// takeUDP closes a plain UDP socket, and returns one that carries on for it. It returns any other as it is.
func takeUDP(conn net.PacketConn) (net.PacketConn, error) {
	udp, ok := conn.(*net.UDPConn)
	if !ok {
		return conn, nil
	}
	s := &udpSocket{UDPConn: udp}
	var err error
	s.epoll, err = newEpoll()
	if err != nil {
		return nil, errors.Join(err, udp.Close())
	}
	s.file, err = unpolledCopy(udp)
	if err != nil {
		return nil, errors.Join(err, s.epoll.Close(), udp.Close())
	}
	// These fail only for a nil file.
	s.raw, _ = s.file.SyscallConn()
	s.epollRaw, _ = s.epoll.SyscallConn()
	s.batch = ipv4.NewPacketConn(s)
	_ = udp.Close() // it was open a moment ago
	return s, nil
}

// newEpoll returns a file that Go's poller watches, as it does any that does not block.
func newEpoll() (*os.File, error) {
	fd, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("epoll_create1", err)
	}
	_ = unix.SetNonblock(fd, true) // it fails only for a bad descriptor
	return os.NewFile(uintptr(fd), "epoll"), nil
}

// unpolledCopy returns a file that Go's poller leaves alone, as it does any that blocks.
func unpolledCopy(conn *net.UDPConn) (file *os.File, err error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return nil, err
	}
	var copied int
	closed := raw.Control(func(fd uintptr) { copied, err = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0) })
	if err := cmp.Or(closed, os.NewSyscallError("fcntl", err)); err != nil {
		return nil, err
	}
	_ = unix.SetNonblock(copied, false) // it fails only for a bad descriptor
	return os.NewFile(uintptr(copied), "udp"), nil
}

// ReadBatch waits for some packets.
func (s *udpSocket) ReadBatch(messages []ipv4.Message, _ int) (n int, err error) {
	for n == 0 && err == nil {
		isBusy := s.pace.isBusy
		if isBusy && s.isDrained {
			time.Sleep(readInterval)
		}
		if err := s.setWatched(!isBusy); err != nil {
			return 0, err
		}
		interrupted := s.epollRaw.Read(func(uintptr) bool {
			n, err = s.readWaiting(messages)
			return n > 0 || err != nil || isBusy
		})
		err = cmp.Or(interrupted, err)
		s.isDrained = n < len(messages)
		s.pace.count(time.Now(), n)
	}
	return n, err
}

func (s *udpSocket) readWaiting(messages []ipv4.Message) (int, error) {
	n, err := s.batch.ReadBatch(messages, unix.MSG_DONTWAIT)
	if errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EINTR) {
		return 0, nil
	}
	return max(n, 0), err
}

func (s *udpSocket) setWatched(watched bool) (err error) {
	if watched == s.isWatched {
		return nil
	}
	s.isWatched = watched
	op := unix.EPOLL_CTL_DEL
	if watched {
		op = unix.EPOLL_CTL_ADD
	}
	// The read that follows reports a file that has been closed.
	_ = s.epollRaw.Control(func(epoll uintptr) {
		_ = s.raw.Control(func(fd uintptr) { err = unix.EpollCtl(int(epoll), op, int(fd), &unix.EpollEvent{Events: unix.EPOLLIN}) })
	})
	return os.NewSyscallError("epoll_ctl", err)
}

// WriteMsgUDP blocks only while the kernel's buffer is full.
func (s *udpSocket) WriteMsgUDP(b, control []byte, to *net.UDPAddr) (n, controlN int, err error) {
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		_, err = s.batch.WriteBatch([]ipv4.Message{{Buffers: [][]byte{b}, OOB: control, Addr: to}}, 0)
	}
	if errors.Is(err, unix.EPERM) {
		// Netfilter may refuse the first packet to an address. quic-go tries again, but only for a call of this name.
		err = os.NewSyscallError("sendmsg", unix.EPERM)
	}
	if err != nil {
		return 0, 0, err
	}
	return len(b), len(control), nil
}

func (s *udpSocket) SyscallConn() (syscall.RawConn, error) { return s.raw, nil }
func (s *udpSocket) SetReadDeadline(t time.Time) error     { return s.epoll.SetReadDeadline(t) }
func (s *udpSocket) SetReadBuffer(size int) error          { return s.setOption(unix.SO_RCVBUF, size) }
func (s *udpSocket) SetWriteBuffer(size int) error         { return s.setOption(unix.SO_SNDBUF, size) }
func (s *udpSocket) Close() error                          { return errors.Join(s.epoll.Close(), s.file.Close()) }

func (s *udpSocket) setOption(option, value int) (err error) {
	closed := s.raw.Control(func(fd uintptr) { err = unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, option, value) })
	return cmp.Or(closed, os.NewSyscallError("setsockopt", err))
}
