//go:build !js

package transport

import (
	"io"
	"net"
	"time"

	"github.com/tactus-netcode/tactus/internal/prefetch"
)

// A reader takes a socket's bytes. It either blocks, or returns errWouldBlock in place of that.
type reader interface {
	io.Reader
	// whenReadable calls read now, and each time that more has arrived, until that reports the end.
	whenReadable(read func() (ended bool)) error
	// setWakeBytes has whenReadable sleep on for fewer bytes than that, though not through the connection's end.
	setWakeBytes(n int) (ok bool)
	// waited returns how long the bytes that were read last had been in the kernel, or zero if that is unknown.
	waited() time.Duration
	listMemory(set *prefetch.Set)
}

// errWouldBlock is a temporary net.Error, after which TLS keeps its place in a record.
var errWouldBlock error = wouldBlock{}

type wouldBlock struct{}

func (wouldBlock) Error() string   { return "nothing has arrived" }
func (wouldBlock) Timeout() bool   { return true }
func (wouldBlock) Temporary() bool { return true }

// A blockingReader works on any connection and any system.
type blockingReader struct {
	conn net.Conn
	body *bodyTimeout
}

func (r blockingReader) Read(b []byte) (int, error) { return r.body.read(r.conn, b) }

// whenReadable needs only one call, since that does not return before the end.
func (blockingReader) whenReadable(read func() (ended bool)) error {
	read()
	return nil
}

func (blockingReader) setWakeBytes(int) (ok bool) { return false }
func (blockingReader) waited() time.Duration      { return 0 }
func (blockingReader) listMemory(*prefetch.Set)   {}
