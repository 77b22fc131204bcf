package zone

import (
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/savecodec"
	"github.com/tactus-netcode/tactus/internal/zone/saver"
)

// storage is what a zone has in the store: its world, and the profiles of its players. The methods that a zone calls
// whatever it saves do nothing on a nil storage.
type storage struct {
	saver *saver.Saver
	phase storagePhase

	worldKey *saver.Key // nil if only profiles are saved
	writer   savecodec.Writer
	// loaded says that the world came from a save, which loadedVersion of the game wrote.
	loaded        bool
	loadedVersion uint64

	profiles profiles
	pending  pendingJoins
	// postponed is outside code that came while the world was loading.
	postponed []func()

	// The commit in flight is the last for the profiles in leaving and, if final, for the whole zone.
	leaving []*profile
	final   bool
	// needsFlush says that a callback may have left replies to send.
	needsFlush bool
}

// A storagePhase says whether a zone may commit. Only one that is active does.
type storagePhase int

const (
	// loading waits for the world's save, and lasts until the game has accepted it.
	loading storagePhase = iota
	// provisional has a new world that a client has opened, and that nobody has joined yet.
	provisional
	active
	// saved has made the commit that follows the zone's end.
	saved
	// forbidden must never save what is in memory. The store still has a world and profiles that agree with each other.
	forbidden
	// finished has released its keys.
	finished
)

func (s *storage) savesWorld() bool { return s != nil && s.worldKey != nil }

// establish has a provisional world saved from now on.
func (s *storage) establish() {
	if s != nil && s.phase == provisional {
		s.phase = active
	}
}

func (s *storage) forbidSaving() {
	if s != nil && s.phase != finished {
		s.phase = forbidden
	}
}

func (s *storage) saveSoon() {
	if s != nil {
		s.saver.Request(nil)
	}
}

// requests returns how many calls of Commit wait for the next commit.
func (s *storage) requests() int {
	if s == nil {
		return 0
	}
	return s.saver.Requests()
}

// cancelRequests removes and returns their callbacks, but for the first so many.
func (s *storage) cancelRequests(keep int) []func(error) {
	if s == nil {
		return nil
	}
	return s.saver.CancelRequests(keep)
}

// attachProfile gives a player that is about to join the profile that was loaded for it, if any.
func (s *storage) attachProfile(p *Player) {
	if s == nil || p.IsSpectator() {
		return
	}
	if loaded := s.profiles.byAccount[p.identity.Account]; loaded != nil {
		loaded.player = p
		p.profile = loaded.Value
		p.savesProfile = true
	}
}

// detachProfile asks for the commit after which a player's profile may go elsewhere. It returns nil for a guest.
func (s *storage) detachProfile(p *Player) *profile {
	if !p.savesProfile {
		return nil
	}
	s.saveSoon()
	return s.profiles.detach(p.identity.Account)
}

// discardProfile forgets what a Join that refused its player did to the profile.
func (s *storage) discardProfile(p *Player) {
	if p.savesProfile {
		s.profiles.release(s.profiles.byAccount[p.identity.Account])
	}
}

// commitDeadline returns when the next commit, or the repeat of one, is due.
func (s *storage) commitDeadline(now clock.Instant, zoneEnded bool) clock.Instant {
	switch {
	case s.saver.Busy():
		return s.saver.Deadline()
	case zoneEnded:
		return now
	case s.phase != active:
		return clock.Never
	}
	return s.saver.Deadline()
}

// commit encodes all that the zone holds. That is the only part of a save that costs the zone's goroutine anything.
func (s *storage) commit(e *env, w *world, final bool) {
	batch := saver.Batch{ForceMain: final, Stamp: e.ticker.saveStamp(), Nonce: e.host.Secret}
	if s.worldKey != nil {
		batch.Main = saver.Value{Key: s.worldKey, Bytes: w.encode(&s.writer, e.rules.SaveVersion), Timeline: e.ticker.timeline}
	}
	s.final = final
	s.leaving = nil
	for _, p := range s.profiles.held {
		// One that no player has taken may not have loaded yet, and has not changed.
		if p.player == nil {
			continue
		}
		batch.Others = append(batch.Others, saver.Value{Key: p.key, Bytes: encodeProfile(e.rules, p.Profile)})
		if p.detached {
			s.leaving = append(s.leaving, p)
		}
	}
	s.saver.Commit(e.ticker.now, batch)
}
