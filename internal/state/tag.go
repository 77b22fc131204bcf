package state

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// A tag holds the options of one field's `tactus:"..."`.
type tag struct {
	blend              string
	step               float64
	min, max           *float64
	fade               *float64 // milliseconds
	len                int
	name, vel, axis    string
	owner, press, hold bool
}

const knownOptions = "lerp, angle, quat, step=, vel=, axis=, min=, max=, len=, name=, owner, press, hold, fade=, transient, was=, dropped="

// travels reports whether a field goes to clients. One that stays on the server takes only the options of saves.
func travels(field reflect.StructField, text string) (bool, error) {
	var keys []string
	for option := range strings.SplitSeq(text, ",") {
		key, _, _ := strings.Cut(option, "=")
		keys = append(keys, strings.ToLower(strings.TrimSpace(key)))
	}
	embedded := field.Anonymous && field.Type.Kind() == reflect.Struct
	if (field.IsExported() || embedded) && !slices.Contains(keys, "-") {
		return true, nil
	}
	for _, key := range keys {
		if !slices.Contains([]string{"", "-", "transient", "was", "dropped"}, key) {
			return false, fmt.Errorf(`has the tag option %q, but is not exported or is tagged "-", so it does not travel`, key)
		}
	}
	return false, nil
}

func parseTag(text string) (tag, error) {
	var t tag
	for option := range strings.SplitSeq(text, ",") {
		key, value, _ := strings.Cut(option, "=")
		if err := t.set(strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)); err != nil {
			return t, fmt.Errorf("tag option %q: %w", option, err)
		}
	}
	return t, nil
}

func (t *tag) set(key, value string) error {
	number, err := strconv.ParseFloat(value, 64)
	switch key {
	case "step", "min", "max", "len":
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return errors.New("needs a number")
		}
	case "name", "vel", "axis", "fade", "was", "dropped":
		if value == "" {
			return errors.New("needs a value")
		}
	case "", Lerp, Angle, Quat, "owner", "press", "hold", "transient":
		if value != "" {
			return errors.New("takes no value")
		}
	default:
		return errors.New("unknown; the options are " + knownOptions)
	}
	switch key {
	case Lerp, Angle, Quat:
		if t.blend != "" {
			return fmt.Errorf("conflicts with %s", t.blend)
		}
		t.blend = key
	case "step":
		t.step = number
		if number <= 0 {
			return errors.New("must be above zero")
		}
	case "len":
		t.len = int(min(number, MaxLen+1))
		if number < 1 || number != math.Floor(number) {
			return errors.New("must be a whole number above zero")
		}
	case "fade":
		d, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(value, " ", "")))
		if err != nil || d < 0 {
			return errors.New("needs a duration, such as 150ms")
		}
		t.fade = new(float64(d) / float64(time.Millisecond))
	case "min":
		t.min = &number
	case "max":
		t.max = &number
	case "name":
		t.name = value
	case "vel":
		t.vel = value
	case "axis":
		t.axis = strings.ToLower(value)
	case "owner":
		t.owner = true
	case "press":
		t.press = true
	case "hold":
		t.hold = true
	}
	return nil
}

// inherit fills in what a tag on an enclosing struct or array says about its numbers.
func (t tag) inherit(outer tag) tag {
	t.blend = cmp.Or(t.blend, outer.blend)
	t.step = cmp.Or(t.step, outer.step)
	t.min = cmp.Or(t.min, outer.min)
	t.max = cmp.Or(t.max, outer.max)
	return t
}

// apply checks that the options written on a field suit its type and place, and records those that belong to the
// field as a whole.
func (t tag) apply(d *Type, at fieldContext) error {
	entity := at.use == AsEntity && !at.inCollection
	input := at.use == AsInput && !at.inCollection
	switch {
	case (t.blend != "" || t.step != 0) && !d.has(Float):
		return errors.New("lerp, angle, quat and step= need floats")
	case t.blend == Quat && (d.leaves() != 4 || !d.all(Float)):
		return errors.New("quat needs an array or struct of four floats")
	case (t.min != nil || t.max != nil) && !d.has(Int, Float):
		return errors.New("min= and max= need numbers; the bound of a string, slice or map is len=")
	case t.len != 0 && (d.Kind == Struct || !d.has(String, Slice, Map)):
		return errors.New("len= needs a string, slice or map")
	case t.vel != "" && (t.blend != Lerp && t.blend != Angle || !d.all(Float)):
		return errors.New("vel= needs lerp or angle, on floats")
	case t.axis != "" && (t.axis != "x" && t.axis != "y" || d.Kind != Float && d.Kind != Int):
		return errors.New("axis= must be x or y, on a number")
	case t.owner && (!entity && !input || t.axis != ""):
		return errors.New("owner works only in an entity or an input, outside slices and maps, and not on an axis")
	case (t.press || t.hold || t.fade != nil) && !input:
		return errors.New("press, hold and fade= work only in an input, outside slices and maps")
	case t.press && (t.hold || !d.all(Bool)):
		return errors.New("press needs a bool, and excludes hold")
	}
	d.Velocity = t.vel
	d.Axis = t.axis
	d.Owner = t.owner
	d.Press = t.press
	d.Hold = t.hold
	d.Fade = t.fade
	return nil
}

func (t tag) lenOr(fallback int) int { return cmp.Or(t.len, fallback) }

// narrow returns the part of a type's own range that min= and max= allow.
func (t tag) narrow(lo, hi float64) *[2]float64 {
	if t.min != nil {
		lo = max(lo, *t.min)
	}
	if t.max != nil {
		hi = min(hi, *t.max)
	}
	return &[2]float64{lo, hi}
}

// nameOr returns the name that peers know a field by: HP is hp, ReadyAt is readyAt, and OwnerID is ownerId.
func (t tag) nameOr(goName string) string {
	if t.name != "" {
		return t.name
	}
	in := []rune(goName)
	out := []rune(strings.ToLower(goName))
	for i := 1; i < len(in); i++ {
		rest := string(in[i+1:])
		// A capital starts a word after a small letter, or as the last capital of an initialism, unless only a plural's
		// s follows.
		startsWord := !unicode.IsUpper(in[i-1]) || rest != "" && rest != "s" && unicode.IsLower(in[i+1])
		if unicode.IsUpper(in[i]) && startsWord {
			out[i] = in[i]
		}
	}
	return string(out)
}
