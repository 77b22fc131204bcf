package replica

import (
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/stats"
)

// A socket is the client's end of its current connection, if it has one.
type socket struct {
	conn     protocol.Conn // nil between connections
	welcomed bool
	heardAt  clock.Instant
	timeout  time.Duration
	fallback fallback

	// One envelope each way is reused, so that a steady tick allocates none.
	in       wire.ServerEnvelope
	out      wire.ClientEnvelope
	packet   []byte
	counters *stats.Client
}

func (s *socket) isOpen() bool { return s.conn != nil }

func (s *socket) open(now clock.Instant, conn protocol.Conn) {
	s.conn = conn
	s.heardAt = now
}

func (s *socket) welcome(w *wire.Welcome) {
	s.welcomed = true
	s.timeout = protocol.FromMillis(w.TimeoutMs)
	s.fallback.answered()
}

func (s *socket) close() {
	if s.isOpen() {
		s.conn.Close()
	}
	s.conn = nil
	s.welcomed = false
	s.fallback = fallback{}
}

func (s *socket) timesOutAt() clock.Instant { return s.heardAt.Add(s.timeout) }

// isResponsive reports whether the connection is open, and has not been silent for long enough to be replaced.
func (s *socket) isResponsive(now clock.Instant) bool {
	return s.isOpen() && now < s.fallback.silentAt()
}

// decode returns an envelope that lasts until the next call, and shares memory with b.
func (s *socket) decode(b []byte) (*wire.ServerEnvelope, error) {
	err := s.in.Unmarshal(b)
	return &s.in, err
}

// envelope returns the outgoing envelope, emptied, for the caller to fill before send.
func (s *socket) envelope(epoch clock.Epoch) *wire.ClientEnvelope {
	s.out.Reset()
	s.out.Epoch = epoch
	return &s.out
}

// send sends the outgoing envelope. What does not fit a datagram takes the reliable channel.
func (s *socket) send(reliable bool) {
	s.packet = s.out.Append(s.packet[:0])
	s.counters.PacketsOut++
	s.counters.BytesOut += uint64(len(s.packet))
	if reliable || len(s.packet) > wire.MaxDatagram {
		s.conn.SendReliable(s.packet)
	} else {
		s.conn.SendDatagram(s.packet)
	}
}
