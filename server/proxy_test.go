package server_test

import (
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/internal/host/transport"
	"github.com/tactus-netcode/tactus/server"
)

// A proxy stands between clients and a server on loopback, for TCP and UDP, and breaks things on demand.
type proxy struct {
	tcp    net.Listener
	udp    net.PacketConn
	target atomic.Pointer[string]
	// blockUDP loses every datagram. deaf holds back or loses what goes to the clients.
	blockUDP, deaf atomic.Bool

	mu        sync.Mutex
	streams   []net.Conn
	upstreams map[string]net.Conn // by the client's address
	undeafen  chan struct{}
	work      sync.WaitGroup
}

func newProxy(t testing.TB) *proxy {
	p := &proxy{upstreams: map[string]net.Conn{}, undeafen: make(chan struct{})}
	var err error
	p.tcp, p.udp, err = transport.Listen("127.0.0.1:0", "")
	if err != nil {
		t.Fatal(err)
	}
	p.target.Store(new(string))
	p.work.Go(p.serveTCP)
	p.work.Go(p.serveUDP)
	t.Cleanup(func() {
		close(p.undeafen)
		p.tcp.Close()
		p.udp.Close()
		p.sever()
		p.rebind()
		p.work.Wait()
	})
	return p
}

// serve starts a server behind the proxy, in place of any before it. The rig's clients dial the proxy.
func (p *proxy) serve(t testing.TB, rules tactus.Rules) *rig {
	r := listen(t, rules, server.Options{}, server.ListenOptions{Drain: -1, PublicUDPAddr: p.udp.LocalAddr().String()})
	p.target.Store(new(strings.TrimPrefix(r.url, "http://")))
	r.url = "http://" + p.tcp.Addr().String()
	return r
}

func (p *proxy) serveTCP() {
	for {
		near, err := p.tcp.Accept()
		if err != nil {
			return
		}
		far, err := net.Dial("tcp", *p.target.Load())
		if err != nil {
			near.Close()
			continue
		}
		p.mu.Lock()
		p.streams = append(p.streams, near, far)
		p.mu.Unlock()
		p.work.Go(func() { defer far.Close(); _, _ = io.Copy(far, near) })
		p.work.Go(func() { defer near.Close(); _, _ = io.Copy(heldWriter{near, p}, far) })
	}
}

type heldWriter struct {
	io.Writer
	p *proxy
}

func (w heldWriter) Write(b []byte) (int, error) {
	if w.p.deaf.Load() {
		<-w.p.undeafen
	}
	return w.Writer.Write(b)
}

func (p *proxy) serveUDP() {
	b := make([]byte, 2048)
	for {
		n, from, err := p.udp.ReadFrom(b)
		if err != nil {
			return
		}
		if far := p.upstream(from); far != nil && !p.blockUDP.Load() {
			_, _ = far.Write(b[:n])
		}
	}
}

func (p *proxy) upstream(from net.Addr) net.Conn {
	p.mu.Lock()
	defer p.mu.Unlock()
	if far := p.upstreams[from.String()]; far != nil {
		return far
	}
	far, err := net.Dial("udp", *p.target.Load())
	if err != nil {
		return nil
	}
	p.upstreams[from.String()] = far
	p.work.Go(func() {
		b := make([]byte, 2048)
		for n, err := far.Read(b); err == nil; n, err = far.Read(b) {
			if !p.blockUDP.Load() && !p.deaf.Load() {
				_, _ = p.udp.WriteTo(b[:n], from)
			}
		}
	})
	return far
}

// sever breaks every TCP connection.
func (p *proxy) sever() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.streams {
		c.Close()
	}
	p.streams = nil
}

// rebind gives every client a new UDP address, as a NAT may.
func (p *proxy) rebind() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for from, c := range p.upstreams {
		c.Close()
		delete(p.upstreams, from)
	}
}
