package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/bufbuild/protocompile"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// A protocol is what tactus.proto declares, with each message after those that it contains.
type protocol struct {
	Messages []*message
	Domains  []timeRules
	file     protoreflect.FileDescriptor
}

type message struct {
	descriptor protoreflect.MessageDescriptor

	Name, Doc string
	Fields    []*field
}

type field struct {
	Name, Doc string
	Number    int
	// Type is a scalar's protobuf name, or a message's name.
	Type               string
	Repeated, IsNested bool
	// Most bounds a repeated field.
	Most int
	// ClockType is the field's type in package clock, if it has one.
	ClockType string
	Time      *timeField
	Packet    *packet
}

// load compiles the .proto files in dir.
func load(dir string) (*protocol, error) {
	compiler := protocompile.Compiler{
		Resolver:       protocompile.WithStandardImports(&protocompile.SourceResolver{ImportPaths: []string{dir}}),
		SourceInfoMode: protocompile.SourceInfoStandard,
	}
	files, err := compiler.Compile(context.Background(), "tactus.proto", "registry.proto")
	if err != nil {
		return nil, err
	}
	p := &protocol{Domains: domainsOf(files[1]), file: files[0]}
	for i := range files[0].Messages().Len() {
		if err := p.add(files[0].Messages().Get(i), nil); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *protocol) add(d protoreflect.MessageDescriptor, within []string) error {
	m := &message{Name: string(d.Name()), Doc: docOf(d), descriptor: d}
	if slices.Contains(within, m.Name) {
		return fmt.Errorf("%s contains itself, so its depth has no bound", m.Name)
	}
	if p.message(m.Name) != nil {
		return nil
	}
	for i := range d.Fields().Len() {
		fd := d.Fields().Get(i)
		f, err := fieldOf(fd)
		if err != nil {
			return fmt.Errorf("%s.%s: %w", m.Name, fd.Name(), err)
		}
		if f.IsNested {
			if err := p.add(fd.Message(), append(within, m.Name)); err != nil {
				return err
			}
		}
		m.Fields = append(m.Fields, f)
	}
	slices.SortFunc(m.Fields, func(a, b *field) int { return a.Number - b.Number })
	p.Messages = append(p.Messages, m)
	return nil
}

func (p *protocol) message(name string) *message {
	for _, m := range p.Messages {
		if m.Name == name {
			return m
		}
	}
	return nil
}

var snakeCase = regexp.MustCompile(`^[a-z][a-z0-9]*(_[a-z0-9]+)*$`)

func fieldOf(d protoreflect.FieldDescriptor) (*field, error) {
	f := &field{
		Name: string(d.Name()), Doc: docOf(d), Number: int(d.Number()), Type: d.Kind().String(), Repeated: d.IsList(),
	}
	if !snakeCase.MatchString(f.Name) {
		return nil, errors.New("a field's name must be in lower_snake_case")
	}
	if d.IsMap() || d.ContainingOneof() != nil {
		return nil, errors.New("maps, oneofs and optional fields are not supported")
	}
	if d.Message() != nil {
		f.Type = string(d.Message().Name())
		f.IsNested = true
	} else if s, ok := scalars[f.Type]; !ok || f.Repeated && s.wireType == fixed32 {
		return nil, fmt.Errorf("the type %s is not supported here", f.Type)
	}
	return f, f.declare(d)
}

func docOf(d protoreflect.Descriptor) string {
	comment := d.ParentFile().SourceLocations().ByDescriptor(d).LeadingComments
	return strings.Join(strings.Fields(comment), " ")
}

// Protobuf's wire types.
const (
	varint    = 0
	delimited = 2
	fixed32   = 5
)

// A scalar says how each language holds one protobuf type. The codecs' runtimes name their functions and constants
// after the type.
type scalar struct {
	wireType       int
	goType, tsType string
}

var scalars = map[string]scalar{
	"bool":    {varint, "bool", "boolean"},
	"uint32":  {varint, "uint32", "number"},
	"uint64":  {varint, "uint64", "number"},
	"int32":   {varint, "int32", "number"},
	"int64":   {varint, "int64", "number"},
	"sint32":  {varint, "int32", "number"},
	"sint64":  {varint, "int64", "number"},
	"fixed32": {fixed32, "uint32", "number"},
	"string":  {delimited, "string", "string"},
	"bytes":   {delimited, "[]byte", "Uint8Array"},
}

// Packed reports whether the field's values share one tag.
func (f *field) Packed() bool { return f.Repeated && !f.IsNested && scalars[f.Type].wireType == varint }

// WireType returns the wire type of one value.
func (f *field) WireType() int {
	if f.IsNested {
		return delimited
	}
	return scalars[f.Type].wireType
}
