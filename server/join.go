package server

import (
	"context"
	"net/netip"

	"github.com/tactus-netcode/tactus/internal/engine"
	"github.com/tactus-netcode/tactus/internal/fleet"
	"github.com/tactus-netcode/tactus/internal/realtime"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// maxReopenings bounds how often one join may find that its zone has just closed.
const maxReopenings = 3

// A destination is the zone that a hello asks for. A new room has no name yet.
type destination struct {
	name string
	// mustExist is set for a room code, which a client cannot open by asking for it.
	mustExist bool
	// place is the cluster's word that the zone is this server's. A zone that opens takes it over.
	place fleet.Place
	// opener is the address that a zone which has to be opened counts against, if that is valid.
	opener netip.Prefix
}

// A seat is a connection's place in one zone.
type seat struct {
	zone *zone
	link *engine.Link // the zone's goroutine owns it; nil unless admitted
	// vacated is why the connection ended, which it may do while its hello waits for the store. The zone owns it too.
	vacated error

	// queued is how many bytes it has in the inbox's batch of that number. The inbox's lock guards both.
	queued, batch int
}

// An answer is what a zone makes of a hello.
type answer int

const (
	admitted answer = iota
	turnedAway
	// passed leaves the connection open: the zone has ended, or was only asked to resume and cannot.
	passed
)

// join takes a connection into the zone that its hello asks for, or refuses it.
func (c *connection) join(ctx context.Context, hello *wire.Hello) bool {
	s := c.server
	var to destination
	if !hello.CreateRoom {
		var why *wire.Goodbye
		if to.name, to.mustExist, why = engine.ZoneName(hello.Zone); why != nil {
			c.refuseAs(why, func(st *Stats) { st.RefusedNames++ })
			return false
		}
	}
	// The secret is proof enough, so a session outlives its token, and a wave of reconnects asks nothing of Authenticate.
	if hello.HasResume || hello.Ticket != "" {
		if z := s.find(to.name); z != nil {
			if a := c.ask(ctx, z, hello, nil); a != passed {
				return a == admitted
			}
		}
		if s.remains.answer(c, to.name, hello) {
			return false
		}
	}
	// A zone that has been offered to this server stays its own while the token is checked.
	sought := to
	if hello.HasResume && !c.seek(ctx, &sought) {
		return false
	}
	defer sought.release()
	who, ok := c.identify(ctx, hello, to.name)
	if !ok {
		return false
	}
	to.mustExist, to.opener = to.mustExist && who.From == "", c.address
	who.Reserve = s.reservePlayer(c.address)
	for attempt := 0; ; attempt++ {
		placed := to
		if !c.route(ctx, &placed) {
			return false
		}
		z, opened, why := s.open(placed)
		if why != nil {
			c.refuse(why)
			return false
		}
		if a := c.ask(ctx, z, hello, &who); a != passed {
			return a == admitted
		}
		if opened || attempt == maxReopenings {
			c.refuse(z.ended)
			return false
		}
	}
}

// ask puts a hello to a zone. With no identity it asks only to resume; with one, passed means that z.done is closed.
func (c *connection) ask(ctx context.Context, z *zone, hello *wire.Hello, who *engine.Identity) answer {
	// The seat is taken first, since the client may answer the welcome before this goroutine runs again.
	seat, answers := &seat{zone: z}, make(chan answer, 1)
	c.seat.Store(seat)
	z.inbox.addTask(func() {
		var identity engine.Identity
		switch {
		case z.core.Ended() != nil:
			return
		case who != nil:
			identity = *who
		case !z.core.Holds(hello):
			answers <- passed
			return
		}
		z.core.Enter(realtime.Now(), c.conn, c.carriage(), hello, identity, func(l *engine.Link) {
			if seat.link = l; l == nil {
				answers <- turnedAway
				return
			}
			if answers <- admitted; seat.vacated != nil {
				seat.vacate(seat.vacated)
			}
		})
	})
	select {
	case a := <-answers:
		return a
	case <-ctx.Done():
		return turnedAway
	case <-z.done:
	}
	select {
	case a := <-answers:
		return a
	default:
		return passed
	}
}

func (c *connection) carriage() engine.Route { return engine.Route{Transport: string(c.conn.Kind())} }

// vacate tells the zone that the connection has ended, after all that came over it.
func (s *seat) vacate(cause error) {
	s.zone.inbox.addTask(func() {
		if s.vacated = cause; s.link != nil {
			s.zone.core.Disconnect(realtime.Now(), s.link, cause.Error())
		}
	})
}
