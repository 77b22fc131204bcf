package dev

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/internal/host/transport"
	"github.com/tactus-netcode/tactus/linkspec"
	"github.com/tactus-netcode/tactus/server"
)

func upstreamOf(t *testing.T, handler http.HandlerFunc) *upstream {
	s := httptest.NewServer(handler)
	t.Cleanup(s.Close)
	return &upstream{addr: s.Listener.Addr().String()}
}

func TestTheGameGetsWhatThePageLacks(t *testing.T) {
	game := upstreamOf(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, "game at %s%s", r.Host, body)
	})
	page := upstreamOf(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/scores" {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprintf(w, "page at %s", r.Host)
	})
	front := httptest.NewServer(proxy{game: game, page: page})
	defer front.Close()
	at := " at " + front.Listener.Addr().String()
	for path, want := range map[string]string{
		"/": "page", "/src/main.ts": "page", "/scores": "game", "/tactus/info": "game", "/tactus/schema": "game", "/healthz": "game",
	} {
		if got := get(front.URL + path); got != want+at {
			t.Errorf("%s: %q, want %q", path, got, want+at)
		}
	}
	if got := fetch(http.MethodPost, front.URL+"/login", ", ada"); got != "game"+at+", ada" {
		t.Errorf("a POST: %q", got)
	}
}

// serveGame runs a real server, which allows pages from friend.example.
func serveGame(ctx context.Context, t *testing.T) (*tactus.Game, *upstream) {
	game := tactus.NewGame("pond")
	tactus.NewKind[struct{ Quacks int }](game, "duck")
	rules := tactus.Rules{Game: game, Open: tactus.OnJoin(func(*tactus.Zone, *tactus.Player) error { return nil })}
	s, err := server.New(rules, server.Options{Origins: []string{"friend.example"}, Logger: slog.New(slog.DiscardHandler)})
	must(t, err)
	behind := new(upstream)
	behind.hold()
	ended := make(chan error)
	go func() {
		ended <- s.ListenAndServe(ctx, server.ListenOptions{Addr: "127.0.0.1:0", Drain: -1, OnListen: func(url string) {
			behind.set(strings.TrimPrefix(url, "http://"))
		}})
	}()
	t.Cleanup(func() { must(t, <-ended) })
	return game, behind
}

func TestBothTransportsPlayThroughTheProxyAndItsLink(t *testing.T) {
	ctx := t.Context()
	game, behind := serveGame(ctx, t)
	for _, link := range []linkspec.Link{{}, {RTT: 150 * time.Millisecond}} {
		tcp, udp, err := transport.Listen("127.0.0.1:0", "")
		must(t, err)
		defer udp.Close()
		front := proxy{game: behind}
		if link.RTT > 0 {
			front.link, err = newRelay(ctx, udp, behind, link)
			must(t, err)
			defer front.link.Close()
		}
		web := &httptest.Server{Listener: tcp, Config: &http.Server{Handler: front}}
		web.Start()
		defer web.Close()

		for _, kind := range []string{"webtransport", "websocket"} {
			began := time.Now()
			c, err := client.Dial(ctx, web.URL, game, client.Options{Transport: kind})
			must(t, err)
			must(t, c.WaitSynchronised(ctx))
			// A slow machine only adds to this.
			if took := time.Since(began); took < link.RTT {
				t.Errorf("%s: joining took %v, on a link of %v", kind, took, link.RTT)
			}
			c.Close()
		}
		for origin, want := range map[string]int{
			web.URL: http.StatusOK, "http://friend.example": http.StatusOK, "http://stranger.example": http.StatusForbidden,
		} {
			request := httptest.NewRequest(http.MethodGet, web.URL+"/tactus/info", nil)
			request.Header.Set("Origin", origin)
			answer := httptest.NewRecorder()
			front.ServeHTTP(answer, request)
			if answer.Code != want {
				t.Errorf("a page from %s, on a link of %v: status %d, want %d", origin, link.RTT, answer.Code, want)
			}
		}
	}
}
