// Floor is a server with no game. It reads what clients send and, each tick, sends each of them messages of a given
// number and size: the cost of the sockets alone, through the libraries that Tactus uses.
package main

import (
	"context"
	"crypto/tls"
	"flag"
	"io"
	"log"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	"github.com/quic-go/webtransport-go"

	"github.com/tactus-netcode/tactus/bench/internal/probe"
)

var (
	size  = flag.Int("size", 200, "bytes in each message")
	count = flag.Int("count", 1, "messages to each client in each tick")
	pem   = flag.String("pem", "", "serve WebTransport, with the certificate and key in this file")

	ticks   probe.Probe
	zones   = map[string]*zone{}
	zonesMu sync.Mutex
)

type zone struct {
	mu      sync.Mutex
	clients []func([]byte) error
}

func join(name string, send func([]byte) error) {
	zonesMu.Lock()
	z := zones[name]
	if z == nil {
		z = new(zone)
		zones[name] = z
		go z.run()
	}
	zonesMu.Unlock()
	z.mu.Lock()
	defer z.mu.Unlock()
	z.clients = append(z.clients, send)
}

func (z *zone) run() {
	message := make([]byte, *size)
	watch := ticks.Watch()
	start := time.Now()
	for tick := uint64(1); ; tick++ {
		time.Sleep(time.Until(start.Add(time.Duration(tick) * time.Second / probe.Rate)))
		watch(tick)
		z.mu.Lock()
		for _, send := range z.clients {
			for range *count {
				_ = send(message) // the harness checks what each client received
			}
		}
		z.mu.Unlock()
	}
}

func serveWebSocket() (url string, err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	handle := func(w http.ResponseWriter, r *http.Request) {
		conn, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		// A context that can expire would cost allocations on each message.
		ctx := context.Background()
		join(r.URL.Path, func(b []byte) error { return conn.Write(ctx, websocket.MessageBinary, b) })
		for {
			_, message, err := conn.Reader(ctx)
			if err != nil {
				return
			}
			_, _ = io.Copy(io.Discard, message)
		}
	}
	go func() { log.Fatal(http.Serve(listener, http.HandlerFunc(handle))) }()
	return "ws://" + listener.Addr().String(), nil
}

func serveWebTransport() (url string, err error) {
	certificate, err := tls.LoadX509KeyPair(*pem, *pem)
	if err != nil {
		return "", err
	}
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	server := &webtransport.Server{H3: &http3.Server{
		TLSConfig:  http3.ConfigureTLSConfig(&tls.Config{Certificates: []tls.Certificate{certificate}}),
		QUICConfig: &quic.Config{EnableDatagrams: true, EnableStreamResetPartialDelivery: true},
	}}
	server.H3.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		session, err := server.Upgrade(w, r)
		if err != nil {
			return
		}
		join(r.URL.Path, session.SendDatagram)
		for err == nil {
			_, err = session.ReceiveDatagram(context.Background())
		}
	})
	go func() { log.Fatal(server.Serve(socket)) }()
	return "https://" + socket.LocalAddr().String(), nil
}

func main() {
	flag.Parse()
	serve := serveWebSocket
	if *pem != "" {
		serve = serveWebTransport
	}
	url, err := serve()
	if err == nil {
		err = ticks.Answer(url)
	}
	if err != nil {
		log.Fatal(err)
	}
}
