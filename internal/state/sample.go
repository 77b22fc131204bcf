package state

import "github.com/tactus-netcode/tactus/clock"

const (
	// MaxExtension is for how many ticks an entity that waits for its next sample is drawn moving on.
	MaxExtension = 64
	// MaxFade is over how many ticks a new sample takes over from where the old one had the entity.
	MaxFade = 4
)

// A Sample is what a client holds of one entity: its record at a tick, and how that was changing. The next record is
// coded against it and, until that comes, the entity is drawn from it. A server works out the same samples, bit for bit.
type Sample struct {
	Record
	Tick clock.Tick
	// Velocity is each float's change in a tick, by slot. It means nothing unless the sample is Moving.
	Velocity []float64
	Moving   bool
}

// NewSample returns one of zeros.
func (l *Layout) NewSample() Sample {
	return Sample{Record: l.NewRecord(), Velocity: make([]float64, l.nums)}
}

// Measure sets a sample's velocity from the numbers of the record that it was coded against, and that one's tick. There is none across
// a teleport, or from the first snapshot, whose tick is zero.
func (l *Layout) Measure(s *Sample, base []float64, baseTick clock.Tick) {
	s.Moving = false
	if baseTick == 0 || baseTick >= s.Tick || s.Nums[l.firstMark] != base[l.firstMark] {
		return
	}
	ticks := float64(s.Tick - baseTick)
	for i := range l.floats {
		f := &l.floats[i]
		moved := s.Nums[f.slot] - base[f.slot]
		if f.wraps {
			moved = wrapAngle(moved)
		}
		if !isFinite(moved) {
			moved = 0
		}
		s.Velocity[f.slot] = moved / ticks
		s.Moving = s.Moving || moved != 0
	}
}

// extension returns for how many ticks a sample has moved on by a tick.
func (s *Sample) extension(tick clock.Tick) float64 {
	if !s.Moving || tick <= s.Tick {
		return 0
	}
	return float64(min(tick-s.Tick, MaxExtension))
}

// movesOn reports whether a field is extended. Only a position is, or what has a declared velocity: one jump of a health
// bar would take it far out of its range.
func (l *Layout) movesOn(f *leaf) bool {
	return f.blend == Lerp && (f.velocity >= 0 || f.slot == l.axes[0] || f.slot == l.axes[1])
}

// Course returns the position of a sample, and its change in a tick. The layout must have both axes.
func (l *Layout) Course(s *Sample) (x, y, vx, vy float64) {
	x, y = l.Position(s.Record)
	if s.Moving && l.axesBlend {
		vx, vy = s.Velocity[l.axes[0]], s.Velocity[l.axes[1]]
	}
	return x, y, vx, vy
}

// A Fade keeps an entity from jumping when its next sample comes.
type Fade struct {
	// Offset is how far the old sample had each field from the new one, by slot. It is gone after Ticks.
	Offset []float64
	Ticks  uint64
}

// Join sets the fade from an old sample to the next. The old one was last known to be right at a tick. An entity that
// is sent in every tick has no fade.
func (l *Layout) Join(fade *Fade, old, next *Sample, rightAt clock.Tick) {
	fade.Ticks = 0
	if rightAt+1 >= next.Tick || old.Nums[l.firstMark] != next.Nums[l.firstMark] {
		return
	}
	fade.Ticks = uint64(min(next.Tick-rightAt, MaxFade))
	extension := old.extension(next.Tick)
	for i := range l.blended {
		f := &l.blended[i]
		offset := old.Nums[f.slot] - next.Nums[f.slot]
		if extension > 0 && l.movesOn(f) {
			offset += float64(old.Velocity[f.slot] * extension)
		}
		switch f.blend {
		case Angle:
			offset = wrapAngle(offset)
		case Quat:
			// A quaternion may have changed its sign, and half of that difference would be no rotation at all.
			offset = 0
		}
		fade.Offset[f.slot] = offset
	}
}

// Show sets dst to the record that a client draws at a tick, from its newest sample by then.
func (l *Layout) Show(dst Record, s *Sample, fade *Fade, tick clock.Tick) {
	dst.Set(s.Record)
	extension := s.extension(tick)
	left := 0.0
	if faded := uint64(tick-s.Tick) + 1; faded < fade.Ticks {
		left = float64(fade.Ticks-faded) / float64(fade.Ticks)
	}
	for i := range l.blended {
		f := &l.blended[i]
		if extension > 0 && l.movesOn(f) {
			dst.Nums[f.slot] += float64(s.Velocity[f.slot] * extension)
		}
		if left > 0 {
			dst.Nums[f.slot] += float64(fade.Offset[f.slot] * left)
		}
	}
}
