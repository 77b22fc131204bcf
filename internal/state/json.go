package state

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"unsafe"
)

// A Value is a struct that has been checked against its bounds, in both the forms in which it travels. JSON is for
// wherever the other end may not have the same schema, as a page does not before its welcome. Equal values have equal
// texts. It never changes.
type Value struct {
	Packed []byte
	JSON   string
	// Fields has the JSON of each field that was given, by name.
	Fields map[string]string
}

// Has reports whether v agrees with every field that the filter was given.
func (v *Value) Has(filter map[string]string) bool {
	for name, want := range filter {
		if v.Fields[name] != want {
			return false
		}
	}
	return true
}

// ValueOf returns the value of the struct at p. An error names the field.
func (c *Codec) ValueOf(p unsafe.Pointer) (*Value, error) {
	packed, err := c.Marshal(p)
	if err != nil {
		return nil, err
	}
	return c.Describe(packed), nil
}

// Describe returns the value of what the codec has packed.
func (c *Codec) Describe(packed []byte) *Value {
	v := &Value{Packed: packed, Fields: map[string]string{}}
	r := NewReader(packed)
	all := map[string]json.RawMessage{}
	for _, f := range c.fields {
		text := toJSON(f.readTree(&r))
		v.Fields[f.typ.Name] = text
		all[f.typ.Name] = json.RawMessage(text)
	}
	v.JSON = toJSON(all)
	return v
}

// ParseJSON reads an object that has the fields' wire names. An empty text is an empty object. A field that is left out is
// zero, or as near to that as its range allows. An error names the field.
func (c *Codec) ParseJSON(text string) (*Value, error) {
	v, _, err := c.parse(text)
	return v, err
}

// ParseFilter is ParseJSON for [Value.Has].
func (c *Codec) ParseFilter(text string) (map[string]string, error) {
	v, given, err := c.parse(text)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(v.Fields, func(name, _ string) bool { return given[name] == nil })
	return v.Fields, nil
}

// FilterOf returns the fields of the struct at p that are not zero, and those that have one of some Go names, for [Value.Has].
func (c *Codec) FilterOf(p unsafe.Pointer, goNames []string) (map[string]string, error) {
	for _, name := range goNames {
		if !slices.ContainsFunc(c.fields, func(f *Codec) bool { return f.typ.goName == name }) {
			return nil, fmt.Errorf("no field %s travels", name)
		}
	}
	fields := map[string]string{}
	for _, f := range c.fields {
		at := unsafe.Add(p, f.typ.offset)
		if reflect.NewAt(f.typ.goType, at).Elem().IsZero() && !slices.Contains(goNames, f.typ.goName) {
			continue
		}
		packed, err := f.Marshal(at)
		if err != nil {
			return nil, fmt.Errorf("field %s %w", f.typ.label(), err)
		}
		r := NewReader(packed)
		fields[f.typ.Name] = toJSON(f.readTree(&r))
	}
	return fields, nil
}

// FieldsJSON returns an object of some of a value's fields.
func FieldsJSON(fields map[string]string) string {
	raw := map[string]json.RawMessage{}
	for name, text := range fields {
		raw[name] = json.RawMessage(text)
	}
	return toJSON(raw)
}

func (c *Codec) parse(text string) (v *Value, given map[string]any, err error) {
	if text != "" && json.Unmarshal([]byte(text), &given) != nil {
		return nil, nil, errors.New("it is not a JSON object")
	}
	var w Writer
	if err := c.writeFields(&w, given); err != nil {
		return nil, nil, err
	}
	return c.Describe(w.Bytes()), given, nil
}

func toJSON(tree any) string {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(tree); err != nil {
		panic(err) // a checked value holds only finite numbers and strings
	}
	return string(bytes.TrimSpace(b.Bytes()))
}

// readTree unpacks a valid value as package json would decode it.
func (c *Codec) readTree(r *Reader) any {
	switch c.typ.Kind {
	case String:
		return r.text()
	case Bool:
		return r.Bool()
	case Struct:
		fields := map[string]any{}
		for _, f := range c.fields {
			fields[f.typ.Name] = f.readTree(r)
		}
		return fields
	case Array, Slice:
		n := c.typ.Len
		if c.typ.Kind == Slice {
			n = c.readLen(r)
		}
		elements := make([]any, n)
		for i := range elements {
			elements[i] = c.elem.readTree(r)
		}
		return elements
	case Map:
		entries := map[string]any{}
		for range c.readLen(r) {
			key := c.key.readTree(r)
			if number, ok := key.(float64); ok {
				key = strconv.FormatFloat(number, 'f', -1, 64)
			}
			entries[key.(string)] = c.elem.readTree(r)
		}
		return entries
	}
	return c.number.read(r, 0)
}

// writeTree packs what package json has decoded. Nil stands for a value that was left out.
func (c *Codec) writeTree(w *Writer, tree any) error {
	switch c.typ.Kind {
	case String:
		s, err := as[string](tree, "a string")
		w.text(s)
		return errors.Join(err, c.checkString(s))
	case Bool:
		b, err := as[bool](tree, "true or false")
		w.Bool(b)
		return err
	case Array, Slice:
		elements, err := as[[]any](tree, "an array")
		if err != nil {
			return err
		}
		return c.writeTreeElements(w, elements)
	case Struct, Map:
		object, err := as[map[string]any](tree, "an object")
		switch {
		case err != nil:
			return err
		case c.typ.Kind == Map:
			return c.writeEntries(w, object)
		}
		return c.writeFields(w, object)
	}
	if tree == nil {
		tree = c.number.clamp(0)
	}
	v, err := as[float64](tree, "a number")
	if err != nil {
		return err
	}
	return c.writeNumber(w, v)
}

func as[T any](tree any, noun string) (T, error) {
	v, ok := tree.(T)
	if !ok && tree != nil {
		return v, errors.New("must be " + noun)
	}
	return v, nil
}

func (c *Codec) writeNumber(w *Writer, v float64) error {
	if c.typ.Kind == Int && c.typ.Step == 0 && v != math.Floor(v) {
		return fmt.Errorf("is %g, and must be a whole number", v)
	}
	if c.typ.Single {
		v = float64(float32(v))
	}
	v, err := c.number.round(v)
	if err == nil {
		err = c.checkNumber(v)
	}
	c.number.write(w, v, 0)
	return err
}

func (c *Codec) writeFields(w *Writer, given map[string]any) error {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if c.typ.field(name) == nil {
			return fmt.Errorf("field %.64q is not declared", name)
		}
	}
	for _, f := range c.fields {
		if err := f.writeTree(w, given[f.typ.Name]); err != nil {
			return fmt.Errorf("field %s %w", f.typ.Name, err)
		}
	}
	return nil
}

func (c *Codec) writeTreeElements(w *Writer, elements []any) error {
	if err := c.checkLen(len(elements)); err != nil {
		return err
	}
	if c.typ.Kind == Slice {
		w.Uint(uint64(len(elements)))
	} else {
		elements = append(elements, make([]any, c.typ.Len-len(elements))...)
	}
	for _, element := range elements {
		if err := c.elem.writeTree(w, element); err != nil {
			return err
		}
	}
	return nil
}

func (c *Codec) writeEntries(w *Writer, entries map[string]any) error {
	if err := c.writeLen(w, len(entries)); err != nil {
		return err
	}
	for _, text := range slices.Sorted(maps.Keys(entries)) {
		var key any = text
		if c.key.typ.Kind != String {
			number, err := strconv.ParseInt(text, 10, 64)
			// Another spelling could give one key twice.
			if err != nil || text != strconv.FormatInt(number, 10) {
				return fmt.Errorf("has the key %.64q, which must be a whole number", text)
			}
			key = float64(number)
		}
		if err := c.key.writeTree(w, key); err != nil {
			return err
		}
		if err := c.elem.writeTree(w, entries[text]); err != nil {
			return err
		}
	}
	return nil
}
