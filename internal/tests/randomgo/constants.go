package randomgo

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
)

// wordBits is the size of the ints and uints of a defined program. It is past 32 bits, and leaves room below 2^53.
const wordBits = 40

// stringConstants has some whose order by bytes is not their order by UTF-16 units, and others that need care in a literal or a key.
var stringConstants = []string{
	`""`, `"a"`, `"ab"`, `"B"`, `"a,b"`, `"é"`, `"\uff5e"`, `"\U0001f600"`, `"\"\\\n"`, `"\x00"`, `"\u2028"`, "`${a}*/`", `"__proto__"`,
}

var floatConstants = []string{
	"0", "1", "-1", "2", "0.5", "-0.5", "1.5", "2.5", "-2.5", "0.1", "0.3", "1e-3", "100", "16777217", "1e10", "-1e20", "1e-40",
	"0x1p-149", "0.49999999999999994", "4503599627370497", "1.00000005960464477539062500000001", "math.Pi", "math.MaxFloat32",
	"(1.0 / 3)", "(7 / 2)", "(7 / 2.0)", "(0.1 + 0.2)", "(math.Sqrt2 * math.Sqrt2)", "(1 << 62)", "'a'",
}

// constant returns a constant that fits a scalar type, and is mostly untyped.
func (g *generator) constant(t *typ) string {
	switch {
	case len(t.constants) > 0 && g.chance(30):
		return pick(g, t.constants)
	case t.kind == boolKind:
		return g.oneOf("true", "false", "(1 < 2)")
	case t.kind == stringKind:
		return pick(g, stringConstants)
	case t.kind == floatKind && g.chance(50):
		return pick(g, floatConstants)
	case t.kind == floatKind:
		return strconv.FormatFloat(g.random.NormFloat64()*math.Pow10(g.between(-1, 2)), 'g', g.between(2, 17), 64)
	case t == durationType && g.chance(50):
		return g.oneOf("time.Second", "time.Millisecond", "(90 * time.Minute)", "(time.Second / 60)")
	case g.chance(10):
		return g.oneOf("'a'", "0x7f", "0b101", "0o17", "1e2", "2.0", "(1 << 70 >> 65)", "(100 / 7)", "(^-5)")
	}
	return g.integerConstant(t).String()
}

// integerConstant favours small numbers, the ends of the range, and the neighbours of powers of two.
func (g *generator) integerConstant(t *typ) *big.Int {
	bits := t.bits
	if t.word && (!g.unguarded || g.chance(80)) {
		bits = wordBits
	} else if t.word {
		bits = 53
	}
	var pattern uint64
	switch g.random.IntN(6) {
	case 0, 1:
		pattern = uint64(g.between(0, 9))
	case 2:
		pattern = uint64(g.between(-3, -1))
	case 3:
		pattern = 1<<(bits-1) - uint64(g.between(0, 1))
	case 4:
		pattern = 1<<g.random.IntN(bits) + uint64(g.between(-1, 1))
	default:
		pattern = g.random.Uint64()
	}
	spare := 64 - bits
	if t.signed {
		return big.NewInt(int64(pattern) << spare >> spare)
	}
	return new(big.Int).SetUint64(pattern << spare >> spare)
}

// key returns one of two distinct values of a type that can be a map's key.
func (g *generator) key(t *typ, which int) string {
	switch t.kind {
	case boolKind:
		return strconv.FormatBool(which == 1)
	case stringKind:
		return stringConstants[2*g.random.IntN(len(stringConstants)/2)+which]
	case integerKind:
		n := g.integerConstant(t)
		return n.SetBit(n, 0, uint(which)).String()
	}
	var parts []string
	for _, f := range t.fields {
		parts = append(parts, g.key(f.t, which))
	}
	for range t.length {
		parts = append(parts, g.key(t.elem, which))
	}
	return fmt.Sprintf("%s{%s}", t, commas(parts))
}
