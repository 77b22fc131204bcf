//go:build !js

package transport

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"net/http"
)

// hijacker gives the WebSocket library a [socket] to write to, and keeps the buffer that the library reads from, so
// that a [shortcut] can share it.
type hijacker struct {
	http.ResponseWriter
	socket *socket
	conn   net.Conn // the socket, or the TLS on it
	in     *bufio.Reader
	early  []byte // what the client sent before it had the answer
}

// WriteHeader leaves the answer to an upgrade for Hijack to write. Gin and many middlewares hold a status back until
// the body begins, so one that is given to them would never be sent.
func (h *hijacker) WriteHeader(status int) {
	if status != http.StatusSwitchingProtocols {
		h.ResponseWriter.WriteHeader(status)
	}
}

func (h *hijacker) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	var answer bytes.Buffer
	answer.WriteString("HTTP/1.1 101 Switching Protocols\r\n")
	_ = h.Header().Write(&answer)
	answer.WriteString("\r\n")

	conn, buffered, err := http.NewResponseController(h.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	var found bool
	h.socket, found = socketUnder(conn)
	if !found {
		h.socket = &socket{Conn: conn}
		conn = h.socket
	}
	_, _ = conn.Write(answer.Bytes()) // Serve reports the failure
	buffered.Writer.Reset(conn)
	early, _ := buffered.Peek(buffered.Reader.Buffered())
	h.conn = conn
	h.in = buffered.Reader
	h.early = bytes.Clone(early)
	return conn, buffered, nil
}

// shortcut has the buffer read through as few layers as it can. Call it once the socket carries the WebSocket.
func (h *hijacker) shortcut() shortcut {
	direct := h.conn == net.Conn(h.socket)
	var from io.Reader = unexpectedEnd{h.conn}
	if read := h.socket.read.Load(); read != nil && direct {
		from = *read
	}
	if len(h.early) > 0 {
		from = io.MultiReader(bytes.NewReader(h.early), from)
	}
	h.in.Reset(from)
	return shortcut{in: h.in, out: h.conn, direct: direct}
}
