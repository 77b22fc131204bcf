package server

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"math"
	"net/http"
	"net/netip"
	"time"

	"github.com/tactus-netcode/tactus/internal/admission"
	"github.com/tactus-netcode/tactus/linkspec"
	"github.com/tactus-netcode/tactus/store"
)

// ErrUnavailable says, wrapped in an error of [Options.Authenticate] or [Options.AllowZone], that the failure will
// pass, as a database's does. The client then tries again, and the error's text goes only to the log. The errors of
// package net and of a deadline count as such by themselves.
var ErrUnavailable = admission.ErrUnavailable

// Options are the choices of [New]. The zero value works. Its functions run off the zones' goroutines, many at once.
type Options struct {
	// Handler gets each request that is not the server's own: the game's pages. The default answers 404.
	Handler http.Handler
	// Authenticate turns a client's token, which may be empty, into an account. An error refuses the client and is
	// the reason that it is given, unless it is [ErrUnavailable]. A client that resumes its session, or was moved by a
	// zone, is asked again only if its token has changed. The default takes everyone as a guest, and a game with
	// profiles cannot do with that. See [JWT], and [tactus.Claims] for what else a token says.
	Authenticate func(ctx context.Context, token string) (account string, err error)
	// AllowZone decides whether an account may join a zone or room, and open it if need be. The zone is "" for a
	// client that asks for a new room, or whose quick match may need one. An error is treated as one of Authenticate is. A player that a zone has moved
	// is not asked about. The default allows all.
	AllowZone func(account, zone string) error
	// Origins lists the pages that may connect besides the server's own, as "https://example.com", "*.example.com",
	// "localhost:*" or "*".
	Origins []string
	// Proxies lists the reverse proxies whose X-Forwarded-For header is believed, for the [Limits] on one address. One
	// on loopback is believed without being listed.
	Proxies []netip.Prefix
	// Store keeps the game's persistent zones and its profiles: see package filestore. Close it after the server has
	// stopped. A game that saves needs a Store or a Cluster.
	Store store.Store
	// SaveEvery is the time between a zone's saves, and so the most that a crash loses. The default is 30 s.
	SaveEvery time.Duration
	// Cluster makes the server one of many that run the game, and takes the place of Store: see package cluster. Close
	// it after the server has stopped.
	Cluster Cluster
	// Limits bound what clients can make the server hold.
	Limits Limits
	// Degrade gives the link that a connection's packets are to cross, both ways, to try a game on a bad network. The
	// request has the query of the URL that the client dialled. The zero Link leaves the connection alone. An error
	// refuses the client and is the reason that it is given. The type is the same as netsim.Link, so netsim.Named can
	// supply one.
	Degrade func(*http.Request) (linkspec.Link, error)
	// Logger is slog.Default if nil.
	Logger *slog.Logger
}

// Limits each end in a refusal with a reason, and a counter in [Stats]. A zero field takes its default.
type Limits struct {
	// Connections is how many may be open in all. The default is 20,000.
	Connections int
	// ConnectionsPerAddress is how many may be open from one IPv4 address or IPv6 /64. Each counts for at least a
	// second, so it is also the most in one second. Loopback is exempt, unless it is a proxy that forwards for
	// another address. The default is 256.
	ConnectionsPerAddress int
	// PlayersPerAddress is how many players that joined from one such address may be in all zones together, those
	// that have dropped and may return included. The default is twice ConnectionsPerAddress.
	PlayersPerAddress int
	// ZonesPerAddress is how many of the open zones may have been opened by a join from one such address. The default
	// is ConnectionsPerAddress.
	ZonesPerAddress int
	// Handshakes is how many connections may be on their way into a zone. The default is 2,048.
	Handshakes int
	// HelloTimeout is how long a new connection has to say hello. Under [Server.ListenAndServe], an HTTP request has as
	// long for its headers, and for each next part of its body. The default is 10 s.
	HelloTimeout time.Duration
	// AuthTimeout is how long [Options.Authenticate] and [Options.AllowZone] have to answer. The default is 5 s.
	AuthTimeout time.Duration
	// Zones is how many may be open. The default is 2,000.
	Zones int
	// SavedZones is how many zones the store may hold before a client can no longer add one by naming it. The default
	// is 1,000, or 1,000,000 with [Options.AllowZone].
	SavedZones int
	// HookTimeout is how long the game's code may keep a zone's goroutine. Past it the zone is given up, as in a crash.
	// The default is 5 s.
	HookTimeout time.Duration
	// InboxBytes is how much may wait for one zone's next tick, and an eighth of it from one connection. The default
	// is 32 MiB.
	InboxBytes int
	// QueuedBytes is how much may wait for all clients together: on their connections, and as messages and events that
	// they have not acknowledged. Past it, whoever has the most is cut off. The default is 256 MiB.
	QueuedBytes int
}

func (o *Options) complete() error {
	o.Logger = cmp.Or(o.Logger, slog.Default())
	if o.Handler == nil {
		o.Handler = http.NotFoundHandler()
	}
	l := &o.Limits
	if err := limit("ConnectionsPerAddress", &l.ConnectionsPerAddress, 256); err != nil {
		return err
	}
	return cmp.Or(
		limit("Connections", &l.Connections, 20_000),
		limit("PlayersPerAddress", &l.PlayersPerAddress, 2*min(l.ConnectionsPerAddress, math.MaxInt/2)),
		limit("ZonesPerAddress", &l.ZonesPerAddress, l.ConnectionsPerAddress),
		limit("Handshakes", &l.Handshakes, 2048),
		limit("HelloTimeout", &l.HelloTimeout, 10*time.Second),
		limit("AuthTimeout", &l.AuthTimeout, 5*time.Second),
		limit("Zones", &l.Zones, 2000),
		limit("SavedZones", &l.SavedZones, 0),
		limit("HookTimeout", &l.HookTimeout, 5*time.Second),
		limit("InboxBytes", &l.InboxBytes, 32<<20),
		limit("QueuedBytes", &l.QueuedBytes, 256<<20),
	)
}

func limit[T int | time.Duration](name string, value *T, fallback T) error {
	*value = cmp.Or(*value, fallback)
	if *value < 0 {
		return fmt.Errorf("the limit %s is %v, and must not be negative", name, *value)
	}
	return nil
}
