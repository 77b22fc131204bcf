package view

import (
	"time"

	"github.com/tactus-netcode/tactus/playout"
)

const (
	// maxExtrapolation is how long motion runs on without snapshots.
	maxExtrapolation = 250 * time.Millisecond
	// blendBackTime is how long it then takes to rejoin the true motion.
	blendBackTime = 200 * time.Millisecond
)

// A blendBack times the return from extrapolation. When snapshots come again, the extrapolated motion goes on and
// fades into the true one, so that nothing jumps.
type blendBack struct {
	extrapolated time.Duration // in the last frame

	active  bool
	elapsed time.Duration
	// runFor is how much longer the extrapolated motion may go on.
	runFor time.Duration
	// span is the time between the last two extrapolated frames, which give that motion's speed.
	span time.Duration
}

// A fade says how much of the extrapolated motion one frame shows. The zero value is none.
type fade struct {
	weight float64
	// ahead is how far that motion has gone on, and span is as in blendBack. Both are seconds.
	ahead, span float64
}

// extrapolationEnds reports whether the last frame extrapolated, and this one does not simply continue that.
func (b *blendBack) extrapolationEnds(extrapolated time.Duration, reachedSnapshot bool) bool {
	return b.extrapolated > 0 && (extrapolated < b.extrapolated || reachedSnapshot)
}

func (b *blendBack) start(lastElapsed time.Duration) {
	b.active = true
	b.elapsed = 0
	b.runFor = maxExtrapolation - b.extrapolated
	b.span = lastElapsed
}

// advance moves on by one frame, which itself extrapolates by the given time.
func (b *blendBack) advance(frame playout.Frame, extrapolated time.Duration) fade {
	b.extrapolated = extrapolated
	if b.active {
		b.elapsed += frame.Elapsed
		b.active = b.elapsed < blendBackTime && !frame.Resumed
	}
	if !b.active {
		return fade{}
	}
	return fade{
		weight: 1 - float64(b.elapsed)/float64(blendBackTime),
		ahead:  min(b.elapsed, b.runFor).Seconds(),
		span:   b.span.Seconds(),
	}
}
