package zone

import (
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// A phase is where a session is in its life. docs/architecture.md draws the way from each to the next.
type phase uint8

const (
	// joining lasts while the game's Join runs. There is no connection yet.
	joining phase = iota
	connected
	// dropped has lost its connection, and the game's Drop is yet to run.
	dropped
	// away waits for its client to come back, for the rules' Linger.
	away
	// leaving is to end as soon as the game's code has returned. Why, and where to, may still change.
	leaving
	// inLeave lasts while the game's Leave runs.
	inLeave
	// gone is out of the zone. A [closedSession] answers for it, if its client may come back.
	gone
)

// A life is a session's phase, and from leaving on the reason. Only its methods change it.
type life struct {
	phase   phase
	goodbye *wire.Goodbye
	// route is set if the player is going to another zone.
	route *Route
	// unsettled, if not nil, is set whenever the phase becomes dropped or leaving, which the zone has to act on.
	unsettled *bool
}

func (l *life) unsettle(to phase) {
	l.phase = to
	if l.unsettled != nil {
		*l.unsettled = true
	}
}

func (l *life) leave(why *wire.Goodbye, route *Route) {
	l.unsettle(leaving)
	l.goodbye = why
	l.route = route
}

func (l *life) isEnding() bool { return l.phase >= leaving }

// connect notes a connection, and reports whether the game had heard of the last one's loss.
func (l *life) connect() (wasAway bool) {
	wasAway = l.phase == away
	if !l.isEnding() {
		l.phase = connected
	}
	return wasAway
}

func (l *life) loseConnection() {
	if l.phase == connected {
		l.unsettle(dropped)
	}
}

// announceDrop is called just before the game's Drop.
func (l *life) announceDrop() { l.phase = away }

// end has the player leave, unless it is leaving already.
func (l *life) end(why *wire.Goodbye) {
	if !l.isEnding() {
		l.endInstead(why)
	}
}

// endInstead has the player leave for this reason rather than an earlier one, unless its Leave has begun.
func (l *life) endInstead(why *wire.Goodbye) {
	if l.phase <= leaving {
		l.leave(why, nil)
	}
}

// mayMove is false if the player is to go for good, or its Leave has begun.
func (l *life) mayMove() bool { return !l.isEnding() || l.phase == leaving && l.route != nil }

func (l *life) move(route Route) {
	if l.mayMove() {
		l.leave(protocol.Final(protocol.CodeLeft, "moved to %q", route.Zone), &route)
	}
}

// home returns the ID under which the seat of a player who may be sent back is held, or "".
func (l *life) home() string {
	if l.route == nil {
		return ""
	}
	return l.route.Home
}

// beginLeave is called just before the game's Leave.
func (l *life) beginLeave() { l.phase = inLeave }

func (l *life) finish() { l.phase = gone }
