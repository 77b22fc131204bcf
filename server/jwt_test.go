package server_test

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rsa"
	"fmt"
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/tactus-netcode/tactus/server"
)

func TestJWTTakesOnlyTokensThatAreMeantForIt(t *testing.T) {
	secret := make([]byte, 32)
	for _, c := range []struct {
		named    string
		audience any
		want     bool
	}{
		{"", nil, true},
		{"", "billing", false},
		{"", "", false},
		{"", []string{"billing", "game"}, false},
		{"game", "game", true},
		{"game", []string{"billing", "game"}, true},
		{"game", "billing", false},
		{"game", nil, false},
	} {
		verify, err := server.JWT(server.JWTOptions{Algorithm: "HS256", Key: secret, Audience: c.named})
		if err != nil {
			t.Fatal(err)
		}
		claims := jwt.MapClaims{"sub": "ada", "exp": time.Now().Add(time.Hour).Unix()}
		if c.audience != nil {
			claims["aud"] = c.audience
		}
		token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString(secret)
		if err != nil {
			t.Fatal(err)
		}
		account, err := verify(t.Context(), token)
		if (account == "ada") != c.want || !c.want && !strings.Contains(fmt.Sprint(err), "aud") {
			t.Errorf("%+v: %q, %v", c, account, err)
		}
	}
}

func TestJWTKeysMustBeAsStrongAsTheirAlgorithm(t *testing.T) {
	modulus := func(bits uint) *rsa.PublicKey {
		return &rsa.PublicKey{N: new(big.Int).Lsh(big.NewInt(1), bits-1), E: 65537}
	}
	on := func(curve elliptic.Curve) *ecdsa.PublicKey { return &ecdsa.PublicKey{Curve: curve} }
	for _, c := range []struct {
		algorithms string
		good, bad  any
		reason     string
	}{
		{"HS256", make([]byte, 32), make([]byte, 31), "at least 32"},
		{"HS384", make([]byte, 48), make([]byte, 47), "at least 48"},
		{"HS512", make([]byte, 64), make([]byte, 63), "at least 64"},
		{"RS256 RS384 RS512 PS256 PS384 PS512", modulus(2048), modulus(2047), "at least 2048"},
		{"RS256 PS256", modulus(4096), (*rsa.PublicKey)(nil), "does not suit"},
		{"ES256", on(elliptic.P256()), on(elliptic.P384()), "needs P-256"},
		{"ES384", on(elliptic.P384()), on(elliptic.P256()), "needs P-384"},
		{"ES512", on(elliptic.P521()), on(elliptic.P384()), "needs P-521"},
		{"EdDSA", make(ed25519.PublicKey, 32), make(ed25519.PublicKey, 31), "does not suit"},
	} {
		for algorithm := range strings.FieldsSeq(c.algorithms) {
			if _, err := server.JWT(server.JWTOptions{Algorithm: algorithm, Key: c.good}); err != nil {
				t.Errorf("%s: %v", algorithm, err)
			}
			if _, err := server.JWT(server.JWTOptions{Algorithm: algorithm, Key: c.bad}); !strings.Contains(fmt.Sprint(err), c.reason) {
				t.Errorf("%s: got %v, want %q", algorithm, err, c.reason)
			}
		}
	}
}
