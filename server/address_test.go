package server

import (
	"net/http"
	"net/netip"
	"testing"

	"github.com/tactus-netcode/tactus/internal/host/transport"
)

func TestWhichAddressARequestCountsAgainst(t *testing.T) {
	const exempt = "invalid Prefix"
	const ws, wt = transport.WebSocket, transport.WebTransport
	listed := []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}
	for _, c := range []struct {
		kind      transport.Kind
		peer      string
		forwarded []string
		want      string
	}{
		{ws, "127.0.0.1:1", nil, exempt},
		{ws, "127.0.0.1:1", []string{"127.0.0.1"}, exempt},
		{ws, "127.0.0.1:1", []string{"192.0.2.1"}, "192.0.2.1/32"},
		{ws, "[::1]:1", []string{"127.0.0.1, 198.51.100.1, 192.0.2.1:80"}, "192.0.2.1/32"},
		{ws, "[::ffff:127.0.0.1]:1", []string{"198.51.100.1", "[2001:db8::1]"}, "2001:db8::/64"},
		{ws, "127.0.0.1:1", []string{"192.0.2.1, 127.0.0.1"}, "192.0.2.1/32"},
		{ws, "127.0.0.1:1", []string{"192.0.2.1, 10.0.0.1"}, "192.0.2.1/32"},
		{ws, "127.0.0.1:1", []string{"192.0.2.1, unknown"}, "127.0.0.1/32"},
		{ws, "@", nil, exempt},
		{ws, "@", []string{"192.0.2.1"}, "192.0.2.1/32"},
		{ws, "10.0.0.1:1", []string{"198.51.100.1, 192.0.2.1"}, "192.0.2.1/32"},
		{ws, "10.0.0.1:1", nil, "10.0.0.1/32"},
		{ws, "192.0.2.1:1", []string{"127.0.0.1"}, "192.0.2.1/32"},
		{wt, "127.0.0.1:1", []string{"192.0.2.1"}, exempt},
		{wt, "10.0.0.1:1", []string{"127.0.0.1"}, "10.0.0.1/32"},
	} {
		r := &http.Request{RemoteAddr: c.peer, Header: http.Header{"X-Forwarded-For": c.forwarded}}
		if got := addressOf(r, c.kind, listed).String(); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
