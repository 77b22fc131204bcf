package transport

import (
	"encoding/binary"
	"net"
	"os"
	"strconv"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/net/ipv4"
	"golang.org/x/sys/unix"
)

// maxBatch is the most packets that one system call reads.
const maxBatch = 8

// rawSyscallUDP makes quic-go's reads and writes with RawSyscall, for the reason that rawsyscall_linux.go gives.
type rawSyscallUDP struct {
	*net.UDPConn
	raw syscall.RawConn
	v4  bool // the socket's family

	// quic-go reads from one goroutine.
	in      [maxBatch]mmsghdr
	inParts [maxBatch]parts
	wanted  int
	got     uintptr
	inErr   unix.Errno
	read    func(fd uintptr) bool

	mu       sync.Mutex
	out      unix.Msghdr
	outParts parts
	outErr   unix.Errno
	write    func(fd uintptr) bool
}

type mmsghdr struct {
	unix.Msghdr
	size uint32
}

// parts is what a message's header points to.
type parts struct {
	data unix.Iovec
	// address is a sockaddr_in or sockaddr_in6. Both start with the family and the port.
	address [unix.SizeofSockaddrInet6]byte
}

func (p *parts) header(data, control []byte) unix.Msghdr {
	p.data.Base = unsafe.SliceData(data)
	p.data.SetLen(len(data))
	h := unix.Msghdr{Name: &p.address[0], Namelen: uint32(len(p.address)), Iov: &p.data, Iovlen: 1, Control: unsafe.SliceData(control)}
	h.SetControllen(len(control))
	return h
}

// rawSyscallPacketConn returns conn itself if it is anything but a plain UDP socket.
func rawSyscallPacketConn(conn net.PacketConn) net.PacketConn {
	udp, ok := conn.(*net.UDPConn)
	if !ok {
		return conn
	}
	raw, err := udp.SyscallConn()
	if err != nil {
		return conn
	}
	c := &rawSyscallUDP{UDPConn: udp, raw: raw, v4: len(udp.LocalAddr().(*net.UDPAddr).IP) == net.IPv4len}
	c.read = func(fd uintptr) bool {
		c.got, _, c.inErr = unix.RawSyscall6(unix.SYS_RECVMMSG, fd, uintptr(unsafe.Pointer(&c.in)), uintptr(c.wanted), 0, 0, 0)
		return c.inErr != unix.EAGAIN
	}
	c.write = func(fd uintptr) bool {
		_, _, c.outErr = unix.RawSyscall(unix.SYS_SENDMSG, fd, uintptr(unsafe.Pointer(&c.out)), 0)
		return true
	}
	return c
}

// ReadBatch fills the first buffer of each message.
func (c *rawSyscallUDP) ReadBatch(messages []ipv4.Message, _ int) (int, error) {
	c.wanted = min(len(messages), maxBatch)
	for i := range c.wanted {
		c.in[i].Msghdr = c.inParts[i].header(messages[i].Buffers[0], messages[i].OOB)
	}
	if err := c.raw.Read(c.read); err != nil {
		return 0, err
	}
	if c.inErr != 0 {
		return 0, os.NewSyscallError("recvmmsg", c.inErr)
	}
	for i := range c.got {
		m, h := &messages[i], &c.in[i]
		m.N = int(h.size)
		m.NN = int(h.Controllen)
		m.Flags = int(h.Flags)
		m.Addr = c.sender(&c.inParts[i])
	}
	return int(c.got), nil
}

func (c *rawSyscallUDP) sender(p *parts) *net.UDPAddr {
	// One allocation holds the address and its bytes.
	from := new(struct {
		net.UDPAddr
		ip [net.IPv6len]byte
	})
	from.Port = int(binary.BigEndian.Uint16(p.address[2:]))
	if c.v4 {
		from.IP = append(from.ip[:0], p.address[4:8]...)
		return &from.UDPAddr
	}
	from.IP = append(from.ip[:0], p.address[8:24]...)
	if scope := binary.NativeEndian.Uint32(p.address[24:]); scope != 0 {
		from.Zone = strconv.FormatUint(uint64(scope), 10)
	}
	return &from.UDPAddr
}

// WriteMsgUDP leaves a full buffer, an error and a link-local address to the ordinary call.
func (c *rawSyscallUDP) WriteMsgUDP(b, control []byte, to *net.UDPAddr) (n, controlN int, err error) {
	if to.Zone == "" {
		sent := c.trySend(b, control, to)
		if sent {
			return len(b), len(control), nil
		}
	}
	return c.UDPConn.WriteMsgUDP(b, control, to)
}

func (c *rawSyscallUDP) trySend(b, control []byte, to *net.UDPAddr) bool {
	family := uint16(unix.AF_INET)
	ip := to.IP.To4()
	ipOffset := 4
	if !c.v4 {
		family = unix.AF_INET6
		ip = to.IP.To16()
		ipOffset = 8
	}
	if ip == nil {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	address := c.outParts.address[:]
	binary.NativeEndian.PutUint16(address, family)
	binary.BigEndian.PutUint16(address[2:], uint16(to.Port))
	copy(address[ipOffset:], ip)
	c.out = c.outParts.header(b, control)
	err := c.raw.Write(c.write)
	return err == nil && c.outErr == 0
}
