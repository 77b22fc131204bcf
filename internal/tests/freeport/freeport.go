// Package freeport finds addresses for tests that must know a port before they listen on it.
package freeport

import (
	"fmt"
	"math/rand/v2"
	"sync/atomic"

	"github.com/tactus-netcode/tactus/internal/host/transport"
)

var (
	// first is below the ports that the system hands out, so no listener on port 0 takes one of these meanwhile. It is
	// random, so that packages that are tested at once stay apart.
	first = 10_000 + rand.Int32N(20_000)
	used  atomic.Int32
)

// Addr returns an address on loopback that is free on TCP and UDP, and that it has not returned before.
func Addr() string {
	for {
		addr := fmt.Sprint("127.0.0.1:", first+used.Add(1))
		tcp, udp, err := transport.Listen(addr, "")
		if err == nil {
			_ = tcp.Close()
			_ = udp.Close()
			return addr
		}
	}
}
