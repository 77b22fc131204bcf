package state

import "unsafe"

// PositionOf returns the position that a record of the struct at p would have. It is not ok if that cannot travel.
func (l *Layout) PositionOf(p unsafe.Pointer) (x, y float64, ok bool) {
	return l.RoundPosition(l.ExactPosition(p))
}

// ExactPosition returns the axes of the struct at p as they are.
func (l *Layout) ExactPosition(p unsafe.Pointer) (x, y float64) {
	fx, fy := l.axis(0), l.axis(1)
	return fx.load(unsafe.Add(p, fx.offset)), fy.load(unsafe.Add(p, fy.offset))
}

// RoundPosition returns an exact position as a record would have it. It is not ok if that cannot travel.
func (l *Layout) RoundPosition(exactX, exactY float64) (x, y float64, ok bool) {
	x, errX := l.axis(0).round(exactX)
	y, errY := l.axis(1).round(exactY)
	return x, y, errX == nil && errY == nil
}

func (l *Layout) axis(axis int) *leaf {
	i := 0
	for l.leaves[i].slot != l.axes[axis] || l.leaves[i].blob != nil {
		i++
	}
	return &l.leaves[i]
}

// Pose returns the axes and the interpolated fields of the struct at p, as they are.
func (l *Layout) Pose(p unsafe.Pointer) (pose []float64) {
	for i := range l.leaves {
		if f := &l.leaves[i]; l.isInPose(f) {
			pose = append(pose, f.load(unsafe.Add(p, f.offset)))
		}
	}
	return pose
}

// SetPose writes what Pose has returned to the struct at p.
func (l *Layout) SetPose(p unsafe.Pointer, pose []float64) {
	for i := range l.leaves {
		if f := &l.leaves[i]; l.isInPose(f) {
			f.store(unsafe.Add(p, f.offset), pose[0])
			pose = pose[1:]
		}
	}
}

func (l *Layout) isInPose(f *leaf) bool {
	return f.blob == nil && (f.blend != "" || f.slot == l.axes[0] || f.slot == l.axes[1])
}
