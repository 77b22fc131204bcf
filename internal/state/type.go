// Package state describes a game's structs, copies them into quantised frames, and packs frames as deltas.
//
// Reflection runs when a type is declared. From then on fields are reached by their offsets; only maps, and
// making room in a slice, go through reflect again.
package state

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/clock"
)

// Limits on what a game may declare.
const (
	MaxDepth         = 16      // of nested types
	MaxLen           = 1 << 20 // of a declared bound
	MaxFields        = 4096    // numbers, strings, slices and maps in one struct, with arrays spread out
	DefaultStringLen = 1024    // bytes
	// MaxSteps bounds integers and quantised floats, so that they and their differences are exact in a float64.
	MaxSteps = 1e15
)

// An ID names an entity for the life of its zone. Zero names none.
type ID uint64

// FirstProvisionalID is above every ID that a server issues. A client numbers its predicted spawns from here.
const FirstProvisionalID ID = 9e14

// IsProvisional reports whether a client made the ID up.
func (id ID) IsProvisional() bool { return id >= FirstProvisionalID }

// EntityUnit is the [Type.Unit] of an ID.
const EntityUnit = "entity"

// The values of [Type.Kind].
const (
	Bool   = "bool"
	Int    = "int"
	Float  = "float"
	String = "string"
	Struct = "struct"
	Array  = "array"
	Slice  = "slice"
	Map    = "map"
)

// The values of [Type.Blend].
const (
	Lerp  = "lerp"
	Angle = "angle"
	Quat  = "quat"
)

// A Type describes one field, or a whole struct, to a peer that does not have the Go type.
type Type struct {
	Name string `json:"name,omitempty"` // of the field
	Kind string `json:"kind"`
	// Unit is the domain of an integer: entity, tick, wall_millis, or network_time and duration, which are
	// milliseconds in steps of a microsecond.
	Unit     string      `json:"unit,omitempty"`
	Step     float64     `json:"step,omitempty"`
	Single   bool        `json:"single,omitempty"` // a float of 32 bits
	Range    *[2]float64 `json:"range,omitempty"`  // enforced on what clients send
	Len      int         `json:"len,omitempty"`    // an array's length, or the bound of a string, slice or map
	Blend    string      `json:"blend,omitempty"`
	Velocity string      `json:"velocity,omitempty"` // the sibling that holds this field's change a second
	Axis     string      `json:"axis,omitempty"`     // x or y, in an entity's position
	Owner    bool        `json:"owner,omitempty"`
	Press    bool        `json:"press,omitempty"`
	Hold     bool        `json:"hold,omitempty"`
	Fade     *float64    `json:"fade,omitempty"` // the milliseconds over which a guess at this input falls to zero
	Fields   []*Type     `json:"fields,omitempty"`
	Key      *Type       `json:"key,omitempty"`
	Elem     *Type       `json:"elem,omitempty"`

	goType reflect.Type // nil in a type that came from a peer
	offset uintptr      // within the enclosing struct
	goName string
}

// A Use is what a struct is declared as. It decides which tags make sense.
type Use int

// The uses.
const (
	AsEntity Use = iota
	AsShared
	AsInput
	AsPayload
)

var units = map[reflect.Type]string{
	reflect.TypeFor[ID]():                EntityUnit,
	reflect.TypeFor[clock.Tick]():        "tick",
	reflect.TypeFor[clock.WallMillis]():  "wall_millis",
	reflect.TypeFor[clock.NetworkTime](): "network_time",
	reflect.TypeFor[time.Duration]():     "duration",
}

// GoType returns the Go type that t describes, or nil if t came from a peer.
func (t *Type) GoType() reflect.Type { return t.goType }

// Describe reads a struct type and its tags. An error names the field.
func Describe(t reflect.Type, use Use) (*Type, error) {
	if t.Kind() != reflect.Struct {
		return nil, fmt.Errorf("%v is not a struct", t)
	}
	described, err := describe(t, tag{}, fieldContext{use: use, path: t.Name()})
	if err != nil {
		return nil, err
	}
	return described, described.validate(t.Name())
}

// A fieldContext is where in a declared struct a field sits.
type fieldContext struct {
	use          Use
	path         string
	depth        int
	inCollection bool // inside a slice or map
}

func (p fieldContext) errorf(format string, args ...any) error {
	return fmt.Errorf("field %s: %w", p.path, fmt.Errorf(format, args...))
}

func describe(t reflect.Type, options tag, at fieldContext) (*Type, error) {
	at.depth++
	if at.depth > MaxDepth {
		return nil, at.errorf("nested more than %d deep, or contains itself", MaxDepth)
	}
	d := &Type{goType: t}
	var err error
	switch k := t.Kind(); {
	case t == reflect.TypeFor[time.Time]():
		err = at.errorf("time.Time is not supported: use clock.WallMillis")
	case t == reflect.TypeFor[clock.Instant]():
		err = at.errorf("a clock.Instant means nothing to another process: use clock.NetworkTime")
	case k == reflect.Bool:
		d.Kind = Bool
	case k >= reflect.Int && k <= reflect.Uint64:
		d.describeInt(options)
	case k == reflect.Float32 || k == reflect.Float64:
		d.describeFloat(options)
	case k == reflect.String:
		d.Kind = String
		d.Len = options.lenOr(DefaultStringLen)
	case k == reflect.Struct:
		err = d.describeFields(options, at)
	case k == reflect.Array:
		d.Kind = Array
		d.Len = t.Len()
		d.Elem, err = describe(t.Elem(), options, at)
	case k == reflect.Slice || k == reflect.Map:
		err = d.describeCollection(options, at)
	default:
		err = at.errorf("%v is not supported", t)
	}
	return d, err
}

func (t *Type) describeInt(options tag) {
	t.Kind = Int
	t.Unit = units[t.goType]
	if t.Unit == "network_time" || t.Unit == "duration" {
		t.Step = 0.001
	}
	lo, hi := -MaxSteps, MaxSteps
	if size := t.goType.Bits(); size < 64 && t.goType.Kind() != reflect.Int && t.goType.Kind() != reflect.Uint {
		lo, hi = -math.Ldexp(1, size-1), math.Ldexp(1, size-1)-1
	}
	if t.goType.Kind() >= reflect.Uint {
		lo, hi = 0, min(hi-lo, MaxSteps)
	}
	t.Range = options.narrow(lo, hi)
}

func (t *Type) describeFloat(options tag) {
	t.Kind = Float
	t.Single = t.goType.Kind() == reflect.Float32
	t.Blend = options.blend
	t.Step = options.step
	switch {
	case t.Step == 0 && t.Blend == Angle:
		t.Step = 2 * math.Pi / 65536
	case t.Step == 0 && t.Blend == Quat:
		t.Step = 1.0 / 32768
	}
	if options.min != nil || options.max != nil {
		t.Range = options.narrow(-math.MaxFloat32, math.MaxFloat32)
	}
}

func (t *Type) describeCollection(options tag, at fieldContext) (err error) {
	if options.len == 0 {
		return at.errorf(`a slice or map needs a bound, such as tactus:"len=64"`)
	}
	t.Kind = Slice
	t.Len = options.len
	at.inCollection = true
	if t.goType.Kind() == reflect.Map {
		t.Kind = Map
		t.Key, err = describe(t.goType.Key(), tag{}, at)
		if err != nil {
			return err
		}
	}
	// The bound also serves a slice of slices, whose inner ones have no tag of their own.
	if k := t.goType.Elem().Kind(); k != reflect.Slice && k != reflect.Map {
		options.len = 0
	}
	t.Elem, err = describe(t.goType.Elem(), options, at)
	return err
}

func (t *Type) describeFields(inherited tag, at fieldContext) error {
	t.Kind = Struct
	for field := range t.goType.Fields() {
		here := at
		here.path += "." + field.Name
		text := field.Tag.Get("tactus")
		sent, err := travels(field, text)
		if err != nil {
			return here.errorf("%w", err)
		}
		if !sent {
			continue
		}
		own, err := parseTag(text)
		if err != nil {
			return here.errorf("%w", err)
		}
		d, err := describe(field.Type, own.inherit(inherited), here)
		if err != nil {
			return err
		}
		if err := own.apply(d, here); err != nil {
			return here.errorf("%w", err)
		}
		d.Name = own.nameOr(field.Name)
		d.goName = field.Name
		d.offset = field.Offset
		t.Fields = append(t.Fields, d)
	}
	return t.resolveVelocities(at)
}

// resolveVelocities turns the Go names in vel= into the names that peers know.
func (t *Type) resolveVelocities(at fieldContext) error {
	for _, f := range t.Fields {
		if f.Velocity == "" {
			continue
		}
		i := slices.IndexFunc(t.Fields, func(v *Type) bool { return v.goName == f.Velocity })
		if i < 0 {
			return at.errorf("%s has vel=%s, and there is no such field beside it", f.goName, f.Velocity)
		}
		if t.Fields[i].Owner && !f.Owner {
			return at.errorf("%s has vel=%s, which viewers cannot see", f.goName, f.Velocity)
		}
		f.Velocity = t.Fields[i].Name
	}
	return nil
}

// field returns the field of a struct that peers know by this name, or nil.
func (t *Type) field(name string) *Type {
	for _, f := range t.Fields {
		if f.Name == name {
			return f
		}
	}
	return nil
}

func malformed(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrMalformed, fmt.Sprintf(format, args...))
}

var errNotFinite = errors.New("is NaN or infinite")
