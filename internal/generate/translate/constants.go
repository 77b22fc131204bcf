package translate

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/types"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tactus-netcode/tactus/internal/generate/source"
)

const maxSafeInteger = 1<<53 - 1

// literal writes a constant as a value of a type.
func (m *module) literal(value constant.Value, t types.Type) code {
	m.admitType(t)
	var text string
	switch {
	case value.Kind() == constant.Bool:
		text = value.String()
	case value.Kind() == constant.String:
		if !utf8.ValidString(constant.StringVal(value)) {
			m.refuse("a string that is not UTF-8 cannot be translated", "use an array of bytes")
		}
		text = quote(constant.StringVal(value))
	case isBig(t):
		text = constant.ToInt(value).ExactString() + "n"
	case has(t, types.IsInteger):
		if !isSafeInteger(value) {
			m.refuse(fmt.Sprintf("%s is too large for a page, where the type %s is exact up to 2^53", value, goName(t)),
				"use int64 or uint64, or a smaller constant such as math.MaxInt32")
		}
		text = constant.ToInt(value).ExactString()
	default:
		text = floatLiteral(value, t)
	}
	if strings.HasPrefix(text, "-") {
		return code{text, unary}
	}
	return named(text)
}

func isSafeInteger(value constant.Value) bool {
	n, exact := constant.Int64Val(constant.ToInt(value))
	return exact && n >= -maxSafeInteger && n <= maxSafeInteger
}

func floatLiteral(value constant.Value, t types.Type) string {
	x, _ := constant.Float64Val(constant.ToFloat(value))
	if kindOf(t) == types.Float32 {
		single, _ := constant.Float32Val(constant.ToFloat(value))
		x = float64(single)
	}
	switch {
	case x == 0:
		// No constant is a negative zero, not even one that is too small to hold.
		return "0"
	case math.Abs(x) >= 1e-6 && math.Abs(x) < 1e15:
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return strconv.FormatFloat(x, 'e', -1, 64)
}

// maxNote is the longest Go expression that is quoted beside its value.
const maxNote = 40

// constant writes a constant expression: by name if the module exports that very value, and otherwise as a literal with
// the Go beside it.
func (f *function) constant(e ast.Expr, value constant.Value) code {
	literal := f.literal(value, f.typeOf(e))
	if c, ok := f.info.Uses[source.NameIn(e)].(*types.Const); ok && f.constants[c] != nil {
		f.constants[c].item.exported = true
		if f.constants[c].literal == literal.text {
			return named(f.constants[c].item.name)
		}
	}
	note := types.ExprString(e)
	if len(note) > maxNote || strings.ContainsAny(note, "\"`") || strings.Contains(note, "*/") || !f.namesConstant(e) {
		return literal
	}
	return code{literal.text + " /* " + note + " */", unary}
}

func (f *function) namesConstant(e ast.Expr) bool {
	for node := range ast.Preorder(e) {
		if name, ok := node.(*ast.Ident); ok {
			if c, ok := f.info.Uses[name].(*types.Const); ok && c.Pkg() != nil {
				return true
			}
		}
	}
	return false
}

// An exportedConstant is one of the game's, as a page sees it.
type exportedConstant struct {
	item    *item
	literal string
}

// exportConstants writes a package's constants. An unexported string may be a secret of the server's, so it is left out
// unless a step uses it or its type travels.
func (m *module) exportConstants(pkg *types.Package) {
	for _, name := range pkg.Scope().Names() {
		c, ok := pkg.Scope().Lookup(name).(*types.Const)
		if !ok {
			continue
		}
		literal, ok := m.pageLiteral(c)
		if !ok {
			continue
		}
		it := m.add(constantSection, m.names.take(name, name+"Constant"))
		it.text = fmt.Sprintf("%sexport const %s = %s;", mark(c.Pos()), it.name, literal)
		if isTime(c.Type()) {
			it.text += " /* milliseconds */"
		}
		_, hasOwnType := types.Unalias(c.Type()).(*types.Named)
		it.exported = c.Val().Kind() != constant.String || c.Exported() || hasOwnType && m.wire.travels[m.id(c.Type())]
		m.constants[c] = &exportedConstant{item: it, literal: literal}
	}
}

// pageLiteral writes a constant in a page's units. It is not ok if JavaScript has no such value.
func (m *module) pageLiteral(c *types.Const) (text string, ok bool) {
	value := c.Val()
	var x float64
	if has(c.Type(), types.IsInteger|types.IsFloat) {
		x, _ = constant.Float64Val(constant.ToFloat(value))
	}
	switch {
	case has(c.Type(), types.IsComplex) || math.IsInf(x, 0):
		return "", false
	case has(c.Type(), types.IsString) && !utf8.ValidString(constant.StringVal(value)):
		return "", false
	case isTime(c.Type()):
		return floatLiteral(constant.MakeFloat64(x/1e6), types.Typ[types.Float64]), true
	case has(c.Type(), types.IsInteger) && isSafeInteger(value):
		return m.literal(value, types.Typ[types.Int]).text, true
	case has(c.Type(), types.IsInteger):
		return m.literal(value, types.Typ[types.Int64]).text, true
	}
	return m.literal(value, c.Type()).text, true
}
