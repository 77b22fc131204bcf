package wire

import (
	"bytes"
	"encoding/hex"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"
	_ "google.golang.org/protobuf/types/known/timestamppb"
)

type codec interface {
	Append([]byte) []byte
	Unmarshal([]byte) error
}

// roots returns the messages that, between them, contain all others.
func roots() []codec { return []codec{&ClientEnvelope{}, &ServerEnvelope{}, &SavedSession{}} }

func nameOf(m codec) string { return reflect.TypeOf(m).Elem().Name() }

// reference returns protobuf-go's own view of the protocol.
func reference(t testing.TB) protoreflect.MessageDescriptors {
	var raw descriptorpb.FileDescriptorProto
	b, err := os.ReadFile("testdata/tactus.binpb")
	must(t, err)
	must(t, proto.Unmarshal(b, &raw))
	file, err := protodesc.NewFile(&raw, protoregistry.GlobalFiles)
	must(t, err)
	return file.Messages()
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A filler makes random messages. With safe set, they are small and keep to what TypeScript can hold.
type filler struct {
	*rand.Rand
	safe bool
}

func (f filler) message(d protoreflect.MessageDescriptor) *dynamicpb.Message {
	m := dynamicpb.NewMessage(d)
	for i := range d.Fields().Len() {
		switch field := d.Fields().Get(i); {
		case f.IntN(3) == 0:
		case field.IsList():
			for range f.IntN(4) {
				m.Mutable(field).List().Append(f.value(field))
			}
		default:
			m.Set(field, f.value(field))
		}
	}
	return m
}

func (f filler) value(d protoreflect.FieldDescriptor) protoreflect.Value {
	n := f.Uint64() >> max(0, f.IntN(80)-16)
	signed, small := int64(n)^-int64(f.IntN(2)), int32(n)
	if f.safe {
		n, signed = n>>11, signed>>11
		if d.Kind() == protoreflect.Int32Kind || d.Kind() == protoreflect.Int64Kind {
			signed, small = int64(n), int32(n%1e9)
		}
	}
	switch d.Kind() {
	case protoreflect.MessageKind:
		return protoreflect.ValueOf(f.message(d.Message()))
	case protoreflect.BoolKind:
		return protoreflect.ValueOf(true)
	case protoreflect.Uint32Kind, protoreflect.Fixed32Kind:
		return protoreflect.ValueOf(uint32(n))
	case protoreflect.Int32Kind, protoreflect.Sint32Kind:
		return protoreflect.ValueOf(small)
	case protoreflect.Int64Kind, protoreflect.Sint64Kind:
		return protoreflect.ValueOf(signed)
	case protoreflect.StringKind:
		return protoreflect.ValueOf([]string{"", "arena", "Zoë 🚀", "\uFEFFmark", "a\x00b"}[f.IntN(5)])
	case protoreflect.BytesKind:
		// Lengths on both sides of where a length takes a second byte, and a third.
		size := []int{0, 3, 127, 128, 16384}[f.IntN(5)]
		if f.safe {
			size %= 10
		}
		return protoreflect.ValueOf(bytes.Repeat([]byte{byte(n)}, size))
	}
	return protoreflect.ValueOf(n)
}

// plain returns a Go message as TypeScript would hold it, with bytes in hex. It fails where ref holds anything else.
func plain(t testing.TB, m reflect.Value, ref protoreflect.Message) map[string]any {
	out := map[string]any{}
	for i := range ref.Descriptor().Fields().Len() {
		d := ref.Descriptor().Fields().Get(i)
		named := func(prefix string) reflect.Value {
			return m.FieldByNameFunc(func(name string) bool { return strings.EqualFold(name, prefix+d.JSONName()) })
		}
		switch field := named(""); {
		case d.IsList():
			list := make([]any, ref.Get(d).List().Len())
			if field.Len() != len(list) {
				t.Fatalf("%s has %d values, want %d", d.FullName(), field.Len(), len(list))
			}
			for j := range list {
				list[j] = plainValue(t, d, field.Index(j), ref.Get(d).List().Get(j))
			}
			out[d.JSONName()] = list
		case d.Message() != nil && named("Has").Bool() != ref.Has(d):
			t.Fatalf("%s: present is %v, want %v", d.FullName(), !ref.Has(d), ref.Has(d))
		default:
			if value := plainValue(t, d, field, ref.Get(d)); d.Message() == nil || ref.Has(d) {
				out[d.JSONName()] = value
			}
		}
	}
	return out
}

func plainValue(t testing.TB, d protoreflect.FieldDescriptor, v reflect.Value, ref protoreflect.Value) any {
	if d.Message() != nil {
		return plain(t, v, ref.Message())
	}
	got, want := v.Convert(reflect.TypeOf(ref.Interface())).Interface(), ref.Interface()
	if d.Kind() == protoreflect.BytesKind {
		got, want = hex.EncodeToString(v.Bytes()), hex.EncodeToString(ref.Bytes())
	}
	if got != want {
		t.Fatalf("%s is %v, want %v", d.FullName(), got, want)
	}
	return got
}

// agree decodes b both ways, and fails unless the values and their encodings are the same.
func agree(t testing.TB, all protoreflect.MessageDescriptors, m codec, b []byte) map[string]any {
	ref := dynamicpb.NewMessage(all.ByName(protoreflect.Name(nameOf(m))))
	must(t, proto.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(b, ref))
	must(t, m.Unmarshal(b))
	value := plain(t, reflect.ValueOf(m).Elem(), ref)
	if got, want := m.Append([]byte("kept")), marshal(t, ref); string(got) != "kept"+string(want) {
		t.Fatalf("%s encodes as %x, want %x", nameOf(m), got[4:], want)
	}
	return value
}

func marshal(t testing.TB, m proto.Message) []byte {
	b, err := proto.MarshalOptions{Deterministic: true}.Marshal(m)
	must(t, err)
	return b
}

// The messages are reused, so whatever one decoding left behind would show in the next.
func TestCodecAgreesWithProtobufGo(t *testing.T) {
	all := reference(t)
	for _, m := range roots() {
		for seed := range uint64(40) {
			t.Logf("%s, seed %d", nameOf(m), seed)
			f, d := filler{Rand: rand.New(rand.NewPCG(seed, 0))}, all.ByName(protoreflect.Name(nameOf(m)))
			b := marshal(t, f.message(d))
			agree(t, all, m, b)
			// Two encodings end to end are one message, merged.
			agree(t, all, m, append(b, marshal(t, f.message(d))...))
		}
	}
}
