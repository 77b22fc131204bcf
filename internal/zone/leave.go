package zone

import (
	"math"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
)

// Leave ends the session of a client that has closed between two connections, if the zone has it.
func (z *Zone) Leave(now clock.Instant, hello *wire.Hello) {
	z.withdrawJoins(func(r *joinRequest) bool { return hello.ClientID != 0 && r.hello.ClientID == hello.ClientID })
	z.Run(now, func() {
		for _, p := range z.roster.players {
			if p.session.credentials.mayEnd(hello) {
				p.session.life.end(clientLeft())
			}
		}
	})
}

// expire applies the time limits of connections, sessions and the zone itself.
func (z *Zone) expire() {
	e := &z.env
	status := &z.status
	z.roster.expire(e)
	z.expireBookings()
	e.stats.ExpiredSeats += uint64(z.seating.entry.Expire(e.ticker.now))
	switch {
	case status.closing != nil:
	case status.draining && !z.roster.hasConnections():
		status.closing = protocol.ShuttingDown()
	case !z.roster.isEmpty() || z.seating.entry.HasHolds():
		status.emptySince = e.ticker.time
	case e.ticker.time.Sub(status.emptySince) >= z.closeAfter():
		status.closing = wasEmpty()
	}
}

// closeAfter is how long the zone may be empty. A world that nobody got into holds room in the store, so it always closes.
func (z *Zone) closeAfter() time.Duration {
	switch {
	case z.env.rules.CloseAfter > 0:
		return z.env.rules.CloseAfter
	case z.storage != nil && z.storage.phase == provisional:
		return defaultCloseAfter
	}
	return math.MaxInt64
}

func wasEmpty() *wire.Goodbye { return protocol.Retryable(protocol.CodeClosed, "the zone was empty") }

// applyDeferred carries out the drops, departures and closing that were asked for while other code was running. Each
// may call a hook that asks for more.
func (z *Zone) applyDeferred() {
	defer z.seating.publish()
	for !z.hasEnded() {
		// The last of the game's code has returned.
		z.env.usedGuestProfile = false
		z.beginMoves()
		if !z.roster.unsettled && z.status.closing == nil {
			return
		}
		z.dismissBots()
		if z.status.closing != nil {
			z.seating.entry.Close(z.status.closing)
			waitsForRoom := z.hurryMoves()
			if waitsForRoom {
				return
			}
			// What was posted in time runs while the players are still here, and is part of the last save.
			waiting := z.env.host.Posts.close()
			if waiting {
				z.runOldestPost()
				continue
			}
			z.captureLastStates(z.status.closing, z.roster.players)
		}
		p := z.roster.firstUnsettled()
		switch {
		case p != nil && p.session.life.phase == leaving:
			z.env.noteProgress()
			z.remove(p)
		case p != nil:
			p.session.life.announceDrop()
			if z.hooks.Drop != nil && !p.IsSpectator() {
				z.hooks.Drop(p)
			}
		case z.status.closing == nil:
			z.roster.unsettled = false
			return
		case len(z.roster.players) > 0:
			z.roster.players[0].session.life.end(z.status.closing)
		default:
			call(z.hooks.Close)
			z.end(z.status.closing)
		}
	}
}

// remove calls the game's Leave for a player that is leaving, and ends its session.
func (z *Zone) remove(p *Player) {
	e := &z.env
	s := p.session
	why := s.life.goodbye
	isMoving := s.life.route != nil
	// A client that has left by its own choice reads no further.
	listening := isMoving || why.Code != protocol.CodeLeft && (s.socket.isOpen() || mayComeBack(s, why))
	s.life.beginLeave()
	if listening {
		z.captureLastStates(why, []*Player{p})
		z.refreshInterestBeforeLeave(p)
	}
	z.announceLostMove(p, why)
	was := poseOf(p)
	if z.hooks.Leave != nil && !p.IsSpectator() {
		z.hooks.Leave(p)
	}
	if listening {
		z.events.queueSoFar(p)
	}
	profile := z.storage.detachProfile(p)
	z.dismiss(p)
	s.notify(e, Left, why.Reason)

	switch {
	case isMoving:
		z.sendOn(p, was, profile)
	case listening:
		z.endSession(s, why)
	default:
		s.flushMessages(e)
		s.socket.sayGoodbye(e, why)
		s.close(e, why).release()
	}
}

// refreshInterestBeforeLeave decides what the player sees, for the sake of this tick's events. After Leave, the game's
// own rule of interest may no longer know the player.
func (z *Zone) refreshInterestBeforeLeave(p *Player) {
	if _, hasView := p.session.stream.LastSight(); hasView {
		z.frames.findVisible(&z.world, p)
	}
}

// captureLastStates keeps what players see whom the game has kicked, or whose zone it has closed. It runs before any
// of their Leave, which would take their entities out of each other's view.
func (z *Zone) captureLastStates(why *wire.Goodbye, players []*Player) {
	if why.Retry || why.Code != protocol.CodeClosed && why.Code != protocol.CodeKicked {
		return
	}
	e := &z.env
	var viewers []*Player
	for _, p := range players {
		if p.session.lastState != nil {
			continue
		}
		if _, hasView := p.session.stream.LastSight(); hasView {
			viewers = append(viewers, p)
		}
	}
	switch {
	case len(viewers) == 0:
		return
	case why == z.status.closing:
		z.frames.captureViews(e, &z.world, viewers)
	default:
		z.frames.captureView(e, &z.world, viewers[0])
	}
	moment := e.ticker.moment()
	for _, p := range viewers {
		view := z.viewOf(p)
		p.session.lastState = p.session.stream.CaptureLast(&moment, &view)
		p.session.interest.setPrivate(nil)
	}
}

// dismiss takes a player out of the zone, and with it the entity that it controls, unless that is persistent. A guest's
// avatars go too.
func (z *Zone) dismiss(p *Player) {
	if p.body != nil && p.body.kind.Saved == nil {
		z.world.despawn(p.body)
	}
	z.world.despawnGuestAvatars(p.id)
	for _, e := range slices.Clone(p.owned.all()) {
		z.world.setOwner(e, nil)
	}
	z.roster.remove(p)
	call(p.unreserve)
	z.unseat(p, p.life().home())
}

// endSession sends a client the rest of its messages and events, and a goodbye.
func (z *Zone) endSession(s *session, why *wire.Goodbye) {
	closed := s.close(&z.env, why)
	closed.sendRest(&z.env)
	if mayComeBack(s, why) {
		z.roster.keepClosed(&z.env, closed)
	} else {
		closed.release()
	}
}

// mayComeBack reports whether a client that misses this goodbye can come back to hear it.
func mayComeBack(s *session, why *wire.Goodbye) bool {
	byTheServer := []string{protocol.CodeKicked, protocol.CodeReplaced, protocol.CodeClosed, protocol.CodeFailed}
	return !why.Retry && s.credentials.confirmed && slices.Contains(byTheServer, why.Code)
}
