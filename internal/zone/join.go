package zone

import (
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/internal/zone/snapshot"
)

// A joinRequest is a hello that has reached a zone.
type joinRequest struct {
	conn     protocol.Conn
	route    protocol.Route
	hello    *wire.Hello
	identity Identity
	done     func(*Connection)

	// refusal is set if the hello may only resume a session, as when its profile does not load.
	refusal *wire.Goodbye
	// deadline is set while it waits for the store.
	deadline clock.Instant
}

// Holds reports whether a hello has the secret or ticket of one of the zone's sessions, and the token that the session
// last came with. Such a hello needs no identity.
func (z *Zone) Holds(hello *wire.Hello) bool {
	c := z.roster.credentialsOf(hello)
	return c != nil && c.hasToken(hello)
}

// HoldsFor is Holds for a hello whose token has been checked: any token of the session's account will do.
func (z *Zone) HoldsFor(hello *wire.Hello, account string) bool {
	c := z.roster.credentialsOf(hello)
	return c != nil && c.belongTo(hello, account)
}

// Admit answers a hello that has passed [protocol.CheckHello]. It calls done once, on the zone's goroutine, with nil if
// it has refused and closed the connection. That is at once, unless the zone has to load its world or the account's
// profile first.
func (z *Zone) Admit(now clock.Instant, conn protocol.Conn, route protocol.Route, hello *wire.Hello, who Identity, done func(*Connection)) {
	z.env.ticker.advance(now)
	z.signOut(hello, who.Account)
	r := &joinRequest{conn: conn, route: route, hello: hello, identity: who, done: done}
	answered := z.answerIfReady(r)
	if !answered {
		z.storage.pending.add(now, r)
	}
}

// signOut removes the player whose client has come back as another account.
func (z *Zone) signOut(hello *wire.Hello, account string) {
	p := z.roster.provedBy(hello)
	if p == nil || p.session.credentials.belongTo(hello, account) {
		return
	}
	z.Run(z.env.ticker.now, func() {
		why := protocol.Final(protocol.CodeLeft, "the client signed out")
		p.session.socket.sayGoodbye(&z.env, why)
		p.session.life.endInstead(why)
	})
}

// answer admits or refuses a hello that has nothing to wait for.
func (z *Zone) answer(r *joinRequest) {
	z.env.noteProgress()
	var c *Connection
	var refusal *wire.Goodbye
	z.Run(z.env.ticker.now, func() {
		c, refusal = z.admit(r)
		if c != nil && c.isCurrent() && z.hooks.Welcomed != nil {
			z.hooks.Welcomed(c.player)
		}
	})
	switch {
	case c != nil:
		// A player that was here already has no use for the seat.
		z.seating.entry.Release(r.identity.Seat)
		if r.identity.Home != "" {
			z.Release(r.identity.From, r.identity.Home)
		}
		r.done(c)
	case refusal != nil:
		z.refuse(r, refusal)
	default:
		z.refuse(r, z.status.ended)
	}
}

func (z *Zone) refuse(r *joinRequest, why *wire.Goodbye) {
	z.env.stats.RefusedJoins++
	z.env.notify(JoinRefused, why.Reason)
	if !why.Retry {
		z.seating.entry.Release(r.identity.Seat)
	}
	sentBack := r.identity.SendBackFor(why)
	if !sentBack {
		protocol.Refuse(r.conn, why)
	}
	r.done(nil)
}

func (z *Zone) admit(r *joinRequest) (*Connection, *wire.Goodbye) {
	hello := r.hello
	account := r.identity.Account
	if z.roster.isLate(hello) {
		return nil, protocol.Final(protocol.CodeReplaced, "the client went on over another connection")
	}
	if z.HoldsFor(hello, account) {
		return z.reconnect(r)
	}
	if hello.HasResume {
		z.env.stats.RefusedResumes++
	}
	known := z.roster.playerFor(hello, &r.identity)
	switch {
	case r.refusal != nil:
		return nil, r.refusal
	case known != nil && z.isPolite(r) && !known.session.credentials.sameClient(hello):
		return nil, inUseElsewhere()
	case known != nil && known.session.credentials.missedWelcome(hello):
		return z.beginAgain(known, r), nil
	case known != nil:
		return z.takeOver(known, r)
	case z.status.draining:
		return nil, protocol.ShuttingDown()
	case z.status.closing != nil:
		return nil, protocol.Retryable(protocol.CodeClosed, "the zone is closing")
	}
	return z.join(r)
}

// isPolite reports whether a hello must leave its account to any other device that has it. Without profiles an
// account can be in many zones, so a moved player may meet one that it left behind, and takes that over.
func (z *Zone) isPolite(r *joinRequest) bool {
	return r.hello.Reconnecting && (r.identity.From == "" || z.world.game.HasProfile())
}

func inUseElsewhere() *wire.Goodbye {
	return protocol.Final(protocol.CodeReplaced, "the account is in use on another device")
}

// reconnect answers a hello that has proved its right to a session.
func (z *Zone) reconnect(r *joinRequest) (*Connection, *wire.Goodbye) {
	e := &z.env
	to := newSocket(e, r.conn, r.route)
	if closed := findClosed(z.roster.closed, r.hello); closed != nil {
		refusal := closed.answer(e, to, r.hello)
		if refusal != nil {
			return nil, refusal
		}
		return &Connection{socket: to}, nil
	}

	p := z.roster.provedBy(r.hello)
	refusal := p.session.credentials.accept(r.hello)
	if refusal != nil {
		return nil, refusal
	}
	if !r.hello.HasResume {
		return z.beginAgain(p, r), nil
	}
	p.session.socket.sayGoodbye(e, wentOnElsewhere(false))
	p.session.resume(e, to, r.hello)
	z.roster.noteClient(p)
	z.welcomeBack(p)
	return &Connection{socket: to, player: p}, nil
}

// beginAgain starts a session over for a client that missed its welcome, so that it still gets what Join sent it.
func (z *Zone) beginAgain(p *Player, r *joinRequest) *Connection {
	p.session.socket.sayGoodbye(&z.env, wentOnElsewhere(true))
	p.session.restart()
	to := newSocket(&z.env, r.conn, r.route)
	z.beginSession(p, to, r.hello)
	z.welcomeBack(p)
	return &Connection{socket: to, player: p}
}

// takeOver gives a player a new session, for its account's joining again.
func (z *Zone) takeOver(p *Player, r *joinRequest) (*Connection, *wire.Goodbye) {
	ticket, refusal := r.spendTicket()
	if refusal != nil {
		return nil, refusal
	}
	e := &z.env
	// The rest of its identity stays as the game's Join saw it.
	p.identity.Party = r.identity.Party
	old := p.session
	p.session = newSession(e, newCredentials(e, p, r.hello, ticket))
	p.session.life = old.life
	p.session.inputs.queue.Stepped = old.inputs.queue.Stepped
	p.session.inputs.arrivedAt = old.inputs.arrivedAt
	z.endSession(old, protocol.Final(protocol.CodeReplaced, "the account joined again from elsewhere"))
	to := newSocket(e, r.conn, r.route)
	z.beginSession(p, to, r.hello)
	z.welcomeBack(p)
	return &Connection{socket: to, player: p}, nil
}

// welcomeBack keeps the game's Drop and Return alternating, even if it never heard of the drop.
func (z *Zone) welcomeBack(p *Player) {
	z.env.stats.Resumes++
	p.session.notify(&z.env, Resumed, "")
	wasAway := p.session.life.connect()
	if wasAway && z.hooks.Return != nil && !p.IsSpectator() {
		z.hooks.Return(p)
	}
}

// spendTicket uses up the ticket that the identity rests on, if there is one, and returns it.
func (r *joinRequest) spendTicket() (ticket []byte, refusal *wire.Goodbye) {
	if r.identity.Spend == nil {
		return nil, nil
	}
	spent := r.identity.Spend()
	if !spent {
		// The next attempt finds it used from the start, and goes by its token.
		return nil, protocol.Retryable(protocol.CodeAuth, "the ticket for the move has been used")
	}
	return []byte(r.hello.Ticket), nil
}

// join makes a new player.
func (z *Zone) join(r *joinRequest) (*Connection, *wire.Goodbye) {
	e := &z.env
	p := &Player{env: e, world: &z.world, events: &z.events, identity: r.identity}
	refusal := z.seat(p)
	if refusal != nil {
		return nil, refusal
	}
	var ticket []byte
	if r.identity.Reserve != nil {
		p.unreserve, refusal = r.identity.Reserve()
	}
	if refusal == nil {
		ticket, refusal = r.spendTicket()
	}
	if refusal != nil {
		call(p.unreserve)
		z.unseat(p, "")
		return nil, refusal
	}
	p.id = z.roster.nextID()
	p.session = newSession(e, newCredentials(e, p, r.hello, ticket))
	p.SetViewRadius(e.rules.ViewRadius)
	z.roster.add(p)
	z.storage.attachProfile(p)
	if err := z.callJoin(p); err != nil {
		return nil, protocol.Final(protocol.CodeRefused, "%v", err)
	}
	z.storage.establish()
	if r.identity.Returned != nil {
		z.takeBack(p, r.identity.Returned)
	}

	to := newSocket(e, r.conn, r.route)
	z.beginSession(p, to, r.hello)
	p.session.life.connect()
	e.stats.Joins++
	p.session.notify(e, Joined, "")
	return &Connection{socket: to, player: p}, nil
}

// callJoin calls the game's Join, or its Spectate. After an error the player is gone, and has left nothing behind.
func (z *Zone) callJoin(p *Player) error {
	join := z.hooks.Join
	if p.IsSpectator() {
		join = z.hooks.Spectate
	}
	if join == nil {
		return nil
	}
	commitsBefore := z.storage.requests()
	botsBefore := len(z.roster.bots)
	z.world.beginJoin(p.id)
	err := join(p)
	if err == nil {
		z.world.keepJoin(p.identity.Account)
		return nil
	}
	z.world.undoJoin()
	for _, bot := range z.roster.bots[botsBefore:] {
		bot.Kick("")
	}
	z.storage.discardProfile(p)
	z.dismiss(p)
	p.session.close(&z.env, nil).release()
	for _, done := range z.storage.cancelRequests(commitsBefore) {
		done(errJoinRefused)
	}
	return err
}

// beginSession welcomes a client with its bootstrap. A player that Join has kicked or moved gets none.
func (z *Zone) beginSession(p *Player, to *socket, hello *wire.Hello) {
	var bootstrap *snapshot.View
	if !p.session.life.isEnding() {
		// The game's own rule of interest may panic, and must do so before there is a connection to answer for.
		z.frames.captureView(&z.env, &z.world, p)
		view := z.viewOf(p)
		bootstrap = &view
	}
	p.session.begin(&z.env, to, hello, bootstrap)
	z.roster.noteClient(p)
}
