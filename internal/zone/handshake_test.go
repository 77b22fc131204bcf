package zone

import (
	"math"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/wire"
)

func TestAHelloThatDoesNotSuitIsRefusedByName(t *testing.T) {
	rules := newRig(t).env.rules
	for want, edit := range map[string]func(*wire.Hello){
		"protocol versions 8 to 9": func(h *wire.Hello) { h.MinVersion, h.MaxVersion = 8, 9 },
		"protocol versions 0 to 0": func(h *wire.Hello) { h.MinVersion, h.MaxVersion = 0, 0 },
		"clock_sync_v1":            func(h *wire.Hello) { h.Capabilities = []string{"teleport_v9"} },
		`the game "chess"`:         func(h *wire.Hello) { h.Game = "chess" },
		"another schema":           func(h *wire.Hello) { h.SchemaHash = "0123" },
	} {
		h := goodHello()
		edit(h)
		if g := protocol.CheckHello(rules.Game, h); g == nil || !strings.Contains(g.Reason, want) || g.Retry {
			t.Errorf("want %q, got %+v", want, g)
		}
	}
	newer := goodHello()
	newer.MaxVersion, newer.Capabilities = 9, append(newer.Capabilities, "teleport_v9")
	if g := protocol.CheckHello(rules.Game, newer); g != nil {
		t.Errorf("a newer client was refused: %+v", g)
	}
}

func TestTheWindowAndTheGraceAreNegotiated(t *testing.T) {
	for wish, want := range map[[2]uint32][2]uint32{{0, 0}: {1000, 50}, {300, 120}: {300, 120}, {1<<32 - 1, 1<<32 - 1}: {1000, 1000}} {
		r, h := newRig(t), goodHello()
		h.InputWindowMs, h.ReorderGraceMs = wish[0], wish[1]
		p := r.admit(h)
		w := p.last(func(in *wire.ServerEnvelope) bool { return in.HasWelcome }).Welcome
		p.input(1, 20)
		if got := [2]uint32{w.InputWindowMs, w.ReorderGraceMs}; got != want || (r.env.stats.FarInputs == 1) != (want[0] == 300) {
			t.Errorf("wished for %v and got %v, with %d inputs too far ahead", wish, got, r.env.stats.FarInputs)
		}
	}
}

func TestUnknownPacketsAndFieldsAreIgnored(t *testing.T) {
	unknown := protowire.AppendBytes(protowire.AppendTag(nil, 999, protowire.BytesType), []byte("from a later release"))
	r := newRig(t)
	p := r.join()
	out := r.batchOf(1, 1, protocol.ViewClaim{}, 1, 0)
	out.Epoch = rigEpoch
	r.Receive(0, p.link, out.Append(unknown))
	r.run(1)
	if p.closed || p.x() != 1 {
		t.Errorf("the server closed (%v), or did not step: %g", p.closed, p.x())
	}
}

func TestAForgedSecretIsCountedAndResumesNothing(t *testing.T) {
	r := newRig(t)
	victim := r.join()
	for _, secret := range []string{"", "secret", "secret 9"} {
		h := goodHello()
		h.Resume.Secret, h.HasResume = []byte(secret), true
		if p := r.admit(h); p.link.Player() == victim.link.Player() || victim.closed {
			t.Errorf("%q took a session over", secret)
		}
	}
	if r.env.stats.RefusedResumes != 3 {
		t.Errorf("%d were counted", r.env.stats.RefusedResumes)
	}
}

func TestAPlayersSecretResumesNothingForASpectator(t *testing.T) {
	r := newRig(t)
	player := r.join()
	h := goodHello()
	h.Spectate = true
	h.HasResume = true
	h.Resume.Secret = player.link.player.session.credentials.secret
	r.admit(h)
	if player.closed || r.env.stats.RefusedResumes != 1 {
		t.Errorf("the player's connection is closed (%v), and %d resumes were refused", player.closed, r.env.stats.RefusedResumes)
	}
}

func TestAnOvertakenResumeLeavesTheSessionWhereItIs(t *testing.T) {
	r := newRig(t)
	r.join()
	resume := func(attempt uint32) *peer {
		h := goodHello()
		h.Resume, h.HasResume = wire.Resume{Secret: []byte("secret 1"), Attempt: attempt}, true
		return r.admit(h)
	}
	live, stale := resume(3), resume(2)
	stale.wantEnded(protocol.CodeReplaced, "another connection")
	if live.closed {
		t.Error("the live connection was closed")
	}
}

func TestSettingsAreChecked(t *testing.T) {
	for want, s := range map[string]Settings{
		"a rate of 241": {Rate: 241}, "a rate of -1": {Rate: -1}, "MaxRewind is 1h": {MaxRewind: time.Hour},
		"Linger is -1s": {Linger: -time.Second}, "ViewRadius": {ViewRadius: math.NaN()}, "two heartbeats": {Timeout: 300 * time.Millisecond},
	} {
		rules := Rules{Game: game.New("g"), Settings: s, Open: func(*Zone) Hooks { return Hooks{} }}
		if err := rules.Complete(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestASessionKeepsTheCapabilitiesThatItNegotiated(t *testing.T) {
	const clock, extra = wire.CapabilityClockSync, "extra_v1"
	r := newRig(t)
	r.env.rules.capabilities = []string{clock, extra}
	say := func(resumes *peer, capabilities ...string) (*peer, string) {
		h := goodHello()
		h.Capabilities = capabilities
		if resumes != nil {
			h.HasResume = true
			h.Resume.Secret = resumes.link.player.session.credentials.secret
		}
		p := r.admit(h)
		return p, strings.Join(p.last(func(in *wire.ServerEnvelope) bool { return in.HasWelcome }).Welcome.Capabilities, " ")
	}
	plain, plainHas := say(nil, clock, "unknown_v1")
	rich, richHas := say(nil, extra, clock)
	_, upgradedHas := say(plain, clock, extra)
	if plainHas != clock || richHas != clock+" "+extra || upgradedHas != clock {
		t.Errorf("the welcomes have %q, %q and, on resuming the first with more, %q", plainHas, richHas, upgradedHas)
	}
	downgraded, _ := say(rich, clock)
	downgraded.wantEnded(protocol.CodeCapability, extra)
}

// A client's first connection carries its hello up and nothing down, so it falls back and says hello again.
func TestAClientThatMissedItsWelcomeGetsTheMessagesOfJoin(t *testing.T) {
	r := newRig(t)
	joins := 0
	r.hooks.Join = func(p *Player) error {
		joins++
		return p.Send(r.world.game.Messages()[0], noteOf(7), 0)
	}
	hello := goodHello()
	hello.ClientID = 9
	hello.Attempt = 1
	r.admit(hello)
	r.run(3)
	again := goodHello()
	again.ClientID = 9
	again.Attempt = 2
	p := r.admit(again)
	r.run(3)
	if got := p.last(func(in *wire.ServerEnvelope) bool { return len(in.Messages) > 0 }); p.link == nil || len(got.Messages) == 0 {
		t.Errorf("admitted %v; Join ran %d times, and its reliable message never came", p.link != nil, joins)
	}
}
