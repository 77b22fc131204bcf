package engine

import (
	"crypto/subtle"
	"slices"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// Admit answers a hello that has passed [Rules.Check]. It returns nil if it has refused and closed the connection.
func (z *Zone) Admit(now clock.Instant, conn Conn, route Route, hello *wire.Hello, who Identity) (l *Link) {
	var refusal *wire.Goodbye
	z.Run(now, func() { l, refusal = z.admit(&Link{conn: conn, route: route}, hello, who) })
	if l != nil {
		return l
	}
	if refusal == nil {
		refusal = z.ended
	}
	z.refuse(conn, refusal)
	return nil
}

func (z *Zone) refuse(conn Conn, why *wire.Goodbye) {
	z.stats.RefusedJoins++
	z.notify(JoinRefused, nil, why.Reason)
	Refuse(conn, why)
}

// Holds reports whether a hello would resume one of the zone's sessions.
func (z *Zone) Holds(hello *wire.Hello) bool { return z.sessionOf(hello) != nil }

func (z *Zone) sessionOf(hello *wire.Hello) *session {
	matches := func(s *session) bool { return subtle.ConstantTimeCompare(s.secret, hello.Resume.Secret) == 1 }
	if !hello.HasResume {
		return nil
	}
	if i := slices.IndexFunc(z.moved, matches); i >= 0 {
		return z.moved[i]
	}
	for _, p := range z.players {
		if matches(p.session) {
			return p.session
		}
	}
	return nil
}

func (z *Zone) admit(l *Link, hello *wire.Hello, who Identity) (*Link, *wire.Goodbye) {
	if s := z.sessionOf(hello); s != nil {
		replaced := farewell(CodeReplaced, "the session went on over another connection")
		if hello.Resume.Attempt < s.attempt {
			return nil, replaced
		}
		s.hangUp(replaced)
		s.attempt = hello.Resume.Attempt
		s.resume(l, hello)
		return l, nil
	}
	if hello.HasResume {
		z.stats.RefusedResumes++
		if slices.ContainsFunc(z.players, func(p *Player) bool { return p.session.overtook(&hello.Resume) }) {
			return nil, farewell(CodeReplaced, "the client joined anew over another connection")
		}
	}
	known := slices.IndexFunc(z.players, func(p *Player) bool { return who.Account != "" && p.who.Account == who.Account })
	switch {
	case who.Refusal != nil:
		return nil, who.Refusal
	case known >= 0:
		p := z.players[known]
		p.session.hangUp(farewell(CodeReplaced, "the account joined again from elsewhere"))
		old := p.session
		old.forgetSnapshots()
		p.session = newSession(p)
		p.session.inputs.Stepped = old.inputs.Stepped
		for _, e := range p.owned {
			e.cause = 0
		}
		p.session.begin(l, hello)
		z.welcomeBack(p.session, old.announced)
		return l, nil
	case z.draining:
		return nil, retryable(farewell(CodeShutdown, "the server is shutting down"))
	case len(z.players) >= z.rules.MaxPlayers:
		return nil, farewell(CodeFull, "the zone is full: it takes %d players", z.rules.MaxPlayers)
	}
	return z.join(l, hello, who)
}

func (z *Zone) join(l *Link, hello *wire.Hello, who Identity) (*Link, *wire.Goodbye) {
	z.lastPlayer++
	p := &Player{zone: z, id: z.lastPlayer, who: who}
	p.session = newSession(p)
	p.SetViewRadius(z.rules.ViewRadius)
	z.players = append(z.players, p)
	z.saver.attach(p)
	if z.hooks.Join != nil {
		if err := z.hooks.Join(p); err != nil {
			z.dismiss(p)
			return nil, farewell(CodeRefused, "%v", err)
		}
	}
	p.session.begin(l, hello)
	p.session.announced = true
	z.stats.Joins++
	z.notify(Joined, p.session, "")
	return l, nil
}

// welcomeBack keeps the game's Drop and Return hooks alternating, even if it never heard of the drop.
func (z *Zone) welcomeBack(s *session, wasAnnounced bool) {
	z.stats.Resumes++
	z.notify(Resumed, s, "")
	if s.announced = true; !wasAnnounced && z.hooks.Return != nil {
		z.hooks.Return(s.player)
	}
}

// Disconnect tells the zone that a link's connection has ended.
func (z *Zone) Disconnect(now clock.Instant, l *Link, cause string) {
	z.Run(now, func() {
		if l.session.link == l {
			l.session.drop(retryable(farewell(CodeUnreachable, "%s", cause)))
		}
	})
}

// expire applies the time limits of connections, sessions and the zone itself.
func (z *Zone) expire() {
	for _, p := range z.players {
		p.session.expire()
	}
	z.moved = slices.DeleteFunc(z.moved, func(s *session) bool {
		over := z.now.Sub(s.heardAt) >= z.rules.Linger
		if over {
			s.hangUp(retryable(farewell(CodeTimeout, "the move to another zone took too long")))
		}
		return over
	})
	switch {
	case z.draining && z.connected() == 0 && !slices.ContainsFunc(z.moved, func(s *session) bool { return s.link != nil }):
		z.closing = retryable(farewell(CodeShutdown, "the server is shutting down"))
	case len(z.players)+len(z.moved) > 0:
		z.emptySince = z.time
	case z.rules.CloseAfter > 0 && z.time.Sub(z.emptySince) >= z.rules.CloseAfter:
		z.closing = retryable(farewell(CodeClosed, "the zone was empty"))
	}
}

// settle carries out the drops, departures and closing that were asked for while other code was running. Each may
// call a hook that asks for more.
func (z *Zone) settle() {
	for z.ended == nil {
		i := slices.IndexFunc(z.players, func(p *Player) bool {
			return p.leaving != nil || p.session.announced && p.session.link == nil
		})
		switch {
		case i >= 0 && z.players[i].leaving != nil:
			z.remove(z.players[i])
		case i >= 0:
			if z.players[i].session.announced = false; z.hooks.Drop != nil {
				z.hooks.Drop(z.players[i])
			}
		case z.closing == nil:
			return
		case len(z.players) > 0:
			z.players[0].leaving = z.closing
		default:
			call(z.hooks.Close)
			z.end(z.closing)
		}
	}
}

func (z *Zone) remove(p *Player) {
	s, why, movingTo := p.session, p.leaving, p.movingTo
	if p.departing = true; z.hooks.Leave != nil {
		z.hooks.Leave(p)
	}
	s.flushMail()
	z.dismiss(p)
	z.notify(Left, s, why.Reason)
	if movingTo == "" {
		s.hangUp(why)
	} else {
		z.keepMoved(s)
	}
	if p.awaitsCommit = movingTo != "" && p.holding != nil; !p.awaitsCommit && z.host.Left != nil {
		z.host.Left(p, movingTo, s.redirectTo)
	}
}

func (z *Zone) keepMoved(s *session) {
	if len(z.moved) == maxMoved {
		z.moved[0].hangUp(retryable(farewell(CodeLimit, "more than %d players are on their way to other zones", maxMoved)))
		z.moved = slices.Delete(z.moved, 0, 1)
	}
	z.moved, s.heardAt = append(z.moved, s), z.now
}

// dismiss takes a player out of the zone, and with it the entity that it controls.
func (z *Zone) dismiss(p *Player) {
	if p.body != nil {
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
}
