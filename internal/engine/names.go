package engine

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tactus-netcode/tactus/internal/wire"
)

const (
	// DefaultZone is where a hello that names no zone goes.
	DefaultZone = "main"
	// MaxZoneName is the most bytes in a zone's name.
	MaxZoneName = 64

	// A room code is a digit and five letters. With no vowel it spells no word, and no letter looks like a digit.
	codeDigits, codeLetters = "23456789", "CDFHJKMNPQRTVWXY"
)

// codeShape is wider than the codes that are made, so that one with a wrong, lost or extra letter is refused rather
// than opened as a name.
var codeShape = regexp.MustCompile(`^[0-9][A-Z]{4,6}$`)

// NewRoomCode returns one of 8 million codes, such as "7KMXPT".
func NewRoomCode(r *rand.Rand) string {
	code := []byte{codeDigits[r.IntN(len(codeDigits))]}
	for range 5 {
		code = append(code, codeLetters[r.IntN(len(codeLetters))])
	}
	return string(code)
}

// ZoneName reads a zone's name or a room code as a person typed it, and returns the name that the zone goes by.
func ZoneName(typed string) (name string, room bool, refusal *wire.Goodbye) {
	name = strings.TrimSpace(typed)
	if len(name) > MaxZoneName {
		return "", false, farewell(CodeNoZone, "a zone's name is at most %d bytes, and this one is %d", MaxZoneName, len(name))
	}
	code := strings.Map(func(c rune) rune {
		if unicode.In(c, unicode.White_Space, unicode.Dash) {
			return -1
		}
		return unicode.ToUpper(c)
	}, name)
	switch {
	case name == "":
		return DefaultZone, false, nil
	case codeShape.MatchString(code):
		return code, true, nil
	case !utf8.ValidString(name) || strings.ContainsFunc(name, func(c rune) bool { return !unicode.IsGraphic(c) }):
		return "", false, farewell(CodeNoZone, "a zone's name must be printable text, and %q is not", name)
	}
	return name, false, nil
}

// NoRoom refuses a room code that is not in use.
func NoRoom(code string) *wire.Goodbye {
	return farewell(CodeNoZone, "there is no room with the code %s: it is mistyped, or the room has closed", code)
}
