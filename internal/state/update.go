package state

import (
	"math"
	"math/bits"

	"github.com/tactus-netcode/tactus/clock"
)

// WriteUpdate packs an entity's record at a tick, against the sample that the reader holds. If that is at rest, this is
// a plain delta. Otherwise each float is coded by how far it is from where the sample's velocity would take it, and one
// bit says whether a delta of the other fields follows.
func (l *Layout) WriteUpdate(w *Writer, r *Record, base *Sample, tick clock.Tick, orders *Orders) {
	if !base.Moving {
		l.WriteDelta(w, *r, base.Record)
		return
	}
	age := uint64(tick - base.Tick)
	ticks := float64(age)
	shift := orderShiftAt(age)
	for i := range l.floats {
		f := &l.floats[i]
		v := r.Nums[f.slot]
		predicted := base.Nums[f.slot]
		velocity := base.Velocity[f.slot]
		if velocity != 0 {
			predicted = f.predict(predicted, velocity, ticks)
		}
		switch {
		case f.stepsPerUnit == 0:
			missed := !identical(v, predicted)
			w.Bool(missed)
			if missed {
				f.write(w, v, predicted)
			}
		case velocity == 0:
			w.golomb(zigzag(f.steps(v)-f.steps(predicted)), 0)
		default:
			residual := zigzag(f.steps(v) - f.steps(predicted))
			order := &orders.floats[i]
			order.observe(shift, residual)
			w.golomb(residual, order.at(shift))
		}
	}
	changed := l.differsInDiscrete(r, &base.Record)
	w.Bool(changed)
	if changed {
		writeFields(w, l.discrete, *r, base.Record)
	}
}

// readUpdate applies what WriteUpdate packed to dst, which holds the base's record.
func (l *Layout) readUpdate(r *Reader, dst Record, base *Sample, tick clock.Tick, orders *Orders) {
	if !base.Moving {
		l.ReadDelta(r, dst)
		return
	}
	age := uint64(tick - base.Tick)
	for i := range l.floats {
		f := &l.floats[i]
		predicted := base.Nums[f.slot]
		velocity := base.Velocity[f.slot]
		if velocity != 0 {
			predicted = f.predict(predicted, velocity, float64(age))
		}
		switch {
		case f.stepsPerUnit != 0:
			order := uint(0)
			if velocity != 0 {
				order = orders.floats[i].at(orderShiftAt(age))
			}
			dst.Nums[f.slot] = f.atSteps(r, f.steps(predicted)+unzigzag(r.golomb(order)))
		case r.Bool():
			dst.Nums[f.slot] = f.read(r, predicted)
		default:
			dst.Nums[f.slot] = predicted
		}
	}
	if r.Bool() {
		readFields(r, l.discrete, dst)
	}
}

// predict returns where a float is after some ticks. That can always travel.
func (f *leaf) predict(v, velocity, ticks float64) float64 {
	predicted := v + float64(velocity*ticks)
	switch {
	case f.wraps:
		predicted = wrapAngle(predicted)
	case f.single && f.stepsPerUnit == 0:
		predicted = float64(float32(predicted))
	}
	if !isFinite(predicted) || math.Abs(predicted*f.stepsPerUnit) > MaxSteps {
		return v
	}
	return predicted
}

// differsInDiscrete reports whether two records differ in anything but floats.
func (l *Layout) differsInDiscrete(a, b *Record) bool {
	for i := range l.discrete {
		f := &l.discrete[i]
		if f.blob != nil && a.Blobs[f.slot] != b.Blobs[f.slot] || f.blob == nil && a.Nums[f.slot] != b.Nums[f.slot] {
			return true
		}
	}
	return false
}

const (
	// An order is stated for a sample that is about 2^orderShift ticks old, and rises by one with each doubling of age.
	orderShift = 4
	maxOrder   = 48
	// The best order is about the residuals' mean length, less orderBias and rounded down.
	orderBias = 0.25
	// orderMemory is the share of what has been observed that still counts after each Adapt.
	orderMemory = 0.75
)

// Orders are the orders of the Golomb codes of one kind's floats. They travel with each table, so only the writer has to
// learn them.
type Orders struct {
	floats []floatOrder
}

type floatOrder struct {
	order int
	// size sums the residuals' lengths in bits, allowing for their ages, and count counts them.
	size, count float64
}

// NewOrders returns the orders that suit small residuals.
func NewOrders(l *Layout) *Orders { return &Orders{floats: make([]floatOrder, len(l.floats))} }

// orderShiftAt returns what a sample's age adds to an order.
func orderShiftAt(age uint64) int { return bits.Len64(age) - orderShift }

func (o *floatOrder) at(shift int) uint { return uint(min(max(0, o.order+shift), maxOrder)) }

func (o *floatOrder) observe(shift int, residual uint64) {
	o.size += float64(bits.Len64(residual) - shift)
	o.count++
}

// Adapt chooses the orders anew. The updates of one table must all be written between two calls.
func (o *Orders) Adapt() {
	for i := range o.floats {
		if f := &o.floats[i]; f.count >= 1 {
			f.order = int(min(max(0, f.size/f.count-orderBias), maxOrder))
			f.size *= orderMemory
			f.count *= orderMemory
		}
	}
}

// write packs each order as its difference from the one before. Floats that travel whole have none.
func (o *Orders) write(w *Writer, l *Layout) {
	last := 0
	for i, f := range o.floats {
		if l.floats[i].stepsPerUnit != 0 {
			w.golomb(zigzag(int64(f.order-last)), 0)
			last = f.order
		}
	}
}

func (o *Orders) read(r *Reader, l *Layout) {
	order := int64(0)
	for i := range o.floats {
		if l.floats[i].stepsPerUnit == 0 {
			continue
		}
		order += unzigzag(r.golomb(0))
		if order < 0 || order > maxOrder {
			r.fail("a code of order %d", order)
			return
		}
		o.floats[i].order = int(order)
	}
}
