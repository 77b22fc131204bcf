//go:build !js

package transport

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/quic-go/quic-go"
)

const (
	// MaxHandshakes is how many QUIC connections may be on their way to a stream. More are refused.
	MaxHandshakes = 1024
	// OpenTimeout is how long a QUIC connection has to open its session and its stream.
	OpenTimeout = 10 * time.Second
)

// handshake follows a QUIC connection from its first packet to its stream.
type handshake struct {
	inProgress *atomic.Int64
	hasSession atomic.Bool // a connection may have only one
	over       atomic.Bool
}

// finish ends the handshake, and reports whether it was still in progress.
func (h *handshake) finish() bool {
	if h.over.Swap(true) {
		return false
	}
	h.inProgress.Add(-1)
	return true
}

type (
	handshakeKey struct{}
	quicKey      struct{}
)

func handshakeOf(conn *quic.Conn) *handshake {
	return conn.Context().Value(handshakeKey{}).(*handshake)
}

func withQUIC(ctx context.Context, conn *quic.Conn) context.Context {
	return context.WithValue(ctx, quicKey{}, conn)
}

// busy makes clients prove their address, at the cost of a round trip, before forged ones can take every place.
func (u *udpServer) busy(net.Addr) bool { return u.handshakes.Load() >= MaxHandshakes/2 }

func (u *udpServer) beginHandshake(ctx context.Context, _ *quic.ClientInfo) (context.Context, error) {
	inProgress := u.handshakes.Add(1)
	if inProgress > MaxHandshakes {
		u.handshakes.Add(-1)
		u.refusedHandshakes.Add(1)
		return nil, errors.New("too many handshakes in progress")
	}
	h := &handshake{inProgress: &u.handshakes}
	context.AfterFunc(ctx, func() { h.finish() })
	return context.WithValue(ctx, handshakeKey{}, h), nil
}

func (u *udpServer) serveQUIC(conn *quic.Conn) {
	timer := time.AfterFunc(cmp.Or(u.opts.openTimeout, OpenTimeout), func() {
		unfinished := handshakeOf(conn).finish()
		if unfinished {
			u.expiredHandshakes.Add(1)
			_ = conn.CloseWithError(noError, "no stream was opened in time")
		}
	})
	defer timer.Stop()
	_ = u.sessions.ServeQUICConn(conn)
	_ = conn.CloseWithError(noError, "")
}

func (u *udpServer) serveSession(w http.ResponseWriter, r *http.Request) {
	conn := r.Context().Value(quicKey{}).(*quic.Conn)
	switch {
	case !strings.Contains(r.URL.Path, webTransportRoute):
		http.NotFound(w, r)
		return
	case !u.origins.allowsUDP(r, u.offeredHost):
		u.refuseOrigin(w, r)
		return
	}
	second := handshakeOf(conn).hasSession.Swap(true)
	if second {
		http.Error(w, "a connection carries one session", http.StatusTooManyRequests)
		return
	}
	session, err := u.sessions.Upgrade(w, r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	stream, err := session.AcceptStream(conn.Context())
	if err != nil {
		_ = conn.CloseWithError(noError, "")
		return
	}
	inTime := handshakeOf(conn).finish()
	if !inTime {
		_ = conn.CloseWithError(noError, "")
		return
	}
	c := newWTConn(conn, session, stream, u.limits)
	u.admit(c.gone, r, c)
}
