package client_test

import (
	"context"
	"errors"
	"maps"
	"sync/atomic"
	"testing"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/internal/host/transport"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/tests/await"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/server"
)

func TestCloseBetweenConnectionsEndsTheSession(t *testing.T) {
	var tokens atomic.Int32
	stuck := make(chan struct{})
	h, c := join(t, server.Options{}, client.Options{TokenFunc: func(ctx context.Context) (string, error) {
		if tokens.Add(1) == 2 {
			close(stuck)
			<-ctx.Done()
		}
		return "", ctx.Err()
	}})
	if err := c.WaitSynchronised(t.Context()); err != nil {
		t.Fatal(err)
	}
	_ = (<-h.sockets).Close()
	<-stuck
	c.Close()
	// Left to time out, the session would last for many more ticks.
	ticks := h.Stats().Ticks
	await.Until(t, "the player has left", func() bool { return h.Stats().Players == 0 })
	if waited := h.Stats().Ticks - ticks; waited > 300 || tokens.Load() != 2 {
		t.Errorf("the player left after %d ticks, and %d tokens were asked for", waited, tokens.Load())
	}
}

func TestACancelledDialEndsBeforeTheNextSaysHello(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	var returned, firstHandled, overtook atomic.Bool
	url := greeting(t, func(conn transport.Conn, hello *wire.Hello) {
		if hello.Token == "second" {
			protocol.Refuse(conn, &wire.Goodbye{Code: protocol.CodeFull})
			return
		}
		cancel()
		// While this waits, the server does not answer the first connection's close.
		await.Until(t, "the first Dial has returned", returned.Load)
		firstHandled.Store(true)
	})
	if _, err := client.Dial(ctx, url, game, client.Options{Transport: "websocket"}); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	returned.Store(true)
	_, err := client.Dial(t.Context(), url, game, client.Options{TokenFunc: func(context.Context) (string, error) {
		overtook.Store(!firstHandled.Load())
		return "second", nil
	}})
	if codeOf(err) != tactus.CodeFull || overtook.Load() {
		t.Errorf("the second Dial ended with %v; it overtook the first: %v", err, overtook.Load())
	}
}

func TestACancelledDialKeepsItsSavedSession(t *testing.T) {
	h, c := join(t, server.Options{}, client.Options{})
	if err := c.WaitSynchronised(t.Context()); err != nil {
		t.Fatal(err)
	}
	saved := c.Suspend()
	ctx, cancel := context.WithCancel(t.Context())
	_, err := client.Dial(ctx, h.url, game, client.Options{Saved: saved, TokenFunc: func(ctx context.Context) (string, error) {
		cancel()
		<-ctx.Done()
		return "", ctx.Err()
	}})
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	next, err := client.Dial(t.Context(), h.url, game, client.Options{Saved: saved})
	if err != nil {
		t.Fatal(err)
	}
	defer next.Close()
	if got := h.Stats(); got.Joins > 1 {
		t.Errorf("%d joins", got.Joins)
	}
	next.Do(func(r *tactus.Replica) {
		if r.PlayerID() != 1 {
			t.Errorf("it came back as player %d", r.PlayerID())
		}
	})
}

func TestRunDrawsTheLastState(t *testing.T) {
	h, c := join(t, server.Options{}, client.Options{})
	if err := h.Post("", func(z *tactus.Zone) {
		balls.Spawn(z, Ball{})
		z.Close("over")
	}); err != nil {
		t.Fatal(err)
	}
	<-c.Done()
	drawn := 0
	err := c.Run(t.Context(), 1, func(r *tactus.Replica) { drawn = len(maps.Collect(balls.View(r))) })
	if codeOf(err) != tactus.CodeClosed || drawn != 2 {
		t.Errorf("Run drew %d balls, and ended with %v", drawn, err)
	}
}
