package findtest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/netsim"
)

const (
	ms  = time.Millisecond
	sec = time.Second
)

var usual = netsim.Link{RTT: 80 * ms}

type Dot struct {
	X    float64 `tactus:"lerp,step=0.01"`
	Name string
}

type Stick struct {
	DX int8 `tactus:"min=-1,max=1"`
}

type Hello struct {
	Name string `tactus:"len=12"`
	Hat  int    `tactus:"min=1,max=3"`
}

type Setup struct {
	Mode   string `tactus:"len=8"`
	Seats  int    `tactus:"min=0,max=50"`
	Hidden bool
}

type Poster struct {
	Mode    string `tactus:"len=8"`
	Started bool
}

type Rank struct {
	Rating float64
	Secret string
}

type (
	Purse struct{ Gold int }
	Chat  struct{ Text string }
)

var (
	game   = tactus.NewGame("lobby")
	dots   = tactus.NewKind[Dot](game, "dot")
	stick  = tactus.NewInput(game, "stick", dots, func(step *tactus.Step, d *Dot, in Stick) { d.X += float64(in.DX) * step.DT() })
	chat   = tactus.NewMessage[Chat](game, "chat", tactus.MessageOptions{})
	enter  = tactus.NewRequest[Chat, Chat](game, "enter")
	purses = tactus.NewProfile[Purse](game)

	hellos  = tactus.NewJoinData[Hello](game)
	setups  = tactus.NewParams[Setup](game)
	posters = tactus.NewListing[Poster](game)
	ranks   = tactus.NewClaims[Rank](game)

	duel  = tactus.NewQueue(game, "duel", tactus.QueueOptions{Rating: rating, Params: setups.With(Setup{Mode: "duel", Hidden: true})})
	trios = tactus.NewQueue(game, "trios", tactus.QueueOptions{TeamSize: 3, Rating: rating, Params: setups.With(Setup{Hidden: true})})
	rich  = tactus.NewQueue(game, "rich", tactus.QueueOptions{
		MaxGap: 10, Rating: func(p *tactus.Player) float64 { return float64(purses.Get(p).Gold) },
	})
)

func rating(p *tactus.Player) float64 { return ranks.Of(p).Rating }

// authenticate reads a token such as "ada 1500".
func authenticate(ctx context.Context, token string) (string, error) {
	account, text, _ := strings.Cut(token, " ")
	rating, _ := strconv.ParseFloat(text, 64)
	ranks.Set(ctx, Rank{Rating: rating, Secret: "of " + account})
	return account, nil
}

// A world is a simulation whose zones all write to one log.
type world struct {
	*netsim.World
	t   *testing.T
	log []string
	// These may be set by a test.
	onJoin func(z *tactus.Zone, p *tactus.Player) error
	onTick func(z *tactus.Zone)
}

func newWorld(t *testing.T, adjust ...func(*tactus.Rules, *netsim.Options)) *world {
	w := &world{t: t}
	rules := tactus.Rules{Game: game, Open: w.open, Settings: tactus.Settings{MaxSpectators: 2}}
	options := netsim.Options{Seed: 1, Authenticate: authenticate}
	for _, f := range adjust {
		f(&rules, &options)
	}
	var err error
	w.World, err = netsim.New(rules, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := w.Err(); err != nil {
			t.Error(err)
		}
	})
	return w
}

type match struct{ *world }

// open lists each room that is not hidden.
func (w *world) open(z *tactus.Zone) tactus.Match {
	setup := setups.Of(z)
	if z.OpenedBy() != tactus.OpenedByName && z.OpenedBy() != tactus.OpenedByMove && !setup.Hidden {
		posters.Publish(z, Poster{Mode: setup.Mode})
	}
	if setup.Seats > 0 {
		z.SetSeats(setup.Seats)
	}
	chat.Handle(z, func(from *tactus.Player, c Chat, _ tactus.Stamp[clock.NetworkTime]) {
		w.note("%s says %s", from.Account(), c.Text)
	})
	enter.Handle(z, func(from *tactus.Player, to Chat) (Chat, error) {
		from.Move(to.Text)
		return to, nil
	})
	return match{w}
}

func (w *world) note(format string, args ...any) { w.log = append(w.log, fmt.Sprintf(format, args...)) }

func (m match) Join(z *tactus.Zone, p *tactus.Player) error {
	if m.onJoin != nil {
		if err := m.onJoin(z, p); err != nil {
			return err
		}
	}
	m.note("%s joins %s", p.Account(), z.Name())
	stick.Control(p, dots.Spawn(z, Dot{Name: hellos.Of(p).Name}))
	return nil
}

func (m match) Tick(z *tactus.Zone) {
	if m.onTick != nil {
		m.onTick(z)
	}
}

func (m match) Leave(z *tactus.Zone, p *tactus.Player) { m.note("%s leaves %s", p.Account(), z.Name()) }
func (m match) Drain(z *tactus.Zone)                   { z.Restart("back soon") }

func (m match) Spectate(_ *tactus.Zone, p *tactus.Player) error {
	if p.Account() == "spy" {
		return errors.New("no spies")
	}
	return nil
}

func (m match) MoveFailed(_ *tactus.Zone, p *tactus.Player, zone string, why *tactus.CloseError) {
	m.note("%s cannot go to %s: %s", p.Account(), zone, why.Code)
}

func (w *world) join(token string, o netsim.ClientOptions) *netsim.Client {
	return w.JoinWith(token, usual, o)
}

// play joins, and waits for the answer.
func (w *world) play(token string, o netsim.ClientOptions) *netsim.Client {
	c := w.join(token, o)
	w.Run(sec)
	return c
}

func (w *world) player(c *netsim.Client) *tactus.Player {
	w.t.Helper()
	wantStatus(w.t, c, tactus.Playing)
	for p := range w.Zone(c.Replica().Zone()).Players() {
		if p.ID() == c.Replica().PlayerID() {
			return p
		}
	}
	w.t.Fatalf("%s has no player %d", c.Replica().Zone(), c.Replica().PlayerID())
	return nil
}

// wantLog checks what has been logged since the last call.
func (w *world) wantLog(want ...string) {
	w.t.Helper()
	if !slices.Equal(w.log, want) {
		w.t.Errorf("the log is %q, want %q", w.log, want)
	}
	w.log = nil
}

func wantStatus(t *testing.T, c *netsim.Client, want tactus.Status) {
	t.Helper()
	if r := c.Replica(); r.Status() != want {
		t.Fatalf("the client is %s in %q, and should be %s (%v)", r.Status(), r.Zone(), want, r.Err())
	}
}

func wantClosed(t *testing.T, c *netsim.Client, code, reason string) {
	t.Helper()
	why, _ := errors.AsType[*tactus.CloseError](c.Replica().Err())
	if why == nil || why.Code != code || !strings.Contains(why.Reason, reason) {
		t.Errorf("the client is %s with %#v, want %s: %s", c.Replica().Status(), why, code, reason)
	}
}

func wantTogether(t *testing.T, clients ...*netsim.Client) {
	t.Helper()
	for _, c := range clients {
		wantStatus(t, c, tactus.Playing)
		equal(t, "the zone", c.Replica().Zone(), clients[0].Replica().Zone())
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %+v, want %+v", what, got, want)
	}
}
