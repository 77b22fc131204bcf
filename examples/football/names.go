package football

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tactus-netcode/tactus"
)

const maxName = 12

// names holds what each human is called.
type names map[*tactus.Player]string

// change takes a name on one line. It is a player's text, so the page only ever shows it as text.
func (n names) change(p *tactus.Player, wish Name) (Name, error) {
	words := strings.FieldsFunc(wish.Text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	name := strings.Join(words, " ")
	if name == "" || utf8.RuneCountInString(name) > maxName {
		return Name{}, fmt.Errorf("a name has 1 to %d letters", maxName)
	}
	n[p] = name
	return Name{Text: name}, nil
}
