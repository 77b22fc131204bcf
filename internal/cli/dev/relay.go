package dev

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/tactus-netcode/tactus/internal/host/degrade"
	"github.com/tactus-netcode/tactus/internal/host/transport"
	"github.com/tactus-netcode/tactus/linkspec"
)

// A relay stands between the clients and the game, and passes their packets through a modelled link. So the game's own
// program has no code for that, which it might take into production.
type relay struct {
	*transport.Server
	ctx  context.Context
	game *upstream
	link linkspec.Link
}

// newRelay serves WebTransport on udp, and WebSocket as an HTTP handler. Close it once ctx has ended.
func newRelay(ctx context.Context, udp net.PacketConn, game *upstream, link linkspec.Link) (*relay, error) {
	r := &relay{ctx: ctx, game: game, link: link}
	var err error
	r.Server, err = transport.NewServer(transport.ServerOptions{
		// The game drops silent clients, by a timeout of its own, and logs the origins that it refuses.
		Accept: r.accept, AllowOrigin: r.gameAllows, Timeout: time.Hour, Logger: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		return nil, err
	}
	return r, r.StartUDP(udp, transport.UDPOptions{})
}

// ServeHTTP keeps a client waiting while the game starts, and turns it away if the game is not running.
func (r *relay) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	if _, err := r.game.await(req.Context()); err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	r.Server.ServeHTTP(w, req)
}

// gameAllows asks the game whether a page from elsewhere may connect.
func (r *relay) gameAllows(origin string) bool {
	addr, err := r.game.await(r.ctx)
	if err != nil {
		return false
	}
	ask, err := http.NewRequestWithContext(r.ctx, http.MethodGet, "http://"+addr+"/tactus/info", nil)
	if err != nil {
		return false
	}
	ask.Header.Set("Origin", origin)
	answer, err := direct.RoundTrip(ask)
	if err != nil {
		return false
	}
	defer answer.Body.Close()
	return answer.StatusCode == http.StatusOK
}

func (r *relay) accept(req *http.Request, client transport.Conn) {
	game, err := r.dial(req.URL, client.Kind())
	if err != nil {
		client.Close()
		return
	}
	client = degrade.Wrap(client, r.link)
	var down sync.WaitGroup
	down.Go(func() { pass(game, client) })
	pass(client, game)
	down.Wait()
}

// dial connects to the game as the client would have.
func (r *relay) dial(asked *url.URL, kind transport.Kind) (transport.Conn, error) {
	addr, err := r.game.await(r.ctx)
	if err != nil {
		return nil, err
	}
	prefix := asked.Path[:max(0, strings.LastIndex(asked.Path, "/tactus/"))]
	game := url.URL{Scheme: "http", Host: addr, Path: prefix, RawQuery: asked.RawQuery}
	return transport.Dial(r.ctx, game.String(), transport.DialOptions{Transport: kind})
}

// pass sends on whatever one connection receives, and closes the other when it ends.
func pass(from, to transport.Conn) {
	defer to.Close()
	_ = from.Serve(func(b []byte, reliable bool) {
		if reliable {
			to.SendReliable(b)
		} else {
			to.SendDatagram(b)
		}
	})
}
