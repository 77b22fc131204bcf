package cases

import "slices"

var startPoint = vec{1, 2}

func exchanged(p *vec, v vec) vec {
	old := *p
	*p = v
	return old
}

// doubledSum writes only to memory that it has allocated.
func doubledSum(s []float64) float64 {
	var doubled []float64
	for _, x := range s {
		doubled = append(doubled, 2*x)
	}
	sum := &vec{}
	for i := range doubled {
		doubled[i]++
		sum.X += doubled[i]
	}
	return sum.X
}

func SameReadBesideCallThatAllocates() []float64 {
	s := []float64{1, 2}
	p := &vec{3, 4}
	return []float64{doubledSum(s) + s[0] + p.X, slices.Clone(s)[0] + s[1], append(s[:1:1], 5)[1] + s[1]}
}

func SameReadOfWhatNoCallCanChange() []float64 {
	v := vec{3, 4}
	return []float64{exchanged(&v, vec{5, 6}).X + startPoint.X + exchanged(&v, vec{7, 8}).X}
}

func SameRangeOverOwnSliceCopiesElements() (out []float64) {
	own := []vec{{1, 2}, {3, 4}}
	for i, v := range own {
		own[i].X = 9
		out = append(out, v.X)
	}
	for _, v := range own {
		clear(own)
		out = append(out, v.Y)
	}
	return out
}

func overwriteEither(s []float64, useGiven bool) float64 {
	target := make([]float64, 1)
	if useGiven {
		target = s
	}
	target[0] = 9
	return 0
}

func RefusedWriteThroughReassignedSlice() float64 {
	s := []float64{1}
	return s[0] + overwriteEither(s, true) // RefusedWriteThroughReassignedSlice: Go leaves open
}

func replaceEntry(m map[int]vec) float64 {
	m[0] = vec{5, 6}
	return 0
}

func RefusedFieldOfEntryBesideCall() float64 {
	m := map[int]vec{0: {1, 2}}
	return m[0].X + replaceEntry(m) // RefusedFieldOfEntryBesideCall: Go leaves open
}

func backwardSum(s []uint16) (sum uint16) {
	for _, n := range slices.Backward(s) {
		sum += n
	}
	return sum
}

func SameReadBesideCallThatRangesOverFunction() uint16 { return raisedSum([]uint16{1, 2}) }

func raisedSum(s []uint16) uint16 {
	for i, n := range slices.Backward(s) {
		s[i] = n + 4
	}
	return backwardSum(s) + s[0]
}

type particle struct{ position, velocity vec }

func (p *particle) accelerate() float64 {
	p.velocity.X++
	return p.velocity.X
}

func (p *particle) reset() float64 {
	*p = particle{}
	return 1
}

func SameReadBesideCallThatChangesAnotherField() float64 {
	p := &particle{}
	p.position.X += p.accelerate()
	p.position = p.position.plus(vec{p.accelerate(), 1})
	return p.position.X
}

func RefusedReadOfTheFieldThatChanges() vec {
	p := &particle{}
	return p.velocity.plus(vec{p.accelerate(), 1}) // RefusedReadOfTheFieldThatChanges: leaves open
}

func RefusedReadThroughPointerToTheField() float64 {
	p := &particle{}
	v := &p.velocity
	return v.X + p.accelerate() // RefusedReadThroughPointerToTheField: leaves open
}

func RefusedReadThroughFieldThatPoints() float64 {
	p := &particle{}
	view := &struct{ of *vec }{&p.velocity}
	return view.of.X + p.accelerate() // RefusedReadThroughFieldThatPoints: leaves open
}

func RefusedReadBesideWriteThroughPointer() float64 {
	p := &particle{}
	return p.position.X + p.position.move() // RefusedReadBesideWriteThroughPointer: leaves open
}

func RefusedReadBesideWriteOfTheWhole() float64 {
	p := &particle{}
	return p.position.X + p.reset() // RefusedReadBesideWriteOfTheWhole: leaves open
}

func (v *vec) doubled() *vec {
	v.scale(2)
	return v
}

func SameReadOfACallsResult() float64 {
	v := &vec{1, 2}
	x := v.doubled().doubled().X
	return x + (*v.doubled()).Y
}

func RefusedReadOfAResultBesideALaterCall() float64 {
	v := &vec{1, 2}
	return v.doubled().X + v.doubled().Y // RefusedReadOfAResultBesideALaterCall: leaves open
}
