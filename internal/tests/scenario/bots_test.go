package scenario

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

func TestABotGoesThroughTheSameStepAsAPlayer(t *testing.T) {
	s := newStage(t)
	s.Join("ada", usual)
	bot := s.zone.AddBot()
	stick.Control(bot, ships.Spawn(s.zone, Ship{}))
	var shooters []*tactus.Player
	s.onTick = func(z *tactus.Zone) {
		for cause := range shots.Emitted(z) {
			shooters = append(shooters, cause.Player)
		}
	}
	// The first is a tap between two ticks, and the second is out of range.
	for _, in := range []Stick{{Fire: true, Throw: true}, {DX: 5}} {
		if err := stick.SetFor(bot, in); err != nil {
			t.Fatal(err)
		}
	}
	s.Run(2 * sec)
	if ship := ships.Get(s.zone, bot.Entity()); !near(ship.X, 2*speed, 1e-9) || !slices.Equal(shooters, []*tactus.Player{bot}) {
		t.Errorf("the bot is at %v, and the shooters were %v", ship.X, shooters)
	}
}

func TestABotInTheWorldStepIsPredictedByOthers(t *testing.T) {
	r := newRink(t, rinkRules{})
	ada := r.Join("ada", far)
	bot := r.zone.AddBot()
	r.keys.Control(bot, r.skaters.Spawn(r.zone, Skater{Puck: Puck{X: -250, Y: 100}}))
	if err := r.keys.SetFor(bot, Keys{DX: 0.25}); err != nil {
		t.Fatal(err)
	}
	r.Run(6 * sec)
	drawn, _ := r.skaters.ViewOf(ada.Replica(), bot.Entity())
	if server := r.skaters.Get(r.zone, bot.Entity()); drawn.X < server.X+3 || ada.Stats().Corrections > 0 {
		t.Errorf("the bot is at %v, and is drawn at %v after %d corrections", server.X, drawn.X, ada.Stats().Corrections)
	}
}

func TestABotTakesNoSeatAndLeavesWhenKicked(t *testing.T) {
	s := newStageWith(t, tactus.Settings{MaxPlayers: 1}, netsim.Options{})
	bot := s.zone.AddBot()
	if err := stick.SetFor(bot, Stick{}); err == nil {
		t.Error("a bot with no entity took an input")
	}
	stick.Control(bot, ships.Spawn(s.zone, Ship{}))
	s.Join("ada", usual)
	s.Run(sec)
	ada := s.players["ada"]
	if !slices.Equal(slices.Collect(s.zone.Players()), []*tactus.Player{ada}) || !slices.Equal(slices.Collect(s.zone.Bots()), []*tactus.Player{bot}) {
		t.Error("the players and the bots are mixed up")
	}
	notes.EmitTo(bot, Note{})
	if err := letter.SendTo(bot, Note{}); err != nil || !bot.IsBot() || ada.IsBot() || bot.Connected() || bot.ID() == ada.ID() {
		t.Errorf("sending to a bot gave %v", err)
	}
	if stick.SetFor(ada, Stick{}) == nil || stick.SetFor(bot, Stick{Gas: math.NaN()}) == nil {
		t.Error("a human's input was set, or a NaN was")
	}

	bot.Kick("")
	s.Run(sec)
	if err := stick.SetFor(bot, Stick{}); !bot.Left() || ships.Len(s.zone) != 1 || !errors.Is(err, tactus.ErrPlayerLeft) {
		t.Errorf("%d ships are left, and the bot's input gave %v", ships.Len(s.zone), err)
	}
	if !slices.Equal(s.hooks, []string{"join ada"}) {
		t.Errorf("the hooks were %v", s.hooks)
	}
}

func TestARefusedJoinLeavesNoBot(t *testing.T) {
	w, err := netsim.New(tactus.Rules{Game: game, Open: tactus.OnJoin(func(z *tactus.Zone, _ *tactus.Player) error {
		stick.Control(z.AddBot(), ships.Spawn(z, Ship{}))
		return errors.New("not today")
	})}, netsim.Options{})
	if err != nil {
		t.Fatal(err)
	}
	z := w.Zone("")
	w.Join("ada", usual)
	w.Run(sec)
	if bots := slices.Collect(z.Bots()); len(bots) > 0 || z.Stats().RefusedJoins != 1 {
		t.Errorf("%d bots are left after %d refusals", len(bots), z.Stats().RefusedJoins)
	}
}

func TestAMatchSeesAHiddenTabLongBeforeTheTimeout(t *testing.T) {
	r := newRink(t, rinkRules{})
	ada := r.Join("ada", far)
	r.Run(5 * sec)
	p := r.players["ada"]
	playing := p.SinceInput()
	ada.Hide(3 * sec)
	r.Run(sec)
	hidden := p.SinceInput()
	// A client goes on sending once it has no entity, so a bot can stand in until it is back.
	r.keys.Control(r.zone.AddBot(), p.Entity())
	r.Run(3 * sec)
	if back := p.SinceInput(); playing > 50*ms || hidden < 850*ms || back > 50*ms || !p.Connected() {
		t.Errorf("it read %v in play, %v a second after the tab was hidden, and %v afterwards", playing, hidden, back)
	}
}

func TestAPlayerWhoseClientNeverSawItsEntityIsStillHeardFrom(t *testing.T) {
	for name, lose := range map[string]func(*rink, *netsim.Client){
		"opened in the background": func(r *rink, ada *netsim.Client) {
			r.RunUntil(sec, func() bool { return r.players["ada"] != nil })
			ada.Hide(3 * sec)
			r.Run(sec)
			r.players["ada"].Release()
		},
		"reloaded after losing it": func(r *rink, ada *netsim.Client) {
			r.Run(2 * sec)
			r.players["ada"].Release()
			ada.Reload()
		},
		"losing it before any snapshot": func(r *rink, _ *netsim.Client) {
			r.onTick = func(*tactus.Zone) {
				if p := r.players["ada"]; p != nil {
					p.Release()
				}
			}
		},
	} {
		r := newRink(t, rinkRules{})
		lose(r, r.Join("ada", far))
		r.Run(6 * sec)
		if p := r.players["ada"]; p.Entity() != 0 || p.SinceInput() > 50*ms {
			t.Errorf("%s: she controls %d, and has sent no input for %v", name, p.Entity(), p.SinceInput())
		}
	}
}
