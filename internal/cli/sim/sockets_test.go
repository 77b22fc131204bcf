package sim

import (
	"context"
	"log/slog"
	"math"
	"net/http"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/netsim"
	"github.com/tactus-netcode/tactus/server"
)

// BenchmarkRealSockets plays for a minute of real time on each transport, over loopback degraded to wifi, and fails
// if the view delay is over 15% from the simulator's. It wants a quiet machine.
func BenchmarkRealSockets(b *testing.B) {
	for _, transport := range []string{"webtransport", "websocket"} {
		b.Run(transport, func(b *testing.B) {
			wifi := named(b, "wifi")
			simulated := millis(run(b, Options{Link: wifi, Seed: 1, Client: netsim.ClientOptions{Transport: transport}}).ViewDelay)
			var measured float64
			for b.Loop() {
				measured = realViewDelay(b, serve(b, wifi), transport)
			}
			b.ReportMetric(measured, "real-ms")
			b.ReportMetric(simulated, "simulated-ms")
			if math.Abs(measured/simulated-1) > 0.15 {
				b.Errorf("the view delay is %.1f ms over sockets, and %.1f ms in the simulator", measured, simulated)
			}
		})
	}
}

func serve(b *testing.B, link netsim.Link) (url string) {
	degrade := func(*http.Request) (netsim.Link, error) { return link, nil }
	s, err := server.New(rules(defaultRate, 0), server.Options{Degrade: degrade, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		b.Fatal(err)
	}
	urls, ended := make(chan string, 1), make(chan error, 1)
	go func() {
		ended <- s.ListenAndServe(b.Context(), server.ListenOptions{Addr: "127.0.0.1:0", Drain: -1, OnListen: func(url string) { urls <- url }})
	}()
	select {
	case url = <-urls:
		b.Cleanup(func() { <-ended })
	case err := <-ended:
		b.Fatal(err)
	}
	return url
}

func realViewDelay(b *testing.B, url, transport string) float64 {
	ctx, stop := context.WithTimeout(b.Context(), time.Minute)
	defer stop()
	c, err := client.Dial(ctx, url, game, client.Options{Transport: transport})
	if err != nil {
		b.Fatal(err)
	}
	defer c.Close()
	var delay columnStats
	start := time.Now()
	_ = c.Run(ctx, defaultFPS, func(r *tactus.Replica) {
		play(r, time.Since(start))
		if time.Since(start) > warmUp {
			delay.add(millis(r.Stats().ViewDelay))
		}
	})
	if err := c.Err(); err != nil {
		b.Fatal(err)
	}
	return delay.sum / delay.count
}
