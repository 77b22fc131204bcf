package server_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/internal/tests/await"
	"github.com/tactus-netcode/tactus/server"
)

type Badge struct {
	Rank int64 `json:"rank"`
}

var (
	league = tactus.NewGame("league")
	badges = tactus.NewClaims[Badge](league)
	// A client may say the same as its token does.
	boasts = tactus.NewJoinData[Badge](league)
	ladder = tactus.NewQueue(league, "ladder", tactus.QueueOptions{})
)

func TestATokensClaimsReachJoinApartFromWhatTheClientSays(t *testing.T) {
	t.Parallel()
	secret := make([]byte, 32)
	verify, err := server.JWT(server.JWTOptions{Algorithm: "HS256", Key: secret})
	if err != nil {
		t.Fatal(err)
	}
	ranks := make(chan [2]int64, 1)
	r := start(t, tactus.Rules{Game: league, Open: tactus.OnJoin(func(_ *tactus.Zone, p *tactus.Player) error {
		ranks <- [2]int64{badges.Of(p).Rank, boasts.Of(p).Rank}
		return nil
	})}, server.Options{Authenticate: verify})
	dial := func(rank any) error {
		claims := jwt.MapClaims{"sub": "ada", "exp": time.Now().Add(time.Hour).Unix(), "rank": rank}
		token, _ := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString(secret)
		c, err := client.Dial(t.Context(), r.url, league, client.Options{Token: token, JoinData: boasts.With(Badge{99})})
		if err == nil {
			c.Close()
		}
		return err
	}
	if err := dial(1<<60 + 1); err != nil {
		t.Fatal(err)
	}
	if got := <-ranks; got != [2]int64{1<<60 + 1, 99} {
		t.Errorf("the token's rank and the client's are %v", got)
	}
	if err := dial("high"); err == nil || !strings.Contains(err.Error(), "claims do not fit") {
		t.Errorf("a rank of another type: %v", err)
	}
}

func TestADialHearsFromItsQueueAndIsCancelledByItsContext(t *testing.T) {
	t.Parallel()
	r := start(t, tactus.Rules{Game: league, Open: tactus.OnJoin(func(*tactus.Zone, *tactus.Player) error { return nil })}, server.Options{})
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	_, err := client.Dial(ctx, r.url, league, client.Options{Queue: ladder, Setup: func(replica *tactus.Replica) {
		replica.OnQueue(func(s tactus.QueueStatus) {
			if s.Waiting == 1 {
				cancel()
			}
		})
	}})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("the error is %v", err)
	}
	await.Until(t, "the queue is empty", func() bool { return r.Stats().Joins == 1 && r.Stats().Queued == 0 })
	if zones := r.Zones(); len(zones) != 0 {
		t.Errorf("a queue counts among the game's zones: %v", zones)
	}
}
