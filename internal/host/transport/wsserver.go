//go:build !js

package transport

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/gobwas/ws"
	"golang.org/x/net/http/httpguts"

	"github.com/tactus-netcode/tactus/internal/prefetch"
)

// wakeBytes is how much may wait on a polled connection before it is read without a poll. It is several ticks of inputs.
const wakeBytes = 512

// A buffer is borrowed for each read and each write. So an idle connection holds none, and a zone that goes through its
// clients keeps using one that is in the CPU's cache.
type buffer struct {
	frame bytes.Buffer // writes into space
	space [16 << 10]byte
}

var buffers = sync.Pool{New: func() any { return new(buffer) }}

// serverWS is the server's end of a WebSocket. Where the kernel allows, it is [Pollable].
type serverWS struct {
	life
	socket *socket
	conn   net.Conn // the socket, or the TLS on it
	out    *outbox

	sending   sync.Mutex
	closeSent bool

	serving sync.Once
	// reading is held by whoever reads: Serve, or a poll.
	reading sync.Mutex
	early   []byte // what the client sent before it had the answer to its upgrade
	parser  frameParser
	failure error // the first that a read has met
}

var errNoUpgrade = errors.New("the request does not ask for a WebSocket")

// upgrade answers a request for a WebSocket. After an error the client has been told.
func upgrade(w http.ResponseWriter, r *http.Request, lim limits) (*serverWS, error) {
	// The library takes the connection before it looks, and reads no list of tokens that a proxy has added to.
	if !httpguts.HeaderValuesContainsToken(r.Header["Connection"], "upgrade") || !httpguts.HeaderValuesContainsToken(r.Header["Upgrade"], "websocket") {
		w.Header().Set("Upgrade", "websocket")
		http.Error(w, errNoUpgrade.Error(), http.StatusUpgradeRequired)
		return nil, errNoUpgrade
	}
	r = r.Clone(r.Context())
	r.Header.Set("Connection", "Upgrade")
	r.Header.Set("Upgrade", "websocket")
	conn, buffered, _, err := ws.HTTPUpgrader{Header: w.Header()}.Upgrade(r, w)
	if err != nil {
		if conn != nil {
			_ = conn.Close()
		}
		return nil, err
	}
	early, _ := buffered.Peek(buffered.Reader.Buffered())
	c := &serverWS{conn: conn, early: bytes.Clone(early)}
	var found bool
	c.socket, found = socketUnder(conn)
	if !found {
		c.socket = newSocket(conn)
		c.conn = c.socket
	}
	c.setLimits(lim)
	c.parser.message = &c.incoming
	c.out = c.socket.carry(&c.life, c.abort)
	c.socket.readWithoutBlocking()
	return c, nil
}

func (c *serverWS) Kind() Kind      { return WebSocket }
func (c *serverWS) Stats() Stats    { return Stats{DroppedDatagrams: c.dropped.Load()} }
func (c *serverWS) Congested() bool { return c.out.congested() }

func (c *serverWS) SendDatagram(b []byte) {
	if c.out.isBackedUp() {
		c.dropped.Add(1)
		return
	}
	c.SendReliable(b)
}

func (c *serverWS) SendReliable(b []byte) {
	switch {
	case c.ending():
	case len(b) > c.limits.send:
		c.abort(tooLarge(uint64(len(b)), c.limits.send))
	default:
		c.write(ws.OpBinary, b)
	}
}

// write sends one frame, unless a close frame has been sent.
func (c *serverWS) write(op ws.OpCode, payload []byte) {
	c.sending.Lock()
	defer c.sending.Unlock()
	if c.closeSent {
		return
	}
	c.closeSent = op == ws.OpClose
	borrowed := buffers.Get().(*buffer)
	defer buffers.Put(borrowed)
	first := &borrowed.frame
	*first = *bytes.NewBuffer(borrowed.space[:0])
	_ = ws.WriteHeaderBuffer(first, ws.NewFrame(op, true, payload).Header, first.AvailableBuffer()) // a bytes.Buffer takes anything
	inFirst := min(len(payload), first.Available())
	first.Write(payload[:inFirst])
	rest := payload[inFirst:]
	if len(payload) > wholeWrite && c.conn != net.Conn(c.socket) {
		// TLS cuts it into records, each of which would take a system call.
		c.out.cork()
		defer c.out.uncork()
	}
	// Serve reports a failure.
	_, _ = c.conn.Write(first.Bytes())
	if len(rest) > 0 {
		_, _ = c.conn.Write(rest)
	}
}

func (c *serverWS) writeClose(status ws.StatusCode) {
	c.write(ws.OpClose, ws.NewCloseFrameBody(status, ""))
}

// Close waits for the peer's answer. Closing sooner, with bytes unread, would reset the connection and could lose the
// last frame.
func (c *serverWS) Close() {
	first := c.end(ErrClosed)
	if !first {
		return
	}
	c.writeClose(ws.StatusNormalClosure)
	c.SetPolled(false)
	giveUp := time.AfterFunc(CloseTimeout, c.socket.cut)
	context.AfterFunc(c.gone, func() { giveUp.Stop() })
	// The answer must be read even if nobody serves the connection.
	go func() { _ = c.Serve(nil) }()
}

func (c *serverWS) abort(cause error) {
	c.end(cause)
	go c.socket.cut()
}

func (c *serverWS) Serve(receive func(b []byte, reliable bool)) error {
	c.serving.Do(func() {
		deliver := func(b []byte, _ time.Duration) { receive(b, true) }
		err := c.socket.reader.whenReadable(func() (ended bool) {
			c.reading.Lock()
			defer c.reading.Unlock()
			c.read(deliver)
			return c.failure != nil
		})
		c.reading.Lock()
		defer c.reading.Unlock()
		c.fail(err)
		c.incoming.release()
		_ = c.conn.Close()
	})
	return c.why()
}

// SetPolled implements [Pollable].
func (c *serverWS) SetPolled(polled bool) (ok bool) {
	c.sending.Lock()
	defer c.sending.Unlock()
	if polled && !c.ending() {
		return c.socket.reader.setWakeBytes(wakeBytes)
	}
	c.socket.reader.setWakeBytes(1)
	return !polled
}

// Poll implements [Pollable].
func (c *serverWS) Poll(receive func(b []byte, waited time.Duration)) {
	if !c.reading.TryLock() {
		return
	}
	defer c.reading.Unlock()
	if c.failure != nil {
		return
	}
	c.socket.readOnce(func() { c.read(receive) })
	if c.failure != nil {
		// This wakes Serve.
		_ = c.socket.SetReadDeadline(time.Now())
	}
}

// ListMemory implements [Pollable].
func (c *serverWS) ListMemory(set *prefetch.Set) {
	prefetch.Add(set, c)
	prefetch.Add(set, c.out)
	prefetch.AddClosure(set, c.out.try)
	prefetch.Add(set, c.socket)
	c.socket.reader.listMemory(set)
}

// read takes in what the socket has, until that would block or the connection ends.
func (c *serverWS) read(receive func([]byte, time.Duration)) {
	c.parse(c.early, receive)
	c.early = nil
	borrowed := buffers.Get().(*buffer)
	defer buffers.Put(borrowed)
	for c.failure == nil {
		n, err := c.conn.Read(borrowed.space[:])
		c.parse(borrowed.space[:n], receive)
		if errors.Is(err, errWouldBlock) {
			return
		}
		c.fail(err)
	}
}

func (c *serverWS) parse(b []byte, receive func([]byte, time.Duration)) {
	for c.failure == nil {
		frame, rest, ok, err := c.parser.next(b)
		if err != nil {
			c.refuse(err)
		}
		if !ok {
			return
		}
		b = rest
		switch {
		case frame.op == ws.OpClose:
			c.fail(causeOfClose(frame.payload))
			c.writeClose(ws.StatusNormalClosure)
		case c.ending():
		case frame.op == ws.OpBinary:
			receive(frame.payload, c.socket.reader.waited())
		case frame.op == ws.OpPing && c.out.size() <= maxQueuedDatagrams:
			// Without that bound, a peer that reads nothing could fill the whole queue.
			c.write(ws.OpPong, frame.payload)
		}
	}
}

// refuse ends a connection whose peer has broken the protocol, or a limit.
func (c *serverWS) refuse(err error) {
	status := ws.StatusProtocolError
	if errors.Is(err, ErrTooLarge) {
		status = ws.StatusMessageTooBig
	}
	c.fail(err)
	c.writeClose(status)
}

func (c *serverWS) fail(err error) {
	if err == nil || c.failure != nil {
		return
	}
	c.failure = err
	if errors.Is(err, io.EOF) {
		// A WebSocket that ends in order ends with a frame.
		err = io.ErrUnexpectedEOF
	}
	if !errors.Is(err, ErrPeerClosed) && !errors.Is(err, ErrTooLarge) && !errors.Is(err, ErrTooSlow) {
		err = fmt.Errorf("connection lost: %w", err)
	}
	c.end(err)
}

func causeOfClose(payload []byte) error {
	status, _ := ws.ParseCloseFrameData(payload)
	if len(payload) == 0 || status == ws.StatusNormalClosure || status == ws.StatusGoingAway {
		return ErrPeerClosed
	}
	return fmt.Errorf("the peer closed it with the status %d", status)
}
