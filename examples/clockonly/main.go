// Clockonly uses the clock and playout packages alone, on a game's own transport. A server sends the angle of a
// lighthouse's beam over UDP on loopback, with jitter and loss added, and a client draws it smoothly for five seconds.
package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"net"
	"os"
	"time"

	"github.com/tactus-netcode/tactus/clock"
)

func main() {
	if err := run(os.Stdout, 300); err != nil {
		log.Fatal(err)
	}
}

// run draws this many frames at 60 a second, and prints every thirtieth.
func run(out io.Writer, frames int) error {
	client, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return err
	}
	defer client.Close()
	server, err := net.Dial("udp", client.LocalAddr().String())
	if err != nil {
		return err
	}
	defer server.Close()
	done := make(chan struct{})
	defer close(done)
	go serve(server, done)

	// The client's clock has an origin of its own, which the server never learns.
	origin := time.Now()
	now := func() clock.Instant { return clock.Instant(time.Since(origin)) }
	view := newViewer()
	packet := make([]byte, 64)
	for drawn := 0; drawn < frames; {
		// Packets are read as they come, not once a frame, so that their times of arrival are true.
		const step = time.Second / 60
		if err := client.SetReadDeadline(origin.Add(time.Since(origin).Truncate(step) + step)); err != nil {
			return err
		}
		n, err := client.Read(packet)
		for ; err == nil; n, err = client.Read(packet) {
			if err := view.receive(packet[:n], now()); err != nil {
				log.Print(err)
			}
		}
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			return err
		}
		angle, ok := view.draw(now())
		if !ok {
			continue
		}
		drawn++
		if drawn%30 == 0 {
			serverTime, _, _ := view.server.Now(now())
			stats := view.render.Stats()
			fmt.Fprintf(out, "server %.2f s  beam %3.0f°  delay %2d ms  bad frames %d\n",
				time.Duration(serverTime).Seconds(), angle*180/math.Pi, stats.Delay.Milliseconds(), stats.BadFrames)
		}
	}
	return nil
}

// serve sends a snapshot each tick. It loses one in fifty, and holds the rest for up to 20 ms.
func serve(conn net.Conn, done <-chan struct{}) {
	start := time.Now()
	schedule := clock.NewSchedule(rate)
	for tick := clock.Tick(1); ; tick++ {
		t := schedule.TimeOf(tick)
		select {
		case <-done:
			return
		case <-time.After(time.Duration(t) + rand.N(20*time.Millisecond) - time.Since(start)):
		}
		if rand.N(50) > 0 {
			// A datagram that cannot be sent is one more that is lost.
			_ = binary.Write(conn, binary.BigEndian, simulate(t))
		}
	}
}
