//go:build !js

package transport

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"net/http"
)

// hijacker sees to it that the WebSocket library writes to a socket, and keeps what the library reads from.
type hijacker struct {
	http.ResponseWriter
	socket *socket
	conn   net.Conn // the socket, or the TLS on it
	in     *bufio.Reader
	early  []byte // what the client sent before it had the answer
}

func (h *hijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffered, err := http.NewResponseController(h.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	var found bool
	if h.socket, found = socketUnder(conn); !found {
		h.socket = &socket{Conn: conn}
		conn = h.socket
	}
	buffered.Writer.Reset(conn)
	early, _ := buffered.Peek(buffered.Reader.Buffered())
	h.conn, h.in, h.early = conn, buffered.Reader, bytes.Clone(early)
	return conn, buffered, nil
}

// shortcut has the buffer read through as few layers as it can. Call it once the socket carries the WebSocket.
func (h *hijacker) shortcut() shortcut {
	var from io.Reader = unexpectedEnd{h.conn}
	if read := h.socket.read.Load(); read != nil && h.conn == net.Conn(h.socket) {
		from = *read
	}
	if len(h.early) > 0 {
		from = io.MultiReader(bytes.NewReader(h.early), from)
	}
	h.in.Reset(from)
	return shortcut{in: h.in, out: h.conn}
}
