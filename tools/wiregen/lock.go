package main

import (
	"errors"
	"fmt"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

const lockHeader = "# Every field that the protocol has had. `make generate` adds new ones, and refuses to change these.\n"

// relock returns the lock file for p. It refuses a protocol that a peer built from the old lock would misread.
func relock(p *protocol, old string) (string, error) {
	lock := lockHeader
	shapes := map[string]string{}
	for _, m := range p.Messages {
		for _, f := range m.Fields {
			name := m.Name + "." + f.Name
			shapes[name] = f.shape()
			lock += name + " = " + shapes[name] + "\n"
		}
	}
	var broken []error
	for line := range strings.Lines(old) {
		name, was, ok := strings.Cut(strings.TrimSpace(line), " = ")
		switch now := shapes[name]; {
		case !ok || now == was:
		case now == "" && p.reserves(name, was):
			lock += name + " = " + was + "\n"
		case now == "":
			broken = append(broken, fmt.Errorf("%s was removed or renamed, which frees its number for a new meaning: reserve that", name))
		default:
			broken = append(broken, fmt.Errorf("%s was %q and is now %q: add a new field instead", name, was, now))
		}
	}
	return lock, errors.Join(broken...)
}

// reserves reports whether the number of a field in the lock can never be used again.
func (p *protocol) reserves(name, shape string) bool {
	messageName, _, _ := strings.Cut(name, ".")
	m := p.message(messageName)
	var number protoreflect.FieldNumber
	_, err := fmt.Sscan(shape, &number)
	return m != nil && err == nil && m.descriptor.ReservedRanges().Has(number)
}

// shape is what two peers must agree on to read a field alike.
func (f *field) shape() string {
	shape := fmt.Sprint(f.Number, " ", f.Type)
	if f.Repeated {
		shape += " repeated"
	}
	if f.Time != nil {
		shape += fmt.Sprintf(" %s (%s)", f.Time.All["domain"], f.Time.All["unit"])
	}
	return shape
}
