package server

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"time"

	"github.com/tactus-netcode/tactus/internal/engine"
	"github.com/tactus-netcode/tactus/internal/fleet"
	"github.com/tactus-netcode/tactus/internal/realtime"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// maxPlaceWait is how long a hello waits to learn where its zone is: half of what a client waits for its first answer.
const maxPlaceWait = 5 * time.Second

// A Cluster lets many servers run one game. The only one is the *Node of package cluster, which serves one server.
type Cluster interface{ sealed }

type sealed = fleet.Cluster

// attach comes last in New, since the cluster reads the server's load from then on.
func (s *Server) attach() (err error) {
	o := &s.options
	if o.Cluster == nil {
		return nil
	}
	if o.Store != nil {
		return errors.New("a cluster keeps the saves itself, so the options Cluster and Store do not go together")
	}
	if s.fleet, err = fleet.Attach(o.Cluster, s.rules.Game.Name(), s.load); err != nil {
		return err
	}
	o.Store, s.holds, s.tickets.key = s.fleet.Store(), s.fleet, s.fleet.TicketKey()
	// The tenth that is left is for a large world, and for the players who have just gone.
	if most := s.fleet.MaxWrites() * 9 / 10; s.rules.Game.HasProfile() && s.rules.MaxPlayers > most {
		o.Logger.Warn("zones take fewer players than MaxPlayers, so that their profiles fit one commit: "+
			"raise jetstream.limits.batch.max_msgs in NATS", "players", most)
		s.rules.MaxPlayers = most
	}
	return nil
}

func (s *Server) load() fleet.Load {
	st, limits := s.Stats(), s.options.Limits
	return fleet.Load{Players: st.Players, Zones: st.Zones, Full: st.Zones >= limits.Zones || st.Connections >= limits.Connections}
}

func (s *Server) isPeer(origin string) bool { return s.fleet != nil && s.fleet.AllowsOrigin(origin) }

func (s *Server) otherURLs() []string {
	if s.fleet == nil {
		return nil
	}
	return s.fleet.OtherURLs()
}

// place asks the cluster where a destination is, and names it if it is a new room.
func (s *Server) place(ctx context.Context, to *destination, how fleet.How) (err error) {
	ctx, cancel := context.WithTimeout(ctx, min(maxPlaceWait, s.rules.Timeout/2))
	defer cancel()
	for name := to.name; ; {
		if to.name == "" {
			name = newRoomCode()
		}
		if to.place, err = s.fleet.Place(ctx, name, how); err == nil {
			// A room that the cluster has given to this server exists, although it is not open yet.
			to.name, to.mustExist = name, false
		}
		if !errors.Is(err, fleet.ErrTaken) {
			return err
		}
	}
}

func newRoomCode() string { return engine.NewRoomCode(rand.New(rand.NewChaCha8([32]byte(secret())))) }

func (to destination) release() {
	if to.place.Release != nil {
		to.place.Release()
	}
}

// route reports whether a destination is this server's to open, and then gives it its place. If not, the connection
// has been sent on or refused.
func (c *connection) route(ctx context.Context, to *destination) bool {
	if c.server.fleet == nil {
		return true
	}
	how := fleet.Open
	if to.name == "" {
		how = fleet.Create
	} else if to.mustExist {
		how = fleet.Find
	}
	return c.stays(to, c.server.place(ctx, to, how))
}

// seek is route for a hello that may resume a session on another server. It opens nothing, so it needs no token.
func (c *connection) seek(ctx context.Context, to *destination) bool {
	if c.server.fleet == nil || to.name == "" {
		return true
	}
	err := c.server.place(ctx, to, fleet.Find)
	return errors.Is(err, fleet.ErrNoZone) || c.stays(to, err)
}

func (c *connection) stays(to *destination, err error) bool {
	switch {
	case err == nil && to.place.URL == "":
		return true
	case err == nil || errors.Is(err, context.DeadlineExceeded):
		// With no URL the client comes straight back to wait on, where after a refusal it would back off.
		c.server.count(func(st *Stats) { st.Redirects++ })
		engine.Redirect(c.conn, wire.Redirect{URL: to.place.URL, Zone: to.name})
	case errors.Is(err, fleet.ErrNoZone):
		c.refuseAs(engine.NoRoom(to.name), func(st *Stats) { st.RefusedNames++ })
	case !errors.Is(err, context.Canceled):
		c.refuse(c.server.unplaced(err))
	}
	return false
}

func (s *Server) unplaced(err error) *wire.Goodbye {
	s.count(func(st *Stats) { st.ClusterErrors++ })
	if !errors.Is(err, fleet.ErrCutOff) {
		s.log.add(slog.LevelError, "cannot place a zone", slog.String("detail", err.Error()))
	}
	return cutOff()
}

func cutOff() *wire.Goodbye { return notNow(engine.CodeUnreachable, "%v", fleet.ErrCutOff) }

// placeHere gives a new room a code that no other server has.
func (s *Server) placeHere(to *destination) *wire.Goodbye {
	if s.fleet != nil {
		if err := s.place(s.stopped, to, fleet.CreateHere); err != nil {
			return s.unplaced(err)
		}
	}
	return nil
}

// own has the zone stop, unsaved, if its lease ends. The result gives the zone up.
func (z *zone) own() (disown func()) {
	lease := z.place.Lease
	if lease == nil {
		return func() {}
	}
	ignore := context.AfterFunc(lease, func() {
		z.server.count(func(st *Stats) { st.LostZones++ })
		z.inbox.addTask(func() {
			z.core.Abandon(realtime.Now(), context.Cause(lease))
			z.core.Stop(realtime.Now(), cutOff())
		})
	})
	return func() {
		ignore()
		z.place.Release()
	}
}
