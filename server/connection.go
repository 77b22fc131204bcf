package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/admission"
	"github.com/tactus-netcode/tactus/internal/host/degrade"
	"github.com/tactus-netcode/tactus/internal/host/realtime"
	"github.com/tactus-netcode/tactus/internal/host/transport"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/internal/zone"
	"github.com/tactus-netcode/tactus/linkspec"
)

// A connection is one client's, from before its hello to its end.
type connection struct {
	server   *Server
	conn     transport.Conn
	address  netip.Prefix
	openedAt time.Time
	hello    chan []byte // takes the first frame
	greeted  atomic.Bool
	seat     atomic.Pointer[seat] // nil until it asks a zone
	refused  sync.Once
	done     chan struct{}
}

// accept runs for as long as a connection lasts.
func (s *Server) accept(r *http.Request, conn transport.Conn) {
	conn, why := s.degraded(r, conn)
	conn = s.capture.Wrap(conn, wire.FromServer)
	c := &connection{
		server: s, conn: conn, address: addressOf(r, conn.Kind(), s.options.Proxies), hello: make(chan []byte, 1), done: make(chan struct{}),
	}
	if why == nil {
		why = s.addConnection(c)
	}
	if why != nil {
		c.refuse(why)
		_ = conn.Serve(func([]byte, bool) {})
		return
	}
	defer s.removeConnection(c)
	defer close(c.done)

	ctx, cancel := context.WithCancel(context.Background())
	var handshake sync.WaitGroup
	var joined bool
	handshake.Go(func() { joined = c.handshake(ctx) })
	cause := conn.Serve(c.receive)
	cancel()
	handshake.Wait()
	if seat := c.seat.Load(); seat != nil {
		seat.vacate(cause)
	}
	s.count(func(st *Stats) {
		st.DroppedDatagrams += conn.Stats().DroppedDatagrams
		if joined {
			*st.sessions(conn.Kind())--
		}
		switch {
		case errors.Is(cause, transport.ErrTooSlow):
			st.StalledConnections++
		case errors.Is(cause, transport.ErrTooLarge):
			st.OversizeFrames++
		}
	})
}

// degraded returns conn behind the link that Options.Degrade chooses for it, or conn itself and why it is refused.
func (s *Server) degraded(r *http.Request, conn transport.Conn) (transport.Conn, *wire.Goodbye) {
	if s.options.Degrade == nil {
		return conn, nil
	}
	var link linkspec.Link
	var err error
	why := s.guard("Degrade", func() { link, err = s.options.Degrade(r) })
	switch {
	case why != nil:
		return conn, why
	case err != nil:
		return conn, protocol.Final(protocol.CodeRefused, "%v", err)
	case link == linkspec.Link{}:
		return conn, nil
	}
	if err := link.Validate(); err != nil {
		return conn, protocol.Final(protocol.CodeFailed, "the server cannot degrade the connection: %v", err)
	}
	return degrade.Wrap(conn, link), nil
}

// guard turns a panic in one of the options' functions into a refusal.
func (s *Server) guard(option string, f func()) (why *wire.Goodbye) {
	defer func() {
		if cause := recover(); cause != nil {
			s.count(func(st *Stats) { st.Panics++ })
			s.log.add(slog.LevelError, string(zone.Panicked), slog.String("option", option),
				slog.String("detail", fmt.Sprintf("%v\n%s", cause, debug.Stack())))
			why = protocol.Final(protocol.CodeFailed, "the join failed after an error in the game's code")
		}
	}()
	f()
	return nil
}

// receive runs for each envelope, on the connection's readers. A client sends nothing between its hello and the answer.
func (c *connection) receive(b []byte, reliable bool) {
	if c.seat.Load() != nil {
		c.enqueue(realtime.Now(), b)
	} else if reliable {
		greeted := c.greeted.Swap(true)
		if !greeted {
			c.hello <- append([]byte(nil), b...)
		}
	}
}

// enqueue puts an envelope that arrived at an instant in the inbox of the connection's zone, if it still has one.
func (c *connection) enqueue(at clock.Instant, b []byte) {
	seat := c.seat.Load()
	if seat == nil {
		return
	}
	added := seat.zone.inbox.addEnvelope(seat, at, b)
	if !added {
		c.refuseAs(protocol.Retryable(protocol.CodeLimit, "sent more than the zone can hold for one tick"), func(st *Stats) { st.InboxOverflows++ })
	}
}

// handshake reports whether the connection got into a zone. ctx is done once the connection has ended.
func (c *connection) handshake(ctx context.Context) (joined bool) {
	s := c.server
	defer s.count(func(st *Stats) {
		st.Handshakes--
		if joined {
			*st.sessions(c.conn.Kind())++
			if c.conn.Kind() == transport.WebSocket && s.offersUDP.Load() {
				st.Fallbacks++
			}
		}
	})
	select {
	case <-ctx.Done():
	case <-time.After(s.options.Limits.HelloTimeout):
		c.refuseAs(protocol.Retryable(protocol.CodeTimeout, "no hello came within %v", s.options.Limits.HelloTimeout), func(st *Stats) { st.HelloTimeouts++ })
	case first := <-c.hello:
		if c.conn.Kind() == transport.WebTransport {
			// An empty envelope shows the client that the stream works, so that a slow answer does not make it fall back.
			c.conn.SendReliable(nil)
		}
		j := &joiner{connection: c, ctx: ctx}
		defer func() { j.sought.release() }()
		return s.gate.Admit(j, admission.Client{Conn: c.conn, Route: c.transportRoute(), Address: c.address}, first)
	}
	return false
}

func (c *connection) refuse(why *wire.Goodbye) { c.refuseAs(why, func(*Stats) {}) }

// refuseAs ends the connection with a reason, and counts it. Only the first refusal does anything.
func (c *connection) refuseAs(why *wire.Goodbye, count func(*Stats)) {
	c.refused.Do(func() {
		c.server.count(count)
		// Strangers can cause any number of these, so they are logged only at the debug level.
		c.server.log.add(slog.LevelDebug, "connection refused", slog.String("code", why.Code), slog.String("detail", why.Reason),
			slog.String("transport", string(c.conn.Kind())))
		protocol.Refuse(c.conn, why)
	})
}
