//go:build !js

package transport

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	"github.com/quic-go/webtransport-go"
)

// wantedBuffer is the receive buffer that quic-go asks for.
const wantedBuffer = 7 << 20

// UDPOptions are the choices of StartUDP. The zero value works.
type UDPOptions struct {
	// Public is where clients reach the socket: "host:port", "host" or ":port". By
	// default that is the host in the game's URL, and the socket's own port.
	Public string
	// TLS holds certificates that clients trust. If nil, the server makes short-lived ones and publishes their hashes.
	TLS *tls.Config

	openTimeout time.Duration // OpenTimeout if zero
}

// udpServer is the WebTransport half of a Server.
type udpServer struct {
	*Server
	opts       UDPOptions
	host       string
	port       int
	bound      netip.Addr
	made       *certificates // nil when TLS is given
	quic       *quic.Transport
	sessions   *webtransport.Server
	windows    windows
	handshakes atomic.Int64
	stopped    atomic.Bool
	serving    sync.WaitGroup
}

// StartUDP serves WebTransport on conn in the background. Unless opts are wrong, conn is the server's from then on.
func (s *Server) StartUDP(conn net.PacketConn, opts UDPOptions) error {
	u := &udpServer{Server: s, opts: opts}
	if err := u.locate(conn.LocalAddr()); err != nil {
		return err
	}
	conn, err := takeUDP(conn)
	if err != nil {
		return err
	}
	key, err := resetKey(conn.LocalAddr().String(), opts.Public)
	if err != nil {
		s.log.Warn("cannot keep a secret on disk, so after a crash WebTransport clients wait for their timeout", "error", err)
	}
	u.quic = &quic.Transport{
		Conn: conn, ConnContext: u.beginHandshake, VerifySourceAddress: u.busy,
		StatelessResetKey: key, ConnectionIDLength: connectionIDSize,
	}
	u.sessions = &webtransport.Server{
		H3: &http3.Server{Handler: http.HandlerFunc(u.serveSession), ConnContext: withQUIC, MaxHeaderBytes: 16 << 10},
		// Safari wants all three set.
		Config:      &webtransport.Config{MaxIncomingStreams: 1, MaxIncomingUniStreams: 1, MaxIncomingData: 1 << 20},
		CheckOrigin: func(*http.Request) bool { return true }, // serveSession checked the origin
	}
	config := quicConfig()
	config.MaxIdleTimeout = s.idle
	u.windows.configure(config)
	listener, err := u.quic.ListenEarly(http3.ConfigureTLSConfig(u.tlsConfig()), config)
	if err != nil {
		return errors.Join(err, conn.Close())
	}
	u.serving.Go(func() {
		for {
			conn, err := listener.Accept(context.Background())
			if err != nil {
				// quic-go gives up on the socket at the first error in reading it.
				expected := u.stopped.Swap(true)
				if !expected {
					u.log.Error("WebTransport has stopped, so clients get WebSocket", "error", err)
				}
				return
			}
			u.serving.Go(func() { u.serveQUIC(conn) })
		}
	})
	first := s.udp.CompareAndSwap(nil, u)
	if !first {
		u.close()
		return errors.New("the server already has a UDP socket")
	}
	u.reportBuffer(receiveBuffer(conn))
	return nil
}

func (u *udpServer) locate(local net.Addr) error {
	bound, err := netip.ParseAddrPort(local.String())
	if err != nil {
		return err
	}
	u.bound = bound.Addr()
	u.port = int(bound.Port())
	public := strings.TrimSpace(u.opts.Public)
	host, port, err := net.SplitHostPort(public)
	if err != nil {
		host = strings.Trim(public, "[]")
		port = strconv.Itoa(u.port)
	}
	number, err := strconv.ParseUint(port, 10, 16)
	badHost := strings.ContainsAny(host, "/ ") || strings.Contains(host, ":") && net.ParseIP(host) == nil
	if err != nil || number == 0 || badHost {
		return fmt.Errorf("public UDP address %q is not host:port, host or :port", u.opts.Public)
	}
	u.host = host
	u.port = int(number)
	return nil
}

func (u *udpServer) tlsConfig() *tls.Config {
	if u.opts.TLS != nil {
		return u.opts.TLS
	}
	u.made = new(certificates)
	return &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		current, _, err := u.made.at(time.Now())
		return current, err
	}}
}

func (u *udpServer) reportBuffer(size int) {
	if size <= 0 || size >= wantedBuffer {
		return
	}
	level := slog.LevelInfo
	if u.bound.IsLoopback() {
		level = slog.LevelDebug
	}
	u.log.Log(context.Background(), level, "for hundreds of players, raise net.core.rmem_max and wmem_max",
		"udp_buffer", size, "wanted", wantedBuffer)
}

func (u *udpServer) offer(r *http.Request) (*offer, error) {
	o := &offer{Host: u.offeredHost(hostname(r)), Port: u.port, Pass: u.origins.pass(r.Host)}
	if u.made != nil {
		var err error
		_, o.Hashes, err = u.made.at(time.Now())
		if err != nil {
			return nil, err
		}
	}
	return o, nil
}

// offeredHost returns the host for a client that knows the game by name, or "" for that same name.
func (u *udpServer) offeredHost(name string) string {
	// Chromium tries only one of localhost's two addresses.
	if u.host == "" && u.made != nil && u.bound.IsLoopback() && strings.EqualFold(name, "localhost") {
		return u.bound.String()
	}
	return u.host
}

func (u *udpServer) close() {
	u.stopped.Store(true)
	_ = u.sessions.Close()
	_ = u.quic.Close()
	_ = u.quic.Conn.Close()
	u.serving.Wait()
}
