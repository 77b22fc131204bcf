package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/savecodec"
	"github.com/tactus-netcode/tactus/save"
	"github.com/tactus-netcode/tactus/store"
)

const (
	// DefaultSaveEvery is the time between saves unless the driver gives another.
	DefaultSaveEvery = 30 * time.Second
	// idleSaveEvery is how often a world is written that has not changed. Its stamp then only renews the absence,
	// which must stay far below its cap.
	idleSaveEvery = 10 * time.Minute
	// commitSpacing keeps a fast disk and an eager game from spending the zone's goroutine on encoding.
	commitSpacing = 20 * time.Millisecond
	// The wait after a failed write doubles from the first to the last.
	firstRetry, lastRetry = 100 * time.Millisecond, 5 * time.Second
	// maxCommitWaiters bounds the callbacks that wait for the next commit. One more gets an error at once.
	maxCommitWaiters = 1 << 16
)

// ErrNotSaved matches the error of a commit for what is never saved.
var ErrNotSaved = errors.New("not saved")

// A game passes these on to its clients, so they name no key, file or host. What the game changed before it asked
// for the commit is still there, so none is a refusal.
var (
	errPanicked      = errors.New("the game's code panicked")
	errZoneEnded     = &commitError{text: "the zone has ended"}
	errCommitBacklog = &commitError{text: fmt.Sprintf("%d calls of Commit are waiting for the store", maxCommitWaiters)}
	errNothingSaved  = &commitError{text: "the zone saves neither its world nor any profile", cause: ErrNotSaved}
	errGuestProfile  = &commitError{text: "a guest's profile is never saved", cause: ErrNotSaved}
)

// A commitError matches [ErrOutcomeUnknown] and its cause, whose text it does not show.
type commitError struct {
	text  string
	cause error
}

func (e *commitError) Error() string        { return e.text }
func (e *commitError) Unwrap() error        { return e.cause }
func (e *commitError) Is(target error) bool { return target == ErrOutcomeUnknown }

// A committer has at most one commit in flight. Whatever is asked for meanwhile shares the next.
type committer struct {
	writer    savecodec.Writer
	flight    *flight
	waiting   []func(error)
	asked     bool          // for a commit before the interval is up
	dueAt     clock.Instant // when it is up
	notBefore clock.Instant
	wroteAt   clock.Instant
	savedEnd  bool // the state in which the zone ended is durable
	spoke     bool // a callback may have left replies to send
}

// A flight is a commit whose outcome is not known yet. It never changes, so that the store can tell a repeat.
type flight struct {
	commit  func() store.Commit
	parts   []part
	waiting []func(error)
	leavers []*holding
	last    bool

	backoff time.Duration
	retryAt clock.Instant // Never while the store has it
}

// A part is the state of one slot at one moment.
type part struct {
	slot     *slot
	game     []byte
	timeline save.Timeline
}

// Commit calls done once the zone and its profiles, as they are now or later, are durable.
func (z *Zone) Commit(done func(error)) {
	if done == nil {
		done = func(error) {}
	}
	switch s := z.saver; {
	case z.ended != nil:
		done(errZoneEnded)
	case s == nil || s.world == nil && !slices.ContainsFunc(s.held, (*holding).taken):
		done(errNothingSaved)
	case z.sender != nil && z.sender.holding == nil && z.sender.profile != nil:
		s.asked = true
		done(errGuestProfile)
	case len(s.waiting) == maxCommitWaiters:
		done(errCommitBacklog)
	default:
		s.waiting, s.asked = append(s.waiting, done), true
	}
}

func (s *saver) saveSoon() {
	if s != nil {
		s.asked = true
	}
}

func (s *saver) countWaiting() int {
	if s == nil {
		return 0
	}
	return len(s.waiting)
}

// failWaiting fails the calls of Commit that came after the first so many.
func (s *saver) failWaiting(keep int, err error) {
	if s == nil {
		return
	}
	failed := slices.Clone(s.waiting[keep:])
	s.waiting = s.waiting[:keep]
	for _, done := range failed {
		done(err)
	}
}

func (s *saver) commitDeadline() clock.Instant {
	switch {
	case s.flight != nil:
		return s.flight.retryAt
	case s.zone.ended != nil && !s.reserving:
		return s.zone.now
	case s.loading || s.provisional:
		return clock.Never
	case s.asked:
		return s.notBefore
	}
	return s.dueAt
}

func (s *saver) commitIfDue() {
	z := s.zone
	switch {
	case z.now < s.commitDeadline():
	case s.flight != nil:
		s.attempt(s.flight)
	case !s.loading && !s.provisional && s.spoiled == nil && !s.savedEnd:
		f := s.capture()
		s.waiting, s.asked, s.dueAt, s.notBefore = nil, false, z.now.Add(s.Every), z.now.Add(commitSpacing)
		if s.flight = f; len(f.parts) == 0 {
			s.land(f)
		} else {
			s.attempt(f)
		}
	}
}

// capture copies what has changed. It is the only part of a save that costs the zone's goroutine anything.
func (s *saver) capture() *flight {
	z := s.zone
	f := &flight{waiting: s.waiting, last: z.ended != nil}
	for _, h := range s.held {
		if !h.taken() {
			continue
		}
		game := z.rules.encodeProfile(h.profile)
		if !bytes.Equal(game, h.stored) {
			f.parts = append(f.parts, part{slot: &h.slot, game: game})
		}
		if h.leaving {
			f.leavers = append(f.leavers, h)
		}
	}
	if s.world != nil {
		game := z.encodeWorld(&s.writer)
		if len(f.parts) > 0 || f.last || z.now.Sub(s.wroteAt) >= idleSaveEvery || !bytes.Equal(game, s.world.stored) {
			f.parts, s.wroteAt = slices.Insert(f.parts, 0, part{slot: s.world, game: game, timeline: z.timeline}), z.now
		}
	}
	if len(f.parts) > 0 {
		f.commit = commitOf(f.parts, z.saveStamp(), z.host.Secret())
	}
	return f
}

// commitOf leaves the checksums to whoever calls its result.
func commitOf(parts []part, stamp clock.WallMillis, nonce []byte) func() store.Commit {
	writes, revisions := make([]store.Write, len(parts)), store.Revision(0)
	for i, p := range parts {
		writes[i] = store.Write{Key: p.slot.key, Expect: p.slot.revision}
		revisions += p.slot.revision
	}
	return func() store.Commit {
		// The revisions keep two simulations with one seed and one store from looking like repeats of each other.
		c := store.Commit{ID: fmt.Sprintf("%x-%d", nonce, revisions), Writes: slices.Clone(writes)}
		for i, p := range parts {
			c.Writes[i].Value = p.timeline.Save(stamp, p.game)
		}
		return c
	}
}

func (s *saver) attempt(f *flight) {
	f.retryAt = clock.Never
	s.Go(func(ctx context.Context) {
		err := s.Store.Commit(ctx, f.commit())
		s.later(func() { s.conclude(f, err) })
	})
}

func (s *saver) conclude(f *flight, err error) {
	z := s.zone
	switch {
	case s.flight != f:
	case err == nil:
		z.stats.Saves++
		s.land(f)
	case errors.Is(err, store.ErrConflict) || errors.Is(err, store.ErrInvalid):
		s.giveUp(err)
	default:
		f.backoff = min(max(2*f.backoff, firstRetry), lastRetry)
		f.retryAt = z.now.Add(f.backoff)
		z.stats.FailedSaves++
		z.notify(SaveFailed, nil, fmt.Sprintf("%v; trying again in %v", err, f.backoff))
	}
}

func (s *saver) land(f *flight) {
	s.flight, s.savedEnd = nil, f.last
	for _, p := range f.parts {
		p.slot.revision, p.slot.stored = p.slot.revision+1, p.game
	}
	if s.world != nil {
		s.endReservation(true)
	}
	for _, h := range f.leavers {
		s.watch(h)
		s.handOn(h, true)
	}
	s.forgetReleased()
	s.tell(f.waiting, nil)
}

// tell runs the game's callbacks, even in a zone that has closed.
func (s *saver) tell(waiting []func(error), err error) {
	z := s.zone
	defer z.contain()
	for _, done := range waiting {
		if !z.panicked {
			s.spoke = true
			done(err)
		}
	}
	if s.spoiled == nil {
		z.settle()
	}
}
