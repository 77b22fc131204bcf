package savecodec

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/tactus-netcode/tactus/clock"
)

// A Type is a struct type that can be saved. Once declared it is safe for concurrent use.
type Type struct {
	current    *stage
	migrations []*stage // chains included
	was        []string // the former names of its kind or shared state
	shape      []byte
	history    []byte // of a section that was not loaded from a save
}

// A node is a Go type, reduced to what saving and loading need.
type node struct {
	code      code
	typ       reflect.Type
	size      uintptr
	length    int // of an array
	key, elem *node
	fields    []field
	dropped   []string // the saved fields that a struct gives up
}

type field struct {
	name   string
	was    []string
	offset uintptr
	node   *node
	// serverOnly marks a field that is unexported or tagged "-". Saves that have no history never hold such a field.
	serverOnly bool
}

// Declare checks that the struct type t can be saved. Its error names the field that cannot.
func Declare(t reflect.Type, migrations ...Migration) (*Type, error) {
	root, err := describeRoot(t)
	if err != nil {
		return nil, err
	}
	declared := &Type{current: newStage(root), shape: appendShape(nil, root)}
	if err := declared.addMigrations(migrations, declared.current); err != nil {
		return nil, err
	}
	declared.history = declared.newHistory().encode()
	return declared, nil
}

// Rename has the type also load the sections that were saved under these names, newest first.
func (t *Type) Rename(former ...string) {
	t.was = append(t.was, former...)
	t.history = t.newHistory().encode()
}

// FormerNames returns the names given to [Type.Rename].
func (t *Type) FormerNames() []string { return t.was }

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

const orTransient = `, or add transient to the field's tactus tag`

// describe returns the node for t. outer has the types that enclose it, with the root first.
func describe(t reflect.Type, path string, outer []reflect.Type) (n *node, err error) {
	switch {
	case slices.Contains(outer, t):
		return nil, refuse(path, "%v contains itself; use a slice and indexes"+orTransient, t)
	case len(outer) > maxDepth:
		return nil, refuse(path, "it is nested over %d deep", maxDepth)
	}
	n = &node{typ: t, size: t.Size(), code: scalarCodes[t.Kind()]}
	outer = append(outer, t)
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
		if len(outer) > 1 && opaque(t, outer[0]) {
			return nil, refuse(path, "%v has no exported field; use plain data, such as clock.WallMillis for a time"+orTransient, t)
		}
		n.code = codeStruct
		err = n.addFields(t, 0, path, outer, false)
		err = cmp.Or(err, n.checkDropped(path))
	case reflect.Array:
		n.code = codeArray
		n.length = t.Len()
		n.elem, err = describe(t.Elem(), path+"[]", outer)
	case reflect.Slice:
		n.code = codeSlice
		n.elem, err = describe(t.Elem(), path+"[]", outer)
	case reflect.Map:
		n.code = codeMap
		n.key, err = describe(t.Key(), path+"[key]", outer)
		if err != nil {
			return nil, err
		}
		if !n.key.code.canBeKey() {
			return nil, refuse(path, "a map's key must be a string or an integer, not %v"+orTransient, t.Key())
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
func (n *node) addFields(t reflect.Type, base uintptr, path string, outer []reflect.Type, serverOnly bool) error {
	for sf := range t.Fields() {
		at := path + "." + sf.Name
		isStruct := sf.Type.Kind() == reflect.Struct
		options := parseTag(sf.Tag.Get("tactus"))
		hidden := serverOnly || options.serverOnly
		n.dropped = append(n.dropped, options.dropped...)
		var err error
		switch {
		case slices.Contains(options.dropped, ""):
			err = refuse(at, "dropped= needs the name of a field")
		case options.transient || sf.Name == "_":
		case sf.Anonymous && isStruct && !(sf.IsExported() && opaque(sf.Type, outer[0])):
			err = n.addFields(sf.Type, base+sf.Offset, at, outer, hidden)
		default:
			f := field{name: sf.Name, was: options.was, offset: base + sf.Offset, serverOnly: hidden || !sf.IsExported()}
			f.node, err = describe(sf.Type, at, outer)
			if err == nil {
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
	switch {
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

// checkDropped keeps a name from standing both for data to keep and for data to delete.
func (n *node) checkDropped(path string) error {
	for _, f := range n.fields {
		if slices.Contains(n.dropped, f.name) {
			return refuse(path+"."+f.name, "a tag says dropped=%s; make the field transient, or give it another name", f.name)
		}
	}
	return nil
}

// opaque reports whether t is a struct such as time.Time or sync.Mutex, whose fields are all private to a package other
// than root's.
func opaque(t, root reflect.Type) bool {
	isOpen := func(f reflect.StructField) bool { return f.IsExported() || f.PkgPath == root.PkgPath() }
	return t.Size() > 0 && !slices.ContainsFunc(reflect.VisibleFields(t), isOpen)
}

// A tag holds the options that concern saves. The others belong to replication, which checks them.
type tag struct {
	was, dropped          []string
	transient, serverOnly bool
}

func parseTag(text string) (t tag) {
	for option := range strings.SplitSeq(text, ",") {
		name, value, _ := strings.Cut(option, "=")
		switch strings.ToLower(strings.TrimSpace(name)) {
		case "-":
			t.serverOnly = true
		case "transient":
			t.transient = true
		case "was":
			t.was = append(t.was, strings.TrimSpace(value))
		case "dropped":
			t.dropped = append(t.dropped, strings.TrimSpace(value))
		}
	}
	return t
}
