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

// A container is the strictest of the collections that a value lies in.
type container int

const (
	inNothing container = iota
	// An entry of a map is known by its key, so undeclared data can follow it.
	inMap
	// An element of an array or slice may move, as may an entry of a map that a migration reads. Nothing shows where to.
	inList
)

// A planner plans the loading of one saved struct into one stage, and notes how well the two fit.
type planner struct {
	stage *stage
	// migrated is the stage whose migration has filled the struct already, or nil.
	migrated *stage
	// undated says that the section has no history.
	undated bool
	// done has the saved fields that are loaded or dropped whole, by this stage or an earlier one.
	done map[*shape]bool

	taken   map[*shape]bool // the saved fields that the stage declares
	missing map[string]bool // the paths of its fields that were not saved
	inexact bool            // a field is added, left over or widened
	misfit  *shape          // the saved field that made planning fail
}

func (pl *planner) run(saved *shape) (*plan, error) {
	pl.taken = map[*shape]bool{}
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
		pl.inexact = pl.inexact || m.how != byName
		switch {
		case pl.done[saved.shape]:
			p.fields[i] = plan{from: saved.shape}
		case m.how == byName || m.how == byLaterName:
			filled[m.taker] = true
			p.fields[i], err = pl.take(saved.shape, &p.to.fields[m.taker], path, in)
			if err != nil {
				return err
			}
		case slices.Contains(p.to.dropped, saved.name):
			pl.drop(saved.shape)
			p.fields[i] = plan{from: saved.shape}
		default:
			p.fields[i] = pl.leave(saved, path, in)
			if m.how == asFallback && in == inNothing && !pl.undated {
				p.fields[i].fallback = pl.fallback(saved.shape, &p.to.fields[m.taker])
			}
		}
		p.carries = p.carries || p.fields[i].carries
	}
	for i, f := range p.to.fields {
		if !filled[i] && !(pl.undated && f.serverOnly) {
			pl.missing[path+"."+f.name] = true
			pl.inexact = true
		}
	}
	return nil
}

func (pl *planner) matchFields(from *shape, to *node, path string) ([]match, error) {
	saved, declared := make([]naming, len(from.fields)), make([]naming, len(to.fields))
	for i, f := range from.fields {
		saved[i].name = f.name
		// An old struct is older than any renaming that it does not know of.
		if pl.stage.isCurrent() && !pl.done[f.shape] && !slices.Contains(to.dropped, f.name) {
			saved[i].was = f.was
		}
	}
	for i, f := range to.fields {
		declared[i] = naming{name: f.name, was: f.was}
	}
	matches, err := matchNames(saved, declared)
	if err != nil {
		return nil, fmt.Errorf("%w: in %s, %v", ErrAmbiguous, pl.describe(path), err)
	}
	return matches, nil
}

// take plans a saved field that the stage declares.
func (pl *planner) take(saved *shape, f *field, path string, in container) (plan, error) {
	path += "." + f.name
	p, err := pl.plan(saved, f.node, path, in)
	if err != nil {
		if pl.misfit == nil {
			pl.misfit = saved
		}
		return plan{}, err
	}
	p.name = f.name
	p.offset = f.offset
	if pl.migrated != nil && in == inNothing && saved.code != codeStruct {
		p.refusal = fmt.Errorf("%w: %s is in the save, and the migration from %v sets it to something else; "+
			"add the field to the migration's old struct", ErrAmbiguous, pl.describe(path), pl.migrated)
	}
	pl.taken[saved] = true
	pl.done[saved] = !p.carries
	return *p, nil
}

// leave plans a saved field that the stage does not declare.
func (pl *planner) leave(saved savedField, path string, in container) plan {
	p := plan{from: saved.shape, name: saved.name, carries: in != inList}
	if in == inList {
		p.refusal = &strandedError{owner: pl.stage, path: path, name: saved.name}
	}
	return p
}

// fallback returns the plan that reads all of a saved value into a field, or nil if there is none.
func (pl *planner) fallback(saved *shape, f *field) *plan {
	trial := planner{stage: pl.stage, done: map[*shape]bool{}, taken: map[*shape]bool{}, missing: map[string]bool{}}
	p, err := trial.plan(saved, f.node, "", inNothing)
	hasParts := saved.code == codeStruct || saved.elem != nil
	if err != nil || hasParts && trial.inexact {
		return nil
	}
	p.offset = f.offset
	return p
}

func (pl *planner) drop(s *shape) {
	if s == nil {
		return
	}
	pl.done[s] = true
	pl.drop(s.elem)
	for _, f := range s.fields {
		pl.drop(f.shape)
	}
}

// A strandedError is about an undeclared field of elements that may move. Most are never needed, so its text is put
// together late.
type strandedError struct {
	owner      *stage
	path, name string
}

func (e *strandedError) Unwrap() error { return ErrCannotCarry }

func (e *strandedError) Error() string {
	return fmt.Sprintf("%v: %v%s.%s is in the save, in elements that the game may move; declare the field again, "+
		`rename it with tactus:"was=%[4]s", or give it up with tactus:"dropped=%[4]s"`, ErrCannotCarry, e.owner, e.path, e.name)
}
