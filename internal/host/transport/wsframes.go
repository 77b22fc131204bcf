//go:build !js

package transport

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/gobwas/ws"
)

// A frameParser takes a client's WebSocket stream in pieces of any size. So it never waits, and whichever goroutine has
// read some bytes can hand them over.
type frameParser struct {
	// message gathers one that has not come in a single piece.
	message *frameBuffer

	// head has the start of a header that is not whole yet.
	head    []byte
	reader  bytes.Reader
	scratch [2 * ws.MaxHeaderSize]byte

	// header is that of the frame whose payload is being read, of which so much has come.
	header     ws.Header
	inPayload  bool
	received   int
	fragmented bool
	control    []byte
}

// A wsFrame is a whole message, or a control frame. Its payload lasts until the next call of the parser.
type wsFrame struct {
	op      ws.OpCode
	payload []byte
}

// next returns the first frame that b completes, and the rest of b. With none it is not ok, and has used all of b. It
// unmasks in place.
func (p *frameParser) next(b []byte) (frame wsFrame, rest []byte, ok bool, err error) {
	for {
		if !p.inPayload {
			b, err = p.readHeader(b)
			if err != nil || !p.inPayload {
				return frame, nil, false, err
			}
		}
		part := b[:min(len(b), int(p.header.Length)-p.received)]
		b = b[len(part):]
		ws.Cipher(part, p.header.Mask, p.received)
		p.received += len(part)
		p.inPayload = p.received < int(p.header.Length)
		isLast := !p.inPayload && p.header.Fin
		frame, err = p.gather(part, isLast)
		if err != nil || isLast || p.inPayload {
			return frame, b, isLast && err == nil, err
		}
	}
}

func (p *frameParser) readHeader(b []byte) (rest []byte, err error) {
	if !p.fragmented {
		p.message.release()
	}
	if len(b) == 0 {
		return nil, nil
	}
	before := len(p.head)
	p.head = append(p.scratch[:before], b[:min(len(b), ws.MaxHeaderSize-before)]...)
	p.reader.Reset(p.head)
	p.header, err = ws.ReadHeaderBuffer(&p.reader, p.scratch[ws.MaxHeaderSize:])
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, nil
	}
	if err == nil {
		err = p.check()
	}
	if err != nil {
		return nil, err
	}
	rest = b[len(p.head)-p.reader.Len()-before:]
	p.head = nil
	p.inPayload = true
	p.received = 0
	p.control = nil
	if p.header.OpCode.IsData() {
		p.fragmented = !p.header.Fin
	}
	return rest, nil
}

func (p *frameParser) check() error {
	state := ws.StateServerSide
	if p.fragmented {
		state |= ws.StateFragmented
	}
	switch err := ws.CheckHeader(p.header, state); {
	case err != nil:
		return err
	case p.header.OpCode == ws.OpText:
		return errText
	case p.header.OpCode.IsData() && p.header.Length > int64(p.message.most-len(p.message.bytes)):
		return fmt.Errorf("%w: the limit is %d bytes", ErrTooLarge, p.message.most)
	}
	return nil
}

// gather copies nothing of a frame that has come in one piece, as nearly all do.
func (p *frameParser) gather(part []byte, isLast bool) (wsFrame, error) {
	switch {
	case p.header.OpCode.IsControl():
		p.control = append(p.control, part...)
		return wsFrame{op: p.header.OpCode, payload: p.control}, nil
	case isLast && len(p.message.bytes) == 0:
		return wsFrame{op: ws.OpBinary, payload: part}, nil
	}
	err := p.message.add(part)
	return wsFrame{op: ws.OpBinary, payload: p.message.bytes}, err
}
