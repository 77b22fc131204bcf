package zone

import (
	"slices"

	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// maxClosedSessions bounds those that a zone keeps. Past it the oldest goes, and if its client missed the news it joins
// this zone anew.
const maxClosedSessions = 4096

// A roster is who is in a zone, and whose session has lately ended.
type roster struct {
	players []*Player // with the spectators, in the order in which they joined
	bots    []*Player // likewise
	closed  []*closedSession
	lastID  uint64

	// These find the players that a hello may be about, so that a join does not read them all.
	byAccount map[string]*Player
	byClient  map[uint64][]*Player
	// unsettled is set by each life that drops or begins to leave, so that nobody is looked for when none has.
	unsettled bool
}

func newRoster() roster {
	return roster{byAccount: map[string]*Player{}, byClient: map[uint64][]*Player{}}
}

func (r *roster) add(p *Player) {
	p.life().unsettled = &r.unsettled
	if p.IsBot() {
		r.bots = append(r.bots, p)
		return
	}
	r.players = append(r.players, p)
	if p.identity.Account != "" && !p.IsSpectator() {
		r.byAccount[p.identity.Account] = p
	}
}

// noteClient is called after each welcome, since a player's session may have gone on with another client.
func (r *roster) noteClient(p *Player) {
	r.forgetClient(p)
	p.clientID = p.session.credentials.clientID
	if p.clientID != 0 {
		r.byClient[p.clientID] = append(r.byClient[p.clientID], p)
	}
}

func (r *roster) forgetClient(p *Player) {
	others := slices.DeleteFunc(r.byClient[p.clientID], func(other *Player) bool { return other == p })
	if len(others) == 0 {
		delete(r.byClient, p.clientID)
	} else {
		r.byClient[p.clientID] = others
	}
}

// removePlayers is for a zone that has ended.
func (r *roster) removePlayers() {
	r.players = nil
	clear(r.byAccount)
	clear(r.byClient)
}

// firstUnsettled returns the first player that is leaving, or whose drop the game has not heard of, or nil.
func (r *roster) firstUnsettled() *Player {
	return r.find(func(p *Player) bool { return p.session.life.phase == leaving || p.session.life.phase == dropped })
}

// remove makes a new slice, since game code may be ranging over the old one.
func (r *roster) remove(p *Player) {
	list := &r.players
	if p.IsBot() {
		list = &r.bots
	}
	if i := slices.Index(*list, p); i >= 0 {
		*list = slices.Concat((*list)[:i], (*list)[i+1:])
	}
	if r.byAccount[p.identity.Account] == p {
		delete(r.byAccount, p.identity.Account)
	}
	r.forgetClient(p)
}

func (r *roster) nextID() uint64 {
	r.lastID++
	return r.lastID
}

// find returns the first player that matches, or nil.
func (r *roster) find(matches func(*Player) bool) *Player {
	i := slices.IndexFunc(r.players, matches)
	if i < 0 {
		return nil
	}
	return r.players[i]
}

// provedBy returns the player whose session's secret or ticket a hello has, or nil.
func (r *roster) provedBy(hello *wire.Hello) *Player {
	if !hello.HasResume && hello.Ticket == "" {
		return nil
	}
	return r.find(func(p *Player) bool { return p.session.credentials.provedBy(hello) })
}

// credentialsOf returns those of the session, open or closed, whose secret or ticket a hello has, or nil.
func (r *roster) credentialsOf(hello *wire.Hello) *credentials {
	if c := findClosed(r.closed, hello); c != nil {
		return &c.credentials
	}
	if p := r.provedBy(hello); p != nil {
		return &p.session.credentials
	}
	return nil
}

// playerFor returns the player that a new session would belong to: the account's, or the one that an earlier hello
// of the same guest or spectator made. It is nil if there is none.
func (r *roster) playerFor(hello *wire.Hello, who *Identity) *Player {
	if who.Account != "" && !who.Spectator {
		return r.byAccount[who.Account]
	}
	for _, p := range r.byClient[hello.ClientID] {
		if p.identity.Account == who.Account && p.IsSpectator() == who.Spectator {
			return p
		}
	}
	return nil
}

// isLate reports whether a later hello of the same client has got in already. After an outage an earlier one can
// still be on its way, and would take the player from its own client.
func (r *roster) isLate(hello *wire.Hello) bool {
	overtakes := func(c *credentials) bool { return c.sameClient(hello) && c.clientAttempt > hello.Attempt }
	return slices.ContainsFunc(r.closed, func(c *closedSession) bool { return overtakes(&c.credentials) }) ||
		slices.ContainsFunc(r.byClient[hello.ClientID], func(p *Player) bool { return overtakes(&p.session.credentials) })
}

// connected leaves out the spectators.
func (r *roster) connected() (n int) {
	for _, p := range r.players {
		if p.Connected() && !p.IsSpectator() {
			n++
		}
	}
	return n
}

// hasConnections also counts a moved player's, which waits for its redirect.
func (r *roster) hasConnections() bool {
	return r.connected() > 0 || slices.ContainsFunc(r.closed, func(c *closedSession) bool { return c.socket.isOpen() })
}

// isEmpty reports whether nobody is in the zone, or may still come back to it to be sent on.
func (r *roster) isEmpty() bool {
	return len(r.players) == 0 && !slices.ContainsFunc(r.closed, func(c *closedSession) bool { return c.goodbye == nil })
}

func (r *roster) keepClosed(e *env, c *closedSession) {
	if len(r.closed) == maxClosedSessions {
		oldest := r.closed[0]
		oldest.socket.sayGoodbye(e, protocol.Retryable(protocol.CodeLimit, "more than %d players are on their way out of the zone", maxClosedSessions))
		oldest.release()
		r.closed = slices.Delete(r.closed, 0, 1)
	}
	r.closed = append(r.closed, c)
}

// expire applies the limits on time and on memory to every session.
func (r *roster) expire(e *env) {
	for _, p := range r.players {
		p.session.expire(e)
	}
	r.closed = slices.DeleteFunc(r.closed, func(c *closedSession) bool {
		fits := c.share.Set(c.bytes())
		if fits && e.ticker.now.Sub(c.heardAt) < e.rules.Linger {
			return false
		}
		c.socket.sayGoodbye(e, protocol.Retryable(protocol.CodeTimeout, "the move to another zone took too long"))
		c.release()
		return true
	})
}
