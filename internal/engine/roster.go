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

// Holds reports whether a hello would go on with one of the zone's sessions.
func (z *Zone) Holds(hello *wire.Hello) bool { return z.sessionOf(hello) != nil }

// sessionOf finds a session by its secret, or by the ticket that began it.
func (z *Zone) sessionOf(hello *wire.Hello) *session {
	if !hello.HasResume && hello.Ticket == "" {
		return nil
	}
	proof := []byte(hello.Ticket)
	matches := func(s *session) bool { return subtle.ConstantTimeCompare(s.ticket, proof) == 1 }
	if hello.HasResume {
		matches = func(s *session) bool { return subtle.ConstantTimeCompare(s.secret, hello.Resume.Secret) == 1 }
	}
	if i := slices.IndexFunc(z.departed, matches); i >= 0 {
		return z.departed[i]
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
		return s.reconnect(l, hello)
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
		return z.takeOver(z.players[known], l, hello, who)
	case z.draining:
		return nil, ShuttingDown()
	case len(z.players) >= z.rules.MaxPlayers:
		return nil, farewell(CodeFull, "the zone is full: it takes %d players", z.rules.MaxPlayers)
	}
	return z.join(l, hello, who)
}

// spend uses up the ticket that an identity rests on, if there is one.
func (who Identity) spend(hello *wire.Hello) (ticket []byte, refusal *wire.Goodbye) {
	switch {
	case who.Spend == nil:
		return nil, nil
	case who.Spend():
		return []byte(hello.Ticket), nil
	}
	// The next attempt finds it spent from the start, and goes by its token.
	return nil, retryable(farewell(CodeAuth, "the ticket for the move has been used"))
}

// takeOver gives a player a new session, for its account's joining again.
func (z *Zone) takeOver(p *Player, l *Link, hello *wire.Hello, who Identity) (*Link, *wire.Goodbye) {
	ticket, refusal := who.spend(hello)
	if refusal != nil {
		return nil, refusal
	}
	old := p.session
	old.part(farewell(CodeReplaced, "the account joined again from elsewhere"))
	old.forgetSnapshots()
	p.session = newSession(p, ticket)
	p.session.inputs.Stepped = old.inputs.Stepped
	for _, e := range p.owned {
		e.cause = 0
	}
	p.session.begin(l, hello)
	z.welcomeBack(p.session, old.announced)
	return l, nil
}

func (z *Zone) join(l *Link, hello *wire.Hello, who Identity) (*Link, *wire.Goodbye) {
	p := &Player{zone: z, who: who}
	var refusal *wire.Goodbye
	if who.Reserve != nil {
		if p.unreserve, refusal = who.Reserve(); refusal != nil {
			return nil, refusal
		}
	}
	ticket, refusal := who.spend(hello)
	if refusal != nil {
		call(p.unreserve)
		return nil, refusal
	}
	z.lastPlayer++
	p.id, p.session = z.lastPlayer, newSession(p, ticket)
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
	z.departed = slices.DeleteFunc(z.departed, func(s *session) bool {
		over := z.now.Sub(s.heardAt) >= z.rules.Linger
		if over {
			s.hangUp(retryable(farewell(CodeTimeout, "the move to another zone took too long")))
		}
		return over
	})
	switch {
	case z.draining && z.connected() == 0 && !slices.ContainsFunc(z.departed, func(s *session) bool { return s.link != nil }):
		z.closing = ShuttingDown()
	case len(z.players) > 0 || slices.ContainsFunc(z.departed, func(s *session) bool { return s.parting == nil }):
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
