package zone

import (
	"errors"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/keylock"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/storekey"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/internal/zone/saver"
	"github.com/tactus-netcode/tactus/store"
)

// maxJoinWait is how long a hello waits for its zone or profile. It is then told to try again.
const maxJoinWait = 5 * time.Second

// pendingJoins are the hellos that wait for the store, in the order of their deadlines.
type pendingJoins struct{ requests []*joinRequest }

func (p *pendingJoins) add(now clock.Instant, r *joinRequest) {
	r.deadline = now.Add(maxJoinWait)
	p.requests = append(p.requests, r)
}

func (p *pendingJoins) isEmpty() bool { return len(p.requests) == 0 }

func (p *pendingJoins) has(account string) bool {
	return slices.ContainsFunc(p.requests, isFrom(account))
}

func isFrom(account string) func(*joinRequest) bool {
	return func(r *joinRequest) bool { return r.identity.Account == account }
}

// deadline returns when the oldest has waited long enough.
func (p *pendingJoins) deadline(now clock.Instant, zoneEnded bool) clock.Instant {
	switch {
	case p.isEmpty():
		return clock.Never
	case zoneEnded:
		return now
	}
	return p.requests[0].deadline
}

// answerIfReady admits or refuses a hello and reports true, unless the hello has to wait for the store.
func (z *Zone) answerIfReady(r *joinRequest) bool {
	if z.Loading() && !z.hasEnded() {
		return false
	}
	if z.needsProfile(r) {
		ready := z.prepareProfile(r)
		if !ready {
			return false
		}
	}
	z.answer(r)
	return true
}

// needsProfile is false for a hello that will not reach Join, which must not take the profile from another zone.
func (z *Zone) needsProfile(r *joinRequest) bool {
	account := r.identity.Account
	if z.storage == nil || account == "" || r.identity.Spectator || !z.world.game.HasProfile() {
		return false
	}
	takesPlayers := !z.hasEnded() && !z.status.draining && z.seating.entry.Refusal(r.identity.Seat, r.identity.Holder()) == nil
	return takesPlayers && r.refusal == nil && !z.HoldsFor(r.hello, account) && !z.roster.isLate(r.hello)
}

// prepareProfile asks for a hello's profile if nobody has, and reports whether it is there or is known not to come.
func (z *Zone) prepareProfile(r *joinRequest) bool {
	s := z.storage
	account := r.identity.Account
	if most := store.MaxKeyBytes - len(storekey.Profile); len(account) > most || !utf8.ValidString(account) {
		r.refusal = protocol.Final(protocol.CodeAuth, "an account must be UTF-8, and at most %d bytes", most)
		return true
	}
	p := s.profiles.byAccount[account]
	if p == nil {
		s.profiles.add(account, s.saver.Lock(storekey.Profile+account, saver.LockOptions{Polite: z.isPolite(r)}))
		return false
	}
	r.refusal = p.refusal
	return p.refusal != nil || p.Value != nil
}

// retryPendingJoins answers the chosen hellos, if it can. Asking about them all for each profile would make a wave of
// reconnects cubic.
func (z *Zone) retryPendingJoins(chosen func(*joinRequest) bool) {
	pending := &z.storage.pending
	pending.requests = slices.DeleteFunc(pending.requests, func(r *joinRequest) bool { return chosen(r) && z.answerIfReady(r) })
}

// expirePendingJoins refuses the hellos that have waited too long, or whose zone has ended.
func (z *Zone) expirePendingJoins() {
	s := z.storage
	now := z.env.ticker.now
	for now >= s.pending.deadline(now, z.hasEnded()) {
		why := z.status.ended
		if why == nil {
			why = protocol.Retryable(protocol.CodeTimeout, "the zone or the profile is still being saved or loaded")
		}
		z.dropPendingJoin(s.pending.requests[0], why)
	}
}

// Withdraw forgets the hello of a connection that has ended, if it is still waiting. Answered later, it could take the
// account from wherever its client has gone since.
func (z *Zone) Withdraw(conn protocol.Conn) {
	z.withdrawJoins(func(r *joinRequest) bool { return r.conn == conn })
}

func (z *Zone) withdrawJoins(chosen func(*joinRequest) bool) {
	s := z.storage
	if s == nil {
		return
	}
	for _, r := range slices.Clone(s.pending.requests) {
		if chosen(r) {
			z.dropPendingJoin(r, clientLeft())
		}
	}
}

func (z *Zone) dropPendingJoin(r *joinRequest, why *wire.Goodbye) {
	s := z.storage
	s.pending.requests = slices.DeleteFunc(s.pending.requests, func(other *joinRequest) bool { return other == r })
	z.refuse(r, why)
	z.releaseIfUnused(s.profiles.byAccount[r.identity.Account])
}

// releaseIfUnused gives up a profile that no player took, and that no hello waits for.
func (z *Zone) releaseIfUnused(p *profile) {
	if s := z.storage; p != nil && p.player == nil && !s.pending.has(p.account) {
		s.profiles.release(p)
	}
}

func (z *Zone) onProfileRead(p *profile, event saver.Event) {
	switch {
	case errors.Is(event.Err, keylock.ErrInUse):
		z.leaveToOtherDevice(p)
		return
	case event.Err != nil:
		p.refusal = unreadable(&z.env, p.key, event.Err)
	default:
		z.decodeProfile(p, event.Value)
	}
	z.retryPendingJoins(isFrom(p.account))
	z.releaseIfUnused(p)
	if p.wanted {
		z.yieldProfile(p)
	}
}

func (z *Zone) decodeProfile(p *profile, value []byte) {
	defer z.recoverPanic()
	if err := p.decode(&z.env, value); err != nil {
		p.refusal = unloadable(&z.env, p.key, err)
	}
}

// leaveToOtherDevice refuses the polite hellos of an account that another zone has in use. Any other hello of that
// account asks for its profile again.
func (z *Zone) leaveToOtherDevice(p *profile) {
	z.storage.profiles.release(p)
	for _, r := range z.storage.pending.requests {
		if r.identity.Account == p.account && z.isPolite(r) {
			r.refusal = inUseElsewhere()
		}
	}
	z.retryPendingJoins(isFrom(p.account))
}

// yieldProfile removes the player of a profile that another zone wants, now or once there is one.
func (z *Zone) yieldProfile(p *profile) {
	p.wanted = true
	if p.player != nil {
		z.Run(z.env.ticker.now, func() {
			p.player.session.life.endInstead(protocol.Final(protocol.CodeReplaced, "the account joined another zone"))
		})
	}
}
