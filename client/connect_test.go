package client_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/internal/host/transport"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/netsim"
	"github.com/tactus-netcode/tactus/server"
)

func TestTheDialledQueryGoesToEveryServer(t *testing.T) {
	t.Parallel()
	queries := make(chan string, 64)
	h := newHost(server.Options{Degrade: func(r *http.Request) (netsim.Link, error) {
		queries <- r.URL.RawQuery
		return netsim.Link{}, nil
	}})
	t.Cleanup(h.stop)
	signpost, err := transport.NewServer(transport.ServerOptions{Accept: func(r *http.Request, conn transport.Conn) {
		_ = conn.Serve(func([]byte, bool) { protocol.Redirect(conn, wire.Redirect{URL: h.url + r.URL.Query().Get("tail")}) })
	}})
	if err != nil {
		t.Fatal(err)
	}
	front := httptest.NewServer(signpost)
	t.Cleanup(func() {
		signpost.Close()
		front.Close()
	})

	var saved []byte
	for _, step := range []struct {
		what, url, want string
		resumes         bool
	}{
		{"a redirect", front.URL + "?link=wifi&a=%20", "link=wifi&a=%20", false},
		{"a redirect with a query of its own", front.URL + "?tail=%3Fnode%3D2", "node=2", false},
		{"a first visit", h.url + "?link=wifi", "link=wifi", false},
		{"a saved session", h.url + "?link=awful", "link=awful", true},
	} {
		if !step.resumes {
			saved = nil
		}
		c, err := client.Dial(t.Context(), step.url, game, client.Options{Saved: saved})
		if err != nil {
			t.Fatalf("%s: %v", step.what, err)
		}
		saved = c.Suspend()
		if len(queries) != 1 {
			t.Fatalf("%s made %d connections", step.what, len(queries))
		}
		if got := <-queries; got != step.want {
			t.Errorf("%s has the query %q, want %q", step.what, got, step.want)
		}
	}
}
