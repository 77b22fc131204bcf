package transport

import (
	"io"

	"github.com/tactus-netcode/tactus/internal/budget"
)

// minFrameBuffer is the size at which a frame's buffer starts.
const minFrameBuffer = 512

// A frameBuffer gathers one incoming frame after another. It grows with what arrives, not with the length that the peer announces.
type frameBuffer struct {
	keep  int           // the capacity that may outlast a frame
	most  int           // the largest frame that a reader will give
	share *budget.Share // is charged for any capacity over keep
	bytes []byte
}

// read returns all of r. The result lasts until release.
func (f *frameBuffer) read(r io.Reader) ([]byte, error) {
	for {
		if len(f.bytes) == cap(f.bytes) {
			if err := f.grow(); err != nil {
				return nil, err
			}
		}
		n, err := r.Read(f.bytes[len(f.bytes):cap(f.bytes)])
		f.bytes = f.bytes[:len(f.bytes)+n]
		// Only a bare EOF ends a frame. A wrapped one means that the frame was cut short.
		if err == io.EOF {
			return f.bytes, nil
		}
		if err != nil {
			return nil, err
		}
	}
}

// add appends a part of a frame, which the caller has checked against the largest.
func (f *frameBuffer) add(part []byte) error {
	for len(part) > 0 {
		if len(f.bytes) == cap(f.bytes) {
			if err := f.grow(); err != nil {
				return err
			}
		}
		n := min(len(part), cap(f.bytes)-len(f.bytes))
		f.bytes = append(f.bytes, part[:n]...)
		part = part[n:]
	}
	return nil
}

func (f *frameBuffer) grow() error {
	// Even the largest frame needs room for the read that finds its end.
	size := max(min(2*len(f.bytes), f.most), len(f.bytes)+minFrameBuffer)
	if size > f.keep {
		allowed := f.share.Set(size)
		if !allowed {
			return errUnfinished
		}
	}
	f.bytes = append(make([]byte, 0, size), f.bytes...)
	return nil
}

func (f *frameBuffer) release() {
	if cap(f.bytes) > f.keep {
		f.bytes = nil
		f.share.Set(0)
	}
	f.bytes = f.bytes[:0]
}
