package state

import (
	"math"
	"slices"
)

// Differs reports whether two exact records are further apart than viewers could tell: by over one step, or by more
// than rounding in a float that has no step. A provisional ID may stand for any entity.
func (l *Layout) Differs(a, b Record) bool {
	for i := range l.leaves {
		f := &l.leaves[i]
		switch {
		case f.mark:
		case f.blob != nil && a.Blobs[f.slot] != b.Blobs[f.slot]:
			return true
		case f.blob == nil && f.differs(a.Nums[f.slot], b.Nums[f.slot]):
			return true
		}
	}
	return false
}

func (f *leaf) differs(a, b float64) bool {
	if f.entity {
		return !maySameEntity(a, b)
	}
	if !f.float {
		return a != b
	}
	apart := a - b
	if f.blend == Angle {
		apart = wrapAngle(apart)
	}
	return math.Abs(apart) > max(f.step, 1e-6*max(1, math.Abs(a)))
}

func maySameEntity(a, b float64) bool {
	return a == b || min(a, b) != 0 && ID(max(a, b)).IsProvisional()
}

// Distance returns how far apart two records of an entity are drawn: by its axes if it has them, and otherwise by all
// the fields that are interpolated linearly and are no velocity. Across a teleport it is zero.
func (l *Layout) Distance(a, b Record) float64 {
	if a.Nums[l.firstMark] != b.Nums[l.firstMark] {
		return 0
	}
	sum := 0.0
	for _, slot := range l.measured {
		apart := a.Nums[slot] - b.Nums[slot]
		sum += float64(apart * apart)
	}
	return math.Sqrt(sum)
}

// isMeasured reports whether a field counts in Distance.
func (l *Layout) isMeasured(f *leaf) bool {
	if f.blend != Lerp {
		return false
	}
	if l.Axes() == 2 {
		return f.slot == l.axes[0] || f.slot == l.axes[1]
	}
	return !slices.ContainsFunc(l.blended, func(other leaf) bool { return other.velocity == f.slot })
}

// Alike reports whether two valid payloads tell of the same thing. Their floats may differ, as a prediction's nearly
// always do, and a provisional ID may stand for any entity.
func (c *Codec) Alike(a, b []byte) bool {
	first := NewReader(a)
	second := NewReader(b)
	return c.alike(&first, &second)
}

func (c *Codec) alike(a, b *Reader) bool {
	switch c.typ.Kind {
	case String:
		return a.text() == b.text()
	case Struct:
		for _, f := range c.fields {
			if !f.alike(a, b) {
				return false
			}
		}
		return true
	case Array:
		return c.elementsAlike(a, b, c.typ.Len)
	case Slice, Map:
		n := c.readLen(a)
		return n == c.readLen(b) && c.elementsAlike(a, b, n)
	}
	x := c.number.read(a, 0)
	y := c.number.read(b, 0)
	return x == y || c.typ.Kind == Float || c.typ.Unit == EntityUnit && maySameEntity(x, y)
}

func (c *Codec) elementsAlike(a, b *Reader, n int) bool {
	for range n {
		if c.key != nil && !c.key.alike(a, b) || !c.elem.alike(a, b) {
			return false
		}
	}
	return true
}
