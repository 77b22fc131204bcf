package transport

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/coder/websocket"
)

// wholeWrite is the largest message that the library's 4 KiB buffer passes on in one piece, header included.
const wholeWrite = 4096 - 14

// wsConn is a Conn on a WebSocket whose writes never block. It gives the library
// only contexts that cannot expire, since any other costs allocations on each message.
type wsConn struct {
	life
	ws       *websocket.Conn
	out      *outbox // nil in a browser, which keeps its own queue
	cut      func()  // drops the connection with no handshake
	fallback error
	sending  sync.Mutex
}

func newWSConn(ws *websocket.Conn, lim limits) *wsConn {
	ws.SetReadLimit(int64(lim.receive))
	return &wsConn{life: life{limits: lim}, ws: ws, cut: func() { _ = ws.CloseNow() }}
}

func (c *wsConn) Kind() Kind { return WebSocket }

func (c *wsConn) Stats() Stats {
	return Stats{DroppedDatagrams: c.dropped.Load(), Fallback: c.fallback}
}

func (c *wsConn) Congested() bool { return c.out != nil && c.out.congested() }

func (c *wsConn) SendDatagram(b []byte) {
	if c.Congested() && c.out.size() > maxQueuedDatagrams {
		c.dropped.Add(1)
		return
	}
	c.SendReliable(b)
}

func (c *wsConn) SendReliable(b []byte) {
	if c.ending() {
		return
	}
	if len(b) > c.limits.send {
		c.abort(tooLarge(uint64(len(b)), c.limits.send))
		return
	}
	c.sending.Lock()
	defer c.sending.Unlock()
	if len(b) > wholeWrite && c.out != nil {
		c.out.hold()
		defer c.out.release()
	}
	_ = c.ws.Write(context.Background(), websocket.MessageBinary, b) // Serve reports the failure
}

func (c *wsConn) Close() {
	if c.end(ErrClosed) {
		// The library waits 5 s for the peer's answer. Closing sooner, with bytes
		// unread, would reset the connection and could lose the last frame.
		go func() { _ = c.ws.Close(websocket.StatusNormalClosure, "") }()
	}
}

func (c *wsConn) abort(cause error) {
	c.end(cause)
	go c.cut()
}

func (c *wsConn) Serve(receive func(b []byte, reliable bool)) error {
	defer func() { _ = c.ws.CloseNow() }()
	var message bytes.Buffer
	for {
		if err := c.read(&message); err != nil {
			c.end(c.explain(err))
			return c.why()
		}
		if !c.ending() {
			receive(message.Bytes(), true)
		}
		recycle(&message)
	}
}

func (c *wsConn) read(into *bytes.Buffer) error {
	kind, r, err := c.ws.Reader(context.Background())
	if err != nil {
		return err
	}
	if kind != websocket.MessageBinary {
		return errors.New("the peer sent text, and frames are binary")
	}
	_, err = into.ReadFrom(r)
	return err
}

func (c *wsConn) explain(err error) error {
	switch status := websocket.CloseStatus(err); {
	case status == websocket.StatusNormalClosure, status == websocket.StatusGoingAway, status == websocket.StatusNoStatusRcvd:
		return ErrPeerClosed
	case errors.Is(err, websocket.ErrMessageTooBig):
		return fmt.Errorf("%w: the limit is %d bytes", ErrTooLarge, c.limits.receive)
	}
	return fmt.Errorf("connection lost: %w", err)
}
