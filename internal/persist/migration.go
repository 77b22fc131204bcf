package persist

import (
	"fmt"
	"reflect"
	"slices"
	"unsafe"
)

// A Migration loads a struct as it used to be, and converts it.
//
// It is used if the save has exactly the old struct's fields and not exactly the current one's. Failing that, if a
// field has changed type, the first migration is used that fits the save and takes that field.
type Migration struct {
	from, to reflect.Type
	old      *node
	convert  func(dst unsafe.Pointer, read func(old unsafe.Pointer) bool)
}

// Migrate returns the migration from Old to New, for [Declare].
func Migrate[Old, New any](convert func(Old) New) Migration {
	return Migration{
		from: reflect.TypeFor[Old](),
		to:   reflect.TypeFor[New](),
		convert: func(dst unsafe.Pointer, read func(unsafe.Pointer) bool) {
			if old := new(Old); read(unsafe.Pointer(old)) {
				*(*New)(dst) = convert(*old)
			}
		},
	}
}

// A rowReader fills the zero struct at dst.
type rowReader func(r *reader, dst unsafe.Pointer)

// rowReader chooses how to load rows of a saved shape. An exact match comes first because a struct whose fields were
// all replaced still fits, as zeros.
func (t *Type) rowReader(saved *shape) (rowReader, error) {
	var (
		pl   planner
		best rowReader
	)
	current, err := pl.plan(saved, t.root, t.root.typ.String())
	if err == nil {
		if best = current.read; !pl.inexact {
			return best, nil
		}
	}
	changed := pl.misfit
	for _, m := range t.migrations {
		pl = planner{}
		old, misfit := pl.plan(saved, m.old, "")
		switch {
		case misfit != nil:
		case !pl.inexact:
			return m.rowReader(old), nil
		case best == nil && !slices.ContainsFunc(pl.dropped, func(s *shape) bool { return s.contains(changed) }):
			best = m.rowReader(old)
		}
	}
	if best == nil {
		return nil, err
	}
	return best, nil
}

func (m Migration) rowReader(old *plan) rowReader {
	return func(r *reader, dst unsafe.Pointer) {
		defer func() {
			if cause := recover(); cause != nil {
				r.stop(fmt.Errorf("the migration from %v panicked: %v", m.from, cause))
			}
		}()
		m.convert(dst, func(p unsafe.Pointer) bool {
			old.read(r, p)
			return r.err == nil
		})
	}
}
