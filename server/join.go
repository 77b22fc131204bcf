package server

import (
	"context"
	"log/slog"

	"github.com/tactus-netcode/tactus/internal/admission"
	"github.com/tactus-netcode/tactus/internal/clusterapi"
	"github.com/tactus-netcode/tactus/internal/host/realtime"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/internal/zone"
)

// maxReopenings bounds how often one join may find that its zone has just closed.
const maxReopenings = 3

// A destination is the zone that a hello asks for, with what the server adds.
type destination struct {
	zone.Destination
	// room says that a zone which has to be opened is a room.
	room bool
	// place is the cluster's word that the zone is this server's. A zone that opens takes it over.
	place clusterapi.Place
}

// A seat is a connection's place in one zone.
type seat struct {
	zone *zoneRunner
	from *connection
	// The zone's goroutine owns these two. admitted is nil unless the connection is.
	admitted *zone.Connection
	rhythm   rhythm

	// queued is how many bytes it has in the inbox's batch of that number. The inbox's lock guards both.
	queued, batch int
}

// A joiner is the [admission.Driver] of one connection. It runs on that connection's goroutine.
type joiner struct {
	*connection
	// ctx is done once the connection has ended.
	ctx context.Context
	// sought keeps a zone that the cluster has offered to this server its own while the token is checked.
	sought destination
}

// Call keeps this handshake's place even for a function that ignores its context, so such calls cannot pile up. The
// client is told on time all the same.
func (j *joiner) Call(f func(context.Context)) bool {
	limit := j.server.options.Limits.AuthTimeout
	timed, cancel := context.WithTimeout(j.ctx, limit)
	defer cancel()
	expire := func() {
		if j.ctx.Err() == nil {
			j.refuseAs(protocol.Retryable(protocol.CodeTimeout, "the token was not checked within %v", limit), func(st *Stats) { st.AuthTimeouts++ })
		}
	}
	defer context.AfterFunc(timed, expire)()
	f(timed)
	if timed.Err() != nil {
		expire()
		return false
	}
	return true
}

func (j *joiner) Resume(name string, hello *wire.Hello, who zone.Identity, holds func(admission.Sessions) bool) admission.Answer {
	z := j.server.find(name)
	if z == nil {
		return admission.Unanswered
	}
	return j.ask(z, hello, who, holds)
}

// Leave waits for the zone, so that such hellos cannot pile up in its inbox.
func (j *joiner) Leave(name string, hello *wire.Hello) {
	z := j.server.find(name)
	if z == nil {
		return
	}
	left := make(chan struct{})
	z.inbox.addTask(func() {
		z.core.Leave(realtime.Now(), hello)
		close(left)
	})
	select {
	case <-left:
	case <-z.done:
	}
}

func (j *joiner) Join(asked zone.Destination, hello *wire.Hello, who zone.Identity) admission.Answer {
	s := j.server
	for attempt := 0; ; attempt++ {
		to := destination{Destination: asked, room: asked.Name == ""}
		if a, here := j.route(&to); !here {
			return a
		}
		z, opened, why := s.open(to)
		if why != nil {
			j.refuseOrSendBack(&who, why)
			return admission.Closed
		}
		if z == nil {
			return admission.Unanswered
		}
		who.Reserve = z.reservePlayer(j.address)
		if a := j.ask(z, hello, who, func(admission.Sessions) bool { return true }); a != admission.Unanswered {
			return a
		}
		if opened || attempt == maxReopenings {
			j.refuseOrSendBack(&who, z.ended)
			return admission.Closed
		}
	}
}

func (j *joiner) refuseOrSendBack(who *zone.Identity, why *wire.Goodbye) {
	sentBack := who.SendBackFor(why)
	if !sentBack {
		j.refuse(why)
	}
}

// ask puts a hello to a zone. It stays unanswered if wanted declines, or if the zone is done.
func (j *joiner) ask(z *zoneRunner, hello *wire.Hello, who zone.Identity, wanted func(admission.Sessions) bool) admission.Answer {
	// The seat is taken first, since the client may answer the welcome before this goroutine runs again.
	seat := &seat{zone: z, from: j.connection, rhythm: newRhythm(j.connection)}
	answers := make(chan admission.Answer, 1)
	j.seat.Store(seat)
	z.inbox.addTask(func() {
		switch {
		case z.core.Ended() != nil:
		case !wanted(z.core):
			j.seat.CompareAndSwap(seat, nil)
			answers <- admission.Unanswered
		default:
			z.core.Admit(realtime.Now(), j.conn, j.transportRoute(), hello, who, func(l *zone.Connection) { answers <- seat.take(l) })
		}
	})
	select {
	case a := <-answers:
		return a
	case <-j.ctx.Done():
		return admission.Closed
	case <-z.done:
	}
	select {
	case a := <-answers:
		return a
	default:
	}
	if z.stuck.Load() {
		// Its goroutine may yet come back to this hello, so no other zone can have the connection.
		j.refuse(z.ended)
		return admission.Closed
	}
	return admission.Unanswered
}

func (j *joiner) Refuse(why *wire.Goodbye, cause admission.Cause) {
	j.refuseAs(why, func(st *Stats) {
		switch cause {
		case admission.BadHello:
			st.RefusedHellos++
		case admission.BadName:
			st.RefusedNames++
		case admission.BadData:
			st.RefusedData++
		case admission.NoMatch:
			st.FailedQuickMatches++
		case admission.BadToken:
			st.RefusedTokens++
		case admission.TooManyGuesses:
			st.RefusedCodeGuesses++
		case admission.Unavailable:
			st.AuthFailures++
		case admission.StoreFailing:
			st.RefusedForStore++
		}
	})
}

func (j *joiner) Report(cause admission.Cause, detail string) {
	s := j.server
	attr := slog.String("detail", detail)
	switch cause {
	case admission.BadTicket:
		s.count(func(st *Stats) { st.RefusedTickets++ })
		s.log.add(slog.LevelDebug, "ticket refused", attr)
	case admission.Panicked:
		s.count(func(st *Stats) { st.Panics++ })
		s.log.add(slog.LevelError, string(zone.Panicked), attr)
	case admission.Unavailable:
		s.log.add(slog.LevelWarn, "cannot check a join just now", attr)
	case admission.UnlistedRoom:
		s.log.add(slog.LevelWarn, "a quick match has opened a room that it cannot find", attr)
	case admission.StoreFailing:
		s.log.add(slog.LevelError, "join refused for the store", attr)
	}
}

func (c *connection) transportRoute() protocol.Route {
	return protocol.Route{Transport: string(c.conn.Kind())}
}

// take notes the zone's answer to the hello, which is nil for a refusal.
func (s *seat) take(l *zone.Connection) admission.Answer {
	if l == nil {
		return admission.Closed
	}
	s.admitted = l
	return admission.Admitted
}

// vacate tells the zone that the connection has ended, after all that came over it.
func (s *seat) vacate(cause error) {
	s.zone.inbox.addTask(func() {
		if s.admitted != nil {
			s.zone.core.Disconnect(realtime.Now(), s.admitted, cause.Error())
		} else {
			s.zone.core.Withdraw(s.from.conn)
		}
	})
}
