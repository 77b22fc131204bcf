//go:build !js

package transport

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	"github.com/quic-go/webtransport-go"

	"github.com/tactus-netcode/tactus/internal/wire"
)

const (
	// minPacketOverhead is the least that QUIC's header, tag and framing add to a packet.
	minPacketOverhead = 20
	// closeSilence, plus four round trips for resends, is how long a peer may stay silent after Close.
	closeSilence = time.Second

	prefixSize = 4
	noError    = quic.ApplicationErrorCode(http3.ErrCodeNoError)
)

// wtConn is a Conn on a WebTransport session, which has its QUIC connection to itself.
type wtConn struct {
	life
	quic      *quic.Conn
	session   *webtransport.Session
	stream    *webtransport.Stream
	frames    *outbox
	datagrams *outbox // quic-go blocks at 32 queued, and does not say how many are
	backlog   backlog
	acks      ackRider
}

func newWTConn(conn *quic.Conn, session *webtransport.Session, stream *webtransport.Stream, lim limits) *wtConn {
	c := &wtConn{life: life{gone: conn.Context()}, quic: conn, session: session, stream: stream}
	c.acks.spare, _ = conn.OpenUniStream()
	c.setLimits(lim)
	c.frames = newOutbox(&c.life, c.writeFrames, c.abort)
	c.datagrams = newOutbox(&c.life, c.writeDatagram, c.abort)
	c.datagrams.keepWorker(c.gone)
	c.begin(c.abort, c.frames, c.datagrams)
	return c
}

func (c *wtConn) Kind() Kind { return WebTransport }

func (c *wtConn) Stats() Stats { return Stats{DroppedDatagrams: c.dropped.Load()} }

// Congested also sees to it that a ride is not what keeps datagrams waiting.
func (c *wtConn) Congested() bool {
	if c.datagrams.congested() {
		c.acks.interrupt()
		return true
	}
	return c.frames.congested() || c.backlog.stale(c.bytesSent())
}

// bytesSent estimates the payload that has been sent. It errs high.
func (c *wtConn) bytesSent() uint64 {
	stats := c.quic.ConnectionStats()
	return stats.BytesSent - min(stats.BytesSent, stats.PacketsSent*minPacketOverhead)
}

func (c *wtConn) SendDatagram(b []byte) {
	waiting := c.datagrams.size()
	if waiting > 0 && c.datagrams.congested() {
		c.acks.interrupt()
	}
	if len(b) > wire.MaxDatagram || waiting > maxQueuedDatagrams {
		c.dropped.Add(1)
		return
	}
	c.put(c.datagrams, b)
}

func (c *wtConn) SendReliable(b []byte) {
	if len(b) > c.limits.send {
		c.abort(tooLarge(uint64(len(b)), c.limits.send))
		return
	}
	c.put(c.frames, b)
}

func (c *wtConn) put(out *outbox, b []byte) {
	if !c.ending() {
		var prefix [prefixSize]byte
		binary.BigEndian.PutUint32(prefix[:], uint32(len(b)))
		_ = out.put(prefix[:], b) // Serve reports the failure
	}
}

func (c *wtConn) writeDatagram(queue []byte) (int, error) {
	size := int(binary.BigEndian.Uint32(queue))
	c.backlog.add(size, c.bytesSent())
	err := c.session.SendDatagram(queue[prefixSize:][:size])
	if _, ok := errors.AsType[*quic.DatagramTooLargeError](err); ok {
		c.dropped.Add(1)
		err = nil
	}
	if isLast := prefixSize+size == len(queue); isLast {
		c.acks.ride()
	}
	return prefixSize + size, err
}

func (c *wtConn) writeFrames(chunk []byte) (int, error) {
	c.backlog.add(len(chunk), c.bytesSent())
	return c.stream.Write(chunk)
}

// Close ends the stream and leaves it to the peer, once it has read that far, to
// end the session. Ending the session here would discard what it has not yet read.
func (c *wtConn) Close() {
	first := c.end(ErrClosed)
	if !first {
		return
	}
	c.frames.close(func() { _ = c.stream.Close() })
	go c.linger(c.quic.ConnectionStats())
}

// linger gives the peer CloseTimeout to end the session. It gives up sooner on one that sends nothing at all, since on
// UDP silence is the only sign that a browser has quit.
func (c *wtConn) linger(before quic.ConnectionStats) {
	defer c.cut()
	ctx, cancel := context.WithTimeout(c.session.Context(), CloseTimeout)
	defer cancel()
	select {
	case <-ctx.Done():
	case <-time.After(closeSilence + 4*before.SmoothedRTT):
		if c.quic.ConnectionStats().PacketsReceived > before.PacketsReceived {
			<-ctx.Done()
		}
	}
}

func (c *wtConn) abort(cause error) {
	c.end(cause)
	go c.cut()
}

func (c *wtConn) cut() {
	var reason string
	if why := c.why(); errors.Is(why, ErrTooSlow) || errors.Is(why, ErrShed) || errors.Is(why, ErrTooLarge) {
		reason = why.Error()
	}
	_ = c.quic.CloseWithError(noError, reason)
}

func (c *wtConn) Serve(receive func(b []byte, reliable bool)) error {
	var datagrams sync.WaitGroup
	datagrams.Go(func() {
		for {
			b, err := c.session.ReceiveDatagram(context.Background())
			if err != nil {
				return
			}
			if !c.ending() {
				receive(b, false)
			}
		}
	})
	c.end(explainWT(c.readFrames(receive)))
	c.cut()
	datagrams.Wait()
	return c.why()
}

func (c *wtConn) readFrames(receive func(b []byte, reliable bool)) error {
	var prefix [prefixSize]byte
	defer c.incoming.release()
	body := io.LimitedReader{R: c.stream}
	for {
		if _, err := io.ReadFull(c.stream, prefix[:]); err != nil {
			return err
		}
		body.N = int64(binary.BigEndian.Uint32(prefix[:]))
		if body.N > int64(c.limits.receive) {
			return tooLarge(uint64(body.N), c.limits.receive)
		}
		frame, err := c.incoming.read(&body)
		if err != nil {
			return err
		}
		if body.N > 0 {
			return io.ErrUnexpectedEOF
		}
		if !c.ending() {
			receive(frame, true)
		}
		c.incoming.release()
	}
}

func explainWT(err error) error {
	if errors.Is(err, ErrTooLarge) {
		return err
	}
	session, ok := errors.AsType[*webtransport.SessionError](err)
	if errors.Is(err, io.EOF) || ok && session.Remote {
		return ErrPeerClosed
	}
	return fmt.Errorf("connection lost: %w", err)
}
