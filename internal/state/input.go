package state

import (
	"fmt"
	"math"
)

// Enforce brings each number of an input into its declared range, and reports whether any was outside. NaN and
// infinity are errors.
func (l *Layout) Enforce(r Record) (clamped bool, err error) {
	for i := range l.leaves {
		f := &l.leaves[i]
		if f.blob != nil {
			continue
		}
		v := r.Nums[f.slot]
		if !isFinite(v) {
			return clamped, fmt.Errorf("field %s %w", f.path, errNotFinite)
		}
		r.Nums[f.slot] = f.clamp(v)
		clamped = clamped || r.Nums[f.slot] != v
	}
	return clamped, nil
}

// Neutralise turns an input into the one that fills a tick without any: zero, but for the fields marked hold.
// A step may rely on a declared range, so a number whose range leaves out zero takes the nearer end.
func (l *Layout) Neutralise(r Record) {
	for i := range l.leaves {
		if f := &l.leaves[i]; !f.hold {
			f.copy(r, l.zero)
		}
	}
	_, _ = l.Enforce(r) // cannot fail: a held field has been enforced before, and the rest are zero
}

// Fade turns another player's last known input into the guess at it some milliseconds later. A field with fade= falls
// evenly to zero, and any other stays as it was.
func (l *Layout) Fade(r Record, ageMillis float64) {
	for i := range l.leaves {
		switch f := &l.leaves[i]; {
		case f.fade == nil:
		case ageMillis >= *f.fade:
			f.copy(r, l.zero)
		case f.blob == nil && !f.boolean:
			r.Nums[f.slot], _ = f.round(r.Nums[f.slot] * (1 - ageMillis / *f.fade)) // cannot fail: it only shrinks
		}
	}
}

// Rises reports whether a field marked press is down in next and was up in last.
func (l *Layout) Rises(next, last Record) bool {
	for i := range l.leaves {
		if f := &l.leaves[i]; f.press && next.Nums[f.slot] > last.Nums[f.slot] {
			return true
		}
	}
	return false
}

// Latch adds the presses of an earlier input to dst. It takes the earlier hold fields too, so that a shot goes where
// the player aimed when they pressed.
func (l *Layout) Latch(dst, earlier Record) {
	for i := range l.leaves {
		switch f := &l.leaves[i]; {
		case f.press:
			dst.Nums[f.slot] = max(dst.Nums[f.slot], earlier.Nums[f.slot])
		case f.hold:
			f.copy(dst, earlier)
		}
	}
}

// Randomise sets each number of an input to a value in its range, from draws between 0 and 1. A wide or missing
// range is taken as -1 to 1, which is what a stick gives.
func (l *Layout) Randomise(r Record, draw func() float64) {
	for i := range l.leaves {
		f := &l.leaves[i]
		lo, hi := f.low, f.high
		switch {
		case f.blob != nil:
			continue
		case f.boolean:
			lo, hi = 0, 1
		case f.wraps:
			lo, hi = -math.Pi, math.Pi
		case hi-lo > 1e6:
			lo, hi = -1, 1
		}
		v, _ := f.round(lo + draw()*(hi-lo))
		r.Nums[f.slot] = f.clamp(v)
	}
}

func (f *leaf) copy(dst, src Record) {
	if f.blob != nil {
		dst.Blobs[f.slot] = src.Blobs[f.slot]
	} else {
		dst.Nums[f.slot] = src.Nums[f.slot]
	}
}
