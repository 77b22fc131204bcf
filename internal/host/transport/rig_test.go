//go:build !js

package transport

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"log"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/tactus-netcode/tactus/internal/budget"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// patience is only ever used up by a failing test.
const patience = 30 * time.Second

// rig is a server on loopback, mounted under /game.
type rig struct {
	*Server
	url      string
	udp      net.PacketConn
	trust    *tls.Config
	accepted chan accepted
}

type accepted struct {
	Conn
	request *http.Request
}

// setup says how a rig differs from a plain one.
type setup struct {
	// unfinished takes the place of the server's pool for frames that are still arriving.
	unfinished *budget.Pool

	kind    Kind
	secure  bool
	foreign bool // the listener is not this package's
	noUDP   bool
	server  ServerOptions
	udp     UDPOptions
	relay   *relay
	wrap    func(http.ResponseWriter) http.ResponseWriter // as a framework or a middleware does
}

// everyPath runs test over each way that bytes can take to the kernel.
func everyPath(t *testing.T, test func(*testing.T, setup)) {
	for name, s := range map[string]setup{
		"webtransport":         {kind: WebTransport},
		"ws":                   {kind: WebSocket},
		"wss":                  {kind: WebSocket, secure: true},
		"wss on any listener":  {kind: WebSocket, secure: true, foreign: true},
		"ws on any listener":   {kind: WebSocket, foreign: true},
		"webtransport trusted": {kind: WebTransport, secure: true},
	} {
		t.Run(name, func(t *testing.T) { test(t, s) })
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newRig(t testing.TB, s setup) *rig {
	t.Helper()
	tcp, udp, err := Listen("127.0.0.1:0", "")
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{udp: udp, accepted: make(chan accepted, 8), url: "http://" + tcp.Addr().String() + "/game"}
	s.server.Accept = func(request *http.Request, conn Conn) { r.accepted <- accepted{conn, request} }
	s.server.Logger = slog.New(slog.DiscardHandler)
	r.Server = must(NewServer(s.server))
	r.limits.unfinished = cmp.Or(s.unfinished, r.limits.unfinished)
	if s.foreign {
		tcp = tcp.(listener).Listener
	}
	if s.secure {
		certificate := must(selfSigned(time.Now()))
		r.trust = &tls.Config{RootCAs: x509.NewCertPool(), ServerName: "localhost"}
		r.trust.RootCAs.AddCert(must(x509.ParseCertificate(certificate.Certificate[0])))
		s.udp.TLS = &tls.Config{Certificates: []tls.Certificate{*certificate}}
		r.url = "https://" + tcp.Addr().String() + "/game"
		tcp = tls.NewListener(tcp, s.udp.TLS)
	}
	if s.relay != nil {
		s.udp.Public = s.relay.start(t, udp.LocalAddr())
	}
	if !s.noUDP {
		if err := r.StartUDP(udp, s.udp); err != nil {
			t.Fatal(err)
		}
	}
	mux := http.NewServeMux()
	mux.Handle("/game/", http.StripPrefix("/game/", http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if s.wrap != nil {
			w = s.wrap(w)
		}
		r.ServeHTTP(w, request)
	})))
	mux.HandleFunc("/site/", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<html>")) })
	web := &http.Server{Handler: mux, ErrorLog: log.New(new(bytes.Buffer), "", 0)}
	go func() { _ = web.Serve(tcp) }()
	t.Cleanup(func() {
		_ = web.Close()
		r.Close()
		_ = udp.Close()
	})
	return r
}

// closeSocket takes the UDP socket from under the server.
func (r *rig) closeSocket() { _ = r.Server.udp.Load().quic.Conn.Close() }

// pair connects a client to a new rig. Neither end is reading yet.
func pair(t testing.TB, s setup) (client, server Conn) {
	t.Helper()
	r := newRig(t, s)
	return r.dial(t, r.url, s.kind), within(t, r.accepted).Conn
}

func (r *rig) dial(t testing.TB, url string, kind Kind) Conn {
	t.Helper()
	conn, err := Dial(t.Context(), url, DialOptions{Transport: kind, TLS: r.trust})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.(interface{ abort(error) }).abort(ErrClosed) })
	return conn
}

type message struct {
	bytes    []byte
	reliable bool
}

// inbox is what a connection has received, and why it ended.
type inbox struct {
	messages chan message
	ended    chan error
}

func serve(conn Conn) inbox {
	in := inbox{make(chan message, 4096), make(chan error, 1)}
	go func() {
		in.ended <- conn.Serve(func(b []byte, reliable bool) { in.messages <- message{bytes.Clone(b), reliable} })
	}()
	return in
}

func within[T any](t testing.TB, c <-chan T) T {
	t.Helper()
	select {
	case value := <-c:
		return value
	case <-time.After(patience):
		t.Fatal("nothing came")
		panic("unreachable")
	}
}

// relay passes UDP between one client and a server, and loses what it is told to.
type relay struct {
	mu   sync.Mutex
	lose bool
}

func (r *relay) set(lose bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lose = lose
}

func (r *relay) start(t testing.TB, server net.Addr) (addr string) {
	conn := must(net.ListenPacket("udp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = conn.Close() })
	go func() {
		var client net.Addr
		packet := make([]byte, 2048)
		for {
			n, from, err := conn.ReadFrom(packet)
			if err != nil {
				return
			}
			to := client
			if from.String() != server.String() {
				client, to = from, server
			}
			r.mu.Lock()
			if !r.lose {
				_, _ = conn.WriteTo(packet[:n], to)
			}
			r.mu.Unlock()
		}
	}()
	return conn.LocalAddr().String()
}
