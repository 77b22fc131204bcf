//go:build !js

package transport

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"sync"
	"time"
)

// TimeOutBodies has web give up on a request's body once it has waited that long for the next byte. web must serve a
// listener of this package. Its ReadTimeout would not do, since that also ends an upload that is making progress.
func TimeOutBodies(web *http.Server, patience time.Duration) {
	// HTTP/1 reads the rest of a body even when the handler does not, so the timeout must be on the socket.
	web.ConnState = func(conn net.Conn, state http.ConnState) {
		if s, ok := socketUnder(conn); ok && state == http.StateActive && !isHTTP2(conn) {
			s.body.begin(patience)
		}
	}
	// On HTTP/2 other requests share the socket, and only a handler waits for a body.
	handler := web.Handler
	web.DisableGeneralOptionsHandler = true
	web.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ProtoMajor > 1 {
			r.Body = timedBody{ReadCloser: r.Body, patience: patience}
		}
		handler.ServeHTTP(w, r)
	})
}

func isHTTP2(conn net.Conn) bool {
	secure, ok := conn.(*tls.Conn)
	return ok && secure.ConnectionState().NegotiatedProtocol == "h2"
}

// A bodyTimeout gives each read of a socket a deadline of its own, until someone else sets one. net/http does that as
// soon as a body has ended or the socket is hijacked, and a handler may too.
type bodyTimeout struct {
	mu       sync.Mutex
	patience time.Duration // zero when no body is awaited
}

func (t *bodyTimeout) begin(patience time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.patience = patience
}

func (t *bodyTimeout) end() { t.begin(0) }

func (t *bodyTimeout) read(conn net.Conn, b []byte) (int, error) {
	t.mu.Lock()
	if t.patience > 0 {
		_ = conn.SetReadDeadline(time.Now().Add(t.patience))
	}
	t.mu.Unlock()
	n, err := conn.Read(b)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		// The deadline stays in the past, so that the next reader does not wait all over again.
		t.end()
	}
	return n, err
}

// A timedBody is the body of an HTTP/2 request, whose Close interrupts its Read.
type timedBody struct {
	io.ReadCloser
	patience time.Duration
}

func (t timedBody) Read(b []byte) (int, error) {
	timer := time.AfterFunc(t.patience, func() { _ = t.Close() })
	n, err := t.ReadCloser.Read(b)
	if !timer.Stop() {
		return n, os.ErrDeadlineExceeded
	}
	return n, err
}
