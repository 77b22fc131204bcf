package transport

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/coder/websocket"
)

// wholeWrite is the largest message that the library's 4 KiB buffer passes on in one piece, header included.
const wholeWrite = 4096 - 14

// wsConn is a Conn on a WebSocket whose writes never block. It gives the library
// only contexts that cannot expire, since any other costs allocations on each message.
type wsConn struct {
	life
	ws       *websocket.Conn
	out      *outbox  // nil in a browser, which keeps its own queue
	shortcut shortcut // zero on a client
	cut      func()   // drops the connection with no handshake
	fallback error

	sending       sync.Mutex
	shortcutReads bool // set by Serve, under sending
}

func newWSConn(ws *websocket.Conn, lim limits) *wsConn {
	ws.SetReadLimit(int64(lim.receive))
	c := &wsConn{ws: ws, cut: func() { closeNow(ws) }}
	c.setLimits(lim)
	return c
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
	c.sending.Lock()
	defer c.sending.Unlock()
	if c.ending() {
		return
	}
	if len(b) > c.limits.send {
		c.abort(tooLarge(uint64(len(b)), c.limits.send))
		return
	}
	if len(b) > wholeWrite && c.out != nil && !c.shortcut.direct {
		c.out.cork()
		defer c.out.uncork()
	}
	if c.shortcut.out != nil {
		c.shortcut.write(b)
	} else {
		_ = c.ws.Write(context.Background(), websocket.MessageBinary, b) // Serve reports the failure
	}
}

// Close waits for the peer's answer. Closing sooner, with bytes unread, would reset the connection and could lose the
// last frame.
func (c *wsConn) Close() {
	c.sending.Lock()
	defer c.sending.Unlock()
	first := c.end(ErrClosed)
	switch {
	case !first:
	case !c.shortcutReads:
		go func() { _ = c.ws.Close(websocket.StatusNormalClosure, "") }()
	default:
		// The library's Close reads the peer's answer, and would race with the shortcut for the buffer. So the close frame
		// is written here, and Serve reads the answer. Closing the outbox keeps the library from sending a second one.
		_, _ = c.shortcut.out.Write(normalClosure)
		c.out.close(func() {})
		giveUp := time.AfterFunc(CloseTimeout, c.cut)
		context.AfterFunc(c.gone, func() { giveUp.Stop() })
	}
}

func (c *wsConn) abort(cause error) {
	c.end(cause)
	go c.cut()
}

func (c *wsConn) Serve(receive func(b []byte, reliable bool)) error {
	defer closeNow(c.ws)
	c.sending.Lock()
	c.shortcutReads = c.shortcut.in != nil && !c.ending()
	c.sending.Unlock()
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

func (c *wsConn) read() ([]byte, error) {
	if c.shortcutReads {
		message, taken, err := c.shortcut.read()
		if taken || err != nil {
			return message, err
		}
	}
	kind, r, err := c.ws.Reader(context.Background())
	if err != nil {
		return nil, err
	}
	if kind != websocket.MessageBinary {
		return nil, errors.New("the peer sent text, and frames are binary")
	}
	return c.incoming.read(r)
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
