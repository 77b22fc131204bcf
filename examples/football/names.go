package football

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxName = 12

// cleanName puts a name on one line. It is a player's text, so the page only ever shows it as text.
func cleanName(typed string) (string, error) {
	words := strings.FieldsFunc(typed, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	name := strings.Join(words, " ")
	if utf8.RuneCountInString(name) > maxName {
		return "", fmt.Errorf("a name has at most %d letters", maxName)
	}
	return name, nil
}
