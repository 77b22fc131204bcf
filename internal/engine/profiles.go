package engine

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync/atomic"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/keylock"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/save"
	"github.com/tactus-netcode/tactus/store"
)

// maxEntryWait is how long a hello waits for its zone or profile. It is then told to try again.
const maxEntryWait = 5 * time.Second

// A lobby has the hellos that wait for the store, and the profiles that the zone has claimed.
type lobby struct {
	entrants  []*entrant // in the order of their deadlines
	held      []*holding
	byAccount map[string]*holding // those whose player has not left
	watched   order.Queue[watchedProfile]
}

type entrant struct {
	conn     Conn
	route    Route
	hello    *wire.Hello
	who      Identity
	done     func(*Link)
	deadline clock.Instant
}

// A holding is one account's profile, from the claim until the commit that follows its player's leaving.
type holding struct {
	slot
	account string
	profile *savedProfile // nil until loaded
	refusal *wire.Goodbye // it did not load
	player  *Player       // nil until Join
	wanted  bool          // by another zone
	leaving bool
	// free says that its player has left. The table of keys reads it from any goroutine.
	free atomic.Bool
}

func (h *holding) taken() bool { return h.player != nil }

// Enter is [Zone.Admit] for a zone that may have to load its world or the account's profile first. It calls done
// once, on the zone's goroutine, now or from a later Step or Flush.
func (z *Zone) Enter(now clock.Instant, conn Conn, route Route, hello *wire.Hello, who Identity, done func(*Link)) {
	s := z.saver
	if z.enter(now) {
		z.signOut(hello, who.Account)
	}
	if z.ended != nil || s == nil {
		done(z.Admit(now, conn, route, hello, who))
		return
	}
	e := &entrant{conn: conn, route: route, hello: hello, who: who, done: done, deadline: z.now.Add(maxEntryWait)}
	if !s.answer(e) {
		s.entrants = append(s.entrants, e)
	}
}

// answer admits or refuses a hello, unless it has to wait.
func (s *saver) answer(e *entrant) bool {
	z, account := s.zone, e.who.Account
	if s.loading {
		return false
	}
	// A hello that will not reach Join must not take the profile from another zone.
	joins := e.who.Refusal == nil && z.ended == nil && !z.draining && len(z.players) < z.rules.MaxPlayers &&
		!z.HoldsFor(e.hello, account) && !z.isLate(e.hello)
	if joins && account != "" && z.rules.Game.profile != nil {
		switch h := s.byAccount[account]; {
		case len(ProfileKey+account) > store.MaxKeyBytes || !utf8.ValidString(account):
			e.who.Refusal = farewell(CodeAuth, "an account must be UTF-8, and at most %d bytes", store.MaxKeyBytes-len(ProfileKey))
		case h == nil:
			s.claimProfile(account, z.isPolite(e.hello, e.who))
			return false
		case h.refusal != nil:
			e.who.Refusal = h.refusal
		case h.profile == nil:
			return false
		}
	}
	e.done(z.Admit(z.now, e.conn, e.route, e.hello, e.who))
	return true
}

func (s *saver) claimProfile(account string, polite bool) {
	h := &holding{slot: slot{key: ProfileKey + account}, account: account}
	s.held, s.byAccount[account] = append(s.held, h), h
	holder := keylock.Holder{
		Polite: polite,
		InUse:  func() bool { return !h.free.Load() },
		Wanted: func() {
			h.wanted = true
			s.yield(h)
		},
	}
	s.claim(&h.slot, holder, func(value []byte, err error) {
		if errors.Is(err, keylock.ErrInUse) {
			s.giveWay(h)
			return
		}
		if err != nil {
			h.refusal = s.zone.unreadable(h.key, err)
		} else if err := s.decodeProfile(h, value); err != nil {
			h.refusal = s.zone.unloadable(h.key, err)
		}
		s.admitWaiting(h.isFor)
		s.releaseUnused(h)
		s.yield(h)
	})
}

// giveWay refuses the polite hellos of an account that another zone has in use. Any other hello claims it again.
func (s *saver) giveWay(h *holding) {
	s.release(h)
	for _, e := range s.entrants {
		if h.isFor(e) && s.zone.isPolite(e.hello, e.who) {
			e.who.Refusal = inUseElsewhere()
		}
	}
	s.admitWaiting(h.isFor)
}

func (s *saver) decodeProfile(h *holding, value []byte) error {
	defer s.zone.contain()
	rules := s.zone.rules
	if len(value) == 0 {
		h.profile = rules.newProfile()
		h.stored = rules.encodeProfile(h.profile)
		return nil
	}
	contents, err := save.Decode(value)
	if err != nil {
		return err
	}
	profile, err := s.zone.decodeProfile(h.key, contents.Game)
	if err == nil {
		h.profile, h.stored = profile, contents.Game
	}
	return err
}

// yield removes the player of a profile that another zone wants.
func (s *saver) yield(h *holding) {
	if p := h.player; h.wanted && p != nil && !p.gone {
		s.zone.Run(s.zone.now, func() { p.leaving = farewell(CodeReplaced, "the account joined another zone") })
	}
}

// admitWaiting answers the chosen hellos, if it can. Asking about them all for each profile would make a wave of
// reconnects cubic.
func (s *saver) admitWaiting(chosen func(*entrant) bool) {
	s.entrants = slices.DeleteFunc(s.entrants, func(e *entrant) bool { return chosen(e) && s.answer(e) })
}

// turnAway refuses the hellos that have waited too long, or whose zone has ended.
func (s *saver) turnAway() {
	z := s.zone
	for z.now >= s.lobbyDeadline() {
		e, why := s.entrants[0], z.ended
		if s.entrants = s.entrants[1:]; why == nil {
			why = retryable(farewell(CodeTimeout, "the zone or the profile is still being saved or loaded"))
		}
		z.refuse(e.conn, why)
		e.done(nil)
		s.releaseUnused(s.byAccount[e.who.Account])
	}
}

func (s *saver) lobbyDeadline() clock.Instant {
	switch {
	case len(s.entrants) == 0:
		return clock.Never
	case s.zone.ended != nil:
		return s.zone.now
	}
	return s.entrants[0].deadline
}

// releaseUnused gives up a profile that no player took, and that no hello waits for.
func (s *saver) releaseUnused(h *holding) {
	if h != nil && !h.taken() && !slices.ContainsFunc(s.entrants, h.isFor) {
		s.release(h)
	}
}

// release gives up a profile without saving it.
func (s *saver) release(h *holding) {
	h.letGo()
	if s.byAccount[h.account] == h {
		delete(s.byAccount, h.account)
	}
	s.forgetReleased()
}

// discard forgets what a Join that refused its player did to the profile.
func (s *saver) discard(p *Player) {
	if h := p.holding; h != nil {
		h.player, p.holding = nil, nil
		s.release(h)
	}
}

func (h *holding) isFor(e *entrant) bool { return e.who.Account == h.account }

func (s *saver) forgetReleased() {
	s.held = slices.DeleteFunc(s.held, func(h *holding) bool { return h.release == nil })
}

// attach gives a player that is about to join the profile that was loaded for it.
func (s *saver) attach(p *Player) {
	if s == nil {
		return
	}
	if h := s.byAccount[p.who.Account]; h != nil {
		h.player, p.holding, p.profile = p, h, h.profile.value
	}
}

// detach asks for the commit after which a player's profile may go elsewhere.
func (s *saver) detach(p *Player) {
	if p.holding != nil {
		p.holding.leaving, s.asked = true, true
		p.holding.free.Store(true)
		delete(s.byAccount, p.who.Account)
	}
}

// handOn releases a profile, and only then lets its player's client go on to the next zone.
func (s *saver) handOn(h *holding, committed bool) {
	h.letGo()
	z, p := s.zone, h.player
	if p == nil || !p.awaitsCommit {
		return
	}
	if p.awaitsCommit = false; !committed {
		p.session.hangUp(z.ended)
	} else if z.host.Left != nil {
		z.host.Left(p, p.movingTo, p.session.redirectTo)
	}
}

// A watchedProfile has had its last commit from this zone. The game may have kept a pointer to it all the same.
type watchedProfile struct {
	*holding
	until clock.Instant
}

// watch checks a profile once more after the longest that a game is likely to wait for a database.
func (s *saver) watch(h *holding) {
	const wait = 30 * time.Second
	s.watched.Push(watchedProfile{holding: h, until: s.zone.now.Add(wait)})
}

func (s *saver) checkWatched(now clock.Instant) {
	for s.watched.Len() > 0 && s.watched.Items()[0].until <= now {
		h := s.watched.Pop()
		if !bytes.Equal(s.zone.rules.encodeProfile(h.profile), h.stored) {
			s.zone.lateProfile(h.player, "changed through a pointer that the game kept")
		}
	}
}

func (z *Zone) lateProfile(p *Player, how string) {
	z.stats.LateProfileUses++
	z.notify(LateProfile, nil, fmt.Sprintf("the profile of %q was %s, and no change to it is saved: "+
		"check Player.Left first", p.who.Account, how))
}

// Profile returns the player's profile. A guest's is made on first use. Once the player has gone, asking is the
// game's error, and the result is a copy.
func (p *Player) Profile(declared *Profile) unsafe.Pointer {
	declared.in(p.zone.rules.Game)
	if p.profile == nil {
		if p.who.Account != "" && p.zone.saver != nil {
			panic(fmt.Sprintf("tactus: the driver admitted %q without its profile", p.who.Account))
		}
		p.profile = reflect.New(declared.goType).UnsafePointer()
	}
	if p.gone {
		p.zone.lateProfile(p, "fetched")
		return clone(reflect.NewAt(declared.goType, p.profile).Elem()).Addr().UnsafePointer()
	}
	return p.profile
}
