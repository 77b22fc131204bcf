package savecodec

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
)

// This file makes up a game's releases, for the property in property_test.go.

type form int

const (
	asNumber form = iota
	asStruct
	asMap
	asSlice
	asArray
)

// A part is one field of a made-up struct. Its ID lasts through every renaming.
type part struct {
	id      int
	form    form
	name    string
	was     []string
	absent  string // "removed" or "transient", if the release does not save it
	parts   []part
	dropped []string
}

func (p part) clone() part {
	p.was = slices.Clone(p.was)
	p.dropped = slices.Clone(p.dropped)
	p.parts = slices.Clone(p.parts)
	for i := range p.parts {
		p.parts[i] = p.parts[i].clone()
	}
	return p
}

// all yields the part and everything in it.
func (p *part) all() []*part {
	list := []*part{p}
	for i := range p.parts {
		list = append(list, p.parts[i].all()...)
	}
	return list
}

func (p *part) saved() []part {
	return slices.DeleteFunc(slices.Clone(p.parts), func(q part) bool { return q.absent != "" })
}

// read returns the IDs of what a migration reads of the part. It leaves what a nested struct does not declare.
func (p *part) read() (ids []int) {
	if p.form != asStruct {
		return []int{p.id}
	}
	for _, q := range p.saved() {
		ids = append(ids, q.read()...)
	}
	return ids
}

// structType has the field Key, by which the test knows a row or an element wherever it has moved.
func (p *part) structType() reflect.Type {
	tag := func(key string, names []string, more ...string) reflect.StructTag {
		for _, name := range names {
			more = append(more, key+"="+name)
		}
		return reflect.StructTag(`tactus:"` + strings.Join(more, ",") + `"`)
	}
	fields := []reflect.StructField{{Name: "Key", Type: reflect.TypeFor[int64](), Tag: tag("dropped", p.dropped)}}
	for _, q := range p.parts {
		if q.absent != "removed" {
			fields = append(fields, reflect.StructField{Name: q.name, Type: q.goType(), Tag: tag("was", q.was, q.absent)})
		}
	}
	return reflect.StructOf(fields)
}

func (p *part) goType() reflect.Type {
	switch p.form {
	case asNumber:
		return reflect.TypeFor[int64]()
	case asMap:
		return reflect.MapOf(reflect.TypeFor[int64](), p.structType())
	case asSlice:
		return reflect.SliceOf(p.structType())
	case asArray:
		return reflect.ArrayOf(2, p.structType())
	default:
		return p.structType()
	}
}

// A release has one struct, which is both its profile and its kind. The root part's names are the kind's.
type release struct {
	number  int
	root    part
	dropped []int // the IDs of the parts that it, or an earlier release, names as dropped
	// If moveFrom is not 0, the release has a migration that moves that number to a new field.
	moveFrom, moveTo int
	// The migrations of the releases up to this one are retired.
	retired int
}

type designer struct {
	*rand.Rand
	last int
}

func (d *designer) next() int {
	d.last++
	return d.last
}

func (d *designer) newPart(f form, depth int) part {
	p := part{id: d.next(), form: f}
	p.name = fmt.Sprint("F", p.id)
	for i := 0; f != asNumber && i < 4-depth; i++ {
		inner := asNumber
		if depth < 2 && i > 0 {
			inner = []form{asNumber, asStruct, asStruct, asMap, asMap, asSlice, asArray}[d.IntN(7)]
		}
		p.parts = append(p.parts, d.newPart(inner, depth+1))
	}
	return p
}

func (d *designer) releases(count int) []release {
	all := []release{{root: d.newPart(asStruct, 0)}}
	for n := 1; n < count; n++ {
		r := release{number: n, root: all[n-1].root.clone(), dropped: slices.Clone(all[n-1].dropped)}
		r.retired = all[n-1].retired
		if d.IntN(3) == 0 {
			r.retired += d.IntN(n - r.retired)
		}
		if d.IntN(2) == 0 {
			d.move(&r)
		}
		for range 1 + d.IntN(4) {
			d.change(&r)
		}
		all = append(all, r)
	}
	return all
}

func (d *designer) move(r *release) {
	i := slices.IndexFunc(r.root.parts, func(p part) bool { return p.form == asNumber && p.absent == "" })
	if i >= 0 {
		r.moveFrom = r.root.parts[i].id
		r.root.parts[i] = d.newPart(asNumber, 1)
		r.moveTo = r.root.parts[i].id
	}
}

func (d *designer) change(r *release) {
	parts := r.root.all()
	p := parts[d.IntN(len(parts))]
	switch choice := d.IntN(6); {
	case choice == 0:
		p.was = slices.Insert(p.was, 0, p.name)
		p.name = fmt.Sprint("F", d.next())
	case choice == 1:
		p.absent = []string{"removed", "transient"}[d.IntN(2)]
	case choice == 2:
		for _, q := range parts {
			q.absent = ""
		}
	case p.form == asNumber:
	case choice == 3:
		p.parts = append(p.parts, d.newPart(form(d.IntN(5)), 2))
	case choice == 4:
		d.Shuffle(len(p.parts), reflect.Swapper(p.parts))
	case len(p.parts) > 0:
		gone := p.parts[0]
		p.parts = p.parts[1:]
		p.dropped = slices.Concat(p.dropped, gone.was, []string{gone.name})
		r.dropped = append(r.dropped, gone.id)
	}
}

// elements returns the structs in a part's value, and a function that stores the changes made to them.
func elements(p *part, v reflect.Value) (structs []reflect.Value, store func()) {
	switch p.form {
	case asStruct:
		structs = append(structs, v)
	case asMap:
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return int(a.Int() - b.Int()) })
		for _, key := range keys {
			elem := reflect.New(v.Type().Elem()).Elem()
			elem.Set(v.MapIndex(key))
			structs = append(structs, elem)
		}
		return structs, func() {
			for i, key := range keys {
				v.SetMapIndex(key, structs[i])
			}
		}
	default:
		for i := range v.Len() {
			structs = append(structs, v.Index(i))
		}
	}
	return structs, func() {}
}

// convert copies a struct to its type in a later release, as a migration does. It returns the IDs of the parts that the
// old struct has and the new one lacks.
func convert(from, to *part, old, dst reflect.Value) (unwanted []int) {
	dst.Field(0).Set(old.Field(0))
	later := to.saved()
	for _, p := range from.saved() {
		i := slices.IndexFunc(later, func(q part) bool { return q.id == p.id })
		if i < 0 {
			unwanted = append(unwanted, p.read()...)
			continue
		}
		v, target := old.FieldByName(p.name), dst.FieldByName(later[i].name)
		switch p.form {
		case asNumber:
			target.Set(v)
			continue
		case asSlice:
			target.Set(reflect.MakeSlice(target.Type(), v.Len(), v.Len()))
		case asMap:
			target.Set(reflect.MakeMap(target.Type()))
			for _, key := range v.MapKeys() {
				target.SetMapIndex(key, reflect.Zero(target.Type().Elem()))
			}
		default:
		}
		sources, _ := elements(&p, v)
		targets, store := elements(&p, target)
		for j := range sources {
			unwanted = append(unwanted, convert(&p, &later[i], sources[j], targets[j])...)
		}
		store()
	}
	return unwanted
}
