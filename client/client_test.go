package client_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/host/realtime"
	"github.com/tactus-netcode/tactus/internal/tests/await"
	"github.com/tactus-netcode/tactus/server"
	"github.com/tactus-netcode/tactus/stats"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type Ball struct {
	X float64 `tactus:"lerp"`
}

var (
	game  = tactus.NewGame("balls")
	balls = tactus.NewMovingKind(game, "ball", func(step *tactus.Step, b *Ball) bool { b.X += step.DT(); return true })
	rules = tactus.Rules{Game: game, Open: tactus.OnJoin(func(z *tactus.Zone, _ *tactus.Player) error {
		balls.Spawn(z, Ball{})
		return nil
	})}
)

// A host is a server on loopback whose WebSockets a test can cut.
type host struct {
	*server.Server
	url     string
	sockets chan net.Conn
	stop    func()
}

func newHost(o server.Options) *host {
	o.Logger = slog.New(slog.DiscardHandler)
	s, err := server.New(rules, o)
	if err != nil {
		panic(err)
	}
	h := &host{Server: s, sockets: make(chan net.Conn, 64)}
	web := httptest.NewUnstartedServer(s)
	web.Config.ConnState = func(conn net.Conn, state http.ConnState) {
		if state == http.StateHijacked {
			h.sockets <- conn
		}
	}
	web.Start()
	h.url = web.URL
	h.stop = sync.OnceFunc(func() {
		now, cancel := context.WithCancel(context.Background())
		cancel()
		_ = s.Shutdown(now)
		web.Close()
	})
	return h
}

func join(t *testing.T, so server.Options, o client.Options) (*host, *client.Client) {
	t.Parallel()
	h := newHost(so)
	t.Cleanup(h.stop)
	c, err := client.Dial(t.Context(), h.url, game, o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return h, c
}

func runUntil(t *testing.T, c *client.Client, holds func(*tactus.Replica) bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	err := c.Run(ctx, 60, func(r *tactus.Replica) {
		if holds(r) {
			cancel()
		}
	})
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
}

func codeOf(err error) string {
	if why, ok := errors.AsType[*tactus.CloseError](err); ok {
		return why.Code
	}
	return fmt.Sprint(err)
}

func TestReconnectsAsTheSamePlayerThoughItsTokenHasRunOut(t *testing.T) {
	var tokens, checks atomic.Int32
	var statuses []tactus.Status
	h, c := join(t, server.Options{Authenticate: func(context.Context, string) (string, error) {
		if checks.Add(1) > 1 {
			return "", errors.New("it has run out")
		}
		return "", nil
	}}, client.Options{
		TokenFunc: func(context.Context) (string, error) {
			tokens.Add(1)
			return "token", nil
		},
		Setup: func(r *tactus.Replica) { r.OnStatus(func(s tactus.Status) { statuses = append(statuses, s) }) },
	})
	runUntil(t, c, func(r *tactus.Replica) bool { return r.Synchronised() })
	_ = (<-h.sockets).Close()
	runUntil(t, c, func(r *tactus.Replica) bool {
		return r.Stats().Reconnects == 1 && r.Status() == tactus.Playing && r.PlayerID() == 1 && h.Stats().Resumes == 1
	})
	c.Close()
	want := []tactus.Status{tactus.Playing, tactus.Reconnecting, tactus.Playing, tactus.Closed}
	if !slices.Equal(statuses, want) || tokens.Load() != 2 || h.Stats().Joins != 1 || codeOf(c.Err()) != tactus.CodeLeft {
		t.Errorf("statuses %v, %d tokens, %d joins, %v", statuses, tokens.Load(), h.Stats().Joins, c.Err())
	}
}

func TestASuspendedSessionGoesOnInAToolWithNoGame(t *testing.T) {
	h, c := join(t, server.Options{}, client.Options{Zone: "yard"})
	if err := c.WaitSynchronised(t.Context()); err != nil {
		t.Fatal(err)
	}
	next, err := client.Dial(t.Context(), h.url, nil, client.Options{Saved: c.Suspend()})
	if err != nil {
		t.Fatal(err)
	}
	defer next.Close()
	runUntil(t, next, func(r *tactus.Replica) bool {
		return r.Zone() == "yard" && r.PlayerID() == 1 && r.Stats().Snapshot.Entities == 1
	})
}

func TestASlowFrameDoesNotDelayArrivalTimes(t *testing.T) {
	arrivedAt := map[clock.SnapshotID]clock.Instant{}
	_, c := join(t, server.Options{}, client.Options{Setup: func(r *tactus.Replica) {
		r.OnArrival(func(s stats.Snapshot) { arrivedAt[s.ID] = s.ArrivedAt })
	}})
	runUntil(t, c, func(*tactus.Replica) bool { return len(arrivedAt) > 0 })
	var frameEnd clock.Instant
	var waiting []clock.SnapshotID
	c.Frame(func(*tactus.Replica) {
		await.Until(t, "three snapshots wait for the frame to end", func() bool {
			waiting = c.WaitingSnapshots()
			return len(waiting) >= 3
		})
		frameEnd = realtime.Now()
	})
	c.Do(func(*tactus.Replica) {
		for _, id := range waiting {
			if at, ok := arrivedAt[id]; !ok || at > frameEnd {
				t.Errorf("snapshot %d arrived at %v, during a frame that ended at %v", id, at, frameEnd)
			}
		}
	})
}

func TestOnInputRunsBeforeEachFrameUntilItIsRemoved(t *testing.T) {
	_, c := join(t, server.Options{}, client.Options{})
	heard := ""
	remove := c.OnInput(func(*tactus.Replica) { heard += "input " })
	draw := func(*tactus.Replica) { heard += "frame " }
	c.Do(func(*tactus.Replica) {})
	c.Frame(draw)
	remove()
	c.Frame(draw)
	if heard != "input frame frame " {
		t.Errorf("heard %q", heard)
	}
}

func TestGivesUpOnAServerThatIsGone(t *testing.T) {
	h, c := join(t, server.Options{}, client.Options{GiveUpAfter: 50 * time.Millisecond})
	h.stop()
	if err := c.Run(t.Context(), 30, nil); codeOf(err) != tactus.CodeUnreachable && codeOf(err) != tactus.CodeShutdown {
		t.Errorf("Run: %v", err)
	}
}

func TestDialSaysWhyItFailed(t *testing.T) {
	t.Parallel()
	site := httptest.NewServer(http.NotFoundHandler())
	defer site.Close()
	if _, err := client.Dial(t.Context(), site.URL, game, client.Options{}); codeOf(err) != tactus.CodeUnreachable {
		t.Errorf("a site that is no game: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	token := func(ctx context.Context) (string, error) {
		cancel()
		<-ctx.Done()
		return "", ctx.Err()
	}
	if _, err := client.Dial(ctx, site.URL, game, client.Options{TokenFunc: token}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled dial: %v", err)
	}
}
