package state

// maxOwedPresses bounds the presses of one field that wait for a tick.
const maxOwedPresses = 8

// Presses sees to it that each press of a player's inputs reaches a step, when the inputs come late and several fall on
// one tick. While they come one a tick, it changes nothing.
type Presses struct {
	layout *Layout
	// taken is the last input taken in, and applied the last one that a step was given.
	taken, applied Record
	// pressed is the last input in which a field went down.
	pressed Record
	owed    []int // by slot
}

// NewPresses returns one for inputs of a layout.
func NewPresses(l *Layout) *Presses {
	return &Presses{layout: l, taken: l.NewRecord(), applied: l.NewRecord(), pressed: l.NewRecord(), owed: make([]int, l.nums)}
}

// Take notes the player's next input.
func (p *Presses) Take(input Record) {
	for i := range p.layout.leaves {
		f := &p.layout.leaves[i]
		if f.press && input.Nums[f.slot] > p.taken.Nums[f.slot] {
			p.owed[f.slot] = min(p.owed[f.slot]+1, maxOwedPresses)
			p.pressed.Set(input)
		}
	}
	p.taken.Set(input)
}

// Apply adds a press that is owed to the input of a tick, with the hold fields of its moment. A field that was down in
// the tick before goes up for one first, so that the step sees a new press.
func (p *Presses) Apply(input Record) {
	pressed := false
	for i := range p.layout.leaves {
		f := &p.layout.leaves[i]
		switch {
		case !f.press || p.owed[f.slot] == 0:
		case p.applied.Nums[f.slot] != 0:
			input.Nums[f.slot] = 0
		default:
			input.Nums[f.slot] = 1
			p.owed[f.slot]--
			pressed = true
		}
	}
	for i := range p.layout.leaves {
		if f := &p.layout.leaves[i]; pressed && f.hold {
			f.copy(input, p.pressed)
		}
	}
	p.applied.Set(input)
}

// Reset forgets what is owed, and goes on from an input that a step has been given.
func (p *Presses) Reset(applied Record) {
	clear(p.owed)
	p.taken.Set(applied)
	p.applied.Set(applied)
}
