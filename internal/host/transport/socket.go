//go:build !js

package transport

import (
	"context"
	"crypto/tls"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// lingerTime is how long a closed socket may take to write its close frame.
const lingerTime = time.Second

// socket is a connection that behaves as any other until it carries a WebSocket.
// From then on Write never blocks: it writes on the caller's goroutine what the
// kernel takes, and queues the rest. That is as true of TLS on top of it.
type socket struct {
	net.Conn
	out atomic.Pointer[outbox]
	// reader is replaced only before a WebSocket is served.
	reader reader
	// hasRead says that the one read of readOnce has been made.
	inReadOnce, hasRead bool

	body      bodyTimeout
	closeOnce sync.Once
	markGone  context.CancelFunc
}

func newSocket(conn net.Conn) *socket {
	s := &socket{Conn: conn}
	s.reader = blockingReader{conn: conn, body: &s.body}
	return s
}

// socketUnder finds the socket that conn is, or that its TLS runs on.
func socketUnder(conn net.Conn) (*socket, bool) {
	for {
		secure, ok := conn.(*tls.Conn)
		if !ok {
			s, ok := conn.(*socket)
			return s, ok
		}
		conn = secure.NetConn()
	}
}

// carry has the socket's writes never block from now on. It begins a connection's life, which ends with the socket.
func (s *socket) carry(l *life, abort func(error)) *outbox {
	l.gone, s.markGone = context.WithCancel(context.Background())
	out := newOutbox(l, s.Conn.Write, abort)
	if tcp, ok := s.Conn.(*net.TCPConn); ok {
		out.try = eagerWriter(tcp)
	}
	l.begin(abort, out)
	s.out.Store(out)
	return out
}

// readWithoutBlocking has Read return errWouldBlock in place of waiting, where the system allows.
func (s *socket) readWithoutBlocking() {
	if eager, ok := newEagerReader(s.Conn); ok {
		s.reader = eager
	}
}

// readOnce has the reads of f make one system call between them. A second would nearly always find nothing, and what
// it misses is found by the next poll, or wakes whenReadable.
func (s *socket) readOnce(f func()) {
	s.inReadOnce = true
	s.hasRead = false
	f()
	s.inReadOnce = false
}

func (s *socket) Read(b []byte) (int, error) {
	if s.inReadOnce {
		if s.hasRead {
			return 0, errWouldBlock
		}
		s.hasRead = true
	}
	return s.reader.Read(b)
}

func (s *socket) Write(b []byte) (int, error) {
	out := s.out.Load()
	if out == nil {
		return s.Conn.Write(b)
	}
	if err := out.put(nil, b); err != nil {
		return 0, err
	}
	return len(b), nil
}

func (s *socket) SetDeadline(t time.Time) error {
	s.body.end()
	return s.Conn.SetDeadline(t)
}

func (s *socket) SetReadDeadline(t time.Time) error {
	s.body.end()
	return s.Conn.SetReadDeadline(t)
}

// SetWriteDeadline does nothing once the socket carries a WebSocket. TLS sets a deadline as it closes, which would cut
// off what is still queued.
func (s *socket) SetWriteDeadline(t time.Time) error {
	if s.out.Load() != nil {
		return nil
	}
	return s.Conn.SetWriteDeadline(t)
}

func (s *socket) Close() error {
	out := s.out.Load()
	if out == nil {
		return s.Conn.Close()
	}
	s.closeOnce.Do(func() {
		_ = s.SetReadDeadline(time.Now())
		_ = s.Conn.SetWriteDeadline(time.Now().Add(lingerTime))
		out.close(s.cut)
	})
	return nil
}

func (s *socket) cut() {
	// Closing TLS can wait for the peer, so the queue's memory is freed first.
	s.out.Load().discard()
	_ = s.Conn.Close()
	s.markGone()
}
