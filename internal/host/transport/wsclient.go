package transport

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/coder/websocket"
)

// wholeWrite is the largest message that the library's 4 KiB buffer passes on in one piece, header included.
const wholeWrite = 4096 - 14

var errText = errors.New("the peer sent text, and frames are binary")

// clientWS is a client's end of a WebSocket, whose writes never block. It gives the library
// only contexts that cannot expire, since any other costs allocations on each message.
type clientWS struct {
	life
	ws       *websocket.Conn
	out      *outbox // nil in a browser, which keeps its own queue
	cut      func()  // drops the connection with no handshake
	fallback error

	sending sync.Mutex
}

func newClientWS(ws *websocket.Conn) *clientWS {
	ws.SetReadLimit(int64(clientLimits.receive))
	c := &clientWS{ws: ws, cut: func() { closeNow(ws) }}
	c.setLimits(clientLimits)
	return c
}

func (c *clientWS) Kind() Kind { return WebSocket }

func (c *clientWS) Stats() Stats {
	return Stats{DroppedDatagrams: c.dropped.Load(), Fallback: c.fallback}
}

func (c *clientWS) Congested() bool { return c.out != nil && c.out.congested() }

func (c *clientWS) SendDatagram(b []byte) {
	if c.out != nil && c.out.isBackedUp() {
		c.dropped.Add(1)
		return
	}
	c.SendReliable(b)
}

func (c *clientWS) SendReliable(b []byte) {
	c.sending.Lock()
	defer c.sending.Unlock()
	if c.ending() {
		return
	}
	if len(b) > c.limits.send {
		c.abort(tooLarge(uint64(len(b)), c.limits.send))
		return
	}
	if len(b) > wholeWrite && c.out != nil {
		c.out.cork()
		defer c.out.uncork()
	}
	_ = c.ws.Write(context.Background(), websocket.MessageBinary, b) // Serve reports the failure
}

// Close waits for the peer's answer. Closing sooner, with bytes unread, would reset the connection and could lose the
// last frame.
func (c *clientWS) Close() {
	c.sending.Lock()
	defer c.sending.Unlock()
	first := c.end(ErrClosed)
	if first {
		go func() { _ = c.ws.Close(websocket.StatusNormalClosure, "") }()
	}
}

func (c *clientWS) abort(cause error) {
	c.end(cause)
	go c.cut()
}

func (c *clientWS) Serve(receive func(b []byte, reliable bool)) error {
	defer closeNow(c.ws)
	defer c.incoming.release()
	for {
		message, err := c.read()
		if err != nil {
			c.end(c.explain(err))
			return c.why()
		}
		if !c.ending() {
			receive(message, true)
		}
		c.incoming.release()
	}
}

func (c *clientWS) read() ([]byte, error) {
	kind, r, err := c.ws.Reader(context.Background())
	if err != nil {
		return nil, err
	}
	if kind != websocket.MessageBinary {
		return nil, errText
	}
	return c.incoming.read(r)
}

func (c *clientWS) explain(err error) error {
	switch status := websocket.CloseStatus(err); {
	case status == websocket.StatusNormalClosure, status == websocket.StatusGoingAway, status == websocket.StatusNoStatusRcvd:
		return ErrPeerClosed
	case errors.Is(err, websocket.ErrMessageTooBig):
		return fmt.Errorf("%w: the limit is %d bytes", ErrTooLarge, c.limits.receive)
	}
	return fmt.Errorf("connection lost: %w", err)
}
