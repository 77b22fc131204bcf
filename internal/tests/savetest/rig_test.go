package savetest

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
	"github.com/tactus-netcode/tactus/store"
)

const day = 24 * time.Hour

type (
	tree struct {
		Height float64 `tactus:"step=1"`
		Next   tactus.ID
		Sway   int `tactus:"transient"`
	}
	avatar  struct{ X int }
	spark   struct{ X int }
	weather struct{ Rain int }
	purse   struct{ Coins int }
	stick   struct{ DX int8 }
)

var (
	game    = tactus.NewGame("grove")
	trees   = tactus.NewKind[tree](game, "tree").Persist()
	avatars = tactus.NewKind[avatar](game, "avatar").Persist()
	sparks  = tactus.NewKind[spark](game, "spark")
	sky     = tactus.NewShared[weather](game, "sky").Persist()
	purses  = tactus.NewProfile[purse](game)
	sticks  = tactus.NewInput(game, "stick", avatars, func(*tactus.Step, *avatar, stick) {})

	link = netsim.Link{RTT: 20 * time.Millisecond}
)

// A disk is a store that can fail, and that remembers the keys of each commit.
type disk struct {
	store.Memory
	fail     error
	failLate bool // the commit is made, and the caller is not told
	failRead error
	tries    []string
	commits  []string
}

func (d *disk) Commit(ctx context.Context, c store.Commit) error {
	d.tries = append(d.tries, c.ID)
	if d.fail != nil && !d.failLate {
		return d.fail
	}
	var keys []string
	for _, w := range c.Writes {
		keys = append(keys, w.Key)
	}
	if err := d.Memory.Commit(ctx, c); err != nil {
		return err
	}
	d.commits = append(d.commits, strings.Join(keys, " "))
	return d.fail
}

func (d *disk) Load(ctx context.Context, key string) (store.Record, error) {
	if d.failRead != nil {
		return store.Record{}, d.failRead
	}
	return d.Memory.Load(ctx, key)
}

func (d *disk) record(key string) store.Record {
	r, _ := d.Memory.Load(context.Background(), key)
	return r
}

// overwrite writes a key as another owner would.
func (d *disk) overwrite(t *testing.T, key string, value []byte) {
	t.Helper()
	check(t, d.Memory.Commit(t.Context(), store.NewCommit(store.Write{Key: key, Value: value, Expect: d.record(key).Revision})))
}

// A grove is a world whose game does what a test says, and records what it hears.
type grove struct {
	*netsim.World
	disk     *disk
	absences []time.Duration
	join     func(*tactus.Zone, *tactus.Player) error
	wake     func(*tactus.Zone) error
}

func newGrove(t *testing.T, change ...func(*tactus.Rules, *netsim.Options)) *grove {
	t.Helper()
	g := &grove{disk: new(disk)}
	rules := tactus.Rules{Game: game, Open: func(*tactus.Zone) tactus.Match { return g }}
	rules.Rate, rules.CloseAfter = 10, -1
	options := netsim.Options{Store: g.disk}
	for _, f := range change {
		f(&rules, &options)
	}
	var err error
	g.World, err = netsim.New(rules, options)
	check(t, err)
	// The store has been claimed for the game.
	g.disk.tries, g.disk.commits = nil, nil
	return g
}

func (g *grove) Join(z *tactus.Zone, p *tactus.Player) error {
	sticks.Control(p, avatars.Spawn(z, avatar{}))
	if g.join != nil {
		return g.join(z, p)
	}
	return nil
}

func (*grove) Tick(*tactus.Zone) {}

func (g *grove) Wake(z *tactus.Zone, absence time.Duration) error {
	g.absences = append(g.absences, absence)
	if g.wake != nil {
		return g.wake(z)
	}
	return nil
}

// visit has an account join a zone, and gives it a second.
func (g *grove) visit(account, zone string) *netsim.Client {
	c := g.JoinWith(account, link, netsim.ClientOptions{Zone: zone, FPS: 10})
	g.Run(time.Second)
	return c
}

func (g *grove) player(t *testing.T, zone string) *tactus.Player {
	t.Helper()
	for p := range g.Zone(zone).Players() {
		return p
	}
	t.Fatalf("nobody is in %q", zone)
	return nil
}

// commit returns once a zone is durable.
func (g *grove) commit(t *testing.T, zone string) {
	t.Helper()
	err := errPending
	g.Zone(zone).Commit(func(result error) { err = result })
	g.RunUntil(time.Minute, func() bool { return !errors.Is(err, errPending) })
	check(t, err)
}

var errPending = errors.New("the commit has not been answered")

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func closedWith(t *testing.T, c *netsim.Client, code, words string) {
	t.Helper()
	var why *tactus.CloseError
	if err := c.Replica().Err(); !errors.As(err, &why) || why.Code != code || !strings.Contains(why.Reason, words) {
		t.Errorf("the client ended with %+v, and should with %s: %s", why, code, words)
	}
}

func untouched(t *testing.T, d *disk, key string, before store.Record) {
	t.Helper()
	if now := d.record(key); now.Revision != before.Revision || !bytes.Equal(now.Value, before.Value) {
		t.Errorf("%s was written: revision %d, was %d", key, now.Revision, before.Revision)
	}
}
