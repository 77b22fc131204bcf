package server_test

import (
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/server"
)

func TestAPlayerOnWebTransportRejoinsARestartedServerWithoutATimeout(t *testing.T) {
	t.Parallel()
	patient := rules
	patient.Settings.Timeout = time.Hour
	p := newProxy(t)
	crashed := p.serve(t, patient).over("webtransport")
	c := crashed.join(client.Options{})
	crashed.plays(c)

	// The client hears none of the goodbyes, as after a crash.
	p.blockUDP.Store(true)
	if err := crashed.stop(); err != nil {
		t.Fatal(err)
	}
	restarted := listen(t, patient, server.Options{},
		server.ListenOptions{Addr: *p.target.Load(), Drain: -1, PublicUDPAddr: p.udp.LocalAddr().String()})
	p.rebind()
	p.blockUDP.Store(false)
	playUntil(t, c, "a new session", func(*tactus.Replica) bool { return restarted.Stats().WebTransportSessions == 1 })
}
