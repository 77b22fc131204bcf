package replica

import (
	"cmp"
	"math"
	"slices"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// maxClientID is the largest integer that JavaScript holds exactly.
const maxClientID = 1<<53 - 1

// A greeter writes a client's hellos: who it is, where it wants to go, and how it proves its seat there.
type greeter struct {
	// clientID and attempt let the server put one client's hellos in order, and tell them from another device's.
	clientID uint64
	attempt  uint32 // of the newest hello
	// reconnecting is set once the join that the caller asked for is over. Any later hello is the client's own doing.
	reconnecting bool
	token        string // of the newest hello

	// wish loses what has been granted, or overruled by a move.
	wish      Wish
	zone      string
	mustExist bool
	playerID  uint64

	// secret resumes a session, and ticket starts one after a move. Both hold at the server at homeURL, wherever
	// attempts have led since.
	secret  []byte
	ticket  string
	homeURL string
	// savedApplied is how far a saved session's log had got.
	savedApplied clock.SnapshotID
}

func newGreeter(o Options) greeter {
	g := greeter{clientID: o.Nonce%maxClientID + 1, wish: o.Wish}
	g.zone, g.mustExist = o.firstZone()
	return g
}

func (g *greeter) canResume() bool { return g.secret != nil }

// hasSeat reports whether a server may be holding a place for the client.
func (g *greeter) hasSeat() bool { return g.canResume() || g.ticket != "" }

func (g *greeter) welcomed(w *wire.Welcome, url string) {
	g.reconnecting = true
	g.zone = w.Zone
	// A named zone that a restart has closed is to open again.
	g.mustExist = w.IsQueue || w.IsRoomList
	g.playerID = w.PlayerID
	g.secret = slices.Clone(w.ResumeSecret)
	g.ticket = ""
	g.homeURL = url
}

func (g *greeter) redirected(to *wire.Redirect, url string) {
	if to.Moved {
		g.reconnecting = true
		g.secret = nil
		g.ticket = ""
		g.mustExist = false
		g.wish.QuickMatch = false
	}
	g.zone = cmp.Or(to.Zone, g.zone)
	g.ticket = cmp.Or(to.Ticket, g.ticket)
	g.homeURL = url
}

// progress is how much of a session the game has been given.
type progress struct {
	applied   clock.SnapshotID
	delivered clock.MessageSequence
}

// next returns a new hello, without the token and the game.
func (g *greeter) next(p progress) wire.Hello {
	g.attempt++
	return wire.Hello{
		MinVersion:   wire.Version,
		MaxVersion:   wire.Version,
		Capabilities: []string{wire.CapabilityClockSync},
		ClientID:     g.clientID,
		Attempt:      g.attempt,
		Reconnecting: g.reconnecting,
		Zone:         g.zone,
		CreateRoom:   g.wish.CreateRoom && g.zone == "",
		QuickMatch:   g.wish.QuickMatch,
		MustExist:    g.mustExist,
		Spectate:     g.wish.Spectate,
		JoinData:     g.wish.JoinData.JSON,
		Params:       g.wish.Params.JSON,
		Filter:       g.wish.Filter.JSON,
		Party:        g.wish.Party,
		PartySize:    uint32(min(g.wish.PartySize, math.MaxInt32)),
		Ticket:       g.ticket,
		Resume:       g.resume(p),
		HasResume:    g.canResume(),
	}
}

func (g *greeter) resume(p progress) wire.Resume {
	return wire.Resume{
		Secret:                   slices.Clone(g.secret),
		AppliedSnapshotID:        p.applied,
		DeliveredMessageSequence: p.delivered,
		Attempt:                  g.attempt,
	}
}

// restore takes over from the greeter of a suspended client.
func (g *greeter) restore(saved *wire.SavedSession, url string) {
	g.mustExist = g.mustExist && saved.Zone == g.zone
	g.zone = saved.Zone
	g.wish.QuickMatch = g.wish.QuickMatch && saved.QuickMatch
	g.ticket = saved.Ticket
	g.homeURL = url
	if saved.HasResume {
		g.secret = saved.Resume.Secret
		g.savedApplied = saved.Resume.AppliedSnapshotID
		g.attempt = saved.Resume.Attempt
	}
}

// nextHello returns a new hello, without a token.
func (r *Replica) nextHello() wire.Hello {
	hello := r.greeter.next(r.progress())
	if s := r.session; s != nil && hello.HasResume {
		hello.Resume.HoldsState = s.decoder.newest.Exists()
		hello.Resume.NewestSnapshotID = s.decoder.newest.ID
		hello.Resume.PartBytes = s.decoder.parcels.Received
	}
	if g := r.options.Game; g != nil {
		hello.Game = g.Name()
		hello.SchemaHash = g.Hash()
		hello.Declarations = g.Fingerprints().Texts()
	}
	return hello
}

func (r *Replica) progress() progress {
	p := progress{applied: r.greeter.savedApplied, delivered: r.messages.delivered()}
	if r.session != nil {
		p.applied = r.session.view.Applied()
	}
	return p
}
