package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"net"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tactus-netcode/tactus/bench/internal/probe"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// messagesDown returns how many messages of what size a floor sends each client each tick.
func (c cell) messagesDown(network string) (count, size int) {
	most := wire.MaxServerFrame
	if network == "udp" {
		most = wire.MaxDatagram
	}
	perTick := c.model.BytesDown / probe.Rate
	count = max(1, int(math.Round(c.model.PacketsDown)), int(math.Ceil(perTick/float64(most))))
	return count, max(1, int(math.Round(perTick/float64(count))))
}

func serveFloor(network string) func(context.Context, cell) (*process, error) {
	return func(ctx context.Context, c cell) (*process, error) {
		count, size := c.messagesDown(network)
		// Go would take a raw sleep for a long computation, and interrupt it with signals.
		return start(ctx, []string{"GODEBUG=asyncpreemptoff=1"}, filepath.Join(c.dir, "floor"), fmt.Sprint("--udp=", network == "udp"),
			"--clients", fmt.Sprint(c.clients), "--zones", fmt.Sprint(c.zones), "--size", fmt.Sprint(size), "--count", fmt.Sprint(count))
	}
}

type floorClient struct {
	conn            net.Conn
	bytesIn, inputs atomic.Int64
}

type floorFleet struct {
	clients     []*floorClient
	count, size int // of the messages that each gets in a tick
	input       []byte
	running     sync.WaitGroup
}

func joinFloor(network string) func(context.Context, cell, string) (fleet, error) {
	return func(ctx context.Context, c cell, addr string) (fleet, error) {
		f := &floorFleet{input: make([]byte, max(1, int(math.Round(c.model.BytesUp/probe.Rate))))}
		f.count, f.size = c.messagesDown(network)
		for range c.clients {
			conn, err := dialFloor(ctx, network, addr)
			if err != nil {
				f.close()
				return nil, err
			}
			f.clients = append(f.clients, &floorClient{conn: conn})
		}
		for _, client := range f.clients {
			f.running.Go(client.listen)
			f.running.Go(func() { client.talk(f.input) })
		}
		return f, nil
	}
}

// dialFloor returns once the floor has a socket for this client.
func dialFloor(ctx context.Context, network, addr string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, addr)
	if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	defer stop()
	greeting := make([]byte, 1)
	if network == "udp" {
		_, err = conn.Write(greeting)
	}
	if err == nil {
		_, err = conn.Read(greeting)
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

func (c *floorClient) listen() {
	buffer := make([]byte, 4096)
	for {
		n, err := c.conn.Read(buffer)
		if err != nil {
			return
		}
		c.bytesIn.Add(int64(n))
	}
}

func (c *floorClient) talk(input []byte) {
	const interval = time.Second / probe.Rate
	for due := time.Now().Add(rand.N(interval)); ; due = due.Add(interval) {
		time.Sleep(time.Until(due))
		if _, err := c.conn.Write(input); err != nil {
			return
		}
		c.inputs.Add(1)
	}
}

func (f *floorFleet) read() (readings []reading, err error) {
	for _, c := range f.clients {
		in := float64(c.bytesIn.Load())
		messages := in / float64(f.size)
		inputs := float64(c.inputs.Load())
		readings = append(readings, reading{
			Snapshots: messages / float64(f.count), Inputs: inputs, BytesIn: in, BytesOut: inputs * float64(len(f.input)), PacketsIn: messages,
		})
	}
	return readings, nil
}

func (f *floorFleet) close() {
	for _, c := range f.clients {
		_ = c.conn.Close()
	}
	f.running.Wait()
}
