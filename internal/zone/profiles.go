package zone

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/savecodec"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/internal/zone/saver"
	"github.com/tactus-netcode/tactus/save"
)

// A profile that has been released is checked for changes at an interval, for as long as a game might hold on to it. Past
// maxWatched the oldest is checked for the last time.
const (
	watchEvery = 30 * time.Second
	watchFor   = time.Hour
	maxWatched = 1024
)

// profiles are those that a zone has locked.
type profiles struct {
	held      []*profile
	byKey     map[*saver.Key]*profile
	byAccount map[string]*profile // those whose player has not left
	// released have had their last commit from this zone. The game may have kept a pointer to one all the same.
	released order.Queue[releasedProfile]
}

// A profile is one account's, from asking for its lock until the commit that follows its player's leaving.
type profile struct {
	savecodec.Profile // its Value is nil until it has loaded
	key               *saver.Key
	account           string
	refusal           *wire.Goodbye // it did not load

	player *Player // nil until Join
	// wanted says that another zone is waiting for it, and detached that its player has left.
	wanted, detached bool
	// moved is the player's session, if that waits for the commit to be sent on.
	moved *closedSession
}

type releasedProfile struct {
	savecodec.Profile
	account        string
	committed      []byte
	checkAt, until clock.Instant
}

func newProfiles() profiles {
	return profiles{byKey: map[*saver.Key]*profile{}, byAccount: map[string]*profile{}}
}

func (ps *profiles) add(account string, key *saver.Key) {
	p := &profile{key: key, account: account}
	ps.held = append(ps.held, p)
	ps.byKey[key] = p
	ps.byAccount[account] = p
}

func (ps *profiles) anyTaken() bool {
	return slices.ContainsFunc(ps.held, func(p *profile) bool { return p.player != nil })
}

// detach keeps an account's profile only for its last commit. A new join of the account locks it anew, behind that.
func (ps *profiles) detach(account string) *profile {
	p := ps.byAccount[account]
	delete(ps.byAccount, account)
	p.detached = true
	p.key.MarkUnused()
	return p
}

// release gives up a profile, whether or not it has been saved.
func (ps *profiles) release(p *profile) {
	p.key.Release()
	delete(ps.byKey, p.key)
	if ps.byAccount[p.account] == p {
		delete(ps.byAccount, p.account)
	}
	ps.held = slices.DeleteFunc(ps.held, func(other *profile) bool { return other == p })
}

// watch starts to check a profile that has been committed for the last time.
func (ps *profiles) watch(e *env, p *profile) {
	if ps.released.Len() == maxWatched {
		ps.released.Pop().check(e)
	}
	now := e.ticker.now
	ps.released.Push(releasedProfile{
		Profile: p.Profile, account: p.account, committed: p.key.Stored(), checkAt: now.Add(watchEvery), until: now.Add(watchFor),
	})
}

// checkReleased checks those that are due. With final, that is all of them, for the last time.
func (ps *profiles) checkReleased(e *env, final bool) {
	now := e.ticker.now
	for ps.released.Len() > 0 && (final || ps.released.Items()[0].checkAt <= now) {
		p := ps.released.Pop()
		unchanged := p.check(e)
		if unchanged && !final && now < p.until {
			p.checkAt = now.Add(watchEvery)
			ps.released.Push(p)
		}
	}
}

// check reports the game's error if the profile has changed since its last commit.
func (p releasedProfile) check(e *env) (unchanged bool) {
	unchanged = bytes.Equal(encodeProfile(e.rules, p.Profile), p.committed)
	if !unchanged {
		reportLateProfile(e, p.account, "changed through a pointer that the game kept")
	}
	return unchanged
}

func reportLateProfile(e *env, account, how string) {
	e.stats.LateProfileUses++
	e.notify(LateProfile, fmt.Sprintf("the profile of %q was %s, and no change to it is saved: check Player.Left first", account, how))
}

func encodeProfile(rules *Rules, p savecodec.Profile) []byte {
	return rules.Game.Profile().Saved.SaveProfile(rules.SaveVersion, p)
}

// decode loads what the store holds, which may be nothing. It may run the game's migrations.
func (p *profile) decode(e *env, value []byte) error {
	declared := e.rules.Game.Profile()
	if len(value) == 0 {
		p.Value = reflect.New(declared.GoType).UnsafePointer()
		p.key.SetStored(encodeProfile(e.rules, p.Profile))
		return nil
	}
	contents, err := save.Decode(value)
	if err != nil {
		return err
	}
	loaded, err := declared.Saved.LoadProfile(e.rules.SaveVersion, contents.Game)
	if err != nil {
		return err
	}
	p.Profile = loaded
	p.key.SetStored(contents.Game)
	warnOfCarried(e, p.key, p.Carried)
	return nil
}
