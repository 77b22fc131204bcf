package server

import (
	"crypto/tls"
	"net"

	"github.com/tactus-netcode/tactus/internal/host/transport"
)

func (s *Server) newTransport() (*transport.Server, error) {
	o := &s.options
	return transport.NewServer(transport.ServerOptions{
		Accept: s.accept, Origins: o.Origins, AllowOrigin: s.isPeer, Timeout: s.rules.Timeout, Queued: s.queued, Logger: o.Logger,
	})
}

// UDPOptions are the choices of [Server.StartUDP]. The zero value works.
type UDPOptions struct {
	// PublicAddr is as [ListenOptions.PublicUDPAddr].
	PublicAddr string
	// TLS holds certificates that clients trust. If nil, the server makes short-lived ones, which browsers accept too.
	TLS *tls.Config
}

// StartUDP serves WebTransport on conn in the background, for a server that is mounted in your own HTTP server. Unless the
// options are wrong, conn is the server's from then on, and you must not use it again. [Server.Shutdown] frees its port.
func (s *Server) StartUDP(conn net.PacketConn, o UDPOptions) error {
	if err := s.transport.StartUDP(conn, transport.UDPOptions{Public: o.PublicAddr, TLS: o.TLS}); err != nil {
		return err
	}
	s.offersUDP.Store(true)
	return nil
}
