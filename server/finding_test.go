package server_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync"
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
	// Its rooms are all alike.
	posters = tactus.NewListing[Badge](league)
	ladder  = tactus.NewQueue(league, "ladder", tactus.QueueOptions{})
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

// startForOneAddress has all clients seem to come from one that is not exempt from the limits.
func startForOneAddress(t *testing.T, limits server.Limits) *rig {
	admitAll := tactus.OnJoin(func(*tactus.Zone, *tactus.Player) error { return nil })
	open := func(z *tactus.Zone) tactus.Match {
		posters.Publish(z, Badge{})
		return admitAll(z)
	}
	r := start(t, tactus.Rules{Game: league, Open: open}, server.Options{Limits: limits, Proxies: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}})
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		req.Header.Set("X-Forwarded-For", "192.0.2.1")
		r.ServeHTTP(w, req)
	}))
	t.Cleanup(proxy.Close)
	r.url = proxy.URL
	return r
}

func TestAQueuesRoomsCountAgainstAnAddress(t *testing.T) {
	t.Parallel()
	// The queue itself is the address's first zone.
	r := startForOneAddress(t, server.Limits{ZonesPerAddress: 2})
	ctx, cancel := context.WithCancel(t.Context())
	var dials sync.WaitGroup
	for range 4 {
		dials.Go(func() {
			if c, err := client.Dial(ctx, r.url, league, client.Options{Queue: ladder, Transport: "websocket"}); err == nil {
				<-ctx.Done()
				c.Close()
			}
		})
	}
	r.counts("a room is refused", func(s server.Stats) bool { return s.RefusedAddressZones > 0 })
	if n := len(r.Zones()); n != 1 {
		t.Errorf("%d rooms are open, want 1", n)
	}
	cancel()
	dials.Wait()
}

func TestQuickMatchersWhoseRoomHasGoneAreNotRefusedAsGuessersOfCodes(t *testing.T) {
	t.Parallel()
	const players = 30
	r := startForOneAddress(t, server.Limits{})
	for range players {
		c, err := client.Dial(t.Context(), r.url, league, client.Options{QuickMatch: true, Transport: "websocket"})
		if err != nil {
			t.Fatal(err)
		}
		defer c.Close()
	}
	for room := range r.Zones() {
		_ = r.Post(room, func(z *tactus.Zone) { z.Restart("back soon") })
	}
	r.counts("all have tried", func(s server.Stats) bool { return s.Joins == 2*players || s.RefusedCodeGuesses > 0 })
	if n := r.Stats().RefusedCodeGuesses; n > 0 {
		t.Errorf("%d hellos were refused", n)
	}
}
