package translate

import (
	"fmt"
	"go/token"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
)

// A precedence is how tightly a TypeScript operator binds.
type precedence int

const (
	loosest precedence = iota // an arrow function, a conditional or an "as"
	logicalOr
	logicalAnd
	bitwiseOr
	bitwiseXor
	bitwiseAnd
	equality
	relation
	shift
	sum
	product
	unary
	primary
)

var precedences = map[string]precedence{
	"||": logicalOr, "&&": logicalAnd, "|": bitwiseOr, "^": bitwiseXor, "&": bitwiseAnd,
	"===": equality, "!==": equality, "<": relation, "<=": relation, ">": relation, ">=": relation,
	"<<": shift, ">>": shift, ">>>": shift, "+": sum, "-": sum, "*": product, "/": product, "%": product,
}

// A code is a TypeScript expression.
type code struct {
	text  string
	binds precedence
}

func (c code) String() string { return c.text }

// within returns the text, in parentheses if it binds more loosely than its place needs.
func (c code) within(place precedence) string {
	if c.binds < place {
		return "(" + c.text + ")"
	}
	return c.text
}

func (c code) member(name string) code {
	if isIdentifier(name) {
		return atom("%s.%s", c.within(primary), name)
	}
	return atom("%s[%s]", c.within(primary), quote(name))
}

func (c code) index(i any) code { return atom("%s[%v]", c.within(primary), i) }

func (c code) as(tsType string) code { return loose("%s as %s", c.within(unary), tsType) }

// atom formats an expression that never needs parentheses.
func atom(format string, args ...any) code { return code{fmt.Sprintf(format, args...), primary} }

// loose formats an expression that needs parentheses as any operand.
func loose(format string, args ...any) code { return code{fmt.Sprintf(format, args...), loosest} }

func named(name string) code { return code{name, primary} }

func call(function string, args ...code) code { return atom("%s(%s)", function, list(args)) }

func infix(left code, operator string, right code) code {
	p := precedences[operator]
	if p >= bitwiseOr && p <= bitwiseAnd || p == shift {
		// Go ranks these operators differently, so a reader is helped by every parenthesis.
		return code{left.within(unary) + " " + operator + " " + right.within(unary), p}
	}
	if operator == "<" || operator == ">" {
		// TypeScript reads f(a < b, c > (d)) as a call with type arguments.
		if strings.HasPrefix(right.within(p+1), "(") && operator == ">" {
			return code{"(" + left.within(p+1) + " > " + right.within(p+1) + ")", primary}
		}
		if strings.Contains(right.text, ">") {
			return code{left.within(p+1) + " " + operator + " (" + right.text + ")", p}
		}
	}
	return code{left.within(p) + " " + operator + " " + right.within(p+1), p}
}

func prefix(operator string, operand code) code {
	return code{operator + operand.within(primary), unary}
}

// arrow returns a function whose body is one expression.
func arrow(parameters string, body code) code {
	if strings.HasPrefix(body.text, "{") {
		return loose("(%s) => (%s)", parameters, body)
	}
	return loose("(%s) => %s", parameters, body)
}

func list(codes []code) string {
	texts := make([]string, len(codes))
	for i, c := range codes {
		texts[i] = c.text
	}
	return strings.Join(separable(texts), ", ")
}

// separable puts a < b in parentheses where a comma will follow. TypeScript would try to read what comes after it as
// more type arguments of a, up to any later >.
func separable(parts []string) []string {
	parts = slices.Clone(parts)
	for i := range len(parts) - 1 {
		if hasOpenAngle(parts[i]) {
			parts[i] = "(" + parts[i] + ")"
		}
	}
	return parts
}

var stringLiterals = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// hasOpenAngle reports whether an expression has the operator < or << outside all of its brackets.
func hasOpenAngle(text string) bool {
	if !strings.Contains(text, "< ") {
		return false
	}
	text = stringLiterals.ReplaceAllString(text, "")
	depth := 0
	for i, r := range text {
		switch {
		case strings.ContainsRune("([{", r):
			depth++
		case strings.ContainsRune(")]}", r):
			depth--
		case depth == 0 && strings.HasPrefix(text[i:], "< "):
			return true
		}
	}
	return false
}

// maxInline is the longest list that is written on one line.
const maxInline = 90

// enclose writes the parts of an object or an array, on one line if they are short.
func enclose(open string, parts []string, end string) code {
	if open == "[" {
		parts = separable(parts)
	}
	inline := strings.Join(parts, ", ")
	switch {
	case len(parts) == 0:
		return named(open + end)
	case len(inline) > maxInline || strings.Contains(inline, "\n"):
		return named(open + "\n" + indent(strings.Join(parts, ",\n")+",") + "\n" + end)
	case open == "{":
		return named("{ " + inline + " }")
	}
	return named(open + inline + end)
}

func indent(text string) string { return "  " + strings.ReplaceAll(text, "\n", "\n  ") }

func braces(lines ...string) string {
	if len(lines) == 0 {
		return "{}"
	}
	return "{\n" + indent(strings.Join(lines, "\n")) + "\n}"
}

// mark returns a note of a Go position, to stand in a line of output until the source map is made. No other code holds
// these control characters.
func mark(pos token.Pos) string { return fmt.Sprintf("\x00%d\x01", pos) }

func quote(text string) string {
	var quoted strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		switch r := rune(unit); {
		case r == '"' || r == '\\':
			quoted.WriteString(`\` + string(r))
		case unicode.IsPrint(r):
			quoted.WriteRune(r)
		default:
			fmt.Fprintf(&quoted, `\u%04x`, r)
		}
	}
	return `"` + quoted.String() + `"`
}

// property returns a name as the key of an object.
func property(name string) string {
	if isIdentifier(name) {
		return name
	}
	return quote(name)
}

func isIdentifier(name string) bool {
	return (token.IsIdentifier(name) || token.IsKeyword(name)) && !strings.ContainsFunc(name, isPatternSyntax)
}

// isPatternSyntax reports whether a letter is one that Go allows in a name and JavaScript does not.
func isPatternSyntax(r rune) bool { return unicode.Is(unicode.Pattern_Syntax, r) }

// documentation returns text as a comment for the declaration that follows, or "".
func documentation(text string) string {
	text = strings.TrimSpace(strings.ReplaceAll(text, "*/", "* /"))
	switch {
	case text == "":
		return ""
	case strings.Contains(text, "\n"):
		return strings.ReplaceAll("/**\n * "+strings.ReplaceAll(text, "\n", "\n * "), " \n", "\n") + "\n */\n"
	}
	return "/** " + text + " */\n"
}
