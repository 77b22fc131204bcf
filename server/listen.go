package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/tactus-netcode/tactus/internal/host/transport"
)

// maxHeaderBytes is more than common proxies pass on. net/http would let each stranger make the server hold 1 MiB.
const maxHeaderBytes = 64 << 10

// ListenOptions are the choices of [Server.ListenAndServe]. The zero value works.
type ListenOptions struct {
	// Addr is the TCP address, for pages and WebSocket. The default is "127.0.0.1:8080"; ":8080" is open to other
	// machines, and port 0 takes any that is free.
	Addr string
	// UDPAddr is the address for WebTransport. The default is the same host and port number as on TCP.
	UDPAddr string
	// PublicUDPAddr is where clients reach that socket, as "host:port", "host" or ":port". The default is the host in
	// the URL that they dialled, and the socket's own port.
	PublicUDPAddr string
	// NoUDP serves WebSocket alone.
	NoUDP bool

	// TLS serves HTTPS, and WebTransport with the same certificates. With neither it nor CertFile, TCP is plain HTTP
	// and WebTransport has short-lived certificates that the server makes.
	TLS *tls.Config
	// CertFile and KeyFile hold the certificate as PEM. They are read again when they change.
	CertFile, KeyFile string

	// Drain is how long matches may play on once the server is told to stop. The default is 5 s, and negative is none.
	Drain time.Duration
	// OnListen is given the game's URL once clients can connect. The default logs it.
	OnListen func(url string)
}

// ListenAndServe runs the server until ctx ends, the process gets SIGTERM or SIGINT, or [Server.Shutdown] is called.
// It then shuts down, and returns nil if that went well. A further signal cuts the drain short.
//
// A request has [Limits.HelloTimeout] to send its headers, and as long again for each next part of its body.
func (s *Server) ListenAndServe(ctx context.Context, o ListenOptions) error {
	config, err := s.tlsConfig(o)
	if err != nil {
		return err
	}
	tcp, err := s.listen(o, config)
	if err != nil {
		return err
	}
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(signals)

	web := &http.Server{
		Handler: s, TLSConfig: config.Clone(), ReadHeaderTimeout: s.options.Limits.HelloTimeout, IdleTimeout: time.Minute,
		MaxHeaderBytes: maxHeaderBytes, ErrorLog: slog.NewLogLogger(s.options.Logger.Handler(), slog.LevelWarn),
	}
	transport.TimeOutBodies(web, s.options.Limits.HelloTimeout)
	defer web.Close()
	failed := make(chan error, 1)
	go func() {
		if config != nil {
			failed <- web.ServeTLS(tcp, "", "")
		} else {
			failed <- web.Serve(tcp)
		}
	}()
	if url := urlOf(tcp.Addr(), config != nil); o.OnListen != nil {
		o.OnListen(url)
	} else {
		s.options.Logger.Info("listening", "url", url)
	}

	select {
	case <-ctx.Done():
	case <-signals:
	case err = <-failed:
	case <-s.stopped.Done():
		return nil
	}
	return errors.Join(err, s.drain(cmp.Or(o.Drain, 5*time.Second), signals))
}

func (s *Server) drain(limit time.Duration, signals chan os.Signal) error {
	s.log.add(slog.LevelInfo, "shutting down", slog.Duration("drain", max(0, limit)))
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	go func() {
		select {
		case <-signals:
			signal.Stop(signals)
			cancel()
		case <-ctx.Done():
		}
	}()
	return s.Shutdown(ctx)
}

func (s *Server) listen(o ListenOptions, config *tls.Config) (net.Listener, error) {
	addr := cmp.Or(o.Addr, "127.0.0.1:8080")
	if o.NoUDP {
		return transport.ListenTCP(addr)
	}
	tcp, udp, err := transport.Listen(addr, o.UDPAddr)
	if err != nil {
		return nil, err
	}
	if err := s.StartUDP(udp, UDPOptions{PublicAddr: o.PublicUDPAddr, TLS: config}); err != nil {
		_ = tcp.Close()
		_ = udp.Close()
		return nil, err
	}
	return tcp, nil
}

func urlOf(addr net.Addr, secure bool) string {
	host, port, _ := net.SplitHostPort(addr.String())
	if net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	if secure {
		return "https://" + net.JoinHostPort(host, port)
	}
	return "http://" + net.JoinHostPort(host, port)
}
