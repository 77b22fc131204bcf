package server

import (
	"context"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/tactus-netcode/tactus/internal/game"
)

// JWTOptions say which tokens [JWT] accepts.
type JWTOptions struct {
	// Algorithm is the only one that is accepted, such as "HS256", "RS256", "ES256" or "EdDSA".
	Algorithm string
	// Key verifies signatures. It is a []byte of at least 32, 48 or 64 bytes for HS256, HS384 or HS512, an
	// *rsa.PublicKey of at least 2,048 bits, an *ecdsa.PublicKey on the algorithm's curve, or an ed25519.PublicKey.
	Key any
	// Issuer, if not empty, must be the token's.
	Issuer string
	// Audience must be among the token's. If it is empty, a token that has an audience is refused, since it was
	// made for some other service.
	Audience string
	// Leeway allows for the issuer's clock being off.
	Leeway time.Duration
}

// minRSABits is what RFC 7518 asks, in sections 3.3 and 3.5.
const minRSABits = 2048

// JWT returns an [Options.Authenticate] that takes the account from a JSON Web Token's subject. The token must have
// an expiry, and may start with "Bearer ". Its claims become the player's [tactus.Claims], if the game declares any.
func JWT(o JWTOptions) (func(ctx context.Context, token string) (account string, err error), error) {
	method := jwt.GetSigningMethod(o.Algorithm)
	if method == nil || method == jwt.SigningMethodNone {
		return nil, fmt.Errorf("the JWT algorithm %q is not one that signs, such as HS256, RS256, ES256 or EdDSA", o.Algorithm)
	}
	if err := checkKey(method, o.Key); err != nil {
		return nil, err
	}
	checks := []jwt.ParserOption{
		jwt.WithValidMethods([]string{o.Algorithm}), jwt.WithExpirationRequired(), jwt.WithLeeway(o.Leeway), jwt.WithIssuer(o.Issuer),
	}
	if o.Audience != "" {
		checks = append(checks, jwt.WithAudience(o.Audience))
	}
	parser := jwt.NewParser(checks...)
	return func(ctx context.Context, token string) (string, error) {
		token = strings.TrimPrefix(strings.TrimSpace(token), "Bearer ")
		if token == "" {
			return "", errors.New("no token was given")
		}
		var claims tokenClaims
		if _, err := parser.ParseWithClaims(token, &claims, func(*jwt.Token) (any, error) { return o.Key, nil }); err != nil {
			return "", err
		}
		if o.Audience == "" && len(claims.Audience) > 0 {
			return "", errors.New("token has an audience, and the server names none in JWTOptions.Audience")
		}
		if claims.Subject == "" {
			return "", errors.New("token has no subject")
		}
		game.SetClaims(ctx, claims.all)
		return claims.Subject, nil
	}, nil
}

// tokenClaims keeps the text of all the claims, for the game's own type.
type tokenClaims struct {
	jwt.RegisteredClaims
	all json.RawMessage
}

func (c *tokenClaims) UnmarshalJSON(text []byte) error {
	c.all = slices.Clone(text)
	return json.Unmarshal(text, &c.RegisteredClaims)
}

// checkKey holds a key to RFC 7518, section 3.
func checkKey(method jwt.SigningMethod, key any) error {
	switch m := method.(type) {
	case *jwt.SigningMethodHMAC:
		if secret, ok := key.([]byte); ok {
			return checkKeySize(m, len(secret), m.Hash.Size(), "bytes")
		}
	case *jwt.SigningMethodRSA, *jwt.SigningMethodRSAPSS:
		if public, _ := key.(*rsa.PublicKey); public != nil && public.N != nil {
			return checkKeySize(m, public.N.BitLen(), minRSABits, "bits")
		}
	case *jwt.SigningMethodECDSA:
		if public, _ := key.(*ecdsa.PublicKey); public != nil && public.Curve != nil {
			if got, want := public.Params().Name, fmt.Sprintf("P-%d", m.CurveBits); got != want {
				return fmt.Errorf("the JWT key is on the curve %s, and %s needs %s", got, m.Alg(), want)
			}
			return nil
		}
	case *jwt.SigningMethodEd25519:
		if public, _ := key.(ed25519.PublicKey); len(public) == ed25519.PublicKeySize {
			return nil
		}
	default:
		// A method that the program has registered knows its own keys.
		err := method.Verify("", nil, key)
		if !errors.Is(err, jwt.ErrInvalidKeyType) && !errors.Is(err, jwt.ErrInvalidKey) {
			return nil
		}
	}
	return fmt.Errorf("the JWT key, a %T, does not suit %s: see JWTOptions.Key", key, method.Alg())
}

func checkKeySize(method jwt.SigningMethod, size, least int, unit string) error {
	if size < least {
		return fmt.Errorf("the JWT key has %d %s, and %s needs at least %d", size, unit, method.Alg(), least)
	}
	return nil
}
