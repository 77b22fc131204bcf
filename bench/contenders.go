package main

import (
	"context"
	"crypto/tls"
	"fmt"
	"path/filepath"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/internal/cli/load"
)

// A contender is one server on one transport, and the clients that go with it.
type contender struct {
	name string
	// copies names the contender whose traffic a floor moves.
	copies string
	// precedes names the contender of which this is an earlier build. It runs when that does, if there is such a build.
	precedes string
	serve    func(context.Context, cell) (*process, error)
	join     func(ctx context.Context, c cell, url string) (fleet, error)
}

const (
	tactusWS    = "tactus-ws"
	beforeWS    = "before-ws"
	floorTCP    = "floor-tcp"
	colyseusWS  = "colyseus-ws"
	colyseusBun = "colyseus-bun"
	tactusWT    = "tactus-wt"
	beforeWT    = "before-wt"
	floorUDP    = "floor-udp"
	colyseusTLS = "colyseus-wss"
	tactusTLS   = "tactus-wss"
)

// contenders are in the order in which they run.
var contenders = []contender{
	{name: tactusWS, serve: serveTactus, join: joinTactus("websocket")},
	{name: beforeWS, precedes: tactusWS, serve: serveBefore, join: joinTactus("websocket")},
	{name: floorTCP, copies: tactusWS, serve: serveFloor("tcp"), join: joinFloor("tcp")},
	{name: colyseusWS, serve: serveColyseus, join: joinColyseus},
	{name: colyseusBun, serve: serveColyseusOnBun, join: joinColyseus},
	{name: tactusWT, serve: serveTactus, join: joinTactus("webtransport")},
	{name: beforeWT, precedes: tactusWT, serve: serveBefore, join: joinTactus("webtransport")},
	{name: floorUDP, copies: tactusWT, serve: serveFloor("udp"), join: joinFloor("udp")},
	{name: colyseusTLS, serve: serveColyseusOnTLS, join: joinColyseus},
	{name: tactusTLS, serve: serveTactusOnTLS, join: joinTactus("websocket")},
}

// A fleet is the clients of one run.
type fleet interface {
	read() ([]reading, error)
	close()
}

// A reading is one client's counters. Bytes are those of messages, without the transport's framing.
type reading struct {
	Snapshots, Inputs, Entities  float64
	BytesIn, BytesOut, PacketsIn float64
	// timing covers the time since the last reading. Only Tactus's clients have one.
	timing *timing
}

func (c cell) gameFlags(more ...string) []string {
	return append([]string{"--rocks", fmt.Sprint(c.rocks), "--radius", fmt.Sprint(c.radius)}, more...)
}

func serveTactus(ctx context.Context, c cell) (*process, error) {
	return start(ctx, nil, filepath.Join(c.dir, "tactus"), c.gameFlags()...)
}

func serveTactusOnTLS(ctx context.Context, c cell) (*process, error) {
	return start(ctx, nil, filepath.Join(c.dir, "tactus"), c.gameFlags("--pem", c.pem)...)
}

func serveBefore(ctx context.Context, c cell) (*process, error) {
	return start(ctx, nil, c.before, c.gameFlags()...)
}

type tactusFleet struct {
	*load.Fleet
	meters []delayMeter
}

func joinTactus(kind string) func(context.Context, cell, string) (fleet, error) {
	return func(ctx context.Context, c cell, url string) (fleet, error) {
		meters := make([]delayMeter, c.clients)
		f, err := load.Join(ctx, load.Options{
			URL: url, Clients: c.clients, Zones: c.zones, Transport: kind, TLS: &tls.Config{RootCAs: c.roots},
			Watch: func(client int, r *tactus.Replica) func() { return meters[client].watch(r) },
		}, nil)
		return tactusFleet{Fleet: f, meters: meters}, err
	}
}

func (f tactusFleet) close() { f.Close() }

func (f tactusFleet) read() (readings []reading, err error) {
	for _, r := range f.Read() {
		readings = append(readings, reading{
			Snapshots: float64(r.Snapshots), Inputs: float64(r.Inputs), Entities: float64(r.Entities),
			BytesIn: float64(r.BytesIn), BytesOut: float64(r.BytesOut), PacketsIn: float64(r.PacketsIn), timing: f.meters[r.Index].take(),
		})
	}
	return readings, nil
}

func serveColyseus(ctx context.Context, c cell) (*process, error) {
	return startColyseus(ctx, c.node, c.gameFlags())
}

func serveColyseusOnTLS(ctx context.Context, c cell) (*process, error) {
	return startColyseus(ctx, c.node, c.gameFlags("--pem", c.pem))
}

func serveColyseusOnBun(ctx context.Context, c cell) (*process, error) {
	return startColyseus(ctx, c.bun, c.gameFlags("--on-bun"))
}

func startColyseus(ctx context.Context, runtime string, flags []string) (*process, error) {
	return start(ctx, []string{"NODE_ENV=production"}, runtime, append([]string{"bench/colyseus/dist/server.js"}, flags...)...)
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
