package zone

import (
	"errors"
	"fmt"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/zone/saver"
)

// ErrNotSaved matches the error of a commit for what is never saved.
var ErrNotSaved = errors.New("not saved")

// The errors of Commit.
var (
	errZoneEnded     = &commitError{text: "the zone has ended"}
	errCommitBacklog = &commitError{text: fmt.Sprintf("%d calls of Commit are waiting for the store", saver.MaxCallbacks)}
	errNothingSaved  = &commitError{text: "the zone saves neither its world nor any profile", cause: ErrNotSaved}
	errGuestProfile  = &commitError{text: "a guest's profile and avatar are never saved", cause: ErrNotSaved}
	errJoinRefused   = &commitError{text: "the join was refused, and nothing of it is saved", cause: ErrNotSaved}
)

// A commitError is fit for a game to pass on to its client. So its text names no key, file or host, as its cause's may.
// What the game changed before it asked for the commit is still there, so it matches [protocol.ErrOutcomeUnknown].
type commitError struct {
	text  string
	cause error
}

func (e *commitError) Error() string        { return e.text }
func (e *commitError) Unwrap() error        { return e.cause }
func (e *commitError) Is(target error) bool { return target == protocol.ErrOutcomeUnknown }

// Commit calls done, if it is not nil, once the zone and its profiles, as they are now or later, are durable.
func (z *Zone) Commit(done func(error)) {
	err := z.requestCommit(done)
	if err != nil && done != nil {
		done(err)
	}
}

func (z *Zone) requestCommit(done func(error)) error {
	s := z.storage
	switch {
	case z.hasEnded():
		return errZoneEnded
	case s == nil || !s.savesWorld() && !s.profiles.anyTaken():
		return errNothingSaved
	case z.env.usedGuestProfile:
		s.saveSoon()
		return errGuestProfile
	}
	// Open and Join run for a client that may yet be refused.
	if z.world.journal == nil {
		s.establish()
	}
	accepted := s.saver.Request(done)
	if !accepted {
		return errCommitBacklog
	}
	return nil
}

// Abandon is for a driver that can wait no longer for the store. The zone is done afterwards.
func (z *Zone) Abandon(now clock.Instant, why error) {
	z.env.ticker.advance(now)
	if s := z.storage; s != nil && s.phase != finished {
		z.giveUpSaving(why, s.saver.Abandon())
		z.runSaver()
	}
}

func (z *Zone) storageDeadline() clock.Instant {
	s := z.storage
	now := z.env.ticker.now
	if s == nil || s.phase == finished {
		return clock.Never
	}
	return min(s.commitDeadline(now, z.hasEnded()), s.pending.deadline(now, z.hasEnded()))
}

// runSaver does all the work on saves that is due. It runs between ticks, outside the game's code.
func (z *Zone) runSaver() {
	e := &z.env
	s := z.storage
	if s == nil || s.phase == finished {
		return
	}
	z.pollSaver()
	z.expirePendingJoins()
	s.profiles.checkReleased(e, false)

	s.saver.Retry(e.ticker.now)
	if s.phase == active && !s.saver.Busy() && e.ticker.now >= s.commitDeadline(e.ticker.now, z.hasEnded()) {
		s.commit(e, &z.world, z.hasEnded())
		// A commit that has nothing to write is over at once.
		z.pollSaver()
	}
	if s.needsFlush {
		s.needsFlush = false
		for _, p := range z.roster.players {
			p.session.flushMessages(e)
		}
	}
	if z.hasEnded() && s.phase != active && !s.saver.Busy() {
		z.finishStorage()
	}
}

func (z *Zone) pollSaver() {
	e := &z.env
	s := z.storage
	for {
		event, ok := s.saver.Poll(e.ticker.now)
		if !ok {
			return
		}
		switch event.Kind {
		case saver.Committed:
			z.onCommitted(event)
		case saver.Retrying:
			e.stats.FailedSaves++
			e.notify(SaveFailed, event.Err.Error())
		case saver.Lost:
			z.giveUpSaving(event.Err, event.Callbacks)
		case saver.Wanted:
			// A zone gives up a profile that another wants, but never its own world.
			if event.Key != s.worldKey {
				z.yieldProfile(s.profiles.byKey[event.Key])
			}
		case saver.Loaded, saver.Unreadable, saver.Refused:
			if event.Key == s.worldKey {
				z.onWorldRead(event)
			} else {
				z.onProfileRead(s.profiles.byKey[event.Key], event)
			}
		}
	}
}

func (z *Zone) onCommitted(event saver.Event) {
	s := z.storage
	if event.Written > 0 {
		z.env.stats.Saves++
	}
	if s.final && s.phase == active {
		s.phase = saved
	}
	for _, p := range s.leaving {
		s.profiles.watch(&z.env, p)
		z.releaseProfile(p, true)
	}
	s.leaving = nil
	z.runCallbacks(event.Callbacks, nil)
}

// releaseProfile gives a profile up, and only then lets its player's client go on to the next zone.
func (z *Zone) releaseProfile(p *profile, durable bool) {
	z.storage.profiles.release(p)
	switch {
	case p.moved == nil:
	case durable:
		p.moved.sendOn(redirectFor(&z.env, p.player))
	default:
		p.moved.socket.sayGoodbye(&z.env, z.status.ended)
	}
}

// runCallbacks runs the game's callbacks of Commit, even in a zone that has closed.
func (z *Zone) runCallbacks(callbacks []func(error), err error) {
	defer z.recoverPanic()
	for _, done := range callbacks {
		if !z.status.panicked {
			z.storage.needsFlush = true
			done(err)
		}
	}
	if z.storage.phase != forbidden {
		z.applyDeferred()
	}
}

// giveUpSaving ends a zone that can no longer save, without a hook. Its clients come back to the last save.
func (z *Zone) giveUpSaving(why error, callbacks []func(error)) {
	const reason = "the zone can no longer be saved from here"
	z.env.stats.AbandonedSaves++
	z.env.notify(SaveAbandoned, why.Error())
	z.storage.forbidSaving()
	z.runCallbacks(callbacks, &commitError{text: reason, cause: why})
	z.end(protocol.Retryable(protocol.CodeFailed, reason))
}

// finishStorage gives up all that the zone holds. Its last commit has been made, or never will be.
func (z *Zone) finishStorage() {
	s := z.storage
	z.runCallbacks(s.saver.Abandon(), errZoneEnded)
	s.profiles.checkReleased(&z.env, true)
	for len(s.profiles.held) > 0 {
		z.releaseProfile(s.profiles.held[0], s.phase != forbidden)
	}
	if s.worldKey != nil {
		s.worldKey.Release()
	}
	s.postponed = nil
	s.phase = finished
}
