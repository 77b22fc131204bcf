//go:build !js

package transport

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestURLsAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"localhost:8080":              "http://localhost:8080/tactus/ws",
		" :8080 ":                     "http://localhost:8080/tactus/ws",
		"ws://h/game/":                "http://h/game/tactus/ws",
		"WSS://h/a%2Fb/?link=wifi#me": "https://h/a%2Fb/tactus/ws?link=wifi",
		"[::1]:80/?back=http://x":     "http://[::1]:80/tactus/ws?back=http://x",
		"ftp://h":                     "not ftp://",
		"":                            "names no host",
		"/game":                       "names no host",
		"h:port":                      "not a game's URL",
	} {
		game, err := ParseURL(typed)
		if err == nil && under(game, webSocketRoute).String() != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, %v; want %s", typed, game, err, want)
		}
	}
}

func TestDialSaysWhatIsWrong(t *testing.T) {
	plain, secure := newRig(t, setup{noUDP: true}), newRig(t, setup{secure: true})
	root := strings.TrimSuffix(plain.url, "/game")
	for _, c := range []struct {
		url  string
		kind Kind
		want string
	}{
		{root, Auto, "no Tactus server there: /tactus/info answers 404"},
		{root + "/site", WebSocket, "no Tactus server there"},
		{plain.url, WebTransport, "offers no WebTransport"},
		{plain.url, "udp", `unknown transport "udp"`},
		{secure.url, Auto, "certificate"},
	} {
		_, err := Dial(t.Context(), c.url+"?token=secret", DialOptions{Transport: c.kind})
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s on %q: %v; want %s", c.url, c.kind, err, c.want)
		}
	}
}

func TestAcceptSeesTheQuery(t *testing.T) {
	everyPath(t, func(t *testing.T, s setup) {
		r := newRig(t, s)
		serve(r.dial(t, r.url+"/?link=wifi#top", s.kind))
		if got := within(t, r.accepted).request; got.URL.RawQuery != "link=wifi" || !strings.HasPrefix(got.RemoteAddr, "127.0.0.1:") {
			t.Errorf("got %v from %s", got.URL, got.RemoteAddr)
		}
	})
}

func TestFallsBackAndSaysWhy(t *testing.T) {
	for want, s := range map[string]setup{
		"no answer on UDP":       {relay: &relay{lose: true}},
		"offers no WebTransport": {noUDP: true},
	} {
		client, server := pair(t, s)
		if why := client.Stats().Fallback; client.Kind() != WebSocket || !strings.Contains(fmt.Sprint(why), want) {
			t.Errorf("%s because %v; want %s", client.Kind(), why, want)
		}
		server.SendDatagram([]byte("hello"))
		if got := within(t, serve(client).messages); string(got.bytes) != "hello" {
			t.Errorf("got %q", got.bytes)
		}
	}
}

func TestUnpublishedCertificateIsRefused(t *testing.T) {
	r := newRig(t, setup{})
	other := &offer{Port: r.Server.udp.Load().port, Hashes: [][]byte{make([]byte, 32)}}
	if _, err := dialWebTransport(t.Context(), must(ParseURL(r.url)), other, nil); !strings.Contains(fmt.Sprint(err), "not one that the server published") {
		t.Errorf("got %v", err)
	}
}

type fakeConn struct {
	Conn
	kind Kind
	open *atomic.Int32
}

func (c fakeConn) Close() { c.open.Add(-1) }

func TestRace(t *testing.T) {
	const ms, never = time.Millisecond, time.Hour
	for name, c := range map[string]struct {
		roundTrip, udp, tcp time.Duration
		udpFails, tcpFails  bool
		want                Kind
		after               time.Duration
	}{
		"open path":         {roundTrip: 80 * ms, udp: 240 * ms, tcp: 80 * ms, want: WebTransport, after: 240 * ms},
		"lost first packet": {roundTrip: 80 * ms, udp: 540 * ms, tcp: 80 * ms, want: WebTransport, after: 540 * ms},
		"satellite":         {roundTrip: 600 * ms, udp: 1800 * ms, tcp: 600 * ms, want: WebTransport, after: 1800 * ms},
		"blocked":           {roundTrip: 80 * ms, udp: never, tcp: 240 * ms, want: WebSocket, after: 740 * ms},
		"refused":           {roundTrip: 80 * ms, udp: 80 * ms, udpFails: true, tcp: 80 * ms, want: WebSocket, after: 160 * ms},
		"only late UDP":     {udp: 2000 * ms, tcpFails: true, want: WebTransport, after: 2000 * ms},
		"neither":           {udpFails: true, tcpFails: true},
	} {
		synctest.Test(t, func(t *testing.T) {
			var open atomic.Int32
			path := func(kind Kind, takes time.Duration, fails bool) dialer {
				return func(ctx context.Context) (Conn, error) {
					select {
					case <-ctx.Done():
						return nil, ctx.Err()
					case <-time.After(takes):
					}
					if fails {
						return nil, errors.New("refused")
					}
					open.Add(1)
					return fakeConn{kind: kind, open: &open}, nil
				}
			}
			start := time.Now()
			conn, fallback, err := race(t.Context(), grace(c.roundTrip), path(WebTransport, c.udp, c.udpFails), path(WebSocket, c.tcp, c.tcpFails))
			got, _ := conn.(fakeConn)
			if got.kind != c.want || time.Since(start) != c.after || (fallback != nil) != (c.want == WebSocket) || (err != nil) != (conn == nil) {
				t.Errorf("%s: %q after %v, fallback %v, error %v", name, got.kind, time.Since(start), fallback, err)
			}
			if conn != nil {
				conn.Close()
			}
			synctest.Wait()
			if open.Load() != 0 {
				t.Errorf("%s: the loser was left open", name)
			}
		})
	}
}
