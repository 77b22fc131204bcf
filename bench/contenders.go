package main

import (
	"context"
	"fmt"
	"math"
	"path/filepath"

	"github.com/tactus-netcode/tactus/bench/internal/probe"
	"github.com/tactus-netcode/tactus/internal/cli/load"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// A contender is one server on one transport, and the clients that go with it.
type contender struct {
	name string
	// copies names the contender whose traffic a floor moves.
	copies string
	serve  func(context.Context, cell) (*process, error)
	join   func(ctx context.Context, c cell, url string) (fleet, error)
}

// The contenders, in the order in which they run.
const (
	tactusWS    = "tactus-ws"
	floorWS     = "floor-ws"
	colyseusWS  = "colyseus-ws"
	tactusWT    = "tactus-wt"
	floorWT     = "floor-wt"
	colyseusTLS = "colyseus-wss"
)

var contenders = []contender{
	{name: tactusWS, serve: serveTactus, join: joinTactus("websocket")},
	{name: floorWS, copies: tactusWS, serve: serveFloor(false), join: joinFloor(dialWebSocket)},
	{name: colyseusWS, serve: serveColyseus(false), join: joinColyseus},
	{name: tactusWT, serve: serveTactus, join: joinTactus("webtransport")},
	{name: floorWT, copies: tactusWT, serve: serveFloor(true), join: joinFloor(dialWebTransport)},
	{name: colyseusTLS, serve: serveColyseus(true), join: joinColyseus},
}

// A fleet is the clients of one run.
type fleet interface {
	read() ([]reading, error)
	close()
}

// A reading is one client's counters. Bytes are those of messages, without the transport's framing.
type reading struct {
	Snapshots, Inputs, Entities              float64
	BytesIn, BytesOut, PacketsIn, PacketsOut float64
}

func (c cell) gameFlags() []string {
	return []string{"--rocks", fmt.Sprint(c.rocks), "--radius", fmt.Sprint(c.radius)}
}

func serveTactus(ctx context.Context, c cell) (*process, error) {
	return start(ctx, nil, filepath.Join(c.dir, "tactus"), c.gameFlags()...)
}

type tactusFleet struct{ *load.Fleet }

func joinTactus(kind string) func(context.Context, cell, string) (fleet, error) {
	return func(ctx context.Context, c cell, url string) (fleet, error) {
		f, err := load.Join(ctx, load.Options{URL: url, Clients: c.clients, Zones: c.zones, Transport: kind}, nil)
		return tactusFleet{f}, err
	}
}

func (f tactusFleet) close() { f.Close() }

func (f tactusFleet) read() (readings []reading, err error) {
	for _, r := range f.Read() {
		readings = append(readings, reading{
			Snapshots: float64(r.Snapshots), Inputs: float64(r.Inputs), Entities: float64(r.Entities),
			BytesIn: float64(r.BytesIn), BytesOut: float64(r.BytesOut), PacketsIn: float64(r.PacketsIn), PacketsOut: float64(r.PacketsOut),
		})
	}
	return readings, nil
}

func serveColyseus(secure bool) func(context.Context, cell) (*process, error) {
	return func(ctx context.Context, c cell) (*process, error) {
		args := append([]string{"bench/colyseus/dist/server.js"}, c.gameFlags()...)
		if secure {
			args = append(args, "--pem", c.pem)
		}
		return start(ctx, []string{"NODE_ENV=production"}, c.node, args...)
	}
}

type colyseusFleet struct{ *process }

func joinColyseus(ctx context.Context, c cell, url string) (fleet, error) {
	p, err := start(ctx, []string{"NODE_EXTRA_CA_CERTS=" + c.pem}, c.node, "bench/colyseus/dist/clients.js", url, fmt.Sprint(c.clients), fmt.Sprint(c.zones))
	return colyseusFleet{p}, err
}

func (f colyseusFleet) close() { f.stop() }

func (f colyseusFleet) read() (readings []reading, err error) {
	err = f.ask(&readings)
	return readings, err
}

// messagesDown returns how many messages of what size a floor sends each client each tick.
func (c cell) messagesDown(most int) (count, size int) {
	perTick := c.model.BytesDown / probe.Rate
	count = max(1, int(math.Round(c.model.PacketsDown)), int(math.Ceil(perTick/float64(most))))
	return count, int(math.Round(perTick / float64(count)))
}

func serveFloor(webTransport bool) func(context.Context, cell) (*process, error) {
	return func(ctx context.Context, c cell) (*process, error) {
		count, size := c.messagesDown(wire.MaxServerFrame)
		var args []string
		if webTransport {
			count, size = c.messagesDown(wire.MaxDatagram)
			args = []string{"--pem", c.pem}
		}
		args = append(args, "--size", fmt.Sprint(size), "--count", fmt.Sprint(count))
		return start(ctx, []string{"QUIC_GO_DISABLE_RECEIVE_BUFFER_WARNING=true"}, filepath.Join(c.dir, "floor"), args...)
	}
}
