package arena

import (
	"errors"
	"strings"
	"time"
	"unicode"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
)

const (
	// A player may send talkBurst lines at once, and then one every talkInterval.
	talkBurst    = 5
	talkInterval = 2 * time.Second
)

// talk limits how fast each player speaks, as a leaky bucket. It holds the time at which their bucket will be empty.
type talk map[*tactus.Player]clock.NetworkTime

func (t talk) listen(z *tactus.Zone) {
	say.Handle(z, func(p *tactus.Player, words Words) (Line, error) {
		text, err := t.admit(z, p, words.Text)
		if err != nil {
			return Line{}, err
		}
		line := Line{From: ships.Get(z, p.Entity()).Pilot, Text: text, SentAt: z.Wall()}
		return line, lines.Broadcast(z, line)
	})
}

// admit returns a player's text on one line, if it is their turn to speak.
func (t talk) admit(z *tactus.Zone, p *tactus.Player, text string) (string, error) {
	text = oneLine(text)
	if text == "" {
		return "", errors.New("there is no text")
	}
	emptyAt := max(t[p], z.Now()).Add(talkInterval)
	if emptyAt.Sub(z.Now()) > talkBurst*talkInterval {
		return "", errors.New("too fast: wait a moment")
	}
	t[p] = emptyAt
	return text, nil
}

// oneLine puts a single space for each run of spaces and control characters, and trims them from the ends.
func oneLine(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	return strings.Join(words, " ")
}
