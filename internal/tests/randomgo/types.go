package randomgo

import (
	"fmt"
	"slices"
)

type kind int

const (
	boolKind kind = iota
	integerKind
	floatKind
	stringKind
	structKind
	arrayKind
	pointerKind
	sliceKind
	mapKind
	funcKind
	shapeKind // an interface with the methods get and change
	anyKind
)

// A typ is a Go type. Identical types are one pointer, and no type contains itself.
type typ struct {
	kind kind
	name string

	bits   int
	signed bool
	// word is set for int and uint.
	word bool
	// constants names those that the program declares of this type.
	constants []string

	// A function takes a key and returns an elem. If it is impure, it takes the probe first and may change anything.
	key, elem *typ
	impure    bool
	length    int
	fields    []field
	// keys are the distinct constants that a map is mostly used with.
	keys []string
	// members are the types that an interface may hold.
	members []*typ
	// get and change say how a type has these methods.
	get, change receiver
}

type field struct {
	name     string
	t        *typ
	embedded bool
}

type receiver int

const (
	noMethod receiver = iota
	byValue
	byPointer
)

var (
	boolType     = &typ{kind: boolKind, name: "bool"}
	stringType   = &typ{kind: stringKind, name: "string"}
	int8Type     = &typ{kind: integerKind, name: "int8", bits: 8, signed: true}
	int16Type    = &typ{kind: integerKind, name: "int16", bits: 16, signed: true}
	int32Type    = &typ{kind: integerKind, name: "int32", bits: 32, signed: true}
	int64Type    = &typ{kind: integerKind, name: "int64", bits: 64, signed: true}
	intType      = &typ{kind: integerKind, name: "int", bits: 64, signed: true, word: true}
	uint8Type    = &typ{kind: integerKind, name: "uint8", bits: 8}
	uint16Type   = &typ{kind: integerKind, name: "uint16", bits: 16}
	uint32Type   = &typ{kind: integerKind, name: "uint32", bits: 32}
	uint64Type   = &typ{kind: integerKind, name: "uint64", bits: 64}
	uintType     = &typ{kind: integerKind, name: "uint", bits: 64, word: true}
	durationType = &typ{kind: integerKind, name: "time.Duration", bits: 64, signed: true}
	float32Type  = &typ{kind: floatKind, name: "float32", bits: 32, signed: true}
	float64Type  = &typ{kind: floatKind, name: "float64", bits: 64, signed: true}

	unsignedTypes = []*typ{uint8Type, uint16Type, uint32Type, uint64Type}
	integerTypes  = slices.Concat(unsignedTypes, []*typ{int8Type, int16Type, int32Type, int64Type, intType, uintType, durationType})
	numberTypes   = slices.Concat(integerTypes, []*typ{float32Type, float64Type})
	scalarTypes   = slices.Concat(numberTypes, []*typ{intType, float32Type, float64Type, boolType, stringType})
)

func (t *typ) String() string { return t.name }

// convert writes a conversion to the type.
func (t *typ) convert(value string) string {
	if t.kind == pointerKind || t.kind == funcKind {
		return call("("+t.name+")", value)
	}
	return call(t.name, value)
}

func (t *typ) is(other *typ) bool { return t == other }

func ofKind(kinds ...kind) func(*typ) bool {
	return func(t *typ) bool { return slices.Contains(kinds, t.kind) }
}

func anyType(*typ) bool { return true }

func isScalar(t *typ) bool { return t.kind <= stringKind }

func isNumber(t *typ) bool { return t.kind == integerKind || t.kind == floatKind }

func isOrdered(t *typ) bool { return isNumber(t) || t.kind == stringKind }

// madeOf reports whether all that a value holds directly, in any field or array element, passes a test.
func madeOf(t *typ, test func(*typ) bool) bool {
	switch t.kind {
	case arrayKind:
		return madeOf(t.elem, test)
	case structKind:
		return !slices.ContainsFunc(t.fields, func(f field) bool { return !madeOf(f.t, test) })
	}
	return test(t)
}

// isPlain reports whether a type refers to nothing, so that its zero value is safe to use.
func isPlain(t *typ) bool { return madeOf(t, isScalar) }

// isComparable leaves out pointers to scalars, whose comparison is outside the subset.
func isComparable(t *typ) bool {
	return madeOf(t, func(part *typ) bool {
		return isScalar(part) || part.kind == anyKind || part.kind == pointerKind && part.elem.kind == structKind
	})
}

func isKey(t *typ) bool { return madeOf(t, ofKind(boolKind, integerKind, stringKind)) }

// size counts the values that a literal of the type spells out.
func size(t *typ) int {
	switch t.kind {
	case arrayKind:
		return t.length * size(t.elem)
	case sliceKind, mapKind, funcKind:
		return 2 * size(t.elem)
	case pointerKind:
		return size(t.elem)
	case shapeKind, anyKind:
		return 3
	}
	total := 0
	for _, f := range t.fields {
		total += size(f.t)
	}
	return max(total, 1)
}

func (g *generator) intern(t *typ) *typ {
	if g.interned[t.name] == nil {
		g.interned[t.name] = t
	}
	return g.interned[t.name]
}

func (g *generator) pointerTo(elem *typ) *typ {
	return g.intern(&typ{kind: pointerKind, name: "*" + elem.name, elem: elem})
}

func (g *generator) sliceOf(elem *typ) *typ {
	return g.intern(&typ{kind: sliceKind, name: "[]" + elem.name, elem: elem})
}

func (g *generator) arrayOf(length int, elem *typ) *typ {
	return g.intern(&typ{kind: arrayKind, name: fmt.Sprintf("[%d]%s", length, elem), length: length, elem: elem})
}

func (g *generator) funcOf(parameter, result *typ, impure bool) *typ {
	name := fmt.Sprintf("func(%s) %s", parameter, result)
	if impure {
		name = fmt.Sprintf("func(*lib.Probe, %s) %s", parameter, result)
	}
	return g.intern(&typ{kind: funcKind, name: name, key: parameter, elem: result, impure: impure})
}

// someType returns a type of the pool that passes a test, or nil.
func (g *generator) someType(test func(*typ) bool) *typ { return pick(g, filter(g.pool, test)) }

// someNumber prefers the pool's types, since there are variables of those.
func (g *generator) someNumber() *typ {
	if g.chance(75) {
		return g.someType(isNumber)
	}
	return pick(g, numberTypes)
}
