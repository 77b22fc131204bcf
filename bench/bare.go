package main

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"github.com/quic-go/quic-go"
	"github.com/quic-go/webtransport-go"

	"github.com/tactus-netcode/tactus/bench/internal/probe"
	"github.com/tactus-netcode/tactus/internal/cli/load"
)

// A bareConn is a connection to the floor.
type bareConn struct {
	send    func([]byte) error
	receive func() (size int, err error)
	close   func()
}

type bareDialer func(ctx context.Context, c cell, url string) (bareConn, error)

func dialWebSocket(ctx context.Context, _ cell, url string) (bareConn, error) {
	conn, _, err := websocket.Dial(ctx, url, nil)
	ctx = context.WithoutCancel(ctx)
	return bareConn{
		send: func(b []byte) error { return conn.Write(ctx, websocket.MessageBinary, b) },
		receive: func() (int, error) {
			_, message, err := conn.Reader(ctx)
			if err != nil {
				return 0, err
			}
			n, err := io.Copy(io.Discard, message)
			return int(n), err
		},
		close: func() { _ = conn.CloseNow() },
	}, err
}

func dialWebTransport(ctx context.Context, c cell, url string) (bareConn, error) {
	dialer := &webtransport.Transport{
		TLSClientConfig: &tls.Config{RootCAs: c.roots, NextProtos: []string{"h3"}},
		QUICConfig:      &quic.Config{EnableDatagrams: true, EnableStreamResetPartialDelivery: true},
	}
	_, session, err := dialer.Dial(ctx, url, nil)
	return bareConn{
		send: func(b []byte) error { return session.SendDatagram(b) },
		receive: func() (int, error) {
			b, err := session.ReceiveDatagram(ctx)
			return len(b), err
		},
		close: func() { _, _ = session.CloseWithError(0, ""), dialer.Close() },
	}, err
}

type bareClient struct {
	bareConn
	packetsIn, bytesIn, packetsOut atomic.Int64
}

type bareFleet struct {
	clients     []*bareClient
	size        int     // of an input
	bytesInTick float64 // of what the floor sends for one snapshot
	running     sync.WaitGroup
}

func joinFloor(dial bareDialer) func(context.Context, cell, string) (fleet, error) {
	return func(ctx context.Context, c cell, url string) (fleet, error) {
		const interval = time.Second / probe.Rate
		f := &bareFleet{size: int(math.Round(c.model.BytesUp / probe.Rate)), bytesInTick: c.model.BytesDown / probe.Rate}
		ticks := make([]time.Time, c.zones)
		for i := range c.clients {
			conn, err := dial(ctx, c, fmt.Sprintf("%s/%d", url, i%c.zones))
			if err != nil {
				f.close()
				return nil, err
			}
			if i < c.zones {
				ticks[i] = time.Now()
			}
			client := &bareClient{bareConn: conn}
			f.clients = append(f.clients, client)
			// The Tactus clients of a zone all send in the frame before a tick, which saves their server wake-ups.
			first := ticks[i%c.zones].Add(time.Since(ticks[i%c.zones]).Truncate(interval) + interval - rand.N(time.Second/load.FPS))
			f.running.Go(client.listen)
			f.running.Go(func() { client.talk(make([]byte, f.size), first, interval) })
		}
		return f, nil
	}
}

func (c *bareClient) listen() {
	for size, err := c.receive(); err == nil; size, err = c.receive() {
		c.packetsIn.Add(1)
		c.bytesIn.Add(int64(size))
	}
}

func (c *bareClient) talk(input []byte, due time.Time, interval time.Duration) {
	for ; ; due = due.Add(interval) {
		time.Sleep(time.Until(due))
		if c.send(input) != nil {
			return
		}
		c.packetsOut.Add(1)
	}
}

func (f *bareFleet) read() (readings []reading, err error) {
	for _, c := range f.clients {
		in, out := float64(c.bytesIn.Load()), float64(c.packetsOut.Load())
		readings = append(readings, reading{
			Snapshots: in / f.bytesInTick, Inputs: out,
			BytesIn: in, BytesOut: out * float64(f.size), PacketsIn: float64(c.packetsIn.Load()), PacketsOut: out,
		})
	}
	return readings, nil
}

func (f *bareFleet) close() {
	for _, c := range f.clients {
		c.close()
	}
	f.running.Wait()
}
