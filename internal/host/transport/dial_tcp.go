//go:build !js

package transport

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
)

const (
	// maxInfo is how much of an answer at infoRoute is read.
	maxInfo = 16 << 10
	// infoTimeout gives up on a server that has hung or lost power, in time for a client to try another.
	infoTimeout = 6 * time.Second
)

// webClient is one Dial's HTTP client. The connection that fetches the offer goes on to carry the WebSocket.
type webClient struct {
	http.Client
	game *url.URL
}

func newWebClient(game *url.URL, config *tls.Config) *webClient {
	config = config.Clone()
	if config != nil {
		config.NextProtos = nil // a WebSocket needs HTTP/1.1
	}
	return &webClient{game: game, Client: http.Client{Transport: &http.Transport{
		Proxy:           http.ProxyFromEnvironment,
		TLSClientConfig: config,
		DialContext: func(ctx context.Context, network, addr string) (net.Conn, error) {
			conn, err := new(net.Dialer).DialContext(ctx, network, addr)
			if err != nil {
				return nil, err
			}
			return newSocket(conn), nil
		},
	}}}
}

// fetchOffer returns the server's offer of WebTransport, if any, and the round trip without connection set-up.
func (w *webClient) fetchOffer(ctx context.Context) (*offer, time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, infoTimeout)
	defer cancel()
	start := time.Now()
	var setUp atomic.Int64
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { setUp.Store(int64(time.Since(start))) },
	})
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, under(w.game, infoRoute).String(), nil)
	if err != nil {
		return nil, 0, err
	}
	response, err := w.Do(request)
	if err != nil {
		return nil, 0, withoutURL(err)
	}
	defer func() { _ = response.Body.Close() }()
	roundTrip := time.Since(start) - time.Duration(setUp.Load())
	if response.StatusCode != http.StatusOK {
		return nil, 0, fmt.Errorf("no Tactus server there: %s answers %s", infoRoute, response.Status)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxInfo))
	if err != nil {
		return nil, 0, err
	}
	var answer info
	if json.Unmarshal(body, &answer) != nil || !answer.Tactus {
		return nil, 0, fmt.Errorf("no Tactus server there: %s answers with something else", infoRoute)
	}
	return answer.WebTransport, roundTrip, nil
}

func (w *webClient) dialWebSocket(ctx context.Context) (Conn, error) {
	var used atomic.Pointer[socket]
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) {
		s, _ := socketUnder(got.Conn)
		used.Store(s)
	}})
	//nolint:bodyclose // The library owns the body.
	ws, _, err := websocket.Dial(ctx, under(w.game, webSocketRoute).String(), &websocket.DialOptions{HTTPClient: &http.Client{Transport: upgrader{w.Transport}}})
	if err != nil {
		return nil, fmt.Errorf("WebSocket: %w", withoutURL(err))
	}
	c := newClientWS(ws)
	c.cut = used.Load().cut
	c.out = used.Load().carry(&c.life, c.abort)
	return c, nil
}

// An upgrader makes the connection of a WebSocket's handshake an [unexpectedEnd].
type upgrader struct{ http.RoundTripper }

func (u upgrader) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := u.RoundTripper.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if conn, ok := response.Body.(io.ReadWriteCloser); ok {
		response.Body = unexpectedEnd{conn}
	}
	return response, nil
}

// withoutURL drops the part of an error that quotes the query.
func withoutURL(err error) error {
	if quoted, ok := errors.AsType[*url.Error](err); ok {
		return quoted.Err
	}
	return err
}

// unexpectedEnd hides io.EOF from the WebSocket library, which would take it for the end of a message that was cut
// short. A WebSocket that ends in order ends with a frame.
type unexpectedEnd struct{ io.ReadWriteCloser }

func (u unexpectedEnd) Read(b []byte) (int, error) {
	n, err := u.ReadWriteCloser.Read(b)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

func closeNow(ws *websocket.Conn) { _ = ws.CloseNow() }
