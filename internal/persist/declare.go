package persist

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/tactus-netcode/tactus/clock"
)

// A Type is a struct type that can be saved. It is safe for concurrent use.
type Type struct {
	root       *node
	shape      []byte
	migrations []Migration
}

// A node is a Go type, reduced to what saving and loading need.
type node struct {
	code      code
	typ       reflect.Type
	size      uintptr
	length    int // of an array
	key, elem *node
	fields    []field
}

type field struct {
	name   string
	was    []string
	offset uintptr
	node   *node
}

// Declare checks that the struct type t can be saved. Its error names the field that cannot.
func Declare(t reflect.Type, migrations ...Migration) (*Type, error) {
	root, err := describeRoot(t)
	if err != nil {
		return nil, err
	}
	migrations = slices.Clone(migrations)
	for i, m := range migrations {
		if m.to != t {
			return nil, fmt.Errorf("a migration of %v returns %v", t, m.to)
		}
		if migrations[i].old, err = describeRoot(m.from); err != nil {
			return nil, fmt.Errorf("a migration of %v: %w", t, err)
		}
	}
	return &Type{root: root, shape: appendShape(nil, root), migrations: migrations}, nil
}

func describeRoot(t reflect.Type) (*node, error) {
	if t.Kind() != reflect.Struct {
		return nil, fmt.Errorf("%v cannot be saved: it is not a struct", t)
	}
	return describe(t, t.String(), nil)
}

// An int is saved as an int64 on every machine.
var scalarCodes = map[reflect.Kind]code{
	reflect.Bool: codeBool, reflect.String: codeString, reflect.Float32: codeFloat32, reflect.Float64: codeFloat64,
	reflect.Int8: codeInt8, reflect.Int16: codeInt16, reflect.Int32: codeInt32, reflect.Int64: codeInt64,
	reflect.Uint8: codeUint8, reflect.Uint16: codeUint16, reflect.Uint32: codeUint32, reflect.Uint64: codeUint64,
	reflect.Int: codeInt64, reflect.Uint: codeUint64,
}

func refuse(path, why string, args ...any) error {
	return fmt.Errorf("%s cannot be saved: %s", path, fmt.Sprintf(why, args...))
}

const orTransient = `, or tag the field tactus:"transient"`

// describe reduces t, which lies inside the types outer.
func describe(t reflect.Type, path string, outer []reflect.Type) (n *node, err error) {
	switch {
	case slices.Contains(outer, t):
		return nil, refuse(path, "%v contains itself", t)
	case len(outer) > maxDepth:
		return nil, refuse(path, "it is nested over %d deep", maxDepth)
	}
	n, outer = &node{typ: t, size: t.Size(), code: scalarCodes[t.Kind()]}, append(outer, t)
	switch t {
	case reflect.TypeFor[clock.Tick](), reflect.TypeFor[clock.NetworkTime](), reflect.TypeFor[clock.Instant]():
		return nil, refuse(path, "a %v means nothing after a restart; use clock.WallMillis or time.Duration"+orTransient, t)
	case reflect.TypeFor[time.Duration]():
		n.code = codeDuration
	case reflect.TypeFor[clock.WallMillis]():
		n.code = codeWallMillis
	}
	switch t.Kind() {
	case reflect.Struct:
		n.code = codeStruct
		err = n.addFields(t, 0, path, outer)
	case reflect.Array:
		n.code, n.length = codeArray, t.Len()
		n.elem, err = describe(t.Elem(), path+"[]", outer)
	case reflect.Slice:
		n.code = codeSlice
		n.elem, err = describe(t.Elem(), path+"[]", outer)
	case reflect.Map:
		n.code = codeMap
		if n.key, err = describe(t.Key(), path+"[key]", outer); err != nil {
			return nil, err
		}
		if !n.key.code.key() {
			return nil, refuse(path, "a map's key must be a string or an integer, not %v", t.Key())
		}
		n.elem, err = describe(t.Elem(), path+"[]", outer)
	default:
		if n.code == 0 {
			return nil, refuse(path, "%v is not plain data; use numbers, strings, structs, slices and maps"+orTransient, t)
		}
	}
	return n, err
}

// addFields adds the saved fields of t. Those of an embedded struct count as n's own, as they do in Go.
func (n *node) addFields(t reflect.Type, base uintptr, path string, outer []reflect.Type) error {
	for sf := range t.Fields() {
		at, isStruct := path+"."+sf.Name, sf.Type.Kind() == reflect.Struct
		was, skip := parseTag(sf.Tag.Get("tactus"))
		var err error
		switch {
		case skip:
		case sf.Anonymous && isStruct && !(sf.IsExported() && opaque(sf.Type)):
			err = n.addFields(sf.Type, base+sf.Offset, at, outer)
		case sf.IsExported():
			f := field{name: sf.Name, was: was, offset: base + sf.Offset}
			if f.node, err = describe(sf.Type, at, outer); err == nil {
				err = n.add(f, at)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (n *node) add(f field, path string) error {
	inner := f.node
	for inner.elem != nil {
		inner = inner.elem
	}
	switch {
	case inner.code == codeStruct && opaque(inner.typ):
		return refuse(path, "%v has no exported field; use plain data, such as clock.WallMillis for a time"+orTransient, inner.typ)
	case len(f.name) > maxName:
		return refuse(path, "its name is over %d bytes", maxName)
	case slices.Contains(f.was, ""):
		return refuse(path, "was= needs the field's old name")
	}
	for _, other := range n.fields {
		if other.name == f.name {
			return refuse(path, "embedding gives %v two fields of that name", n.typ)
		}
		for _, old := range f.was {
			if slices.Contains(other.was, old) {
				return refuse(path, "%s also says was=%s", other.name, old)
			}
		}
	}
	n.fields = append(n.fields, f)
	return nil
}

// opaque reports a struct such as time.Time, which holds data that would all be lost without a word.
func opaque(t reflect.Type) bool {
	return t.Size() > 0 && !slices.ContainsFunc(reflect.VisibleFields(t), reflect.StructField.IsExported)
}

// parseTag reads the options that concern saves. The others belong to replication, which checks them.
func parseTag(tag string) (was []string, skip bool) {
	for option := range strings.SplitSeq(tag, ",") {
		name, value, _ := strings.Cut(option, "=")
		switch strings.ToLower(strings.TrimSpace(name)) {
		case "-", "transient":
			skip = true
		case "was":
			was = append(was, strings.TrimSpace(value))
		}
	}
	return was, skip
}
