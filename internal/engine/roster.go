package engine

import (
	"slices"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// Admit answers a hello that has passed [Rules.Check]. It returns nil if it has refused and closed the connection.
func (z *Zone) Admit(now clock.Instant, conn Conn, route Route, hello *wire.Hello, who Identity) (l *Link) {
	var refusal *wire.Goodbye
	z.host.noteProgress()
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

// Holds reports whether a hello has the secret or ticket of one of the zone's sessions, and the token that the session
// last came with. Such a hello needs no identity.
func (z *Zone) Holds(hello *wire.Hello) bool {
	s := z.sessionOf(hello)
	return s != nil && s.hasToken(hello)
}

// HoldsFor is Holds for a hello whose token has been checked: any token of the session's account will do.
func (z *Zone) HoldsFor(hello *wire.Hello, account string) bool {
	s := z.sessionOf(hello)
	return s != nil && (s.hasToken(hello) || s.player.who.Account == account)
}

// Leave ends the session of a client that has closed between two connections, if the zone has it.
func (z *Zone) Leave(now clock.Instant, hello *wire.Hello) {
	z.Run(now, func() {
		for _, p := range z.players {
			if p.leaving == nil && p.session.endedBy(hello) {
				p.leaving = farewell(CodeLeft, "the client left")
			}
		}
	})
}

// signOut removes the player whose client has come back as another account.
func (z *Zone) signOut(hello *wire.Hello, account string) {
	s := z.sessionOf(hello)
	if s == nil || z.HoldsFor(hello, account) || s.player.session != s || s.player.gone {
		return
	}
	z.Run(z.now, func() {
		why := farewell(CodeLeft, "the client signed out")
		s.hangUp(why)
		s.player.leaving, s.player.movingTo = why, ""
	})
}

// sessionOf finds a session by its secret, or by the ticket that began it.
func (z *Zone) sessionOf(hello *wire.Hello) *session {
	if !hello.HasResume && hello.Ticket == "" {
		return nil
	}
	return z.findSession(func(s *session) bool { return s.provedBy(hello) })
}

func (z *Zone) findSession(matches func(*session) bool) *session {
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

// isLate reports whether a later hello of the same client has got in already. After an outage an earlier one can
// still be on its way, and would take the player from its own client.
func (z *Zone) isLate(hello *wire.Hello) bool {
	return z.findSession(func(s *session) bool { return s.client.sent(hello) && hello.Attempt < s.client.attempt }) != nil
}

// isPolite reports whether a hello must leave its account to any other device that has it. Without profiles an
// account can be in many zones, so a moved player may meet one that it left behind, and takes that over.
func (z *Zone) isPolite(hello *wire.Hello, who Identity) bool {
	return hello.Reconnecting && (who.From == "" || z.rules.Game.HasProfile())
}

func inUseElsewhere() *wire.Goodbye {
	return farewell(CodeReplaced, "the account is in use on another device")
}

// playerFor returns the player that a new session would belong to: the account's, or the one that an earlier hello
// of the same guest made.
func (z *Zone) playerFor(hello *wire.Hello, account string) *Player {
	for _, p := range z.players {
		if p.who.Account == account && (account != "" || p.session.client.sent(hello)) {
			return p
		}
	}
	return nil
}

func (z *Zone) admit(l *Link, hello *wire.Hello, who Identity) (*Link, *wire.Goodbye) {
	if z.isLate(hello) {
		return nil, farewell(CodeReplaced, "the client went on over another connection")
	}
	if z.HoldsFor(hello, who.Account) {
		return z.sessionOf(hello).reconnect(l, hello)
	}
	if hello.HasResume {
		z.stats.RefusedResumes++
	}
	known := z.playerFor(hello, who.Account)
	switch {
	case who.Refusal != nil:
		return nil, who.Refusal
	case known != nil && z.isPolite(hello, who) && !known.session.client.sent(hello):
		return nil, inUseElsewhere()
	case known != nil:
		return z.takeOver(known, l, hello, who)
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
	if err := z.askJoin(p); err != nil {
		return nil, farewell(CodeRefused, "%v", err)
	}
	z.saver.establish()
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
		over := z.now.Sub(s.heardAt) >= z.rules.Linger || !s.share.Set(s.queuedBytes())
		if over {
			s.hangUp(retryable(farewell(CodeTimeout, "the move to another zone took too long")))
			s.forget()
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
			z.host.noteProgress()
			z.remove(z.players[i])
		case i >= 0:
			if z.players[i].session.announced = false; z.hooks.Drop != nil {
				z.hooks.Drop(z.players[i])
			}
		case z.closing == nil:
			return
		case len(z.players) > 0:
			z.captureLastViews(z.closing, z.players)
			z.players[0].leaving = z.closing
		default:
			call(z.hooks.Close)
			z.end(z.closing)
		}
	}
}
