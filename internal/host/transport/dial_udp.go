//go:build !js

package transport

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	"github.com/quic-go/webtransport-go"
)

func dialWebTransport(ctx context.Context, game *url.URL, offered *offer, config *tls.Config) (Conn, error) {
	target := under(game, webTransportRoute+offered.Pass)
	target.Scheme = "https"
	target.Host = net.JoinHostPort(cmp.Or(offered.Host, game.Hostname()), strconv.Itoa(offered.Port))
	conn, err := dialQUIC(ctx, target, pinned(config, offered.Hashes))
	if err != nil {
		return nil, fmt.Errorf("WebTransport on UDP %s: %w", target.Host, err)
	}
	// The library waits for the server's answer without looking at ctx.
	hangUp := func() { _ = conn.CloseWithError(noError, "") }
	stop := context.AfterFunc(ctx, hangUp)
	c, err := openSession(ctx, conn, target)
	inTime := stop()
	if !inTime {
		err = ctx.Err()
	}
	if err != nil {
		hangUp()
		return nil, fmt.Errorf("WebTransport on UDP %s: %w", target.Host, err)
	}
	return c, nil
}

// dialQUIC looks the host up itself, since quic-go does that without looking at ctx. Like quic-go, it prefers IPv4.
func dialQUIC(ctx context.Context, target *url.URL, config *tls.Config) (*quic.Conn, error) {
	ips, err := net.DefaultResolver.LookupIPAddr(ctx, target.Hostname())
	if err != nil {
		return nil, err
	}
	ip := ips[max(0, slices.IndexFunc(ips, func(ip net.IPAddr) bool { return ip.IP.To4() != nil }))]
	config.ServerName = cmp.Or(config.ServerName, target.Hostname())
	return quic.DialAddr(ctx, net.JoinHostPort(ip.String(), target.Port()), config, quicConfig())
}

func openSession(ctx context.Context, conn *quic.Conn, target *url.URL) (*wtConn, error) {
	client, err := new(webtransport.Transport).NewClientConn(conn)
	if err != nil {
		return nil, err
	}
	_, session, err := client.Dial(ctx, target.String(), nil) //nolint:bodyclose // The body is the session.
	if err != nil {
		return nil, err
	}
	stream, err := session.OpenStreamSync(ctx)
	if err != nil {
		return nil, err
	}
	// The server hears of a stream only when it is written to.
	if _, err := stream.Write(nil); err != nil {
		return nil, err
	}
	return newWTConn(conn, session, stream, clientLimits), nil
}

// pinned returns config for HTTP/3, trusting exactly the certificates with those hashes if there are any.
func pinned(config *tls.Config, hashes [][]byte) *tls.Config {
	config = cmp.Or(config.Clone(), new(tls.Config))
	config.NextProtos = []string{http3.NextProtoH3}
	if len(hashes) > 0 {
		config.InsecureSkipVerify = true
		config.VerifyConnection = func(state tls.ConnectionState) error {
			sum := sha256.Sum256(state.PeerCertificates[0].Raw)
			if !slices.ContainsFunc(hashes, func(hash []byte) bool { return bytes.Equal(hash, sum[:]) }) {
				return errors.New("the certificate is not one that the server published")
			}
			return nil
		}
	}
	return config
}
