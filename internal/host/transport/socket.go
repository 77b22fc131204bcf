//go:build !js

package transport

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
)

// lingerTime is how long a closed socket may take to write its close frame.
const lingerTime = time.Second

// socket is a connection that behaves as any other until it carries a WebSocket.
// From then on Write never blocks: it writes on the caller's goroutine what the
// kernel takes, and queues the rest. That is as true of TLS on top of it.
type socket struct {
	net.Conn
	out       atomic.Pointer[outbox]
	read      atomic.Pointer[io.Reader] // nil for the connection's own
	body      bodyTimeout
	closeOnce sync.Once
	markGone  context.CancelFunc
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

// carry makes a connection of ws, which must write to s.
func (s *socket) carry(ws *websocket.Conn, lim limits) *wsConn {
	c := newWSConn(ws, lim)
	c.gone, s.markGone = context.WithCancel(context.Background())
	c.cut = s.cut
	c.out = newOutbox(&c.life, s.Conn.Write, c.abort)
	if tcp, ok := s.Conn.(*net.TCPConn); ok {
		c.out.try = eagerWriter(tcp)
		s.read.Store(new(rawSyscallReader(tcp)))
	}
	c.begin(c.abort, c.out)
	s.out.Store(c.out)
	return c
}

func (s *socket) Read(b []byte) (int, error) {
	if read := s.read.Load(); read != nil {
		return (*read).Read(b)
	}
	return s.body.read(s.Conn, b)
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

// unexpectedEnd hides io.EOF from the WebSocket library, which would take it for the end of a message that was cut
// short. A WebSocket that ends in order ends with a frame.
type unexpectedEnd struct{ io.ReadWriteCloser }

func (u unexpectedEnd) Read(b []byte) (int, error) {
	n, err := u.ReadWriteCloser.Read(b)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

func closeNow(ws *websocket.Conn) { _ = ws.CloseNow() }
