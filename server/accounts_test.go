package server_test

import (
	"context"
	"crypto/ed25519"
	"errors"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/internal/wire"
	"github.com/tactus-netcode/tactus/server"
)

// once takes each token as its own account, and after that as having run out.
func once() func(context.Context, string) (string, error) {
	var used sync.Map
	return func(_ context.Context, token string) (string, error) {
		if _, again := used.LoadOrStore(token, true); again || token == "" {
			return "", errors.New("it has run out")
		}
		return token, nil
	}
}

var key = []byte(strings.Repeat("k", 32))

func sign(t *testing.T, method jwt.SigningMethod, key any, change func(jwt.MapClaims)) string {
	claims := jwt.MapClaims{"sub": "ada", "iss": "login", "aud": "game", "exp": time.Now().Add(time.Hour).Unix()}
	change(claims)
	token, err := jwt.NewWithClaims(method, claims).SignedString(key)
	if err != nil {
		t.Fatal(err)
	}
	return token
}

func TestJWT(t *testing.T) {
	t.Parallel()
	verify, err := server.JWT(server.JWTOptions{Algorithm: "HS256", Key: key, Issuer: "login", Audience: "game"})
	if err != nil {
		t.Fatal(err)
	}
	r := start(t, rules, server.Options{Authenticate: verify})
	same, hs := func(jwt.MapClaims) {}, jwt.SigningMethodHS256
	good := sign(t, hs, key, same)
	for _, token := range []string{good, "Bearer " + good + "\n"} {
		playUntil(t, r.join(client.Options{Token: token}), "the account", func(rep *tactus.Replica) bool {
			ship, _ := ships.ViewOf(rep, rep.Entity())
			return ship.Account == "ada"
		})
	}
	bad := map[string]string{
		"no token":             "",
		"malformed":            "hello",
		"signature is invalid": sign(t, hs, []byte("another key"), same),
		"method none":          sign(t, jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, same),
		"method HS512":         sign(t, jwt.SigningMethodHS512, key, same),
		"expired":              sign(t, hs, key, func(c jwt.MapClaims) { c["exp"] = 1 }),
		"exp claim":            sign(t, hs, key, func(c jwt.MapClaims) { delete(c, "exp") }),
		"issuer":               sign(t, hs, key, func(c jwt.MapClaims) { c["iss"] = "other" }),
		"audience":             sign(t, hs, key, func(c jwt.MapClaims) { c["aud"] = "other" }),
		"no subject":           sign(t, hs, key, func(c jwt.MapClaims) { delete(c, "sub") }),
	}
	for reason, token := range bad {
		r.refused(client.Options{Token: token, Zone: "other"}, "auth", reason)
	}
	if s := r.Stats(); s.RefusedTokens != uint64(len(bad)) || s.Zones != 1 {
		t.Errorf("%d refused tokens, %d zones", s.RefusedTokens, s.Zones)
	}
	if err := r.stop(); err != nil || strings.Contains(r.log.String(), "eyJ") {
		t.Errorf("%v; the log:\n%s", err, r.log)
	}
}

func TestJWTOptionsAreChecked(t *testing.T) {
	public, _, _ := ed25519.GenerateKey(nil)
	if _, err := server.JWT(server.JWTOptions{Algorithm: "EdDSA", Key: public}); err != nil {
		t.Error(err)
	}
	for want, o := range map[string]server.JWTOptions{
		"not one that signs": {Algorithm: "none"},
		"at least 32":        {Algorithm: "HS256", Key: []byte("short")},
		"a string":           {Algorithm: "HS256", Key: "text"},
		"not suit RS256":     {Algorithm: "RS256", Key: key},
	} {
		if _, err := server.JWT(o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestABadAuthenticatorHarmsOneJoin(t *testing.T) {
	t.Parallel()
	stuck := make(chan struct{})
	defer close(stuck)
	authenticate := func(_ context.Context, token string) (string, error) {
		switch token {
		case "secret-panic":
			panic("cannot read " + token)
		case "secret-wrong":
			return "", errors.New("unknown: " + token)
		case "secret-stuck":
			<-stuck
		}
		return "ada", nil
	}
	hasty := start(t, rules, server.Options{Authenticate: authenticate, Limits: server.Limits{AuthTimeout: 20 * time.Millisecond}})
	hasty.refused(client.Options{Token: "secret-stuck"}, "timeout", "not checked within 20ms")
	r := start(t, rules, server.Options{Authenticate: authenticate})
	r.refused(client.Options{Token: "secret-panic"}, "failed", "game's code")
	r.refused(client.Options{Token: "secret-wrong"}, "auth", "unknown")
	r.plays(r.join(client.Options{}))
	if err := r.stop(); err != nil || r.Stats().Panics != 1 || hasty.Stats().AuthTimeouts != 1 {
		t.Errorf("%v, %+v", err, r.Stats())
	}
	if log := r.log.String(); strings.Contains(log, "secret-") || !strings.Contains(log, "cannot read [token]") {
		t.Errorf("the log:\n%s", log)
	}
}

func TestForgedTicketsAndSecretsAreRefused(t *testing.T) {
	t.Parallel()
	r := start(t, rules, server.Options{Authenticate: once()})
	r.join(client.Options{Token: "ada"})
	ticket := sign(t, jwt.SigningMethodHS256, key, func(c jwt.MapClaims) { c["aud"] = "main" })
	r.peer().hello(func(h *wire.Hello) { h.Ticket = ticket }).toldGoodbye("auth", "token")
	r.peer().hello(func(h *wire.Hello) { h.HasResume, h.Resume.Secret = true, key }).toldGoodbye("auth", "token")
	if s := r.Stats(); s.RefusedTickets != 1 || s.RefusedTokens != 2 || s.Resumes != 0 {
		t.Errorf("%+v", s)
	}
}

func TestOrigins(t *testing.T) {
	t.Parallel()
	r := start(t, rules, server.Options{Origins: []string{"https://friend.example"}})
	for origin, want := range map[string]int{r.url: 200, "https://friend.example": 200, "https://stranger.example": 403} {
		request, _ := http.NewRequest(http.MethodGet, r.url+"/tactus/info", nil)
		request.Header.Set("Origin", origin)
		if status, _ := serve(r, request); status != want {
			t.Errorf("%s: status %d", origin, status)
		}
	}
	if got := r.Stats().RefusedOrigins; got != 1 {
		t.Errorf("%d refused", got)
	}
}
