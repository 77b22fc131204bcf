//go:build !js

package transport

import (
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/quic-go/quic-go"
	"github.com/quic-go/webtransport-go"

	"github.com/tactus-netcode/tactus/internal/tests/await"
)

func TestCertificatesRotateWithOverlap(t *testing.T) {
	const day = 24 * time.Hour
	var made certificates
	var published [][]byte
	served := map[[32]byte]bool{}
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	steps := append(slices.Repeat([]time.Duration{day}, 16), 9*day-time.Second, 4*day, 4*day, 400*day, -30*day, day)
	for i, step := range steps {
		now = now.Add(step)
		current, hashes, err := made.at(now)
		if err != nil {
			t.Fatal(err)
		}
		leaf, sum := must(x509.ParseCertificate(current.Certificate[0])), sha256.Sum256(current.Certificate[0])
		if leaf.NotBefore.After(now.Add(-day)) || leaf.NotAfter.Before(now.Add(day)) || leaf.NotAfter.Sub(leaf.NotBefore) >= 14*day {
			t.Errorf("on %v: valid from %v to %v", now, leaf.NotBefore, leaf.NotAfter)
		}
		known := slices.ContainsFunc(published, func(hash []byte) bool { return bytes.Equal(hash, sum[:]) })
		if i > 0 && step > 0 && step < rotationPeriod && !known {
			t.Errorf("on %v: serves a certificate that was not published %v before", now, step)
		}
		published, served[sum] = hashes, true
	}
	if len(served) < 6 || len(served) > 10 {
		t.Errorf("served %d certificates", len(served))
	}
}

func (r *rig) offer(t *testing.T) *offer {
	web := newWebClient(must(ParseURL(r.url)), r.trust)
	defer web.CloseIdleConnections()
	offered, _, err := web.fetchOffer(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return offered
}

// session opens a WebTransport session as a page of origin would, and no stream.
func (r *rig) session(t *testing.T, origin string) (*webtransport.Session, error) {
	offered := r.offer(t)
	dialer := webtransport.Transport{TLSClientConfig: pinned(nil, offered.Hashes), QUICConfig: quicConfig()}
	target := fmt.Sprintf("https://%s/game%s%s", r.udp.LocalAddr(), webTransportRoute, offered.Pass)
	_, session, err := dialer.Dial(t.Context(), target, http.Header{"Origin": {origin}}) //nolint:bodyclose // The body is the session.
	return session, err
}

func TestOriginsAreCheckedOnEveryRoute(t *testing.T) {
	var invited atomic.Bool
	r := newRig(t, setup{server: ServerOptions{
		Origins:     []string{" HTTPS://Games.example:443/ ", "*.friends.example", "[::1]:*"},
		AllowOrigin: func(origin string) bool { return origin == "https://guest.example" && invited.Load() },
	}})
	var refusals uint64
	check := func(origin string, want bool) {
		request := httptest.NewRequest(http.MethodGet, r.url+infoRoute, nil)
		request.Header.Set("Origin", origin)
		answer := httptest.NewRecorder()
		r.ServeHTTP(answer, request)
		readable := answer.Code == http.StatusOK && answer.Header().Get("Access-Control-Allow-Origin") == origin &&
			answer.Header().Get("Cache-Control") == "no-store"
		ws, _, wsErr := websocket.Dial(t.Context(), r.url+webSocketRoute, &websocket.DialOptions{HTTPHeader: request.Header}) //nolint:bodyclose // The library owns the body.
		if wsErr == nil {
			_ = ws.CloseNow()
			_ = within(t, serve(within(t, r.accepted)).ended)
		}
		_, wtErr := r.session(t, origin)
		if readable != want || (wsErr == nil) != want || (wtErr == nil) != want {
			t.Errorf("%q: info %t, WebSocket %v, WebTransport %v; want allowed %t", origin, readable, wsErr, wtErr, want)
		}
		if !want {
			refusals += 3
		}
	}
	for origin, want := range map[string]bool{
		"":                                  true,
		strings.TrimSuffix(r.url, "/game"):  true,
		"https://games.example":             true,
		"http://a.friends.example":          true,
		"http://[::1]:5173":                 true,
		"http://127.0.0.1:1":                false,
		"http://games.example":              false,
		"https://a.friends.example.invalid": false,
		"https://guest.example":             false,
		"null":                              false,
	} {
		check(origin, want)
	}
	invited.Store(true)
	check("https://guest.example", true)
	if got := r.Stats().RefusedOrigins; got != refusals {
		t.Errorf("counted %d of %d refusals", got, refusals)
	}
}

func TestPassAdmitsOnlyTheGamesOwnPage(t *testing.T) {
	o := must(newOrigins(nil, nil))
	for _, c := range []struct {
		page, passFor, public string
		want                  bool
	}{
		{"game.example:8443", "game.example:8443", "", true},
		{"www.example", "www.example", "game.example", true},
		{"game.example:9000", "game.example:8443", "", false},
		{"other.example", "other.example", "", false},
	} {
		r := httptest.NewRequest(http.MethodGet, "https://game.example:4433"+webTransportRoute+o.pass(c.passFor), nil)
		r.Header.Set("Origin", "https://"+c.page)
		if got := o.allowsUDP(r, func(string) string { return c.public }); got != c.want {
			t.Errorf("%+v: %t", c, got)
		}
	}
}

func TestSessionWithoutAStreamTimesOut(t *testing.T) {
	r := newRig(t, setup{udp: UDPOptions{openTimeout: 200 * time.Millisecond}})
	// On a busy machine the time runs out even sooner, during the dial.
	if session, err := r.session(t, ""); err == nil {
		within(t, session.Context().Done())
	}
	await.Until(t, "counted", func() bool { return r.Stats().ExpiredHandshakes == 1 && r.Server.udp.Load().handshakes.Load() == 0 })
}

func TestHandshakesInProgressAreLimited(t *testing.T) {
	r := newRig(t, setup{})
	udp := r.Server.udp.Load()
	stuck, release := context.WithCancel(t.Context())
	defer release()
	for range MaxHandshakes {
		must(udp.beginHandshake(stuck, new(quic.ClientInfo)))
	}
	if _, err := Dial(t.Context(), r.url, DialOptions{Transport: WebTransport}); err == nil || r.Stats().RefusedHandshakes == 0 {
		t.Fatalf("got %v, %+v", err, r.Stats())
	}
	release()
	await.Until(t, "places freed", func() bool { return udp.handshakes.Load() == 0 })
	serve(r.dial(t, r.url, WebTransport))
	within(t, r.accepted)
	if udp.handshakes.Load() != 0 {
		t.Error("an open connection still holds a place")
	}
}

func TestOffer(t *testing.T) {
	if offered := newRig(t, setup{secure: true}).offer(t); len(offered.Hashes) != 0 {
		t.Errorf("with a given certificate: %+v", offered)
	}
	r := newRig(t, setup{})
	if offered := r.offer(t); len(offered.Hashes) != 2 || !strings.Contains(r.url, fmt.Sprintf(":%d/", offered.Port)) {
		t.Errorf("%s offers %+v", r.url, offered)
	}
	for public, want := range map[string]string{
		"": " 9", ":443": " 443", "udp.example": "udp.example 9", "[2001:db8::1]:443": "2001:db8::1 443", "2001:db8::1": "2001:db8::1 9",
		"https://udp.example": "", "udp.example:0": "", "udp.example:http": "", "a:b:c": "",
	} {
		u := udpServer{opts: UDPOptions{Public: public}}
		err := u.locate(&net.UDPAddr{IP: net.IPv4zero, Port: 9})
		if got := fmt.Sprintf("%s %d", u.host, u.port); (err != nil) != (want == "") || err == nil && got != want {
			t.Errorf("%q gave %q, %v", public, got, err)
		}
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	if _, err := newOrigins([]string{"https://example.com/game"}, nil); !strings.Contains(fmt.Sprint(err), "is not an origin") {
		t.Errorf("an origin with a path: %v", err)
	}
	taken := newRig(t, setup{}).udp.LocalAddr().String()
	if _, _, err := Listen("127.0.0.1:0", taken); !strings.Contains(fmt.Sprint(err), "udp "+taken) {
		t.Errorf("a taken port: %v", err)
	}
}

func TestPingsFromAPeerThatReadsNothingDoNotPileUp(t *testing.T) {
	r := newRig(t, setup{noUDP: true})
	client := r.dial(t, r.url, WebSocket).(*clientWS)
	server := within(t, r.accepted).Conn.(*serverWS)
	defer server.abort(ErrClosed)
	in := serve(server)
	// A masked ping of 125 bytes, with a key of zeros. 16 MiB of answers is more than the kernel's buffers take.
	ping := append([]byte{0x89, 0x80 | 125}, make([]byte, 4+125)...)
	if err := client.out.put(nil, bytes.Repeat(ping, 16<<20/len(ping))); err != nil {
		t.Fatal(err)
	}
	client.SendReliable([]byte("done"))
	within(t, in.messages)
	if queued := server.out.size(); queued > 2*maxQueuedDatagrams {
		t.Errorf("%d bytes of pongs are waiting", queued)
	}
}
