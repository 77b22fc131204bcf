//go:build !js

package transport

import (
	"context"
	"net"
)

// portAttempts bounds the search for a port number that is free on both TCP and UDP.
const portAttempts = 20

// ListenTCP listens on addr. Any listener serves, but under TLS only this one lets
// a WebSocket be written without waking a goroutine, and keeps the kernel's queue short.
func ListenTCP(addr string) (net.Listener, error) {
	var config net.ListenConfig
	config.SetMultipathTCP(false) // it ignores the options that keep that queue short
	tcp, err := config.Listen(context.Background(), "tcp", addr)
	if err != nil {
		return nil, err
	}
	return listener{tcp}, nil
}

// Listen listens on both addresses. An empty udpAddr means the same host and port number as TCP, for port 0 too.
func Listen(tcpAddr, udpAddr string) (net.Listener, net.PacketConn, error) {
	_, port, _ := net.SplitHostPort(tcpAddr)
	anyPort := udpAddr == "" && (port == "0" || port == "")
	for attempt := 1; ; attempt++ {
		tcp, err := ListenTCP(tcpAddr)
		if err != nil {
			return nil, nil, err
		}
		addr := udpAddr
		if addr == "" {
			addr = tcp.Addr().String()
		}
		udp, err := new(net.ListenConfig).ListenPacket(context.Background(), "udp", addr)
		if err == nil {
			return tcp, udp, nil
		}
		_ = tcp.Close()
		if !anyPort || attempt == portAttempts {
			return nil, nil, err
		}
	}
}

type listener struct{ net.Listener }

func (l listener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return newSocket(conn), nil
}
