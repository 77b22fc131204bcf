//go:build linux

// Floor is a server with no game, no library and no poller: what the kernel alone charges for a game's messages.
// One thread wakes for each zone's tick, reads each of that zone's clients, and writes each its messages.
//
// Clients join one at a time, and each waits for a byte. On UDP a client first sends one. Ticks start once all have joined.
package main

import (
	"flag"
	"log"
	"runtime"

	"github.com/tactus-netcode/tactus/bench/internal/probe"
)

func main() {
	udp := flag.Bool("udp", false, "serve UDP, and not TCP")
	clients := flag.Int("clients", 1, "how many will join")
	zones := flag.Int("zones", 1, "how many zones they are spread over")
	size := flag.Int("size", 200, "bytes in each message")
	count := flag.Int("count", 1, "messages to each client in each tick")
	flag.Parse()
	// With a second processor, the scheduler would wake another thread to look for work.
	runtime.GOMAXPROCS(1)

	l, err := listen(*udp)
	if err != nil {
		log.Fatal(err)
	}
	var ticks probe.Probe
	go func() {
		sockets := make([][]int, *zones)
		for i := range *clients {
			socket, err := l.accept()
			if err != nil {
				log.Fatal(err)
			}
			sockets[i%*zones] = append(sockets[i%*zones], socket)
		}
		loop(sockets, make([]byte, *size), *count, &ticks)
	}()
	if err := ticks.Answer(l.addr()); err != nil {
		log.Fatal(err)
	}
}
