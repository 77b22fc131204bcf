package savecodec

import (
	"errors"
	"fmt"
	"slices"
)

// The reasons for which a sound save does not load.
var (
	// ErrChangedType reports a saved field that the game's struct can no longer hold.
	ErrChangedType = errors.New("changed type")
	// ErrCannotCarry reports saved data that the game does not declare, and that could not be written back rightly.
	ErrCannotCarry = errors.New("undeclared data cannot be carried")
	// ErrAmbiguous reports a save that could be loaded in two ways.
	ErrAmbiguous = errors.New("ambiguous save")
)

// A plan reads values of a saved shape into a Go type. It is made once for each section.
type plan struct {
	from      *shape
	to        *node // nil if the value is skipped
	key, elem *plan
	fields    []plan // in saved order

	// The rest concerns a field of a struct.
	name   string // the game's, or the saved one if the value is skipped
	offset uintptr
	// refusal ends the load if a skipped value is not zero, or if a value that is read differs from a migration's.
	refusal error
	// fallback reads a skipped value into the field that once had its name, if that is still zero.
	fallback *plan
	// carries says that some of the value is not declared, and is to be carried.
	carries bool
}

// A container says what sort of collection a value lies in. Where they are nested, the greater constant counts.
type container int

const (
	inNothing container = iota
	// An entry of a map is known by its key, so undeclared data can follow it.
	inMap
	// An element of an array or slice may move, as may an entry of a map that a migration reads. Undeclared data
	// cannot follow it, since nothing shows where it went.
	inList
)

// A planner plans the loading of one saved struct into one stage, and notes how well the two fit.
type planner struct {
	stage *stage
	// migrated is the stage whose migration has filled the struct already, or nil.
	migrated *stage
	// noHistory says that the section has no history.
	noHistory bool
	// consumed has the saved fields that are loaded or dropped whole, by this stage or an earlier one.
	consumed map[*shape]bool

	matched     map[*shape]bool // the saved fields that the stage declares
	missing     map[string]bool // the paths of its fields that were not saved
	inexact     bool            // a field is added, left over or widened
	isNewer     bool            // the stage has renamed or dropped a saved field
	failedField *shape          // the saved field that made planning fail
}

func (pl *planner) run(saved *shape) (*plan, error) {
	pl.matched = map[*shape]bool{}
	pl.missing = map[string]bool{}
	return pl.plan(saved, pl.stage.root, "", inNothing)
}

// describe names a field for an error.
func (pl *planner) describe(path string) string { return pl.stage.String() + path }

func (pl *planner) plan(from *shape, to *node, path string, in container) (p *plan, err error) {
	same := from.code == to.code && from.length == uint64(to.length)
	if !same && !widens(from, to) {
		return nil, fmt.Errorf("%w: %s was saved as %v and is now %v; change it back, or give a migration",
			ErrChangedType, pl.describe(path), from, to.typ)
	}
	pl.inexact = pl.inexact || !same
	p = &plan{from: from, to: to}
	if from.code == codeStruct {
		return p, pl.planFields(p, path, in)
	}
	if from.key != nil {
		p.key, err = pl.plan(from.key, to.key, path+"[key]", in)
		if err != nil {
			return nil, err
		}
	}
	if from.elem != nil {
		inner := inList
		if from.code == codeMap && pl.stage.isCurrent() {
			inner = max(in, inMap)
		}
		p.elem, err = pl.plan(from.elem, to.elem, path+"[]", inner)
		if err != nil {
			return nil, err
		}
		p.carries = p.elem.carries
	}
	return p, nil
}

// widens reports whether every value of one type is also a value of another.
func widens(from *shape, to *node) bool {
	f, t := from.code, to.code
	switch {
	case f.signed():
		return t.signed() && t.bits() > f.bits()
	case f.unsigned():
		return (t.signed() || t.unsigned()) && t.bits() > f.bits()
	case f == codeArray:
		return t == codeSlice || t == codeArray && uint64(to.length) > from.length
	}
	return f == codeFloat32 && t == codeFloat64
}

func (pl *planner) planFields(p *plan, path string, in container) error {
	matches, err := pl.matchFields(p.from, p.to, path)
	if err != nil {
		return err
	}
	p.fields = make([]plan, len(p.from.fields))
	filled := make([]bool, len(p.to.fields))
	for i, saved := range p.from.fields {
		m := matches[i]
		pl.inexact = pl.inexact || m.reason != byName
		switch {
		case pl.consumed[saved.shape]:
			p.fields[i] = plan{from: saved.shape}
		case m.reason == byName || m.reason == byLaterName:
			filled[m.declaration] = true
			pl.isNewer = pl.isNewer || m.reason == byName && saved.name != p.to.fields[m.declaration].name
			p.fields[i], err = pl.planDeclared(saved.shape, &p.to.fields[m.declaration], path, in)
			if err != nil {
				return err
			}
		case slices.Contains(p.to.dropped, saved.name):
			pl.isNewer = true
			saved.shape.addAll(pl.consumed)
			p.fields[i] = plan{from: saved.shape}
		default:
			p.fields[i] = pl.planUndeclared(saved, path, in)
			if m.reason == asFallback && in == inNothing && !pl.noHistory {
				p.fields[i].fallback = pl.fallback(saved.shape, &p.to.fields[m.declaration])
			}
		}
		p.carries = p.carries || p.fields[i].carries
	}
	for i, f := range p.to.fields {
		if !filled[i] && !(pl.noHistory && f.serverOnly) {
			pl.missing[path+"."+f.name] = true
			pl.inexact = true
		}
	}
	return nil
}

func (pl *planner) matchFields(from *shape, to *node, path string) ([]match, error) {
	saved, declared := make([]nameHistory, len(from.fields)), make([]nameHistory, len(to.fields))
	for i, f := range from.fields {
		saved[i].name = f.name
		// An old struct is older than any renaming that it does not know of.
		if pl.stage.isCurrent() && !pl.consumed[f.shape] && !slices.Contains(to.dropped, f.name) {
			saved[i].was = f.was
		}
	}
	for i, f := range to.fields {
		declared[i] = nameHistory{name: f.name, was: f.was}
	}
	matches, err := matchNames(saved, declared)
	if err != nil {
		return nil, fmt.Errorf("%w: in %s, %v", ErrAmbiguous, pl.describe(path), err)
	}
	return matches, nil
}

// planDeclared plans a saved field that the stage declares.
func (pl *planner) planDeclared(saved *shape, f *field, path string, in container) (plan, error) {
	path += "." + f.name
	p, err := pl.plan(saved, f.node, path, in)
	if err != nil {
		if pl.failedField == nil {
			pl.failedField = saved
		}
		return plan{}, err
	}
	p.name = f.name
	p.offset = f.offset
	if pl.migrated != nil && in == inNothing && saved.code != codeStruct {
		p.refusal = fmt.Errorf("%w: %s is in the save, and the migration from %v sets it to something else; "+
			"add the field to the migration's old struct", ErrAmbiguous, pl.describe(path), pl.migrated)
	}
	pl.matched[saved] = true
	pl.consumed[saved] = !p.carries
	return *p, nil
}

// planUndeclared plans a saved field that the stage does not declare.
func (pl *planner) planUndeclared(saved savedField, path string, in container) plan {
	p := plan{from: saved.shape, name: saved.name, carries: in != inList}
	if in == inList {
		p.refusal = &uncarriableError{owner: pl.stage, path: path, name: saved.name}
	}
	return p
}

// fallback returns the plan that reads all of a saved value into a field, or nil if there is none.
func (pl *planner) fallback(saved *shape, f *field) *plan {
	scratch := planner{stage: pl.stage, consumed: map[*shape]bool{}, matched: map[*shape]bool{}, missing: map[string]bool{}}
	p, err := scratch.plan(saved, f.node, "", inNothing)
	hasParts := saved.code == codeStruct || saved.elem != nil
	if err != nil || hasParts && scratch.inexact {
		return nil
	}
	p.offset = f.offset
	return p
}

// An uncarriableError reports an undeclared field in elements that may move. One is made for each such field, and is
// returned only if the field has a value, so its text is formatted on demand.
type uncarriableError struct {
	owner      *stage
	path, name string
}

func (e *uncarriableError) Unwrap() error { return ErrCannotCarry }

func (e *uncarriableError) Error() string {
	return fmt.Sprintf("%v: %v%s.%s is in the save, in elements that the game may move; declare the field again, "+
		`rename it with tactus:"was=%[4]s", or give it up with tactus:"dropped=%[4]s"`, ErrCannotCarry, e.owner, e.path, e.name)
}
