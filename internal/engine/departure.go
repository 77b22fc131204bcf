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
	p.departing = true
	if listening {
		z.captureLastViews(why, []*Player{p})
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
		s.sendRest(nil)
		z.keepDeparted(s)
	case listening:
		s.part(why)
	default:
		s.flushMail()
		s.hangUp(why)
		s.forget()
	}
	s.forgetSnapshots()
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
	s.sendRest(why)
	if s.mayReturn(why) {
		s.parting = why
		s.zone.keepDeparted(s)
	} else {
		s.forget()
	}
}

// mayReturn reports whether a client that misses this goodbye can come back to hear it.
func (s *session) mayReturn(why *wire.Goodbye) bool {
	return !why.Retry && s.heard && slices.Contains([]string{CodeKicked, CodeReplaced, CodeClosed, CodeFailed}, why.Code)
}

func (z *Zone) keepDeparted(s *session) {
	if len(z.departed) == maxDeparted {
		z.departed[0].hangUp(retryable(farewell(CodeLimit, "more than %d players are on their way out of the zone", maxDeparted)))
		z.departed[0].forget()
		z.departed = slices.Delete(z.departed, 0, 1)
	}
	z.departed, s.heardAt = append(z.departed, s), z.now
}

// closeLog puts the events that wait on the log, under one more snapshot ID. Only the last view is ever sent as
// its state.
func (s *session) closeLog() {
	last := s.nextHeader()
	if s.lastView != nil {
		last.tick, last.time = s.lastView.tick, s.zone.schedule.TimeOf(s.lastView.tick)
	}
	if s.waiting.Len() > 0 || s.needsFullSync || s.lastView != nil {
		last.events = s.waiting.Items()
		id, _ := s.ledger.Issue(last, s.waitingBytes)
		if s.lastView != nil {
			s.lastView.id = id
		}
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
// A goodbye rides in the same envelope, so that the client does not take the last state for the start of play.
func (s *session) sendRest(goodbye *wire.Goodbye) {
	if s.flushMail(); s.link == nil {
		return
	}
	kept := s.ledger.Kept()
	first := s.ledger.Newest + 1 - clock.SnapshotID(len(kept))
	for s.lastView == nil && len(kept) > 0 && len(kept[len(kept)-1].events) == 0 && !kept[len(kept)-1].fullSync {
		kept = kept[:len(kept)-1]
	}
	out := s.zone.envelope()
	for id := first; id < first+clock.SnapshotID(len(kept)); id++ {
		switch h, due, _ := s.ledger.Repair(id); {
		case !due:
		case s.lastView != nil && id == s.lastView.id:
			out.StateSnapshot, out.HasStateSnapshot = s.zone.withoutState(id, &h), true
			s.addLastView(&out.StateSnapshot)
		default:
			out.Repair.Snapshots = append(out.Repair.Snapshots, s.zone.withoutState(id, &h))
		}
	}
	out.HasRepair = len(out.Repair.Snapshots) > 0
	if goodbye != nil {
		s.sendWithGoodbye(goodbye)
	} else if out.HasRepair {
		s.send(true)
	}
}

// seeOff tells a client that has come back to a session that is over what it missed.
func (s *session) seeOff() {
	s.sendRest(s.parting)
	if s.redirect != nil {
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
// the rules' Linger. Of the world they hold only the last views, and nothing of the game's code. They
// are not safe for concurrent use.
type Remains struct {
	zone  *Zone
	bytes int
}

// Remains returns those of a zone that is [Zone.Done], or nil if there is nobody to tell.
func (z *Zone) Remains() *Remains {
	rest := &Zone{rules: z.rules, host: Host{Name: z.host.Name, Epoch: z.host.Epoch, Wall: z.host.Wall}, schedule: z.schedule}
	rest.complainedAt = map[string]clock.NetworkTime{}
	bytes := 0
	for _, s := range z.departed {
		s.share.Close()
		if s.parting == nil && s.redirect == nil {
			continue
		}
		rest.departed = append(rest.departed, &session{
			zone: rest, player: &Player{id: s.player.id, who: Identity{Account: s.player.who.Account}, gone: true},
			secret: s.secret, ticket: s.ticket, attempt: s.attempt, token: s.token, lastView: s.lastView,
			heard: s.heard, parting: s.parting, redirect: s.redirect, mail: s.mail, outbound: outbound{ledger: s.ledger},
		})
		bytes += s.outbox.Bytes() + s.ledger.Bytes()
	}
	if len(rest.departed) == 0 {
		return nil
	}
	return &Remains{rest, bytes}
}

// Name returns the zone's name.
func (r *Remains) Name() string { return r.zone.host.Name }

// Bytes returns the size of the messages and events that the clients have not acknowledged.
func (r *Remains) Bytes() int { return r.bytes }

// Holds is [Zone.Holds] for the zone as it ended.
func (r *Remains) Holds(hello *wire.Hello) bool { return r.zone.Holds(hello) }

// HoldsFor is [Zone.HoldsFor] for the zone as it ended.
func (r *Remains) HoldsFor(hello *wire.Hello, account string) bool {
	return r.zone.HoldsFor(hello, account)
}

// Answer tells the client of a session that they hold what it missed, and closes the connection.
func (r *Remains) Answer(conn Conn, route Route, hello *wire.Hello) {
	if _, refusal := r.zone.sessionOf(hello).reconnect(&Link{conn: conn, route: route}, hello); refusal != nil {
		Refuse(conn, refusal)
	}
}
