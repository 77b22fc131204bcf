package server

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/tactus-netcode/tactus/internal/admission"
	"github.com/tactus-netcode/tactus/internal/clusterapi"
	"github.com/tactus-netcode/tactus/internal/host/realtime"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/internal/zone"
)

// maxPlaceWait is how long a hello waits to learn where its zone is: half of what a client waits for its first answer.
const maxPlaceWait = 5 * time.Second

// A Cluster lets many servers run one game. The only one is the *Node of package cluster, which serves one server.
type Cluster interface{ sealed }

type sealed = clusterapi.Handle

// attach makes the server part of its cluster, if it has one.
func (s *Server) attach() (err error) {
	o := &s.options
	if o.Cluster == nil {
		return nil
	}
	if o.Store != nil {
		return errors.New("a cluster keeps the saves itself, so the options Cluster and Store do not go together")
	}
	s.cluster, err = clusterapi.Attach(o.Cluster, s.rules.Game.Name(), s.load)
	if err != nil {
		return err
	}
	o.Store = s.cluster.Store()
	s.locks = s.cluster
	// The tenth that is left is for a large world, and for the players who have just gone.
	if most := s.cluster.MaxWrites() * 9 / 10; s.rules.Game.HasProfile() && s.rules.MaxPlayers > most {
		o.Logger.Warn("zones take fewer players than MaxPlayers, so that their profiles fit one commit: "+
			"raise jetstream.limits.batch.max_msgs in NATS", "players", most)
		s.rules.MaxPlayers = most
	}
	return nil
}

// listenToCluster needs the gate.
func (s *Server) listenToCluster() error {
	if s.cluster == nil {
		return nil
	}
	if err := s.cluster.Listen(clusterapi.Listener{Hear: s.hearNews, Answer: s.answerBooking}); err != nil {
		return err
	}
	s.shareRooms()
	return nil
}

func (s *Server) load() clusterapi.Load {
	s.mu.Lock()
	defer s.mu.Unlock()
	limits := s.options.Limits
	load := clusterapi.Load{Zones: len(s.zones)}
	load.Full = len(s.zones) >= limits.Zones || len(s.connections) >= limits.Connections || s.stuck.total >= maxStuck
	for _, z := range s.zones {
		load.Players += z.readings().Players
	}
	return load
}

func (s *Server) isPeer(origin string) bool {
	return s.cluster != nil && s.cluster.AllowsOrigin(origin)
}

func (s *Server) otherURLs() []string {
	if s.cluster == nil {
		return nil
	}
	return s.cluster.OtherURLs()
}

// place asks the cluster where a destination is, and names it if it is a new room.
func (s *Server) place(ctx context.Context, to *destination, how clusterapi.How) (err error) {
	ctx, cancel := context.WithTimeout(ctx, min(maxPlaceWait, s.rules.Timeout/2))
	defer cancel()
	for name := to.Name; ; {
		if to.Name == "" {
			name = newRoomCode()
		}
		to.place, err = s.cluster.Place(ctx, name, how)
		if err == nil {
			// A zone that the cluster has given to this server exists, although it is not open yet.
			to.Name = name
			to.MustExist = false
			to.room = to.place.Room
		}
		if !errors.Is(err, clusterapi.ErrTaken) {
			return err
		}
	}
}

func howToPlace(to *destination) clusterapi.How {
	switch {
	case to.Name == "":
		return clusterapi.Create
	case to.MustExist:
		return clusterapi.Find
	}
	return clusterapi.Open
}

func newRoomCode() string {
	return admission.NewRoomCode(rand.New(rand.NewChaCha8([32]byte(secret()))))
}

func (to destination) release() {
	if to.place.Release != nil {
		to.place.Release()
	}
}

// route reports whether a destination is this server's to open, and then gives it its place. If not, it returns what
// has become of the hello.
func (j *joiner) route(to *destination) (a admission.Answer, here bool) {
	if j.server.cluster == nil || j.server.gate.IsOnEachServer(to.Name) {
		return admission.Unanswered, true
	}
	switch err := j.server.place(j.ctx, to, howToPlace(to)); {
	case err == nil && to.place.URL == "":
		return admission.Unanswered, true
	case errors.Is(err, clusterapi.ErrNoZone):
		return admission.Unanswered, false
	case err == nil || errors.Is(err, context.DeadlineExceeded):
		// With no URL the client comes straight back to wait on, where after a refusal it would back off.
		j.server.count(func(st *Stats) { st.Redirects++ })
		protocol.Redirect(j.conn, wire.Redirect{URL: to.place.URL, Zone: to.Name})
	case !errors.Is(err, context.Canceled):
		j.refuse(j.server.unplaced(err))
	}
	return admission.Closed, false
}

func (j *joiner) Seek(name string) (answered bool) {
	j.sought.Destination = zone.Destination{Name: name, MustExist: true}
	a, _ := j.route(&j.sought)
	return a == admission.Closed
}

func (s *Server) unplaced(err error) *wire.Goodbye {
	s.count(func(st *Stats) { st.ClusterErrors++ })
	if !errors.Is(err, clusterapi.ErrCutOff) {
		s.log.add(slog.LevelError, "cannot place a zone", slog.String("detail", err.Error()))
	}
	return cutOff()
}

func cutOff() *wire.Goodbye {
	return protocol.Retryable(protocol.CodeUnreachable, "%v", clusterapi.ErrCutOff)
}

// placeHere gives a new room a code that no other server has.
func (s *Server) placeHere(to *destination) *wire.Goodbye {
	if s.cluster != nil {
		if err := s.place(s.stopped, to, clusterapi.CreateHere); err != nil {
			return s.unplaced(err)
		}
	}
	return nil
}

// watchLease has the zone stop, unsaved, if its lease ends. The result gives the zone up, and may be called more than once.
func (z *zoneRunner) watchLease() (releaseLease func()) {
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
	return sync.OnceFunc(func() {
		ignore()
		z.place.Release()
	})
}
