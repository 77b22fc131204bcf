package generate

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

// maxName bounds the letters of a type's name, which grows with each level of nesting.
const maxName = 48

// builtins are the globals that a type must not hide, from the module itself or from one that imports it.
const builtins = `Array ArrayBuffer Atomics BigInt Boolean DataView Date Error Event Function Infinity Intl Iterator
	JSON Map Math NaN Number Object Promise Proxy Record Reflect RegExp Set String Symbol WeakMap WeakSet`

// names counts the uses of each type name.
type names map[string]int

func newNames() names {
	n := names{}
	for name := range strings.FieldsSeq(builtins) {
		n[name] = 1
	}
	return n
}

// take returns an unused name in PascalCase. If the plain one will not do, the noun is added, and then a number.
func (n names) take(text, noun string) string {
	var letters []rune
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isLetter(r) && !isDigit(r) }) {
		runes := []rune(word)
		runes[0] = unicode.ToUpper(runes[0])
		letters = append(letters, runes...)
	}
	name := string(letters[:min(len(letters), maxName)])
	switch {
	case name == "" || isDigit(letters[0]):
		name = noun + name
	case n[name] > 0:
		name += noun
	}
	for base := name; n[name] > 0; {
		n[base]++
		name = base + strconv.Itoa(n[base])
	}
	n[name] = 1
	return name
}

// property returns a name as it is, or quoted if it is no identifier.
func property(name string) string {
	plain := name != "" && !isDigit(rune(name[0]))
	var quoted strings.Builder
	for _, unit := range utf16.Encode([]rune(name)) {
		r := rune(unit)
		plain = plain && (isLetter(r) || isDigit(r) || r == '_' || r == '$')
		if unicode.IsPrint(r) && r != '"' && r != '\\' {
			quoted.WriteRune(r)
		} else {
			fmt.Fprintf(&quoted, `\u%04x`, r)
		}
	}
	if plain {
		return name
	}
	return `"` + quoted.String() + `"`
}

func isLetter(r rune) bool { return unicode.IsLetter(r) && !unicode.Is(unicode.Pattern_Syntax, r) }

func isDigit(r rune) bool { return '0' <= r && r <= '9' }
