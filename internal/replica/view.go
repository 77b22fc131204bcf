package replica

import (
	"math"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/playout"
)

const (
	// maxExtrapolation is how long motion runs on without data, and blendBack how long it takes to rejoin it.
	maxExtrapolation = 250 * time.Millisecond
	blendBack        = 200 * time.Millisecond
	// maxAhead and maxAheadAge bound the samples that wait for the render clock, as when frames have stopped. Past
	// either the oldest go.
	maxAhead    = 1024
	maxAheadAge = 4 * time.Second
)

// view is the world as it is drawn.
type view struct {
	clock    *playout.Clock
	frame    playout.Frame
	framed   bool // the clock has started
	framedAt clock.Instant

	before, at sample // the last two that the clock has reached; a sample with no frames is none
	ahead      order.Queue[sample]
	passed     []sample // those reached in this frame, after the one that was current before it

	viewed, owned track
	sharedDrawn   []loaded // by kind
	claim         protocol.ViewClaim

	extrapolated time.Duration // in the last frame
	blending     bool
	blended      time.Duration // how long the blend has run
	ghostRun     time.Duration // how much longer the old motion may go on
	ghostStep    time.Duration

	overflowed bool // the log has dropped snapshots, and the game has not been told
}

func (v *view) enqueue(s sample) {
	for v.ahead.Len() >= maxAhead || v.ahead.Len() > 2 && s.time.Sub(v.ahead.Items()[0].time) > maxAheadAge {
		v.skip()
	}
	v.ahead.Push(s.retain())
}

// skip drops the oldest sample that waits. The next takes over those of its crossings that the game will still be told of.
func (v *view) skip() {
	old := v.ahead.Pop()
	next := &v.ahead.Items()[0]
	next.left = carry(old.left, next.left, func(id uint64) bool {
		_, returned := slices.BinarySearch(next.entered, id)
		return !returned && v.at.holds(id)
	})
	next.entered = carry(old.entered, next.entered, next.holds)
	old.release()
}

// carry returns the sorted union of own and the chosen of older, and changes neither.
func carry(older, own []uint64, chosen func(uint64) bool) []uint64 {
	all := append(slices.DeleteFunc(slices.Clone(older), func(id uint64) bool { return !chosen(id) }), own...)
	slices.Sort(all)
	return slices.Compact(all)
}

func (s *sample) holds(id uint64) bool {
	return s.viewed != nil && slices.ContainsFunc(s.viewed.Tables, func(t state.Table) bool {
		_, ok := t.Find(state.ID(id))
		return ok
	})
}

// draw moves the render clock, works out every pose, and then tells the game what the clock has passed.
func (w *mirror) draw() {
	lastStep := w.frame.Elapsed
	w.frame, w.framed = w.clock.Advance(w.r.now)
	w.framedAt = w.r.now
	render := w.frame.Time
	if w.r.noInterpolation {
		render = w.newest.time
	}
	w.reach(render)
	if w.at.viewed == nil {
		return
	}
	var before, next sample
	if w.before.tick != 0 {
		before = w.before
	}
	// The bootstrap has no time, so nothing moves away from it.
	if w.at.tick != 0 && w.ahead.Len() > 0 {
		next = w.ahead.Items()[0]
	}
	p := w.place(render, next, lastStep)
	w.viewed.draw(before.viewed, w.at.viewed, next.viewed, &p)
	w.owned.draw(before.owned, w.at.owned, next.owned, &p)
	w.poseBodies()

	w.playPassed()
	w.playLog(render)
	w.retireSpawns()
}

// playPassed tells the game of the entities and events of each sample that has just been reached, and lets go of them.
func (w *mirror) playPassed() {
	for i := 1; i < len(w.passed); i++ {
		w.playLog(w.passed[i].time - 1)
		w.appear(&w.passed[i-1], &w.passed[i])
		w.playLog(w.passed[i].time)
		w.disappear(&w.passed[i-1], &w.passed[i])
	}
	for _, s := range w.passed {
		s.release()
	}
}

// reach takes the samples up to a time. The first is taken at once, so that there is something to draw.
func (w *mirror) reach(render clock.NetworkTime) {
	w.passed = w.passed[:0]
	for w.ahead.Len() > 0 && (w.at.viewed == nil || w.ahead.Items()[0].time <= render) {
		if len(w.passed) == 0 {
			w.passed = append(w.passed, w.orEmpty(w.at).retain())
		}
		w.before.release()
		w.before, w.at = w.at, w.ahead.Pop()
		w.passed = append(w.passed, w.at.retain())
	}
}

func (w *mirror) orEmpty(s sample) sample {
	if s.viewed == nil {
		s.viewed, s.owned, s.none = w.viewedPool.Empty(), w.ownedPool.Empty(), true
	}
	return s
}

func (w *mirror) place(render clock.NetworkTime, next sample, lastStep time.Duration) (p placement) {
	var extrapolated time.Duration
	w.claim = protocol.ViewClaim{From: w.at.tick, To: w.at.tick}
	switch {
	case next.viewed != nil:
		p.fraction = max(0, float64(render.Sub(w.at.time))/float64(max(next.time.Sub(w.at.time), 1)))
		w.claim.To = next.tick
		w.claim.Fraction = uint32(min(p.fraction*protocol.FractionSteps, protocol.FractionSteps-1))
	case w.at.still:
		w.claim = protocol.ViewClaim{}
	case w.at.tick != 0 && !w.r.noInterpolation:
		extrapolated = min(w.frame.Waited, maxExtrapolation)
		p.ahead, p.span = extrapolated.Seconds(), max(w.at.time.Sub(w.before.time), 1).Seconds()
	}
	if w.extrapolated > 0 && (extrapolated < w.extrapolated || len(w.passed) > 0) {
		w.viewed.haunt()
		w.owned.haunt()
		w.blending = true
		w.blended = 0
		w.ghostRun = maxExtrapolation - w.extrapolated
		w.ghostStep = lastStep
	}
	w.extrapolated = extrapolated
	if w.blending {
		w.blended += w.frame.Elapsed
		w.blending = w.blended < blendBack && !w.frame.Resumed
	}
	if w.blending {
		p.ghostWeight = 1 - float64(w.blended)/float64(blendBack)
		p.ghostAhead, p.ghostSpan = min(w.blended, w.ghostRun).Seconds(), w.ghostStep.Seconds()
	}
	return p
}

// leave plays what is left of a world that the client has moved on from. Nothing can confirm its predictions now.
func (w *mirror) leave() {
	w.playLog(order.NoClock)
	w.withdrawEvents(math.MaxUint32)
	for _, k := range w.game.Kinds() {
		w.each(k, func(id state.ID, pose Pose) bool {
			w.changed(k, Change{ID: id, Why: LeftView}, pose)
			return true
		})
	}
}
