package transport

import (
	"context"
	"crypto/tls"
	"fmt"
	"time"
)

// dialTimeout bounds a Dial whose context does not.
const dialTimeout = 15 * time.Second

// DialOptions are the choices of Dial. The zero value works.
type DialOptions struct {
	// Transport insists on one. Auto, or "auto", takes WebTransport where it works.
	Transport Kind
	// TLS verifies the server, unless that publishes certificate hashes for
	// WebTransport. A browser ignores it.
	TLS *tls.Config
}

// Dial connects to the game at gameURL, which ParseURL reads. ctx bounds only the dialing.
func Dial(ctx context.Context, gameURL string, opts DialOptions) (Conn, error) {
	switch opts.Transport {
	case "auto":
		opts.Transport = Auto
	case Auto, WebTransport, WebSocket:
	default:
		return nil, fmt.Errorf("unknown transport %q: choose auto, webtransport or websocket", opts.Transport)
	}
	game, err := ParseURL(resolve(gameURL))
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	conn, err := dial(ctx, game, opts)
	if err != nil {
		return nil, fmt.Errorf("connect to %s: %w", shown(game), err)
	}
	return conn, nil
}
