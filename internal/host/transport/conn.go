// Package transport carries opaque messages between a client and a server on two
// channels: datagrams, and one reliable ordered stream of frames.
//
// WebTransport gives both. Its stream is the one bidirectional stream that the
// client opens, and each frame on it follows its length, 4 bytes big-endian. On
// WebSocket, the fallback, a frame is a binary message and datagrams are frames too.
//
// Under a game's URL a [Server] answers tactus/info, which says how to reach
// WebTransport, and tactus/ws. [Dial] tries the first and falls back to the second.
package transport

import (
	"errors"
	"time"

	"github.com/tactus-netcode/tactus/internal/prefetch"
)

// Kind names a transport.
type Kind string

// The transports. Auto is only ever asked for: a connection is one of the other two.
const (
	Auto         Kind = ""
	WebTransport Kind = "webtransport"
	WebSocket    Kind = "websocket"
)

const (
	// MaxClientFrame is the largest frame that a client may send: 64 KiB and room for an envelope.
	MaxClientFrame = 68 << 10
	// MaxQueued is how many bytes may wait on one stream. Past it the connection ends with [ErrTooSlow].
	MaxQueued = 40 << 20
	// MaxUnfinished is how much memory the frames that all clients are part way through may take. Past it, the
	// connection with the largest ends with [ErrTooSlow].
	MaxUnfinished = 256 << 20
	// CloseTimeout is how long Close waits for the peer to take what is queued.
	CloseTimeout = 5 * time.Second

	// timeoutMargin lets the game's own timeout come first, since that one gives a reason.
	timeoutMargin = 5 * time.Second
	// clientPatience outlasts any game's timeout, which a client does not know when it dials.
	clientPatience = time.Hour + timeoutMargin

	// maxQueuedDatagrams is how many waiting bytes make a new datagram not worth sending.
	maxQueuedDatagrams = 32 << 10
)

// Causes that Serve reports. Any other means that the connection was lost.
var (
	ErrClosed     = errors.New("connection closed")
	ErrPeerClosed = errors.New("connection closed by the peer")
	ErrTooSlow    = errors.New("peer is too slow")
	ErrShed       = errors.New("the server has too much queued, and the most for this peer")
	ErrTooLarge   = errors.New("frame is too large")
)

// Conn is one connection. Its methods may be called from any goroutine, and only Serve blocks.
type Conn interface {
	// Kind says which transport this is.
	Kind() Kind
	// SendDatagram sends a copy of b, or drops and counts it: behind a long
	// queue, and on WebTransport when it is over wire.MaxDatagram.
	SendDatagram(b []byte)
	// SendReliable sends a copy of b as one frame, or ends the connection with ErrTooSlow, ErrShed or ErrTooLarge.
	SendReliable(b []byte)
	// Congested reports that what was sent earlier has not left this machine
	// yet, so that a snapshot would only go stale behind it.
	Congested() bool
	// Close delivers what is queued on the stream, within CloseTimeout, and ends
	// the connection. Nothing more is sent or received.
	Close()
	// Serve calls receive with each message until the connection ends, and says
	// why it did. Call it once. b is valid only during the call. Datagrams and
	// frames may come from two goroutines; on WebSocket everything is reliable.
	Serve(receive func(b []byte, reliable bool)) error
	// Stats returns the connection's readings.
	Stats() Stats
}

// A Pollable connection can be read by its user, at times of that one's choosing, which spares a goroutine's waking for
// each message.
type Pollable interface {
	// SetPolled has Serve leave small amounts for Poll, or stop doing so. It still hears of the connection's end, and of
	// anything large. It reports false if the connection cannot be polled.
	SetPolled(polled bool) (ok bool)
	// Poll calls receive with each message that is waiting, and with how long that has waited. Of those that have waited
	// together, the kernel knows only when the last one came. Poll never blocks, and never runs beside Serve's receive.
	// It is only for a connection that could be polled.
	Poll(receive func(b []byte, waited time.Duration))
	// ListMemory adds what a poll and a send use to a set.
	ListMemory(set *prefetch.Set)
}

// Stats are one connection's readings.
type Stats struct {
	// DroppedDatagrams counts those that SendDatagram did not send.
	DroppedDatagrams uint64
	// Fallback is why Dial, left to choose, settled for WebSocket. It is nil otherwise.
	Fallback error
}
