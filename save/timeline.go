// Package save wraps a game's bytes with the time that its world has lived, and works out on loading how long the
// world was away.
//
// It reads no clock and no file: a stamp goes in and bytes come out, so a single-player or embedded game can use it
// alone. A host with no wall clock passes the stamp 0.
package save

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/tactus-netcode/tactus/clock"
)

// MaxAbsence is the most time that one load credits.
const MaxAbsence = 7 * 24 * time.Hour

// MaxUpdate is the most time that one update may cover.
const MaxUpdate = 24 * time.Hour

// ErrBadUpdate reports an update that is negative or longer than [MaxUpdate].
var ErrBadUpdate = errors.New("save: update refused")

// A Timeline is how long a world has lived. The zero Timeline is a new world's. Both fields saturate.
type Timeline struct {
	// Elapsed is the time that updates covered, plus every absence.
	Elapsed time.Duration
	// Updates counts the updates that ran. An absence adds none.
	Updates uint64
}

// Update records one update that covered dt. If it returns [ErrBadUpdate], t is unchanged.
func (t *Timeline) Update(dt time.Duration) error {
	if dt < 0 || dt > MaxUpdate {
		return fmt.Errorf("%w: it covers %v, and must cover from 0 to %v", ErrBadUpdate, dt, MaxUpdate)
	}
	t.addElapsed(dt)
	if t.Updates < math.MaxUint64 {
		t.Updates++
	}
	return nil
}

// Save returns a save of the game's bytes, stamped now.
func (t *Timeline) Save(now clock.WallMillis, game []byte) []byte {
	return encode(Contents{SavedAt: now, Timeline: *t, Game: game})
}

// A Candidate is a save that is being loaded, and is not live yet.
type Candidate struct {
	// Contents is what was saved, with Absence already added to its elapsed time.
	Contents
	// Absence is how long the world was away.
	Absence time.Duration
}

// Load reads a save at the time now and offers it to accept, once. That function decodes the game's bytes into a
// new world, applies the absence, validates the result, and only then makes it the live world.
//
// If the save is damaged or accept returns an error, t is unchanged. No stamp makes a load fail.
func (t *Timeline) Load(data []byte, now clock.WallMillis, accept func(Candidate) error) error {
	contents, err := Decode(data)
	if err != nil {
		return err
	}
	c := Candidate{Contents: contents, Absence: Absence(contents.SavedAt, now)}
	c.Timeline.addElapsed(c.Absence)
	if err := accept(c); err != nil {
		return err
	}
	*t = c.Timeline
	return nil
}

// Absence returns the time from a save to a load, up to [MaxAbsence]. It is 0 if either stamp is unknown, or if
// the load is not the later one.
func Absence(savedAt, now clock.WallMillis) time.Duration {
	if savedAt == 0 || now <= savedAt {
		return 0
	}
	return min(now.Sub(savedAt), MaxAbsence)
}

// addElapsed saturates instead of overflowing.
func (t *Timeline) addElapsed(d time.Duration) { t.Elapsed = min(t.Elapsed, math.MaxInt64-d) + d }
