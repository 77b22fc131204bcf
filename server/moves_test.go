package server_test

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/internal/tests/await"
	"github.com/tactus-netcode/tactus/server"
)

// A tollBooth counts the failed moves, and the players of the vault.
type tollBooth struct{ refunds, inVault atomic.Int32 }

func (b *tollBooth) rules() tactus.Rules {
	return tactus.Rules{Game: league, Settings: tactus.Settings{MaxSpectators: 1}, Open: func(*tactus.Zone) tactus.Match { return b }}
}

func (b *tollBooth) Join(z *tactus.Zone, _ *tactus.Player) error {
	if z.Name() == "vault" {
		b.inVault.Add(1)
	}
	return nil
}

func (*tollBooth) Tick(*tactus.Zone) {}

func (b *tollBooth) MoveFailed(*tactus.Zone, *tactus.Player, string, *tactus.CloseError) {
	b.refunds.Add(1)
}

// savedOnTheWay suspends a client between a move and its next connection, as a page's reload does.
func (r *rig) savedOnTheWay(t *testing.T, o client.Options, move func(*tactus.Zone) error) []byte {
	t.Helper()
	var calls atomic.Int32
	onTheWay := make(chan struct{})
	o.TokenFunc = func(ctx context.Context) (string, error) {
		if calls.Add(1) == 2 {
			close(onTheWay)
			<-ctx.Done()
		}
		return "", nil
	}
	c, err := client.Dial(t.Context(), r.url, league, o)
	if err == nil {
		err = ask(r, "main", move)
	}
	if err != nil {
		t.Fatal(err)
	}
	<-onTheWay
	return c.Suspend()
}

func (r *rig) replay(t *testing.T, saved []byte) {
	if c, err := client.Dial(t.Context(), r.url, league, client.Options{Saved: saved}); err == nil {
		c.Close()
	}
}

func TestAMoveFailsAtMostOnceHoweverOftenItsTicketIsShown(t *testing.T) {
	t.Parallel()
	for arrivesFirst, want := range map[bool]int32{false: 1, true: 0} {
		var booth tollBooth
		r := start(t, booth.rules(), server.Options{})
		saved := r.savedOnTheWay(t, client.Options{}, func(z *tactus.Zone) error {
			return z.Move(tactus.Destination{NewRoom: true}, slices.Collect(z.Players())...)
		})
		if arrivesFirst {
			r.replay(t, saved)
		}
		for name := range r.Zones() {
			if name != "main" {
				_ = r.Post(name, func(z *tactus.Zone) { z.Close("over") })
			}
		}
		await.Until(t, "the room has closed", func() bool { return len(r.Zones()) == 1 })
		for range 3 {
			r.replay(t, saved)
		}
		if n := booth.refunds.Load(); n != want {
			t.Errorf("MoveFailed ran %d times, want %d", n, want)
		}
	}
}

func TestASpectatorsTicketLetsNoPlayerIn(t *testing.T) {
	t.Parallel()
	var booth tollBooth
	r := start(t, booth.rules(), server.Options{AllowZone: func(_, zone string) error {
		if zone == "vault" {
			return errors.New("only the game leads there")
		}
		return nil
	}})
	first, err := client.Dial(t.Context(), r.url, league, client.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer first.Close()
	r.replay(t, r.savedOnTheWay(t, client.Options{Zone: "main", Spectate: true}, func(z *tactus.Zone) error {
		return z.Move(tactus.Destination{Zone: "vault"}, slices.Collect(z.Spectators())...)
	}))
	if booth.inVault.Load() != 0 {
		t.Error("the spectator has joined the vault as a player")
	}
}
