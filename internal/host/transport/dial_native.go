//go:build !js

package transport

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"
)

var errNotOffered = errors.New("the server offers no WebTransport")

// resolve changes nothing: only in a browser can a URL be relative to a page.
func resolve(typed string) string { return typed }

func dial(ctx context.Context, game *url.URL, opts DialOptions) (Conn, error) {
	web := newWebClient(game, opts.TLS)
	defer web.CloseIdleConnections()
	offered, roundTrip, err := web.fetchOffer(ctx)
	if err != nil {
		return nil, err
	}
	udp := func(ctx context.Context) (Conn, error) {
		if offered == nil {
			return nil, errNotOffered
		}
		return dialWebTransport(ctx, game, offered, opts.TLS)
	}
	switch opts.Transport {
	case WebTransport:
		return udp(ctx)
	case WebSocket:
		return web.dialWebSocket(ctx)
	default:
		conn, fallback, err := race(ctx, grace(roundTrip), udp, web.dialWebSocket)
		if ws, ok := conn.(*clientWS); ok {
			ws.fallback = fallback
		}
		return conn, err
	}
}

// grace is how long WebTransport gets: the round trips that it needs, and time to resend a lost packet.
func grace(roundTrip time.Duration) time.Duration { return 500*time.Millisecond + 3*roundTrip }

type dialer func(context.Context) (Conn, error)

type attempt struct {
	conn Conn
	err  error
}

// race returns first's connection unless that fails or outlasts grace, and then
// second's and the reason. second starts halfway, to be ready by then.
func race(ctx context.Context, grace time.Duration, first, second dialer) (conn Conn, fallback, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	firstFailed := make(chan struct{})
	firsts := try(ctx, first)
	seconds := try(ctx, func(ctx context.Context) (Conn, error) {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-firstFailed:
		case <-time.After(grace / 2):
		}
		return second(ctx)
	})
	defer func(outcomes ...<-chan attempt) { go discard(outcomes...) }(firsts, seconds)

	expired := time.After(grace)
	var spare <-chan attempt // seconds, once first has had its chance
	var failure error
	// A channel is set to nil once its attempt has failed.
	for firsts != nil || seconds != nil {
		select {
		case a := <-firsts:
			if a.err == nil {
				return a.conn, nil, nil
			}
			close(firstFailed)
			firsts = nil
			expired = nil
			spare = seconds
			fallback = a.err
		case <-expired:
			spare = seconds
			fallback = fmt.Errorf("no answer on UDP within %v", grace.Round(time.Millisecond))
		case a := <-spare:
			if a.err == nil {
				return a.conn, fallback, nil
			}
			seconds = nil
			spare = nil
			failure = a.err
		}
	}
	return nil, nil, fmt.Errorf("%w; before that, %w", failure, fallback)
}

// try dials in the background. The channel yields the outcome once, and is then closed.
func try(ctx context.Context, dial dialer) <-chan attempt {
	outcome := make(chan attempt, 1)
	go func() {
		defer close(outcome)
		conn, err := dial(ctx)
		outcome <- attempt{conn, err}
	}()
	return outcome
}

// discard closes the connections that nobody took.
func discard(outcomes ...<-chan attempt) {
	for _, outcome := range outcomes {
		if a := <-outcome; a.conn != nil {
			a.conn.Close()
		}
	}
}
