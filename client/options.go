package client

import (
	"context"
	"crypto/tls"
	"log/slog"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/handle"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/replica"
	"github.com/tactus-netcode/tactus/playout"
)

// Options are the choices of [Dial]. The zero value joins the default zone as a guest.
type Options struct {
	// Zone is a zone's name or a room code. A named zone opens if need be.
	Zone string
	// CreateRoom asks for a new room, if Zone is empty. [tactus.Replica.Zone] then gives its code.
	CreateRoom bool
	// Room is a code as a player typed it, or a [tactus.Room.Name]. Unlike Zone, it never opens a zone.
	Room string
	// QuickMatch asks for a seat in the fullest listed room that fits Filter, or else in a new one. With Params and no
	// Filter, it takes only a room that has the same parameters.
	QuickMatch bool
	// Queue is one to wait in, alone or with a Party. [Dial] returns once the match has begun, and its context cancels.
	Queue *tactus.Queue
	Party tactus.Party
	// Browse joins no game, and follows the listed rooms that fit Filter: see [tactus.Listing.Rooms].
	Browse bool
	Filter tactus.Filter
	// Spectate only watches a Zone or Room, which must be open.
	Spectate bool
	// JoinData goes to each zone that the client joins. Params are those of a room that CreateRoom or QuickMatch opens.
	JoinData tactus.JoinValue
	Params   tactus.ParamsValue

	// Token is for the server to turn into an account.
	Token string
	// TokenFunc, if set, is asked for the token before each connection, so that it can be a fresh one.
	TokenFunc func(context.Context) (string, error)
	// Saved is from [Client.Suspend]. With the token of another account, the client gets a new session.
	Saved []byte

	// Transport insists on "webtransport" or "websocket". The default, "auto", takes the first where it works,
	// and changes to the second if the first opens and then carries nothing.
	Transport string
	// TLS verifies the server. The default trusts the system's roots.
	TLS *tls.Config
	// GiveUpAfter ends the attempts to reconnect. The default is two minutes.
	GiveUpAfter time.Duration

	// View says how far behind the server the client draws.
	View playout.Options
	// Lead says how far ahead of the server its inputs run.
	Lead clock.LeadOptions

	// Logger, if set, gets a debug record for each snapshot and heartbeat. It is called with the client's lock held.
	Logger *slog.Logger
	// Setup adds the replica's callbacks before the first packet, so that they miss nothing.
	Setup func(*tactus.Replica)
}

func (o Options) choosesTransport() bool { return o.Transport == "" || o.Transport == "auto" }

func (o Options) wish() replica.Wish {
	return replica.Wish{
		Zone: o.Zone, CreateRoom: o.CreateRoom, Room: o.Room, QuickMatch: o.QuickMatch, Browse: o.Browse, Spectate: o.Spectate,
		QueueZone: o.Queue.Zone(), Party: o.Party.Code, PartySize: o.Party.Size,
		JoinData: *handle.Cast[protocol.Data](&o.JoinData),
		Params:   *handle.Cast[protocol.Data](&o.Params),
		Filter:   *handle.Cast[protocol.Data](&o.Filter),
	}
}
