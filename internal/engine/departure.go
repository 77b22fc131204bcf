package engine

import (
	"slices"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/wire"
)

func (z *Zone) remove(p *Player) {
	s, why, movingTo := p.session, p.leaving, p.movingTo
	// A client that has left by its own choice reads no further.
	listening := movingTo != "" || why.Code != CodeLeft && (s.link != nil || s.mayReturn(why))
	if p.departing = true; listening {
		s.lookEarly()
	}
	if z.hooks.Leave != nil {
		z.hooks.Leave(p)
	}
	if listening {
		s.collectEarly()
	}
	z.dismiss(p)
	z.notify(Left, s, why.Reason)
	switch {
	case movingTo != "":
		s.closeLog()
		s.sendRest()
		z.keepDeparted(s)
	case listening:
		s.part(why)
	default:
		s.flushMail()
		s.hangUp(why)
	}
	if p.awaitsCommit = movingTo != "" && p.holding != nil; !p.awaitsCommit && z.host.Left != nil {
		z.host.Left(p, movingTo, s.redirectTo)
	}
}

// dismiss takes a player out of the zone, and with it the entity that it controls, unless that is persistent.
func (z *Zone) dismiss(p *Player) {
	if p.body != nil && p.body.kind.saved == nil {
		z.despawn(p.body)
	}
	for len(p.owned) > 0 {
		p.owned[len(p.owned)-1].setOwner(nil)
	}
	p.gone = true
	z.saver.detach(p)
	p.session.forgetSnapshots()
	// A new slice, since game code may be ranging over the old one.
	z.players = slices.DeleteFunc(slices.Clone(z.players), func(o *Player) bool { return o == p })
	call(p.unreserve)
}

// lookEarly is look for a session that will not see the tick end. It comes before Leave, after which the game's own
// rule of interest may no longer know the player.
func (s *session) lookEarly() {
	_, shown := s.lastSight()
	if s.limited = s.seesPart(); shown && s.limited {
		s.lookAfresh()
	}
}

// collectEarly is collect for such a session.
func (s *session) collectEarly() {
	if _, shown := s.lastSight(); !shown {
		// Join has turned it away, so it hears only what is meant for it alone.
		s.collect(func(e *emitted) bool { return e.only == s.player })
		return
	}
	s.zone.placeEvents()
	s.collect(s.concerns)
}

// part ends a session with the rest of its messages and events, and a goodbye. Where its client would otherwise come
// back as a new player, the session is kept to say it all again.
func (s *session) part(why *wire.Goodbye) {
	s.closeLog()
	s.sendRest()
	s.hangUp(why)
	if s.mayReturn(why) {
		s.parting = why
		s.zone.keepDeparted(s)
	}
}

// mayReturn reports whether a client that misses this goodbye can come back to hear it.
func (s *session) mayReturn(why *wire.Goodbye) bool {
	return !why.Retry && s.heard && slices.Contains([]string{CodeKicked, CodeReplaced, CodeClosed, CodeFailed}, why.Code)
}

func (z *Zone) keepDeparted(s *session) {
	if len(z.departed) == maxDeparted {
		z.departed[0].hangUp(retryable(farewell(CodeLimit, "more than %d players are on their way out of the zone", maxDeparted)))
		z.departed = slices.Delete(z.departed, 0, 1)
	}
	z.departed, s.heardAt = append(z.departed, s), z.now
}

// closeLog puts the events that wait on the log, under a snapshot ID that no state is ever sent for.
func (s *session) closeLog() {
	last := s.nextHeader()
	if s.waiting.Len() > 0 || s.needsFullSync {
		last.events = s.waiting.Items()
		s.ledger.Issue(last, s.waitingBytes)
		s.waiting, s.waitingBytes = order.Queue[logged]{}, 0
	}
	if s.ledger.Newest-s.ledger.Acked > clock.SnapshotID(len(s.ledger.Kept())) {
		// Without this the client's log would wait at a gap that can no longer be filled.
		last.events, last.fullSync = nil, true
		s.ledger.Issue(last, 0)
	}
	if last.fullSync {
		s.zone.stats.FullSyncs++
	}
}

// sendRest sends all that the client has not acknowledged on the stream, since it will not be able to ask for it.
func (s *session) sendRest() {
	if s.flushMail(); s.link == nil {
		return
	}
	kept := s.ledger.Kept()
	first := s.ledger.Newest + 1 - clock.SnapshotID(len(kept))
	for len(kept) > 0 && len(kept[len(kept)-1].events) == 0 && !kept[len(kept)-1].fullSync {
		kept = kept[:len(kept)-1]
	}
	out := s.zone.envelope()
	for id := first; id < first+clock.SnapshotID(len(kept)); id++ {
		if h, due, _ := s.ledger.Repair(id); due {
			out.Repair.Snapshots = append(out.Repair.Snapshots, s.zone.withoutState(id, &h))
		}
	}
	if out.HasRepair = len(out.Repair.Snapshots) > 0; out.HasRepair {
		s.send(true)
	}
}

// seeOff tells a client that has come back to a session that is over what it missed.
func (s *session) seeOff() {
	switch s.sendRest(); {
	case s.parting != nil:
		s.hangUp(s.parting)
	case s.redirect != nil:
		s.redirectTo(*s.redirect)
	}
}

// redirectTo sends the client on to the zone that its player has moved to, now or when it next resumes.
func (s *session) redirectTo(to wire.Redirect) {
	to.Moved = true
	if s.redirect = &to; s.link != nil {
		Redirect(s.link.conn, to)
		s.link = nil
	}
}

// Remains are what an ended zone has yet to tell the clients that may have missed its end. A driver keeps them for
// the rules' Linger. They hold nothing of the world or the game's code, and are not safe for concurrent use.
type Remains struct{ zone *Zone }

// Remains returns those of a zone that is [Zone.Done], or nil if there is nobody to tell.
func (z *Zone) Remains() *Remains {
	rest := &Zone{rules: z.rules, host: Host{Name: z.host.Name, Epoch: z.host.Epoch, Wall: z.host.Wall}, schedule: z.schedule}
	for _, s := range z.departed {
		if s.parting == nil && s.redirect == nil {
			continue
		}
		rest.departed = append(rest.departed, &session{
			zone: rest, player: &Player{id: s.player.id, gone: true}, secret: s.secret, ticket: s.ticket, attempt: s.attempt,
			heard: s.heard, parting: s.parting, redirect: s.redirect, mail: s.mail, outbound: outbound{ledger: s.ledger},
		})
	}
	if len(rest.departed) == 0 {
		return nil
	}
	return &Remains{rest}
}

// Name returns the zone's name.
func (r *Remains) Name() string { return r.zone.host.Name }

// Answer reports whether a hello is for one of the sessions. If so it has answered, and closed the connection.
func (r *Remains) Answer(conn Conn, route Route, hello *wire.Hello) bool {
	s := r.zone.sessionOf(hello)
	if s == nil {
		return false
	}
	if _, refusal := s.reconnect(&Link{conn: conn, route: route}, hello); refusal != nil {
		Refuse(conn, refusal)
	}
	return true
}
