package arena

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
)

const (
	// A player may send talkBurst lines or names at once, and then one every talkInterval.
	talkBurst    = 5
	talkInterval = 2 * time.Second
	maxName      = 16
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
	rename.Handle(z, func(p *tactus.Player, wish Pilot) (Pilot, error) {
		name, err := t.admit(z, p, wish.Name)
		if err != nil {
			return Pilot{}, err
		}
		if utf8.RuneCountInString(name) > maxName {
			return Pilot{}, fmt.Errorf("a name has at most %d letters", maxName)
		}
		pilot := &ships.Get(z, p.Entity()).Pilot
		pilot.Name = name
		pilot.Bot = wish.Bot
		return *pilot, nil
	})
}

// admit returns a player's text on one line, if it is their turn to speak.
func (t talk) admit(z *tactus.Zone, p *tactus.Player, text string) (string, error) {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	if len(words) == 0 {
		return "", errors.New("there is no text")
	}
	emptyAt := max(t[p], z.Now()).Add(talkInterval)
	if emptyAt.Sub(z.Now()) > talkBurst*talkInterval {
		return "", errors.New("too fast: wait a moment")
	}
	t[p] = emptyAt
	return strings.Join(words, " "), nil
}
