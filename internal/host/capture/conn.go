package capture

import (
	"time"

	"github.com/tactus-netcode/tactus/internal/host/transport"
	"github.com/tactus-netcode/tactus/internal/wire"
)

type conn struct {
	transport.Conn
	writer          *Writer
	sends, receives wire.Direction
}

// Wrap returns a connection whose packets are captured. sends says which end this is.
func (w *Writer) Wrap(inner transport.Conn, sends wire.Direction) transport.Conn {
	if w == nil {
		return inner
	}
	return &conn{Conn: inner, writer: w, sends: sends, receives: wire.FromClient + wire.FromServer - sends}
}

func (c *conn) SendDatagram(b []byte) {
	c.note(Out, c.sends, b)
	c.Conn.SendDatagram(b)
}

func (c *conn) SendReliable(b []byte) {
	c.note(Out, c.sends, b)
	c.Conn.SendReliable(b)
}

func (c *conn) Serve(receive func(b []byte, reliable bool)) error {
	return c.Conn.Serve(func(b []byte, reliable bool) {
		c.note(In, c.receives, b)
		receive(b, reliable)
	})
}

func (c *conn) note(direction string, from wire.Direction, envelope []byte) {
	line := Line{Timestamp: time.Now().UnixMilli(), Executable: c.writer.executable, Direction: direction, Transport: string(c.Kind())}
	for packet, size := range wire.Packets(from, envelope) {
		line.Packet = packet.Name
		line.MessageID = packet.ID
		line.PayloadLen = size
		c.writer.add(line)
	}
}
