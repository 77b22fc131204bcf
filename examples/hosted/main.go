// Hosted serves the arena with a flag for each choice that a deployment makes. docs/deploy.md runs it.
package main

import (
	"context"
	"flag"
	"log"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"time"

	"github.com/tactus-netcode/tactus/examples/arena"
	"github.com/tactus-netcode/tactus/server"
)

func main() {
	var listen server.ListenOptions
	options := server.Options{Handler: arena.Page()}
	flag.StringVar(&listen.Addr, "addr", "127.0.0.1:8080", "the TCP `address`, for pages and WebSocket")
	flag.StringVar(&listen.UDPAddr, "udp", "", "the UDP `address`, for WebTransport (default the same as -addr)")
	flag.StringVar(&listen.PublicUDPAddr, "public-udp", "", "the `address` at which players reach the UDP socket")
	flag.BoolVar(&listen.NoUDP, "no-udp", false, "serve WebSocket alone")
	flag.StringVar(&listen.CertFile, "cert", "", "the PEM `file` of the certificate chain")
	flag.StringVar(&listen.KeyFile, "key", "", "the PEM `file` of its key")
	flag.DurationVar(&listen.Drain, "drain", time.Minute, "how long matches may play on after SIGTERM")
	flag.Func("origin", "another `origin` whose pages may connect; repeat it for more", func(origin string) error {
		options.Origins = append(options.Origins, origin)
		return nil
	})
	flag.Func("proxy", "the `address` or network of a reverse proxy that is not on loopback, such as 10.0.0.0/8; repeat it for more", func(text string) error {
		if addr, err := netip.ParseAddr(text); err == nil {
			text = netip.PrefixFrom(addr, addr.BitLen()).String()
		}
		network, err := netip.ParsePrefix(text)
		options.Proxies = append(options.Proxies, network)
		return err
	})
	metricsAddr := flag.String("metrics", "127.0.0.1:9464", "the private `address` of /metrics")
	flag.Parse()
	if err := run(options, listen, *metricsAddr); err != nil {
		log.Fatal(err)
	}
}

func run(options server.Options, listen server.ListenOptions, metricsAddr string) error {
	s, err := server.New(arena.Rules(nil), options)
	if err != nil {
		return err
	}

	private, err := net.Listen("tcp", metricsAddr)
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.Handle("/metrics", s.Metrics())
	metrics := &http.Server{Handler: mux, ReadTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	go func() { slog.Error("metrics have stopped", "error", metrics.Serve(private)) }()

	return s.ListenAndServe(context.Background(), listen)
}
