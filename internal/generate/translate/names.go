package translate

import (
	"go/types"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// reserved lists JavaScript's keywords, and the globals that generated code or a page that imports it relies on.
const reserved = `arguments await break case catch class const continue debugger default delete do else enum eval export
	extends false finally for function if implements import in instanceof interface let new null package private
	protected public return static super switch this throw true try typeof undefined var void while with yield
	any as async bigint boolean declare keyof never number object of readonly string symbol type unknown require exports
	Array ArrayBuffer BigInt Boolean DataView Error Infinity JSON Map Math NaN Number Object Promise RangeError Record Set
	String Symbol TextEncoder TypeError URL Uint8Array WeakMap globalThis
	AnyGame Client ConnectOptions Step connect connectTo declarations schemaHash steps stepsHash`

// names holds the names that are in use in a module.
type names struct {
	global map[string]bool
	// local holds the name of every variable of every function. A later global keeps clear of them, so none hides it.
	local map[string]bool
}

func newNames() names {
	n := names{global: map[string]bool{}, local: map[string]bool{}}
	n.reserve(reserved)
	for _, helper := range helpers() {
		n.global[helper.name] = true
	}
	return n
}

// reserve keeps each word of a list from being taken.
func (n names) reserve(words string) {
	for name := range strings.FieldsSeq(words) {
		n.global[name] = true
	}
}

// take returns an unused name for the top level: the first of the choices that is free, or else the last with a number.
func (n names) take(choices ...string) string {
	free := func(name string) bool { return !n.global[name] && !n.local[name] }
	name := ""
	for _, choice := range choices {
		name = firstFree(identifier(choice), free)
		if name == choice {
			break
		}
	}
	n.global[name] = true
	return name
}

// identifier returns a Go name as one that JavaScript allows.
func identifier(name string) string {
	return strings.Map(func(r rune) rune {
		if isPatternSyntax(r) {
			return '_'
		}
		return r
	}, name)
}

func firstFree(base string, free func(string) bool) string {
	name := base
	for i := 2; !free(name); i++ {
		name = base + strconv.Itoa(i)
	}
	return name
}

func upperFirst(name string) string { return mapFirst(name, unicode.ToUpper) }

func lowerFirst(name string) string { return mapFirst(name, unicode.ToLower) }

func mapFirst(name string, change func(rune) rune) string {
	first, size := utf8.DecodeRuneInString(name)
	return string(change(first)) + name[size:]
}

// pascalCase joins the words of any text into a name.
func pascalCase(text, fallback string) string {
	name := ""
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		name += upperFirst(word)
	}
	if !isIdentifier(name) {
		return fallback + name
	}
	return name
}

// label describes a type in a few words, as part of a name.
func label(t types.Type) string {
	switch u := types.Unalias(t).(type) {
	case *types.Named:
		text := upperFirst(u.Obj().Name())
		for argument := range u.TypeArgs().Types() {
			text += label(argument)
		}
		return text
	case *types.Basic:
		return upperFirst(u.Name())
	case *types.Pointer:
		return label(u.Elem()) + "Pointer"
	case *types.Slice:
		return label(u.Elem()) + "Slice"
	case *types.Array:
		return label(u.Elem()) + "Array"
	case *types.Map:
		return label(u.Elem()) + "Map"
	case *types.Struct:
		return "Struct"
	case *types.Signature:
		return "Func"
	}
	return "Any"
}

// goName writes a type as Go does, with short package names.
func goName(t types.Type) string { return types.TypeString(t, (*types.Package).Name) }
