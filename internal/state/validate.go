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
	return t.validateAt(path, 1)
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
	if err := t.fault(); err != nil {
		return fmt.Errorf("field %s: %w", path, err)
	}
	return nil
}

// fault checks t itself, once its parts are known to be sound.
func (t *Type) fault() error {
	bounded := t.Kind == String || t.Kind == Array || t.Kind == Slice || t.Kind == Map
	switch {
	case !bounded && !slices.Contains([]string{Bool, Int, Float, Struct}, t.Kind):
		return fmt.Errorf("unknown kind %q", t.Kind)
	case bounded && (t.Len < 1 || t.Len > MaxLen):
		return fmt.Errorf("the length must be 1 to %d", MaxLen)
	case t.Step != 0 && !(t.Step >= 1e-12 && t.Step <= 1e12):
		return errors.New("the step must be 1e-12 to 1e12")
	case t.Range != nil && t.Range[0] > t.Range[1]:
		return errors.New("min is above max")
	case t.Kind == Map && t.Key.Kind != String && (t.Key.Kind != Int || t.Key.Step != 0):
		return errors.New("a map's keys must be strings or integers")
	case (t.Kind == Slice || t.Kind == Array) && t.Elem.leaves() == 0:
		return errors.New("its elements have no exported fields")
	case t.leaves() > MaxFields:
		return fmt.Errorf("more than %d fields: use a slice", MaxFields)
	}
	for _, f := range t.Fields {
		if f.Name == "__proto__" || t.field(f.Name) != f {
			return fmt.Errorf("the name %q is taken", f.Name)
		}
		if v := t.field(f.Velocity); f.Velocity != "" && (v == nil || v.leaves() != f.leaves() || !v.all(Float)) {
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
func (t *Type) leaves() int {
	switch t.Kind {
	case Array:
		return t.Len * t.Elem.leaves()
	case Struct:
		n := 0
		for _, f := range t.Fields {
			n += f.leaves()
		}
		return n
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
