package arena

import (
	"strings"
	"testing"
	"time"
)

func TestChatReachesEveryoneWithTheServersTime(t *testing.T) {
	w, ada, bob := duel(t)
	before := w.Zone("").Wall()
	line, err := ask(ada, say, Words{" <b>gl</b>\n\x1b hf "})
	w.Run(time.Second)
	if err != nil || line.Text != "<b>gl</b> hf" || line.From != ada.ship().Pilot || line.SentAt.Sub(before).Abs() > time.Second {
		t.Errorf("at %d got %+v, %v", before, line, err)
	}
	if len(bob.lines) != 1 || bob.lines[0] != line {
		t.Errorf("the other player read %+v", bob.lines)
	}
}

func TestChatIsBoundedAndRateLimited(t *testing.T) {
	w, ada, bob := duel(t)
	for _, text := range []string{" \t", strings.Repeat("a", 401)} {
		if _, err := ask(ada, say, Words{text}); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
	for range 3 * talkBurst {
		say.Send(ada.Replica(), Words{"spam"}, func(Line, error) {})
	}
	w.Run(2 * talkInterval)
	if len(bob.lines) != talkBurst {
		t.Errorf("%d lines of a flood came through, want %d", len(bob.lines), talkBurst)
	}
	if _, err := ask(ada, say, Words{"sorry"}); err != nil {
		t.Errorf("after a pause: %v", err)
	}
}
