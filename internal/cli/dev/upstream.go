package dev

import (
	"context"
	"errors"
	"net"
	"sync"

	"github.com/tactus-netcode/tactus/internal/host/transport"
)

var errDown = errors.New("the game's server is not running: the terminal of `tactus dev` says why")

// An upstream is where a program behind the proxy listens. While the program starts, requests wait for it.
type upstream struct {
	mu       sync.Mutex
	addr     string        // empty if it is not running
	starting chan struct{} // nil unless it is
}

// hold makes requests wait until the next set.
func (u *upstream) hold() {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.starting == nil {
		u.starting = make(chan struct{})
	}
}

// set gives the program's address, or "" if it is not running.
func (u *upstream) set(addr string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.addr = addr
	if u.starting != nil {
		close(u.starting)
		u.starting = nil
	}
}

// await returns the program's address once it has started.
func (u *upstream) await(ctx context.Context) (string, error) {
	for {
		u.mu.Lock()
		addr := u.addr
		starting := u.starting
		u.mu.Unlock()
		if starting == nil && addr == "" {
			return "", errDown
		}
		if starting == nil {
			return addr, nil
		}
		select {
		case <-starting:
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}

// freePort returns a port number that is free on both TCP and UDP.
func freePort(host string) (string, error) {
	tcp, udp, err := transport.Listen(net.JoinHostPort(host, "0"), "")
	if err != nil {
		return "", err
	}
	_, port, err := net.SplitHostPort(tcp.Addr().String())
	return port, errors.Join(err, tcp.Close(), udp.Close())
}

// dialHost returns the host by which this machine reaches a listener on the given one.
func dialHost(host string) string {
	if net.ParseIP(host).IsUnspecified() {
		return "127.0.0.1"
	}
	return host
}
