package dev

import (
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"strings"

	"github.com/tactus-netcode/tactus/internal/host/transport"
)

var errNotAPage = errors.New("the page has no such file")

// A proxy puts the page and the game on one URL. WebTransport does not pass through it: the game tells its clients
// which UDP port to dial.
type proxy struct {
	game *upstream
	page *upstream // nil for a game without one
	link *relay    // nil unless the link is degraded
}

// direct keeps no connection to a program that the next save may end, and ignores HTTP_PROXY.
var direct = &http.Transport{DisableKeepAlives: true}

// ServeHTTP gives the game whatever Vite does not have, so that its own routes work as they do in production.
func (p proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case p.link != nil && transport.Handles(r):
		p.link.ServeHTTP(w, r)
	case p.page != nil && mayBeForPage(r):
		forward(w, r, p.page, func() { forward(w, r, p.game, nil) })
	default:
		forward(w, r, p.game, nil)
	}
}

func mayBeForPage(r *http.Request) bool {
	if r.Header.Get("Upgrade") != "" {
		return strings.HasPrefix(r.Header.Get("Sec-WebSocket-Protocol"), "vite-")
	}
	// Vite can be set to answer every path with the page.
	isServers := transport.Handles(r) || strings.HasSuffix(r.URL.Path, "/tactus/schema") || strings.HasSuffix(r.URL.Path, "/healthz")
	return !isServers && (r.Method == http.MethodGet || r.Method == http.MethodHead)
}

// forward answers a request from an upstream. If notFound is not nil, it answers in place of a 404.
func forward(w http.ResponseWriter, r *http.Request, to *upstream, notFound func()) {
	addr, err := to.await(r.Context())
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	reverse := httputil.ReverseProxy{
		Transport: direct,
		// A restart cuts requests short, which is no news.
		ErrorLog: log.New(io.Discard, "", 0),
		// The Host header stays: the game checks a page's origin against it, and Vite refuses names that it does not know.
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme = "http"
			r.Out.URL.Host = addr
			r.SetXForwarded()
		},
		ModifyResponse: func(answer *http.Response) error {
			if notFound != nil && answer.StatusCode == http.StatusNotFound {
				return errNotAPage
			}
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			if errors.Is(err, errNotAPage) {
				notFound()
				return
			}
			http.Error(w, err.Error(), http.StatusBadGateway)
		},
	}
	reverse.ServeHTTP(w, r)
}
