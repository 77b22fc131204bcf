package state

import (
	"errors"
	"fmt"
	"slices"
)

// validate checks what packing relies on, in our own types and in a peer's alike.
func (t *Type) validate(path string) error {
	if t == nil || t.Kind != Struct {
		return fmt.Errorf("%s is not a struct", path)
	}
	if err := t.validateAt(path, 1); err != nil {
		return err
	}
	return t.validateQuats(path)
}

// validateQuats checks that quaternions come whole, since blending takes four slots at a time.
func (t *Type) validateQuats(path string) error {
	switch {
	case t.leaves() == 4 && t.isQuat():
	case t.Kind == Array:
		return t.Elem.validateQuats(path)
	case t.Kind == Struct:
		for _, f := range t.Fields {
			if err := f.validateQuats(path + "." + f.label()); err != nil {
				return err
			}
		}
	case t.Blend == Quat:
		return fmt.Errorf("field %s: the four floats of a quaternion must share their blend and their owner", path)
	}
	return nil
}

// isQuat reports whether every leaf of t is part of a quaternion, and none is marked owner by itself.
func (t *Type) isQuat() bool {
	switch t.Kind {
	case Array:
		return !t.Elem.Owner && t.Elem.isQuat()
	case Struct:
		return !slices.ContainsFunc(t.Fields, func(f *Type) bool { return f.Owner || !f.isQuat() })
	}
	return t.Kind == Float && t.Blend == Quat
}

func (t *Type) validateAt(path string, depth int) error {
	if t == nil || depth > MaxDepth {
		return fmt.Errorf("field %s: missing, or nested more than %d deep", path, MaxDepth)
	}
	for _, f := range t.Fields {
		name := ""
		if f != nil {
			name = f.label()
		}
		if err := f.validateAt(path+"."+name, depth+1); err != nil {
			return err
		}
	}
	if t.Kind == Array || t.Kind == Slice || t.Kind == Map {
		if err := t.Elem.validateAt(path, depth+1); err != nil {
			return err
		}
	}
	if t.Kind == Map {
		if err := t.Key.validateAt(path, depth+1); err != nil {
			return err
		}
	}
	if err := t.validateSelf(); err != nil {
		return fmt.Errorf("field %s: %w", path, err)
	}
	return nil
}

// validateSelf checks t itself, once its parts are known to be sound.
func (t *Type) validateSelf() error {
	bounded := t.Kind == String || t.Kind == Array || t.Kind == Slice || t.Kind == Map
	switch n := numberOf(t, declared); {
	case !bounded && !slices.Contains([]string{Bool, Int, Float, Struct}, t.Kind):
		return fmt.Errorf("unknown kind %q", t.Kind)
	case bounded && (t.Len < 1 || t.Len > MaxLen):
		return fmt.Errorf("the length must be 1 to %d", MaxLen)
	case t.Step != 0 && !(t.Step >= 1e-12 && t.Step <= 1e12):
		return errors.New("the step must be 1e-12 to 1e12")
	case t.Fade != nil && *t.Fade < 0:
		return errors.New("fade must not be negative")
	case t.Range != nil && t.Range[0] > t.Range[1]:
		return errors.New("min is above max")
	case n.low > n.high:
		return errors.New("no step lies between min and max")
	case t.Kind == Map && t.Key.Kind != String && (t.Key.Kind != Int || t.Key.Step != 0):
		return errors.New("a map's keys must be strings or integers")
	case (t.Kind == Slice || t.Kind == Array) && t.Elem.leaves() == 0:
		return errors.New("its elements have no exported fields")
	case len(t.Fields) > MaxFields || t.size() > MaxFields:
		return fmt.Errorf("more than %d fields: use a slice", MaxFields)
	}
	for _, f := range t.Fields {
		if f.Name == "__proto__" || t.field(f.Name) != f {
			return fmt.Errorf("the name %q of %s is taken", f.Name, f.label())
		}
		if f.Velocity == "" {
			continue
		}
		if v := t.field(f.Velocity); v == nil || v.leaves() != f.leaves() || !v.all(Float) {
			return fmt.Errorf("the velocity of %s must be floats of the same shape", f.label())
		}
	}
	return nil
}

// label is the name that the reader of an error knows the field by.
func (t *Type) label() string {
	if t.goName != "" {
		return t.goName
	}
	return t.Name
}

// leaves counts the fields that a record of t has.
func (t *Type) leaves() int { return t.count(0) }

// size is like leaves, but counts empty structs too, which take no room in a record and yet take time to lay out.
func (t *Type) size() int { return t.count(1) }

// count returns the number of leaves, where a struct that has none counts as empty.
func (t *Type) count(empty int) int {
	switch t.Kind {
	case Array:
		return t.Len * t.Elem.count(empty)
	case Struct:
		n := 0
		for _, f := range t.Fields {
			n += f.count(empty)
		}
		return max(n, empty)
	}
	return 1
}

// all reports whether every leaf of t is of one kind.
func (t *Type) all(kind string) bool {
	if t.Kind == Array {
		return t.Elem.all(kind)
	}
	if t.Kind == Struct {
		return !slices.ContainsFunc(t.Fields, func(f *Type) bool { return !f.all(kind) })
	}
	return t.Kind == kind
}

// has reports whether t is, or anywhere holds, one of these kinds.
func (t *Type) has(kinds ...string) bool {
	return slices.Contains(kinds, t.Kind) || t.Elem != nil && t.Elem.has(kinds...) ||
		slices.ContainsFunc(t.Fields, func(f *Type) bool { return f.has(kinds...) })
}
