//go:build !js

package transport

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tactus-netcode/tactus/internal/budget"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// minStall is the least time that waiting bytes are given to make progress.
const minStall = 15 * time.Second

func serverLimits(opts ServerOptions) limits {
	return limits{
		send: wire.MaxServerFrame, receive: MaxClientFrame, keep: 4 << 10, stall: max(minStall, opts.Timeout+timeoutMargin),
		queued: opts.Queued, unfinished: budget.NewPool(MaxUnfinished),
	}
}

// ServerOptions are the choices of NewServer.
type ServerOptions struct {
	// Accept is given each connection, on a goroutine of its own, and must Serve or
	// Close it. r has the query of the game's URL; its context says nothing about
	// conn. A dialer that races both transports closes the loser without a frame.
	Accept func(r *http.Request, conn Conn)
	// Origins lists the pages that may connect besides the game's own, as
	// "https://example.com", "*.example.com", "localhost:*" or "*".
	Origins []string
	// AllowOrigin is asked about any other page, each time.
	AllowOrigin func(origin string) bool
	// Timeout is the silence after which the game drops a client, 10 s if zero. The transport waits a little longer.
	Timeout time.Duration
	// Queued bounds what waits to be sent on all connections. One that it sheds ends with [ErrShed].
	Queued *budget.Pool
	// Logger is slog.Default if nil.
	Logger *slog.Logger
}

// ServerStats count what was turned away before it became a connection.
type ServerStats struct {
	// RefusedOrigins counts requests from pages that are not allowed.
	RefusedOrigins uint64
	// RefusedHandshakes counts QUIC connections past MaxHandshakes.
	RefusedHandshakes uint64
	// ExpiredHandshakes counts QUIC connections that opened no stream within OpenTimeout.
	ExpiredHandshakes uint64
}

// Server accepts WebSocket as an http.Handler under any prefix, and WebTransport once given UDP.
type Server struct {
	accept  func(*http.Request, Conn)
	origins *origins
	log     *slog.Logger
	limits  limits
	idle    time.Duration // QUIC's idle timeout
	udp     atomic.Pointer[udpServer]

	refusedOrigins, refusedHandshakes, expiredHandshakes atomic.Uint64

	mu    sync.Mutex
	conns map[Conn]context.Context // each context is done when its connection is gone; nil after Close
}

// NewServer returns a server, or says what is wrong with opts.
func NewServer(opts ServerOptions) (*Server, error) {
	if opts.Accept == nil {
		return nil, errors.New("a transport server needs an Accept function")
	}
	origins, err := newOrigins(opts.Origins, opts.AllowOrigin)
	if err != nil {
		return nil, err
	}
	return &Server{
		accept: opts.Accept, origins: origins, log: cmp.Or(opts.Logger, slog.Default()), conns: map[Conn]context.Context{},
		limits: serverLimits(opts), idle: cmp.Or(opts.Timeout, 10*time.Second) + timeoutMargin,
	}, nil
}

// Handles reports whether r is for a Server, rather than for a page beside it.
func Handles(r *http.Request) bool { return isFor(r, infoRoute) || isFor(r, webSocketRoute) }

// isFor allows for http.StripPrefix having taken the leading slash.
func isFor(r *http.Request, route string) bool { return strings.HasSuffix("/"+r.URL.Path, route) }

// ServeHTTP answers the requests that Handles reports, and any other with 404.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case !Handles(r):
		http.NotFound(w, r)
	case !s.origins.allows(r):
		s.refuseOrigin(w, r)
	case isFor(r, infoRoute):
		s.serveInfo(w, r)
	default:
		s.serveWebSocket(w, r)
	}
}

// Stats returns the server's readings.
func (s *Server) Stats() ServerStats {
	return ServerStats{s.refusedOrigins.Load(), s.refusedHandshakes.Load(), s.expiredHandshakes.Load()}
}

// Close closes every connection, waits until each has delivered its last frame or
// run out of time, and stops serving UDP. The TCP listener is the caller's to close.
func (s *Server) Close() {
	s.mu.Lock()
	conns := s.conns
	s.conns = nil
	s.mu.Unlock()
	for conn := range conns {
		conn.Close()
	}
	for _, gone := range conns {
		<-gone.Done()
	}
	udp := s.udp.Swap(nil)
	if udp != nil {
		udp.close()
	}
}

func (s *Server) refuseOrigin(w http.ResponseWriter, r *http.Request) {
	// Strangers can cause any number of these, so only the first is a warning.
	level := slog.LevelDebug
	refused := s.refusedOrigins.Add(1)
	if refused == 1 {
		level = slog.LevelWarn
	}
	s.log.Log(r.Context(), level, "refused a page whose origin is not allowed", "origin", r.Header.Get("Origin"), "host", r.Host)
	http.Error(w, "this page's origin is not allowed", http.StatusForbidden)
}

func (s *Server) serveInfo(w http.ResponseWriter, r *http.Request) {
	answer := info{Tactus: true}
	if udp := s.udp.Load(); udp != nil && !udp.stopped.Load() {
		var err error
		answer.WebTransport, err = udp.offer(r)
		if err != nil {
			s.log.Error("cannot offer WebTransport", "error", err)
		}
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	if origin := r.Header.Get("Origin"); origin != "" {
		w.Header().Set("Access-Control-Allow-Origin", origin)
	}
	_ = json.NewEncoder(w).Encode(answer)
}

func (s *Server) serveWebSocket(w http.ResponseWriter, r *http.Request) {
	conn, err := upgrade(w, r, s.limits)
	if err == nil {
		s.admit(conn.gone, r, conn)
	}
}

// admit calls Accept on a new goroutine. The handler's own has a large stack and buffers, which would otherwise last
// as long as conn.
func (s *Server) admit(gone context.Context, r *http.Request, conn Conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.conns == nil {
		conn.Close()
		return
	}
	s.conns[conn] = gone
	context.AfterFunc(gone, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.conns, conn)
	})
	go s.accept(r.WithContext(context.WithoutCancel(r.Context())), conn)
}
