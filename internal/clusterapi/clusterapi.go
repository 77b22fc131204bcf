// Package clusterapi is what a server asks of a cluster. It lets package server do without NATS.
package clusterapi

import (
	"context"
	"errors"

	"github.com/tactus-netcode/tactus/internal/keylock"
	"github.com/tactus-netcode/tactus/store"
)

// A Cluster is a cluster as one of its servers sees it. It is safe for concurrent use.
type Cluster interface {
	// Table locks the store's keys across all servers.
	keylock.Table
	// Store takes a commit only while this server has the lock on the commit's first key.
	Store() store.Store
	// MaxWrites is how many small values one commit can have.
	MaxWrites() int
	// TicketKey is the same on all servers.
	TicketKey() []byte
	// AllowsOrigin reports whether a page came from one of the servers.
	AllowsOrigin(origin string) bool
	// OtherURLs lists some of the other servers, in a random order. It does not block.
	OtherURLs() []string
	// Live reports whether this server may own zones now.
	Live() bool
	// Drain stops the cluster from placing new zones on this server.
	Drain()
	// Place says where a zone is. While its owner is silent but may yet be running it, Place waits.
	Place(ctx context.Context, zone string, how How) (Place, error)

	// Listen has the server hear what the others say from now on.
	Listen(Listener) error
	// Announce tells all the other servers something, which may be lost. It does not block.
	Announce(news []byte)
	// Ask returns the answer of the server at a URL.
	Ask(ctx context.Context, url string, question []byte) ([]byte, error)
}

// A Listener takes what the other nodes say. Its functions must not block.
type Listener struct {
	// Hear is given another server's URL, and what that has announced.
	Hear func(from string, news []byte)
	// Answer calls reply once, from any goroutine.
	Answer func(question []byte, reply func([]byte))
}

// An Attacher attaches a server to its cluster, once. A type that embeds one is a [Handle], without gaining a method
// that a game could call.
type Attacher func(game string, load func() Load) (Cluster, error)

func (a Attacher) attacher() Attacher { return a }

// A Handle is what a game hands from package cluster to package server.
type Handle interface{ attacher() Attacher }

// Attach makes a server part of a cluster, which reads its load from then on. The cluster of another game refuses.
func Attach(c Handle, game string, load func() Load) (Cluster, error) {
	return c.attacher()(game, load)
}

// Load is how busy a server is.
type Load struct {
	Players, Zones int
	// Full says that it would refuse a new zone.
	Full bool
}

// How says what [Cluster.Place] does about a zone that nobody owns.
type How int

// The ways to place a zone.
const (
	// Open gives it to a lightly loaded server.
	Open How = iota
	// Find fails with [ErrNoZone].
	Find
	// Create is Open, but fails with [ErrTaken] if the zone has an owner.
	Create
	// CreateHere is Create on this server, whatever its load.
	CreateHere
)

// A Place is another server's URL or, if that is empty, a share in this server's ownership of the zone.
type Place struct {
	URL string
	// Room says that the zone was placed with [Create] or [CreateHere], on whichever server.
	Room bool
	// Lease is done, with a cause, once the zone must stop.
	Lease context.Context
	// Release must be called once, and does not block. The zone has no owner once each share has been released.
	Release func()
}

// The errors of [Cluster.Place], besides those of its context and of the cluster's database.
var (
	ErrNoZone = errors.New("no server has the zone")
	ErrTaken  = errors.New("the zone exists")
	ErrCutOff = errors.New("the server is cut off from its cluster")
)
