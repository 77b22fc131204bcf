package state

import (
	"math"

	"github.com/tactus-netcode/tactus/playout"
)

// Blend moves the interpolated fields of dst the fraction f of the way to those of another record of the same
// entity. Across a teleport it does nothing.
func (l *Layout) Blend(dst, to Record, f float64) {
	if dst.Nums[l.firstMark] != to.Nums[l.firstMark] {
		return
	}
	for i := 0; i < len(l.blended); i++ {
		slot := l.blended[i].slot
		switch l.blended[i].blend {
		case Angle:
			dst.Nums[slot] = playout.LerpAngle(dst.Nums[slot], to.Nums[slot], f)
		case Quat:
			q := playout.Slerp([4]float64(dst.Nums[slot:]), [4]float64(to.Nums[slot:]), f)
			copy(dst.Nums[slot:], q[:])
			i += 3
		default:
			dst.Nums[slot] = playout.Lerp(dst.Nums[slot], to.Nums[slot], f)
		}
	}
}

// Extrapolate moves dst on by some seconds, given the entity's record of span seconds before. A field with a declared
// velocity moves by that, unless the two records show it at rest. Any other keeps the speed that they show.
func (l *Layout) Extrapolate(dst, before Record, span, seconds float64) {
	if dst.Nums[l.firstMark] != before.Nums[l.firstMark] {
		l.Coast(dst, seconds)
		return
	}
	for i := 0; i < len(l.blended); i++ {
		f := &l.blended[i]
		moved := dst.Nums[f.slot] - before.Nums[f.slot]
		switch {
		case f.blend == Quat:
			q := playout.Slerp([4]float64(dst.Nums[f.slot:]), [4]float64(before.Nums[f.slot:]), -seconds/span)
			copy(dst.Nums[f.slot:], q[:])
			i += 3
		case f.velocity >= 0 && moved != 0:
			dst.Nums[f.slot] += dst.Nums[f.velocity] * seconds
		case f.blend == Angle:
			dst.Nums[f.slot] += wrapAngle(moved) * seconds / span
		default:
			dst.Nums[f.slot] += moved * seconds / span
		}
	}
}

// Coast moves dst on by its declared velocities alone, for an entity that has no earlier record.
func (l *Layout) Coast(dst Record, seconds float64) {
	for i := range l.blended {
		if f := &l.blended[i]; f.velocity >= 0 {
			dst.Nums[f.slot] += dst.Nums[f.velocity] * seconds
		}
	}
}

// Absorb adds a correction to an entity's visual offset, so that it is still drawn in the same place when its record
// changes from before to after. The caller then decays the offset. A teleport clears it.
func (l *Layout) Absorb(offset []float64, before, after Record) {
	if before.Nums[l.firstMark] != after.Nums[l.firstMark] {
		clear(offset)
		return
	}
	for i := 0; i < len(l.blended); i++ {
		slot := l.blended[i].slot
		switch l.blended[i].blend {
		case Angle:
			offset[slot] += wrapAngle(before.Nums[slot] - after.Nums[slot])
		case Quat:
			// q and -q are the same rotation. A slerp all the way to before gives whichever of the two is nearer.
			near := playout.Slerp([4]float64(after.Nums[slot:]), [4]float64(before.Nums[slot:]), 1)
			for j, v := range near {
				offset[slot+j] += v - after.Nums[slot+j]
			}
			i += 3
		default:
			offset[slot] += before.Nums[slot] - after.Nums[slot]
		}
	}
}

// Displace adds an offset to the interpolated fields of dst.
func (l *Layout) Displace(dst Record, offset []float64) {
	for i := range l.blended {
		dst.Nums[l.blended[i].slot] += offset[l.blended[i].slot]
	}
	for i := 0; i < len(l.blended); i++ {
		if l.blended[i].blend != Quat {
			continue
		}
		q := dst.Nums[l.blended[i].slot:][:4]
		if length := math.Sqrt(q[0]*q[0] + q[1]*q[1] + q[2]*q[2] + q[3]*q[3]); length > 0 {
			for j := range q {
				q[j] /= length
			}
		}
		i += 3
	}
}
