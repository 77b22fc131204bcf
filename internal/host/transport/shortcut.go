package transport

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"sync"
)

// The first bytes of WebSocket frames (RFC 6455, section 5.2).
const (
	wholeBinary = 0x82
	maskedBit   = 0x80
	// maxShort is the longest payload whose length fits in the second byte. The next two values announce longer ones.
	maxShort = 125
	// shortHeader is those two bytes and a client's mask.
	shortHeader = 6
)

// normalClosure is the whole close frame with status 1000.
var normalClosure = []byte{0x88, 2, 1000 >> 8, 1000 & 0xff}

// A shortcut takes a server's snapshots and a client's inputs past the WebSocket library. Between ticks the library's
// locks and buffers drop out of the CPU's cache, and fetching them again costs a small room more than the game does.
// Every other frame that a client sends is left to the library, which reads from the same buffer.
type shortcut struct {
	in  *bufio.Reader
	out io.Writer
	// direct says that no TLS is in between, which would cut a frame into records.
	direct bool
}

// maxPooledFrame keeps one bootstrap from pinning its size in memory.
const maxPooledFrame = 128 << 10

var frames = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// write sends b as one frame in one call, so that the library's pongs cannot land inside it.
func (s *shortcut) write(b []byte) {
	frame := frames.Get().(*bytes.Buffer)
	frame.Grow(len(b) + 10)
	head := append(frame.AvailableBuffer(), wholeBinary)
	switch {
	case len(b) <= maxShort:
		head = append(head, byte(len(b)))
	case len(b) <= math.MaxUint16:
		head = binary.BigEndian.AppendUint16(append(head, maxShort+1), uint16(len(b)))
	default:
		head = binary.BigEndian.AppendUint64(append(head, maxShort+2), uint64(len(b)))
	}
	_, _ = s.out.Write(append(head, b...)) // Serve reports the failure
	if frame.Cap() <= maxPooledFrame {
		frames.Put(frame)
	}
}

// read waits for a frame, and takes it if it is a short, whole, binary message. The result lasts until the next read.
func (s *shortcut) read() (message []byte, taken bool, err error) {
	head, err := s.in.Peek(2)
	if err != nil || head[0] != wholeBinary || head[1]-maskedBit > maxShort {
		return nil, false, err
	}
	frame, err := s.in.Peek(shortHeader + int(head[1]-maskedBit))
	if err != nil {
		return nil, false, err
	}
	mask, message := frame[2:shortHeader], frame[shortHeader:]
	for i := range message {
		message[i] ^= mask[i%4]
	}
	_, err = s.in.Discard(len(frame))
	return message, true, err
}
