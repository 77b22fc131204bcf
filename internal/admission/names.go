package admission

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/internal/zone"
)

const (
	// MaxZoneName is the most bytes in a zone's name.
	MaxZoneName = 64

	// A room code is a digit and five letters. With no vowel it spells no word, and no letter looks like a digit.
	codeDigits  = "23456789"
	codeLetters = "CDFHJKMNPQRTVWXY"
	codeLength  = 6
)

// codeShape is wider than the codes that are made: it allows for a wrong, lost or extra letter.
var codeShape = regexp.MustCompile(`^[0-9][A-Z]{4,6}$`)

// NewRoomCode returns one of 8 million codes, such as "7KMXPT".
func NewRoomCode(r *rand.Rand) string {
	code := []byte{codeDigits[r.IntN(len(codeDigits))]}
	for len(code) < codeLength {
		code = append(code, codeLetters[r.IntN(len(codeLetters))])
	}
	return string(code)
}

// A Name is what a person or a game typed to mean a zone. Its spelling never makes a zone a room. It only says which
// open room may be meant, and whether to suspect a mistyped code.
type Name struct {
	// Text is the name of the zone, unless an open room has the code.
	Text string
	// Code is the room code that the text spells, whatever its letter case, spaces, dashes and the punctuation around it, or "".
	Code string
	// LikeCode says that the text is a code, or may be a mistyped one. A client cannot open a new zone by such a name.
	LikeCode bool
}

// ParseName reads a zone's name or a room code as a person typed it.
func ParseName(typed string) (Name, *wire.Goodbye) {
	text := strings.TrimSpace(typed)
	switch {
	case text == "":
		return Name{Text: zone.DefaultName}, nil
	case len(text) > MaxZoneName:
		return Name{}, protocol.Final(protocol.CodeNoZone, "a zone's name is at most %d bytes, and this one is %d", MaxZoneName, len(text))
	case !utf8.ValidString(text) || strings.ContainsFunc(text, func(c rune) bool { return !unicode.IsGraphic(c) }):
		return Name{}, protocol.Final(protocol.CodeNoZone, "a zone's name must be printable text, and %q is not", text)
	}
	name := Name{Text: text}
	code := asCode(text)
	if codeShape.MatchString(code) {
		slips := countSlips(code)
		// "1-forest" is a name. "1FOREST" is written as codes are shown.
		name.LikeCode = slips <= 1 || text == code
		if slips == 0 {
			name.Code = code
		}
	}
	return name, nil
}

// Candidates returns the names that an open zone may have if it is the one meant, in order of preference.
func (n Name) Candidates() []string {
	if n.Code == "" || n.Code == n.Text {
		return []string{n.Text}
	}
	return []string{n.Code, n.Text}
}

func asCode(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.In(c, unicode.White_Space, unicode.Dash) {
			return -1
		}
		return unicode.ToUpper(c)
	}, strings.TrimFunc(text, isAroundCode))
}

// isAroundCode holds for what comes along with a code that is copied out of a sentence.
func isAroundCode(c rune) bool { return unicode.IsSpace(c) || unicode.IsPunct(c) || c == '`' }

// countSlips returns how many wrong, lost or extra characters it takes to get a text of the code's shape from a code.
func countSlips(code string) int {
	wrongLetters := 0
	for _, c := range code[1:] {
		if !strings.ContainsRune(codeLetters, c) {
			wrongLetters++
		}
	}
	// An extra letter may be one of the wrong ones.
	slips := max(wrongLetters, len(code)-codeLength) + max(0, codeLength-len(code))
	if !strings.Contains(codeDigits, code[:1]) {
		slips++
	}
	return slips
}

func noRoom(name Name) *wire.Goodbye {
	shown := name.Text
	if name.LikeCode {
		shown = asCode(shown)
	}
	return protocol.Final(protocol.CodeNoZone, "there is no room with the code %s: it is mistyped, or the room has closed", shown)
}
