package state

import (
	"cmp"
	"fmt"
	"slices"
)

// A Form is one of the ways in which a struct is held as a record.
type Form int

// The forms.
const (
	// Viewed is what everyone sees of an entity: quantised, and with its owner fields left at zero.
	Viewed Form = iota
	// Exact is what an entity's owner gets, and everyone of a shared state: every field, at full precision.
	Exact
	// MemberViewed and MemberExact replace those two for the members of a world step. They differ only in the owner
	// fields, since every client starts the step from them. Floats that have a step are on a far finer grid.
	MemberViewed
	MemberExact
	// Input is quantised, and held inside each field's range.
	Input
	// Relayed is an input as other players get it, without its owner fields.
	Relayed
)

var forms = [...]struct {
	precision precision
	public    bool // it leaves out the owner fields
	marks     int
}{
	Viewed:       {declared, true, 1},
	Exact:        {whole, false, markCount},
	MemberViewed: {gridded, true, 1},
	MemberExact:  {gridded, false, markCount},
	Input:        {declared, false, 0},
	Relayed:      {declared, true, 0},
}

// Marks are integers that the engine keeps after an entity's own fields. A viewed record has only the first.
const (
	MarkTeleports = iota // counts teleports
	MarkControl          // one more than the index of the input that steps the entity, or zero
	markCount
)

// A Layout spreads a struct's nested fields and arrays out into a flat record. All forms of one struct put a field
// in the same slot.
type Layout struct {
	leaves      []leaf // in wire order
	blended     []leaf // those that are interpolated
	floats      []leaf // those that are coded against a prediction
	discrete    []leaf // all the others
	gridded     []leaf // those that Snap rounds
	measured    []int  // the slots that Distance adds up
	nums, blobs int    // how many slots of each sort a record has
	firstMark   int    // the slot of the first mark, which counts teleports
	axes        [2]int // the slots of the position's x and y, or -1
	axesBlend   bool   // the position is interpolated
	zero        Record
}

// A leaf is one field of the flattened struct. It is a number, or a blob: a string as it is, or a slice or map in the
// form that its shape gives.
type leaf struct {
	number
	blob               *shape  // nil for a number
	slot               int     // its index in a record's Nums or Blobs
	offset             uintptr // in the Go struct
	path               string  // its name in errors
	blend              string
	velocity           int      // the slot of its declared velocity, or -1
	step               float64  // as declared, even in a form that is not quantised
	entity             bool     // it refers to an entity
	float              bool     // as declared
	fade               *float64 // of an input, or nil
	patched            bool     // it is a slice or map whose changes travel as patches
	mark               bool
	owner, press, hold bool
}

// NewLayout lays out a validated struct.
func NewLayout(t *Type, form Form) *Layout {
	l := &Layout{axes: [2]int{-1, -1}}
	l.flatten(t, form, leaf{velocity: -1})
	l.firstMark = l.nums
	for range forms[form].marks {
		l.leaves = append(l.leaves, leaf{number: number{stepsPerUnit: 1}, slot: l.nums, mark: true})
		l.nums++
	}
	if forms[form].public {
		l.leaves = slices.DeleteFunc(l.leaves, func(f leaf) bool { return f.owner })
	}
	for _, f := range l.leaves {
		if f.blend != "" {
			l.blended = append(l.blended, f)
		}
		if f.float {
			l.floats = append(l.floats, f)
		} else {
			l.discrete = append(l.discrete, f)
		}
		if f.truncates {
			l.gridded = append(l.gridded, f)
		}
	}
	for _, f := range l.blended {
		if l.isMeasured(&f) {
			l.measured = append(l.measured, f.slot)
		}
	}
	l.zero = l.NewRecord()
	return l
}

// flatten adds the leaves of t. The leaf at has what they inherit from the fields around them.
func (l *Layout) flatten(t *Type, form Form, at leaf) {
	at.owner = at.owner || t.Owner
	at.press = at.press || t.Press
	at.hold = at.hold || t.Hold
	at.fade = cmp.Or(t.Fade, at.fade)
	switch t.Kind {
	case Struct:
		l.flattenFields(t, form, at)
	case Array:
		for i := range t.Len {
			element := at
			element.path = fmt.Sprintf("%s[%d]", at.path, i)
			if t.goType != nil {
				element.offset += uintptr(i) * t.Elem.goType.Size()
			}
			l.flatten(t.Elem, form, element)
		}
	case String, Slice, Map:
		// What lies inside a slice or map is never on a grid.
		isInput := form == Input || form == Relayed
		at.blob = newShape(newCodec(t, min(forms[form].precision, whole), isInput))
		// An input is never patched, so that a few bytes from a player cannot make the server copy a long slice.
		at.patched = t.Kind != String && !isInput
		at.slot = l.blobs
		l.leaves = append(l.leaves, at)
		l.blobs++
	default:
		at.number = numberOf(t, forms[form].precision)
		at.slot = l.nums
		at.blend = t.Blend
		at.step = t.Step
		at.entity = t.Unit == EntityUnit
		at.float = t.Kind == Float
		if i := slices.Index([]string{"x", "y"}, t.Axis); i >= 0 && !at.owner {
			l.axes[i] = at.slot
			l.axesBlend = at.blend == Lerp
		}
		l.leaves = append(l.leaves, at)
		l.nums++
	}
}

func (l *Layout) flattenFields(t *Type, form Form, at leaf) {
	first := map[*Type]int{}
	for _, f := range t.Fields {
		first[f] = len(l.leaves)
		field := at
		field.offset += f.offset
		field.path = cmp.Or(at.path, f.label())
		if at.path != "" {
			field.path += "." + f.label()
		}
		l.flatten(f, form, field)
	}
	for _, f := range t.Fields {
		if f.Velocity == "" {
			continue
		}
		for i := range f.leaves() {
			l.leaves[first[f]+i].velocity = l.leaves[first[t.field(f.Velocity)]+i].slot
		}
	}
}

// Axes returns how many of the two axes of a position the struct declares.
func (l *Layout) Axes() int {
	declared := 0
	for _, slot := range l.axes {
		if slot >= 0 {
			declared++
		}
	}
	return declared
}

// HasAxes reports whether it declares both.
func (l *Layout) HasAxes() bool { return l.axes[0] >= 0 && l.axes[1] >= 0 }

// Position returns the fields of r that are marked as axes.
func (l *Layout) Position(r Record) (x, y float64) { return r.Nums[l.axes[0]], r.Nums[l.axes[1]] }

// Mark returns one of r's marks.
func (l *Layout) Mark(r Record, mark int) uint64 { return uint64(r.Nums[l.firstMark+mark]) }

// SetMark sets one of r's marks.
func (l *Layout) SetMark(r Record, mark int, v uint64) { r.Nums[l.firstMark+mark] = float64(v) }

// Zero returns the record of a zero struct. It must not be written to.
func (l *Layout) Zero() Record { return l.zero }

// NewRecord returns a zero record.
func (l *Layout) NewRecord() Record {
	return Record{Nums: make([]float64, l.nums), Blobs: make([]string, l.blobs)}
}
