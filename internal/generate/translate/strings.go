package translate

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/types"
	"strings"
)

// A page's string is always UTF-8, as is one that travels. So nothing is translated that could cut a character in two.

func (m *module) refuseStringParts() {
	m.refuse("a string can be read, joined and compared, but not sliced or made from numbers", "work on its []byte or []rune")
}

// byteOf indexes a string. A constant need not be UTF-8, as the tables of package math/bits are not.
func (f *function) byteOf(e *ast.IndexExpr) code {
	table := f.info.Types[e.X].Value
	if table == nil {
		return call("byteAt", call("utf8", f.expression(e.X)), f.number(e.Index))
	}
	var escaped strings.Builder
	for _, b := range []byte(constant.StringVal(table)) {
		fmt.Fprintf(&escaped, `\x%02x`, b)
	}
	return atom(`byteAt("%s", %s)`, escaped.String(), f.number(e.Index))
}

// stringItems returns the bytes or the runes of a string, as an array.
func (f *function) stringItems(e ast.Expr, item types.Type) code {
	if kindOf(item) == types.Uint8 {
		return call("codesOf", call("utf8", f.expression(e)))
	}
	return call("codesOf", f.expression(e))
}

func (f *function) rangeOverString(s *ast.RangeStmt, label string) []string {
	subject := call("runesOf", f.fullValue(s.X, f.typeOf(s.X)))
	pair := named(f.temporary())
	targets := []ast.Expr{s.Key, s.Value}
	given := []types.Type{types.Typ[types.Int], types.Typ[types.Rune]}
	body := f.within(&target{label: label, isLoop: true}, func() []string {
		var lines []string
		if isBlank(s.Key) && isBlank(s.Value) {
			lines = append(lines, "void "+pair.text+";")
		}
		places := f.places(targets, &lines)
		lines = append(lines, f.store(targets, places, func(i int, to types.Type) code { return f.converted(pair.index(i), given[i], to) })...)
		return append(lines, f.statements(s.Body.List)...)
	})
	return []string{labelled(label, fmt.Sprintf("for (const %s of %s) %s", pair, subject, braces(body...)))}
}
