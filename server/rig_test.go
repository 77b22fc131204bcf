package server_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/internal/tests/await"
	"github.com/tactus-netcode/tactus/server"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// patience is how long a test waits for what should take moments, on however busy a machine.
const patience = 60 * time.Second

type Ship struct {
	X       float64 `tactus:"lerp,step=0.01"`
	Account string
	From    string
}

type Stick struct {
	DX int8 `tactus:"min=-1,max=1"`
}

var (
	game  = tactus.NewGame("test")
	ships = tactus.NewKind[Ship](game, "ship")
	stick = tactus.NewInput(game, "stick", ships, func(step *tactus.Step, s *Ship, in Stick) { s.X += float64(in.DX) * 10 * step.DT() })
	rules = tactus.Rules{Game: game, Open: tactus.OnJoin(spawn)}
)

func spawn(z *tactus.Zone, p *tactus.Player) error {
	stick.Control(p, ships.Spawn(z, Ship{Account: p.Account(), From: p.From()}))
	return nil
}

// A rig is a server on loopback that lasts as long as its test.
type rig struct {
	*server.Server
	t         testing.TB
	url       string
	transport string
	log       *syncBuffer
	stop      func() error // ends the listening call's context, and waits for it
}

func start(t testing.TB, rules tactus.Rules, o server.Options) *rig {
	return listen(t, rules, o, server.ListenOptions{Drain: -1})
}

func listen(t testing.TB, rules tactus.Rules, o server.Options, l server.ListenOptions) *rig {
	t.Helper()
	r := &rig{t: t, log: new(syncBuffer)}
	if o.Logger == nil {
		o.Logger = slog.New(slog.NewTextHandler(r.log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	}
	// A busy machine must not pass for a stuck game or a silent client.
	for _, timeout := range []*time.Duration{&o.Limits.HookTimeout, &o.Limits.AuthTimeout, &o.Limits.HelloTimeout} {
		*timeout = cmp.Or(*timeout, patience)
	}
	var err error
	r.Server, err = server.New(rules, o)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	urls, ended := make(chan string, 1), make(chan error, 1)
	l.OnListen = func(url string) { urls <- url }
	if l.Addr == "" {
		l.Addr = "127.0.0.1:0"
	}
	go func() { ended <- r.ListenAndServe(ctx, l) }()
	r.stop = sync.OnceValue(func() error { cancel(); return <-ended })
	select {
	case r.url = <-urls:
	case err := <-ended:
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := r.stop(); err != nil {
			t.Error(err)
		}
	})
	return r
}

// onBoth runs a test on each transport.
func onBoth(t *testing.T, test func(t *testing.T, transport string)) {
	t.Parallel()
	for _, transport := range []string{"webtransport", "websocket"} {
		t.Run(transport, func(t *testing.T) {
			t.Parallel()
			test(t, transport)
		})
	}
}

func (r *rig) over(transport string) *rig {
	r.transport = transport
	return r
}

func (r *rig) dial(o client.Options) (*client.Client, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	o.Transport = r.transport
	c, err := client.Dial(ctx, r.url, game, o)
	if err == nil {
		r.t.Cleanup(c.Close)
	}
	return c, err
}

func (r *rig) join(o client.Options) *client.Client {
	r.t.Helper()
	c, err := r.dial(o)
	if err != nil {
		r.t.Fatal(err)
	}
	return c
}

func (r *rig) refused(o client.Options, code, reason string) {
	r.t.Helper()
	_, err := r.dial(o)
	closedWith(r.t, err, code, reason)
}

func closedWith(t testing.TB, err error, code, reason string) {
	t.Helper()
	if why, ok := errors.AsType[*tactus.CloseError](err); !ok || why.Code != code || !bytes.Contains([]byte(why.Reason), []byte(reason)) {
		t.Fatalf("got %#v, want the code %q and a reason with %q", err, code, reason)
	}
}

func (r *rig) counts(what string, holds func(server.Stats) bool) {
	r.t.Helper()
	await.Until(r.t, what, func() bool { return holds(r.Stats()) })
}

// playUntil runs frames until one is as wanted.
func playUntil(t testing.TB, c *client.Client, what string, holds func(*tactus.Replica) bool) {
	t.Helper()
	await.Until(t, what, func() (ok bool) {
		var err error
		c.Frame(func(r *tactus.Replica) { ok, err = holds(r), r.Err() })
		if !ok && err != nil {
			t.Fatalf("waiting for %s: %v", what, err)
		}
		return ok
	})
}

// plays checks that a client's inputs move its ship on the server.
func (r *rig) plays(c *client.Client) {
	r.t.Helper()
	x := func(rep *tactus.Replica) float64 {
		return ask(r, rep.Zone(), func(z *tactus.Zone) float64 { return ships.Get(z, rep.Entity()).X })
	}
	var from float64
	playUntil(r.t, c, "a ship", func(rep *tactus.Replica) bool { return rep.Status() == tactus.Playing && rep.Entity() != 0 })
	c.Do(func(rep *tactus.Replica) { from = x(rep); _ = stick.Set(rep, Stick{DX: 1}) })
	playUntil(r.t, c, "the ship to move on the server", func(rep *tactus.Replica) bool { return x(rep) > from+1 })
}

// ask runs f in a zone, and waits for its result.
func ask[T any](r *rig, zone string, f func(*tactus.Zone) T) T {
	r.t.Helper()
	result := make(chan T, 1)
	if err := r.Post(zone, func(z *tactus.Zone) { result <- f(z) }); err != nil {
		r.t.Fatal(err)
	}
	return receive(r.t, result)
}

func receive[T any](t testing.TB, from <-chan T) (v T) {
	t.Helper()
	select {
	case v = <-from:
	case <-time.After(patience):
		t.Fatal("nothing came")
	}
	return v
}

func read[T any](c *client.Client, f func(*tactus.Replica) T) (v T) {
	c.Do(func(r *tactus.Replica) { v = f(r) })
	return v
}

type syncBuffer struct {
	mu sync.Mutex
	b  bytes.Buffer
}

func (s *syncBuffer) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.b.Write(p)
}

func (s *syncBuffer) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.b.String()
}
