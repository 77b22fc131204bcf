package linkmodel

import (
	"cmp"
	"slices"

	"github.com/tactus-netcode/tactus/clock"
)

// frameHeader is what a frame adds to the stream, to say how long it is.
const frameHeader = 4

// A span is the bytes of a stream from one offset up to another.
type span struct{ from, to int64 }

func (s span) size() int { return int(s.to - s.from) }

type frame struct {
	end      int64
	sent     clock.Instant
	bytes    []byte
	reliable bool
}

// A stream is both ends of one direction's reliable channel. Segments carry only offsets: a frame waits here, and
// is delivered when every byte up to its end has crossed.
//
// acked <= received <= sent <= written.
type stream struct {
	frames                         fifo[frame]
	acked, received, sent, written int64
	lost                           fifo[span] // to be sent again
	outOfOrder                     []span     // received beyond a gap, in order
}

func (s *stream) write(f frame) {
	s.written += int64(frameHeader + len(f.bytes))
	f.end = s.written
	s.frames.push(f)
}

// hasQueued reports whether there is a segment to send.
func (s *stream) hasQueued() bool {
	for s.lost.len() > 0 && s.lost.front().to <= s.acked {
		s.lost.pop()
	}
	return s.lost.len() > 0 || s.sent < s.written
}

// segment returns the next segment to send, and whether it has been sent before.
func (s *stream) segment() (next span, again bool) {
	if s.lost.len() > 0 {
		return s.lost.pop(), true
	}
	next = span{s.sent, min(s.written, s.sent+segmentSize)}
	s.sent = next.to
	return next, false
}

func (s *stream) receive(segment span) {
	i, known := slices.BinarySearchFunc(s.outOfOrder, segment, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	if known {
		return
	}
	s.outOfOrder = slices.Insert(s.outOfOrder, i, segment)
	n := 0
	for ; n < len(s.outOfOrder) && s.outOfOrder[n].from <= s.received; n++ {
		s.received = max(s.received, s.outOfOrder[n].to)
	}
	s.outOfOrder = slices.Delete(s.outOfOrder, 0, n)
}

// read returns the next frame, if all of it has been received.
func (s *stream) read() (frame, bool) {
	if s.frames.len() == 0 || s.frames.front().end > s.received {
		return frame{}, false
	}
	return s.frames.pop(), true
}
