package transport

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"syscall/js"

	"github.com/coder/websocket"
)

var errNoWebTransport = errors.New("a Go client in a browser has no WebTransport")

// resolve makes a relative URL absolute, by the page's own.
func resolve(typed string) string {
	page := js.Global().Get("location")
	if page.Truthy() && (typed == "" || strings.ContainsAny(typed[:1], "/.?")) {
		return js.Global().Get("URL").New(typed, page.Get("href")).Get("href").String()
	}
	return typed
}

// dial does not fetch infoRoute, as an HTTP client would add megabytes to the program.
func dial(ctx context.Context, game *url.URL, opts DialOptions) (Conn, error) {
	if opts.Transport == WebTransport {
		return nil, errNoWebTransport
	}
	ws, _, err := websocket.Dial(ctx, under(game, webSocketRoute).String(), nil)
	if err != nil {
		return nil, fmt.Errorf("no Tactus server there, or it does not allow this page's origin: %w", withoutURL(err))
	}
	c := newClientWS(ws)
	if opts.Transport == Auto {
		c.fallback = errNoWebTransport
	}
	return c, nil
}

// closeNow stands in for the library's CloseNow, whose status a browser refuses to send, leaving the socket open.
func closeNow(ws *websocket.Conn) {
	go func() { _ = ws.Close(websocket.StatusNormalClosure, "") }()
}

// withoutURL drops the library's outer message, which quotes the query.
func withoutURL(err error) error { return errors.Unwrap(err) }
